"""What the page stored with a release is still there, in both databases."""

import pytest

from store.schema import FORMAT_VERSION
from tests.runs import fixtures


@pytest.mark.parametrize("version", range(2, FORMAT_VERSION + 1), ids="format-{}".format)
async def test_a_collection_its_table_and_a_verification(serve, either_database, version):
    fixtures.restore(version)
    async with serve() as client:

        async def get(path):
            return (await client.get(path)).raise_for_status().json()

        [collection] = await get("/page/collections")
        [file] = (await get(f"/page/collections/{collection['collection_id']}"))["files"]
        assert (collection["name"], file["name"]) == ("Contracts", "birch.pdf")

        [table] = await get("/page/tables")
        [row] = (await get(f"/page/tables/{table['table_id']}"))["rows"]
        assert [cell["text"] for [cell] in row["found"]] == ["Birch", "2200", "2031-03-02"]
        [source] = (await get(f"/api/runs/{row['run_id']}"))["result"]["sources"]
        picture = await client.get(f"/page/runs/{row['run_id']}/sources/{source['id']}/pages/1")
        assert picture.content.startswith(b"\x89PNG")

        [audit] = await get("/api/runs?search=Verification")
        [claim] = (await get(f"/api/runs/{audit['run_id']}"))["result"]["claims"]
        assert claim["verdict"] == "quoted" and "85 tonnes" in claim["text"]

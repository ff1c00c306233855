"""Collections and tables, as the page asks for them."""

import asyncio

from tests.batch.contracts import PARTIES, terms
from tests.documents.samples import pdf

CONTRACTS = {
    f"{party.lower()}.pdf": pdf(["Service contract", terms(party, 1100 * number, number)])
    for number, party in enumerate(PARTIES, 1)
}
BROKEN = b"%PDF-1.4 cut off"
FEE = "What fee does Birch pay?"


async def collect(client, files, name="Contracts"):
    """The new collection's id."""
    made = (await client.post("/page/collections", json={"name": name})).json()["collection_id"]
    await add_files(client, made, files.items())
    return made


async def add_files(client, collection, files):
    """The names of all that it then has."""
    path = f"/page/collections/{collection}/files"
    added = await client.post(path, files=[("files", file) for file in files])
    assert added.status_code == 200, added.text
    return [file["name"] for file in added.json()["files"]]


async def ask(client, query=FEE, **fields):
    asked = await client.post("/page/runs", data={"query": query, **fields})
    assert asked.status_code == 201, asked.text
    return f"/api/runs/{asked.json()['run_id']}"


async def filled(client, table):
    while (shown := (await client.get(table)).json())["active"]:
        await asyncio.sleep(0.05)
    return shown

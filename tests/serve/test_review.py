"""The routes behind the review of a report."""

from formats.html import report_fragment
from models.report import Assumption, FieldValue, Sentence
from tests.formats.samples import block, cite, claim, report
from tests.runs import fixtures
from tests.serve.calls import at_rest, refusal
from tests.serve.freezers import DIFFERENCE, PARAPHRASE, REMARK, write_report


def on_page(run):
    return run.replace("/api/", "/page/")


async def test_a_report_of_the_first_release_has_marks_and_no_pages(serve, world):
    fixtures.restore(1)
    views = []
    async with serve() as client:
        for each in (await client.get("/api/runs")).json():
            run = f"/api/runs/{each['run_id']}"
            for claimed in ((await client.get(run)).json()["result"] or {}).get("claims", [])[:2]:
                asked = {"sentence_id": claimed["id"]}
                views.append((await client.get(f"{on_page(run)}/evidence", params=asked)).json())
    passages = [passage for view in views for passage in view["passages"]]
    assert passages and all(each["words"] and each["on_page"] is None for each in passages)


async def test_edits_and_refusals(serve, world):
    async with serve() as client:
        run = await write_report(client, world)
        document = (await client.get(run)).json()["result"]["document"]
        ids = {each["text"]: each["id"] for it in document["blocks"] for each in it["sentences"]}
        pages = f"{on_page(run)}/sources/{document['sources'][0]['id']}/pages"

        async def edit(text, *texts):
            return await client.post(
                f"{on_page(run)}/edits", json={"id": ids[text], "texts": texts}
            )

        async def changes(response):
            version = await at_rest(client, f"/api/runs/{response.json()['run_id']}")
            return version["result"]["document"]["changes"]["sentences"], version["result"][
                "claims"
            ]

        [removed], _ = await changes(await edit(PARAPHRASE, " "))
        assert (removed["before"], removed["after"]) == (PARAPHRASE, "")
        cheaper = "The Polaris costs 1,250 less than the Cryotherm."
        [changed], claims = await changes(await edit(DIFFERENCE, cheaper))
        [new] = [each for each in claims if each["id"] == changed["id"]]
        assert (new["text"], new["verdict"]) == (cheaper, "supported") and new["calculations"]
        assert refusal(await edit(REMARK, f" {REMARK}")) == (422, "Nothing was changed.")
        assert (await edit(REMARK, "Two", "cells")).status_code == 422
        versions = (await client.get(f"{on_page(run)}/versions")).json()
        assert [each["version"] for each in versions] == [1, 2, 2]

        picture = await client.get(f"{pages}/3")
        assert picture.content.startswith(b"\x89PNG")
        assert picture.headers["cache-control"] == "no-store"
        assert refusal(await client.get(f"{pages}/4")) == (409, "Page 4 is missing or damaged.")
        assert (await client.get(f"{pages}/0")).status_code == 422
        assert (await client.get(f"{on_page(run)}/sources/other/pages/1")).status_code == 404
        assert (await client.get(f"{on_page(run)}/evidence?sentence_id=no")).status_code == 404
        elsewhere = {"Sec-Fetch-Site": "cross-site"}
        assert (await client.get(f"{pages}/3", headers=elsewhere)).status_code == 403


def test_each_input_of_a_calculation_has_its_origin():
    from frontends.web.claim_view import claim_view

    rent = cite(1, "It has 100 rooms. The rent is 1,200 a month.")
    estimate = claim(
        "Three flats would bring in a rent of 45,360 a year.",
        rent,
        calculations=["1200 * 3 * 12 * (100 + 5) / 100"],
        assumptions=[Assumption(name="increase", value="5%")],
        from_question=["3 flats"],
    )
    paragraph = block("paragraph", estimate)
    [calculation] = claim_view(report(paragraph), paragraph, estimate, {}).calculations
    assert [(each.value, each.origin) for each in calculation.inputs] == [
        ("1,200", "The rent is 1,200 a month."),
        ("3 flats", "from the question"),
        ("5%", "estimate: increase"),
    ]


def test_a_field_and_a_sentence_with_no_verdict_can_be_named_by_the_page():
    fields = {"P/E ratio": FieldValue(value=12, verdict="unchecked", citations=[cite(1, "12")])}
    document = report(block("paragraph", Sentence(text="So it is.", unjudged=True)), fields=fields)
    html = report_fragment(document)
    assert 'data-claim-id="P/E ratio"' in html
    assert f'data-sentence-id="{document.sentences[0].id}"' in html

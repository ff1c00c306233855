"""What a model is shown of its sources, and how a worker finds its way in them."""

import shutil
from pathlib import Path

import pytest

from tests.documents.samples import pdf
from tests.graph.running import research
from tests.servers.analyst import Analyst, elements, plan, task, task_name
from tests.servers.islands import PAGES
from tests.servers.web import Page

FILLER = "Nothing of note was agreed under this heading, as the minutes confirm. " * 12
CONTRACT = "\n\n".join(
    [
        "# Services Agreement",
        *(f"## 3.{n} Sundries\n\n{FILLER}{'abcdefghijklmnopqrstuvwxyz'[n]}" for n in range(24)),
        "## 4.1 Mooring\n\nMooring is free for members." + " It has long been so." * 40,
        "Winter berths cost {fee} crowns. " + "They are let by the season. " * 20,
        "## 4.12 Gates\n\nGates are shut at 9 each night.",
    ]
)


@pytest.fixture
def contracts():
    for client, fee in (("Ardley", 410), ("Brisco", 520)):
        Path("files", client).mkdir(parents=True)
        Path("files", client, "terms.md").write_text(CONTRACT.format(fee=fee), "utf-8")
    return ["files"]


def acting(first_task, *steps):
    """A worker that takes one action a step. An action may be a function of the call."""

    def script(call):
        if call.schema != "FindingsAndActions" or not left:
            return None
        step = left.pop(0)
        tool, arguments = step(call) if callable(step) else step
        actions = [{"tool": tool, "arguments": arguments}]
        return analyst.answer_Findings(call) | {"actions": actions}

    left, analyst = list(steps), Analyst(plan([first_task]), override=script)
    return analyst


def shown(call):
    return elements(call, "passage")


async def test_the_planner_sees_names_sizes_and_outlines(serve, contracts):
    services = serve(Analyst(plan([task("gates shut")])))
    await research(docs=contracts)
    files = elements(services.calls("Plan")[0], "file")
    assert [about["source"] for about, _ in files] == [
        "files/Ardley/terms.md",
        "files/Brisco/terms.md",
    ]
    assert all(int(about["words"]) > 3000 and "4.12 Gates" in text for about, text in files)


@pytest.mark.parametrize(("depth", "searched"), [("standard", True), ("quick", False)])
async def test_the_planner_sees_a_first_search(serve, depth, searched):
    services = serve()
    await research("Veldra wind", depth=depth)
    assert ("Wind on Veldra" in services.calls("Plan")[0].user) == searched


async def test_a_passage_says_who_speaks_and_when(serve):
    services = serve(Analyst(plan([task("Veldra wind", needs_web_search=False)])))
    await research(urls=[f"{services.web.url}/veldra"])
    about, _ = shown(services.reviews[0])[0]
    assert about["source"] == f"{services.web.url.removeprefix('http://')}/veldra"
    assert (about["author"], about["date"]) == ("Regional Utility", "2025-03-14")


async def test_passages_of_one_source_come_together_and_in_order(serve, contracts):
    services = serve(Analyst(plan([task("Fees", "gates winter berths mooring")])))
    await research(docs=contracts)
    places = [(about["source"], about["section"]) for about, _ in shown(services.reviews[0])]
    assert len({name for name, _ in places}) == 2
    assert places == sorted(places, key=lambda place: (place[0] != places[0][0], place[1]))


async def test_a_task_keeps_to_its_sources(serve, contracts):
    services = serve(Analyst(plan([task("winter berths", sources=["Brisco", "no such file"])])))
    result = await research(docs=contracts)
    assert {about["source"] for about, _ in shown(services.reviews[0])} == {"files/Brisco/terms.md"}
    assert "520 crowns" in result.final_report and "410" not in result.final_report


@pytest.mark.parametrize(
    ("action", "fact"),
    [
        (("read_on", {"passage": "P1"}), "410 crowns"),
        (("open_part", {"name": "Ardley/terms.md", "section": "Section 4.12"}), "shut at 9"),
        (("open_part", {"name": "Ardley/terms.md", "section": "mooring"}), "410 crowns"),
        (("open_part", {"name": "Ardley/terms.md", "section": "4.12", "page": 1}), "shut at 9"),
        (("search_in", {"name": "Brisco", "query": "winter berths"}), "520 crowns"),
    ],
)
async def test_a_worker_goes_into_a_file(serve, contracts, action, fact):
    services = serve(acting(task("free members", sources=["Ardley"]), action))
    result = await research(docs=contracts)
    assert fact not in services.reviews[0].user and fact in result.final_report


async def test_a_worker_opens_a_page_that_the_outline_names(serve):
    pages = ["The lighthouse is white.", *[FILLER] * 25, "It is 48 metres tall."]
    Path("light.pdf").write_bytes(pdf(pages))
    steps = [("outline", {"name": "light.pdf"}), ("open_part", {"name": "light.pdf", "page": 27})]
    services = serve(acting(task("lighthouse"), *steps))
    result = await research(docs=["light.pdf"])
    assert "Outline of light.pdf" in services.reviews[1].user
    assert [about["page"] for about, _ in shown(services.reviews[2])] == ["27"]
    assert result.document.claims[0].citations[0].page == 27


async def test_a_worker_searches_inside_a_page_it_has_read(serve):
    text = " ".join(f"Veldra wind blew on day {n} of the log, as on most." for n in range(600))
    pages = PAGES | {"/veldra": Page("Wind on Veldra", f"{text} {FILLER * 2} Gulls number 77.")}

    def search_in(call):
        return "search_in", {"name": shown(call)[0][0]["source"], "query": "gulls"}

    analyst = acting(task("Veldra wind"), search_in)
    analyst.is_fact = lambda sentence: "Gulls" in sentence
    services = serve(analyst, pages)
    assert "Gulls number 77" in (await research()).final_report
    assert "Gulls" not in services.reviews[0].user


async def test_a_wrong_name_is_told_to_the_worker_and_not_to_the_reader(serve, contracts):
    services = serve(acting(task("winter berths"), ("outline", {"name": "terms.md"})))
    result = await research(docs=contracts)
    assert "terms.md is 2 files" in services.reviews[1].user
    assert not result.document.account.problems


async def test_an_earlier_passage_stays_citable_and_a_known_fact_gains_a_source(serve, contracts):
    def script(call):
        if call.schema != "FindingsAndActions":
            return None
        if "Already known" not in call.user:
            further = {"tool": "search_in", "arguments": {"name": "Brisco", "query": "gates"}}
            note = {"statement": "Gates are shut at 9.", "passages": ["P1"]}
            return {"findings": [note], "actions": [further]}
        [(new, _)] = shown(call)
        note = {"statement": "It is so each night.", "passages": ["P1"]}
        return {"findings": [note], "confirmations": [{"finding": 1, "passages": [new["id"]]}]}

    services = serve(Analyst(plan([task("gates", sources=["Ardley"])]), override=script))
    await research(docs=contracts)
    findings = elements(services.calls("EvaluationResult")[0], "finding")
    assert [(text, about.get("other_sources")) for about, text in findings] == [
        ("Gates are shut at 9.", "1"),
        ("It is so each night.", None),
    ]


@pytest.mark.parametrize("depth", ["quick", "standard"])
async def test_what_is_to_be_summarised_is_read_whole_in_parts(serve, depth):
    clauses = [f"## Clause {chr(65 + n)}\n\nDuty {n + 100} holds. {FILLER * 3}" for n in range(26)]
    Path("lease.md").write_text("\n\n".join(clauses), "utf-8")
    whole = {"name": "The lease", "queries": [], "read_whole": True}
    services = serve(Analyst(plan([whole])))
    result = await research("Summarise this contract", docs=["lease.md"], depth=depth)
    assert len(services.reviews) > 1
    assert all(f"Duty {n} holds" in result.final_report for n in range(100, 126))


async def test_a_small_file_is_read_whole_whatever_the_queries(serve):
    Path("note.md").write_text("## Rent\n\nIt is 70 crowns.\n\n## Keys\n\nThere are 2.", "utf-8")
    serve(Analyst(plan([task("tenancy terms")])))
    report = (await research("What was agreed?", docs=["note.md"])).final_report
    assert "70 crowns" in report and "There are 2" in report


async def test_a_file_too_long_to_read_whole_says_so(serve):
    Path("log.md").write_text("".join(f"Day {n} was calm. {FILLER}\n\n" for n in range(400)))
    whole = {"name": "The log", "queries": [], "read_whole": True}
    serve(Analyst(plan([whole]), is_fact=lambda sentence: "Day 1 " in sentence))
    result = await research("Summarise the log", docs=["log.md"], depth="quick")
    assert "log.md: too long to read whole" in result.final_report


async def test_page_one_of_a_source_without_pages_is_its_start(serve):
    Path("log.md").write_text(f"The log began in 1921.\n\n{CONTRACT}", "utf-8")
    serve(acting(task("gates shut"), ("open_part", {"name": "log.md", "page": 1})))
    assert "began in 1921" in (await research(docs=["log.md"])).final_report


@pytest.mark.parametrize("given", ["files/{}/terms.md", "files/{}/legal"])
async def test_paths_that_end_alike_are_told_apart(serve, contracts, given):
    for client in ("Ardley", "Brisco"):
        Path("files", client, "legal").mkdir()
        shutil.copy(Path("files", client, "terms.md"), Path("files", client, "legal"))
    serve(Analyst(plan([task("winter berths", sources=["Brisco"])])))
    report = (await research(docs=[given.format("Ardley"), given.format("Brisco")])).final_report
    assert "520 crowns" in report and "410" not in report


async def test_files_too_many_to_read_whole_are_searched(serve):
    Path("logs").mkdir()
    for n in range(52):
        Path("logs", f"{n}.md").write_text(f"Log {n} is dull. {FILLER * 5}", "utf-8")
    Path("logs/gale.md").write_text("The gale blew for 3 days.", "utf-8")
    serve(Analyst(plan([{"name": "Gale", "queries": [], "read_whole": True}])))
    assert "3 days" in (await research("Any gale?", docs="logs", depth="quick")).final_report


async def test_a_page_is_summarised_without_the_files_beside_it(serve, contracts):
    services = serve()
    url = f"{services.web.url}/veldra"
    whole = {"name": "The page", "queries": [], "read_whole": True, "sources": [url]}
    services.model.reply = Analyst(plan([whole]))
    report = (await research("Summarise the page", docs=contracts, urls=url)).final_report
    assert "42 wind" in report and "crowns" not in report


async def test_a_page_too_long_to_read_whole_says_so(serve):
    text = " ".join(f"Day {n} was calm. {FILLER}" for n in range(260))
    whole = {"name": "The log", "queries": [], "read_whole": True}
    analyst = Analyst(plan([whole]), is_fact=lambda sentence: "Day 150 " in sentence)
    services = serve(analyst, {"/log": Page("The log", text)})
    result = await research("Summarise it", urls=f"{services.web.url}/log", depth="quick")
    assert "Day 150 " in result.final_report and "too long to read whole" in result.final_report


async def test_hidden_text_is_mentioned_only_for_a_file_that_is_cited(serve):
    Path("site").mkdir()
    for name, text in (("fees", "Berths cost 410 crowns."), ("gulls", "Gulls nest here.")):
        Path("site", f"{name}.html").write_text(f"<p>{text}</p><p hidden>A draft.</p>", "utf-8")
    Path("site/torn.pdf").write_bytes(b"%PDF-1.4 torn")
    serve(Analyst(plan([task("berths")])))
    problems = (await research(docs="site")).document.account.problems
    assert sorted(Path(each.subject).name for each in problems) == ["fees.html", "torn.pdf"]


@pytest.mark.parametrize(
    ("second", "count"),
    [
        ("In the harbour, winter berths always cost 410 crowns for a season.", 1),
        ("Winter berths in the harbour cost 520 crowns a season.", 2),
        ("Summer berths in the harbour cost 410 crowns a season.", 2),
    ],
)
async def test_what_two_workers_say_of_one_passage_is_one_finding(serve, second, count):
    said = {"Fees": "Winter berths in the harbour cost 410 crowns a season.", "Berths": second}

    def script(call):
        if name := task_name(call):
            return {"findings": [{"statement": said[name], "passages": ["P1"]}]}
        return None

    Path("fees.md").write_text("Winter berths cost 410 crowns.", "utf-8")
    services = serve(Analyst(plan([task("Fees"), task("Berths")]), override=script))
    await research(docs="fees.md")
    assert len(elements(services.calls("EvaluationResult")[0], "finding")) == count


async def test_an_index_comes_after_what_it_points_to(serve):
    entries = ["wages", "walls", "water", "weed", "wharf", "winches", "wind", "winter berths"]
    Path("book").mkdir()
    Path("book/z.md").write_text("\n\n".join(f"{each}, Winter Berths" for each in entries), "utf-8")
    Path("book/a.md").write_text(CONTRACT.format(fee=410), "utf-8")
    services = serve(Analyst(plan([task("winter berths")])))
    await research(docs="book")
    assert shown(services.reviews[0])[0][0]["source"] == "book/a.md"

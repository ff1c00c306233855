"""The benchmarks' figures are only as good as their scoring."""

from types import SimpleNamespace

from benchmarks.peers import busy_seconds
from benchmarks.simulation.peer_model import PeerModel
from benchmarks.simulation.scoring import length, score
from benchmarks.simulation.world import FEWEST_WORDS, MOST_WORDS, World

WORLD = World(topics=3, pages_per_topic=4, facts_per_page=1)
FIRST, SECOND, THIRD, *_ = WORLD.facts.values()
SITE = "http://127.0.0.1:1"


def test_each_fact_stands_in_its_own_page_and_no_other():
    for path, page in WORLD.pages.items():
        assert FEWEST_WORDS <= len(page.text.split()) <= MOST_WORDS
        assert [fact.path for fact in WORLD.facts_in(page.text)] == [path]


def test_links_and_numbered_citations_are_scored_alike():
    address = SITE + FIRST.path
    linked = (
        f"{FIRST.reworded} ([a]({address})) {SECOND.reworded} ([a]({address})) {THIRD.reworded}"
    )
    numbered = f"{FIRST.reworded} [1] {SECOND.reworded} [1] {THIRD.reworded}\n\n[1] A — <{address}>"
    assert score(WORLD, linked) == score(WORLD, numbered) == ({FIRST}, {SECOND, THIRD})


def test_the_peer_is_given_every_fact_in_its_prompt_and_no_other():
    prompt = (
        f"{FIRST.reworded} [Source: {SITE}{FIRST.path}]\n"
        f"Source: {SITE}{SECOND.path}\nContent: {SECOND.planted(names_topic=True)}\n"
        "Write at least 5 words, each claim with an in-text citation."
    )
    report = PeerModel(WORLD)(SimpleNamespace(text=prompt, user=prompt))
    assert score(WORLD, report) == ({FIRST, SECOND}, set())


def test_requests_that_overlap_count_once():
    spans = [(5, 6), (0, 3), (1, 2), (2, 4)]
    assert busy_seconds([SimpleNamespace(started=a, finished=b) for a, b in spans]) == 5


def test_a_length_leaves_out_citations_and_sources():
    linked = f"# Ferries\n\nFour sail ([Audit]({SITE}/a)).\n\n## References\n\n- [Audit]({SITE}/a)"
    numbered = f"# Ferries\n\nFour sail. [1][2]\n\n## Sources\n\n[1] Audit — <{SITE}/a>"
    assert length(linked) == length(numbered) == 3

"""Reports as chat assistants write them."""

import pytest

from evidence.verify.from_blocks import pieces_of_markdown
from evidence.verify.run import verify_text
from evidence.verify.statements import find_statements
from formats.html import to_html
from models.settings import Settings
from tests.servers.judge import answer, by_overlap
from tests.servers.loopback import Response, Server
from tests.servers.model import ModelServer

LOCAL = Settings(allow_hosts=["127.0.0.1"])
TRUE = "The lock handles 900 barges a month."
VIEWS = "".join(f"## View {n}\n\nThe canal is busy, with much traffic.\n\n" for n in "abcdefgh")
PAGES = {
    "/lock": f"The lock opened in 1911. {TRUE} The weir handles 40 barges.",
    "/canal": f"{VIEWS}## Queues\n\nSkippers wait (on average) for hours at dawn.",
}
TABLE = "| Place | Barges |\n|---|---|\n| Lock | 900 |\n| Weir | 40 |"


@pytest.fixture
def site():
    def respond(request):
        if request.path not in PAGES:
            return Response(status=404)
        return Response(PAGES[request.path], headers={"Content-Type": "text/markdown"})

    with Server(respond) as server:
        yield server


async def verified(text, site):
    text = text.format(t=TRUE, t_=TRUE[:-1], a=f"{site.url}/lock", url=site.url, table=TABLE)
    return await verify_text(text, settings=LOCAL)


def verdicts(result):
    return [claim.verdict for claim in result.claims]


@pytest.mark.parametrize(
    "link",
    [
        "([Locks](https://a.test/x#:~:text=the lock handles,a month))",
        "([Locks](https://a.test/x_(y)#:~:text=the lock (north),month (Figure 2)))",
        "([Locks](https://a.test/x#:~:text=the lock (Berg et al,a month))",
        "([Locks](https://a.test/x#:~:text=2020) found that,a month))",
        '([Locks](https://a.test/x#:~:text=the "big" lock <1 km,a | b))',
        r"([[PDF\] Locks | Canal Trust](https://a.test/x#:~:text=the lock))",
        "([Locks [2nd edit ...](https://a.test/x#:~:text=the lock))",
        "([](https://a.test/x#:~:text=the lock)) ()",
        "([A](https://a.test/x#:~:text=the lock), [B](https://a.test/x#:~:text=a month))",
        '([Locks](https://a.test/x "A title"))',
    ],
)
def test_a_link_leaves_no_debris(link):
    text = f"It is old {link}. It is (still) busy.\n\n| A | B |\n|---|---|\n| old {link} | busy |"
    prose, table = (each.statements for each in find_statements(pieces_of_markdown(text)))
    assert [each.text for each in prose] == ["It is old.", "It is (still) busy."]
    assert table[0].cells == ["old", "busy"]
    assert all(
        each.entries[0].address.startswith("https://a.test/x") for each in (prose[0], *table)
    )


@pytest.mark.parametrize(
    "fragment",
    ["Skippers wait (on,at dawn", "skippers%20wait", "for-,hours,-at%20dawn", "gone now,at dawn"],
)
async def test_a_text_fragment_finds_the_passage(fragment, site):
    link = f"([Canal]({{url}}/canal#:~:text={fragment}))"
    [claim] = (await verified(f"The canal is busy with traffic {link}.", site)).claims
    assert claim.citations[0].heading == "Queues"


CORRECT = [
    "{t} [1]\n\n### 📚 References\n\n1. Canal Trust (2019), p. 77. {a}",
    "{t} [1]\n\n## References & Further Reading\n\n1. [Locks in 2019]({a})",
    "{t} [1]\n\n**🔗 Quellen und Links:**\n\n1. Kanalamt 2019, {a}",
    "{t} [1]\n\n## Lähteet\n\n1. Kanava 2019, {a}",
    "{t_} ([x]({a})).\n\n## Dig deeper\n\n- [Locks in 2019]({a})\n- [The 12 weirs]({url}/w)",
    "{table}\n\nSource: [Canal survey 2019]({a})",
    "{table}\n*Sources: Canal Trust, [survey no. 7]({a}).*",
    "{table}\n\n资料来源：[2019年运河调查]({a})",
    "- The lock handles 900 barges\n- The weir handles 40\n\nQuelle: [Bericht 2019]({a})",
    "{t} Source: [Canal survey 2019]({a})",
    "| # | Place | Barges |\n|---|---|---|\n| 7 | Lock | 900 [1] |\n\n[1]: {a}",
    "| Place | Source | Barges |\n|---|---|---|\n| Lock | [Survey 2019, p. 7]({a}) | 900 |",
    "| Paikka | Proomut | Lähde |\n|---|---|---|\n| Lock | 900 | [Tutkimus 2019]({a}) |",
    "| Place | Barges ([survey]({a})) |\n|---|---|\n| Lock | 900 |",
    "| Place | Barges, [Survey 2019]({a}) |\n|---|---|\n| Lock | 900 |",
    "Sure! Here’s a summary of the 3 main Belgian waterways in 2024.\n\n# Locks\n\n{t} [x]({a})",
    "{t} [x]({a})\n\nLet me know if you would like a comparison with France or Germany!",
    "Hier ist ein Überblick über Belgiens Kanäle im Jahr 2024.\n\n{t} [x]({a})",
    "```markdown\n# Locks\n\n{t} [1]\n\n```sh\nopen 77\n```\n\n[1]: {a}\n```",
    "Here is the report:\r\n\r\n~~~\r\n{t} [x]({a})\r\n~~~\r\n\r\nHope this helps!",
    "# Locks\n\nLast updated March 2026\n\n**Barge traffic on the lock in 2024**\n\n{t} [x]({a})",
]


@pytest.mark.parametrize("text", CORRECT)
async def test_a_correct_report_is_not_flagged(text, site):
    result = await verified(text, site)
    assert result.claims and set(verdicts(result)) <= {"quoted", "unchecked"}
    assert all(claim.citations for claim in result.claims)


@pytest.mark.parametrize(
    "text",
    [
        "Belgium closed its canals in 1987",
        "Belgien sperrte seine Kanäle im Jahr 1987",
        "比利时于1987年关闭了运河",
        "Here is the catch: Belgium closed its canals in 1987.",
        "Here are the 4,000 barges that sank.",
        "Traffic on the lock grew by [12%]({a}) a month.",
        "## The lock handles 700 barges [x]({a})",
        "| Place | Kind | Barges |\n|---|---|---|\n| Lock | old | [700]({a}) |",
        "| # | Barges |\n|---|---|\n| 1 | 700 |\n\nSource: [Survey]({a})",
    ],
)
async def test_a_wrong_statement_is_seen_in_any_shape(text, site):
    result = await verified(f"# Locks\n\n{{t}} [x]({{a}})\n\n{text}", site)
    assert verdicts(result) == ["quoted", "unsupported"]


@pytest.mark.parametrize(
    "text",
    [
        "{t} [4][7] It has 33 gates. [4][7]\n\n[4] {url}/gone\n[7] {a}",
        "{t}[^4][^7] It has 33 gates.[^4][^7]\n\n[^4]: {url}/gone\n[^7]: {a}",
        "{t}[4]({url}/gone)[7]({a}) It has 33 gates.[4]({url}/gone)[7]({a})",
    ],
)
async def test_a_dead_link_beside_a_live_one_is_flagged_under_its_own_number(text, site):
    result = await verified(text, site)
    assert verdicts(result) == ["quoted", "unsupported"]
    assert [(each.number, each.url[-4:]) for each in result.sources] == [(4, "gone"), (7, "lock")]
    assert f"{TRUE} [4]*[? Could not be read]*[7]" in result.report
    assert result.claims[0].independent_sources == 1
    assert "33" in result.claims[1].reason
    assert "/gone, which could not be read" in result.claims[1].reason
    assert "[? Could not be read]" in to_html(result.document)


async def test_a_judge_sees_an_outside_title_and_headings(site, monkeypatch):
    with ModelServer(lambda call: answer(call, by_overlap)) as model:
        for name, value in model.variables.items():
            monkeypatch.setenv(name, value)
        result = await verified("# Canals are dying\n\n## Traffic\n\n{t} [x]({a})", site)
    assert [(each.text, each.verdict) for each in result.claims] == [
        ("Canals are dying", "unsupported"),
        (TRUE, "quoted"),
    ]
    assert len(model.calls) == 1

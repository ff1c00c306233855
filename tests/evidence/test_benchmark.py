from benchmarks.arithmetic import measure
from benchmarks.attribution import Pair, with_a_judge, without_a_model
from benchmarks.financial_claims import report, verified
from tests.servers.judge import answer
from tests.servers.model import MODEL, ModelServer

EVIDENCE = "The bridge opened in March 1932."
CLAIMS = {
    "In March 1932 the bridge opened.": "supported",
    "The bridge never opened.": "unsupported",
    "The grey bridge opened.": "partial",
}
PAIRS = [
    Pair({"id": "row-7", "claim": claim, "evidence": EVIDENCE, "label": label, "source": "set-x"})
    for claim, label in CLAIMS.items()
]


async def test_edits_are_counted(capsys):
    await without_a_model(PAIRS, seeds=[1, 2], show=False)
    printed = capsys.readouterr().out
    assert "claims flagged: 0/1" in printed
    assert "any edit: 4/4" in printed


async def test_the_judge_is_scored_and_never_sees_a_label(capsys, monkeypatch):
    with ModelServer(answer) as model:
        for name, value in model.variables.items():
            monkeypatch.setenv(name, value)
        await with_a_judge(PAIRS, f"openai:{MODEL}", size=3, seed=1)
    (call,) = model.calls
    assert not any(word in call.user for word in (*CLAIMS.values(), "row-7", "set-x"))
    assert "all: balanced accuracy 75.0%" in capsys.readouterr().out


async def test_claims_made_from_a_table_are_told_apart(capsys):
    table = [["$m", "2024", "2023"], ["Rent", "4,310", "4,020"], ["Total costs", "9,170", "9,660"]]
    question = {"question": "Why?", "scale": "million"}
    await measure(
        [(0, {"table": table, "paragraphs": [], "questions": [question]})], "md", 1, False
    )
    lines = [each for each in capsys.readouterr().out.splitlines() if each.startswith("flagged")]
    assert len(lines) == 7
    assert all(each.endswith(" 0.0%" if "true" in each else "100.0%") for each in lines)


async def test_financial_claims_reach_the_judge_in_one_call_with_no_label(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / "bridge.md").write_text(EVIDENCE, encoding="utf-8")
    rows = [
        {"file": "bridge.md", "claim": claim, "true": label == "supported", "kind": "kind-x"}
        for claim, label in CLAIMS.items()
    ]
    with ModelServer(answer) as model:
        for name, value in model.variables.items():
            monkeypatch.setenv(name, value)
        report(rows, await verified(rows, tmp_path, f"openai:{MODEL}"), show=False)
    (call,) = model.calls
    assert "kind-x" not in call.text
    assert "all: true flagged 0/1 = 0.0%, false caught 1/2" in capsys.readouterr().out

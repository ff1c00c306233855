from benchmarks.attribution import Pair, with_a_judge, without_a_model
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

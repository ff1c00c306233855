"""A real process, killed outright. benchmarks/kills.py does the same at 50 points."""

import pytest

from benchmarks.kills import open_trials


@pytest.mark.parametrize(("stage", "seed"), [("reviewing", 1), ("evaluating", 5), ("checking", 2)])
def test_a_killed_run_gives_the_same_report_and_repeats_no_finished_request(stage, seed):
    with open_trials() as trials:
        outcome = trials.kill_and_resume(stage, seed, settled=True)

    assert outcome.killed and outcome.same_report
    assert outcome.answered > 3
    assert outcome.repeated == []

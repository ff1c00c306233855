"""The fault matrix with one seed and no waits. Time and memory are left to the benchmark."""

from functools import partial

import pytest

from benchmarks.faults import small_world, try_fault
from benchmarks.simulation.faults import FAULTS
from benchmarks.simulation.process import Finished
from sources.web.caller import BACK_OFF_SECONDS

WORLD = small_world(seed=0)
_usual = {}


@pytest.fixture
def attempt(research, set_variables, monkeypatch):
    monkeypatch.setattr("llm.request.FIRST_WAIT", 0)
    monkeypatch.setattr("sources.web.caller.BACK_OFF_SECONDS", (0,) * len(BACK_OFF_SECONDS))

    def in_this_process(question, variables):
        set_variables(variables)
        code, output, errors = research(question, "--json")
        return Finished(output, errors, code, started=0, ended=0, cpu_seconds=0, peak_mib=0)

    attempt = partial(try_fault, WORLD, seed=0, program=in_this_process)
    if not _usual:
        _usual["facts"] = attempt(None, 0).facts
    return partial(attempt, usual_facts=_usual["facts"])


@pytest.mark.parametrize("fault", FAULTS, ids=" ".join)
def test_a_run_gets_through_a_fault_and_names_what_it_lacks(attempt, fault):
    outcome = attempt(fault, 0.3)
    assert not outcome.flaws
    assert outcome.facts


@pytest.mark.parametrize(
    "fault", [("model", "500"), ("search", "down"), ("search", "empty"), ("page", "404")], ids=str
)
def test_a_fault_that_strikes_everything_is_a_clear_failure(attempt, fault):
    outcome = attempt(fault, 1)
    assert (outcome.ending, outcome.flaws) == ("clear failure", [])

"""The fault matrix with one seed and no waits. Time and memory are left to the benchmark."""

from functools import partial

import pytest

from benchmarks.faults import try_fault
from benchmarks.outages import try_outage
from benchmarks.simulation.faults import FAULTS
from benchmarks.simulation.process import Finished
from benchmarks.simulation.world import World

WORLD = World(topics=3, pages_per_topic=3, facts_per_page=2, words_per_page=(100, 500))
_usual = {}
_usual_in_outages = {}


@pytest.fixture
def in_this_process(research, set_variables):
    def run(arguments, variables):
        set_variables(variables)
        code, output, errors = research(*arguments)
        return Finished(output, errors, code, started=0, ended=0, cpu_seconds=0, peak_mib=0)

    return run


@pytest.fixture
def attempt(in_this_process):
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


@pytest.mark.parametrize("with_documents", [False, True], ids=["web", "documents"])
@pytest.mark.parametrize(
    ("service", "stage", "ending"),
    [
        ("search", "planning", "no report"),
        ("search", "mid-execution", "report"),
        ("model", "evaluation", "brief"),
        ("model under load", "writing", "brief"),
    ],
)
def test_an_outage_is_made_up_for(in_this_process, service, stage, ending, with_documents):
    attempt = partial(try_outage, WORLD, program=in_this_process)
    if not _usual_in_outages:
        _usual_in_outages["usual_facts"] = attempt(None, with_documents=False).facts
    recovery = attempt((service, stage), with_documents=with_documents, **_usual_in_outages)
    assert not recovery.flaws
    assert recovery.facts
    assert recovery.ending == ending

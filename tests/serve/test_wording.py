"""What a person is told, where a program is told of fields and options."""

import pytest

from frontends.web.wording import for_people
from tests.serve.calls import CRANE


async def test_a_refusal_is_also_worded_for_people(serve, world):
    refused = [
        ({"query": " "}, "The question cannot be empty."),
        ({"query": "x" * 20_001}, "The question may have at most 20,000 characters."),
        ({"words": "3"}, "The number of words must be at least 20."),
        ({"max_cost": "0"}, "The cost cap must be more than 0."),
        ({"max_tokens": "1.5"}, "The token cap must be a whole number."),
        ({"max_cost": "3"}, "The cost cap may be at most 2"),
        ({"max_tokens": "50"}, "The token cap is too small for any report"),
        ({"include_domains": "x" * 300}, "The chosen domains may have at most 253 characters."),
    ]
    async with serve(max_cost=2) as client:
        for fields, start in refused:
            said = (await client.post("/api/runs", data={"query": CRANE} | fields)).json()
            assert said["message"].startswith(start) and "--" not in said["message"], said


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Cut. --max-time left no time to read it", "Cut. The time cap left no time to read it"),
        ("a.org is left out by --exclude-domain", "a.org is left out by the excluded domains"),
        (
            "Try later, or choose another --model.",
            "Try later, or choose another model for the server.",
        ),
        ("None. The --max-cost cap came first.", "None. The cost cap came first."),
        ("The run reached its --max-time cap.", "The run reached the time cap."),
        ("--question must name a column", "The question must name a column"),
        ("The service said: max_tokens is too large", None),
        ("notes--max-cost.pdf: run it with --force", None),
    ],
)
def test_only_our_own_options_become_words(written, shown):
    assert for_people(written) == (shown or written)

"""Made-up contracts, and a scripted model that fills columns from the first one it is shown."""

import re
from pathlib import Path

from tests.servers import judge
from tests.servers.analyst import Analyst, elements, plan, task

COLUMNS = "party, fee: number, ends: date"
PARTIES = ["Alder", "Birch", "Cedar"]
_TERMS = re.compile(r"(\w+) pays a fee of (\d+) euros. The contract ends on (\d+) March 2031")


def terms(party, fee, day=9):
    return f"{party} pays a fee of {fee} euros. The contract ends on {day} March 2031."


def write_contracts(folder="contracts"):
    Path(folder).mkdir(parents=True)
    for number, party in enumerate(PARTIES, 1):
        text = f"# Service contract\n\n{terms(party, 1100 * number, number)}\n"
        Path(folder, f"{party.lower()}.md").write_text(text, encoding="utf-8")


def offered(call):
    """The label and the values of each contract in a prompt."""
    return [
        (attributes["id"], {"party": party, "fee": int(fee), "ends": f"2031-03-{int(day):02}"})
        for attributes, text in elements(call, "passage")
        for party, fee, day in _TERMS.findall(text)
    ]


def _fill(call):
    if call.schema == "Plan":
        return plan([task("contract fee")])
    if call.schema == "Fields":
        [(label, values), *_] = offered(call)
        return {name: {"passages": [label], "value": value} for name, value in values.items()}
    return judge.answer(call, lambda case: "supported")


CLERK = Analyst(override=_fill)

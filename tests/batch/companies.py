"""Made-up companies to research by the row. Each has one page, which only its name finds."""

import csv
import re
from pathlib import Path

from tests.servers.analyst import Analyst, elements, plan, task
from tests.servers.web import Page

TEMPLATE = "How many people does {company} employ?"
_FILLER = (
    "The register keeps this entry for customers and suppliers alike, and revises it whenever"
    " the directors file their yearly accounts. It avoids jargon wherever that can be done."
)


def name(number):
    return "Firm" + "".join("bcdfghjklm"[int(digit)] + "o" for digit in f"{number:03}")


def fact(number):
    return f"{name(number)} employs {100 + number} people."


def searched_names(web):
    """What the workers searched for, without the question that each planner is shown results of."""
    return sorted(query for query in web.queries if not query.endswith("?"))


def pages(count):
    return {f"/{name(n)}": Page(name(n), f"{fact(n)} {_FILLER}") for n in range(count)}


def write_companies(numbers, path="in.csv"):
    Path(path).write_text("\n".join(["company", *map(name, numbers)]), encoding="utf-8")


def read_rows(path="out.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _by_company(call):
    if call.schema == "Plan":
        return plan([task(re.search(r"^Question: .*?(Firm\w+|$)", call.user, re.M)[1] or "Nobody")])
    if call.schema.startswith("Findings") and "Nobody" in call.user:
        return {"findings": []}
    if call.schema == "Fields":
        [(attributes, text), *_] = elements(call, "passage")
        staff = int(re.search(r"\d+", text)[0])
        return {"people": {"passages": [attributes["id"]], "value": staff}}
    return None


ANALYST = Analyst(override=_by_company)

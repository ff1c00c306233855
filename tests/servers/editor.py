"""The scripted analyst, when it is asked to revise a report."""

import re

from tests.servers import judge
from tests.servers.analyst import Analyst, paragraph


def edit(action, section, **fields):
    """`section`, and any `after`, are given by their headings."""
    return {"action": action, "section": section} | fields


class Editor(Analyst):
    """It plans `edits` and `tasks`. To a section it adds the facts with the request's last word.

    `amend(text)` gives the lines that replace a dependent sentence, or None to leave it.
    """

    def __init__(self, *edits, tasks=(), amend=lambda text: None, repair=None, **options):
        super().__init__(**options)
        self.edits, self.tasks, self.amend = edits, list(tasks), amend
        self.repair = repair or (lambda case: None)

    def __call__(self, call):
        if call.schema == "Repairs":
            return judge.answer(call, repair=self.repair)
        return super().__call__(call)

    def answer_RevisionPlan(self, call):
        return {
            "edits": numbered(self.edits, call),
            "tasks": self.tasks,
            "why_not": "No such part.",
        }

    def answer_Section(self, call):
        return {"blocks": paragraph(self._wanted(call) or self.facts(call))}

    def answer_SectionChanges(self, call):
        *_, (last, text) = lines = quoted(call, "claim")
        new = [each for each in self._wanted(call) if all(each["text"] != it for _, it in lines)]
        repeated = {"text": text, "passages": last.get("passages", "").split()}
        return {"rewrites": [{"claim": int(last["n"]), "lines": [repeated, *new]}]}

    def answer_Amendments(self, call):
        amended = ((int(each["n"]), self.amend(text)) for each, text in quoted(call, "sentence"))
        return {"amendments": [{"sentence": n, "lines": it} for n, it in amended if it is not None]}

    def _wanted(self, call):
        request = re.search(r"What to do in it: .*?(\w+)$", call.user, re.MULTILINE)
        return [each for each in self.facts(call) if request and request[1] in each["text"]]


def quoted(call, name):
    found = re.findall(rf'<{name}((?: \w+="[^"]*")*)>(.*?)</{name}>', call.user, re.DOTALL)
    return [(dict(re.findall(r'(\w+)="([^"]*)"', pairs)), text) for pairs, text in found]


def numbered(edits, call):
    numbers = {each.get("heading", ""): int(each["n"]) for each, _ in quoted(call, "section")}
    return [
        each | {key: numbers[each[key]] for key in ("section", "after") if key in each}
        for each in edits
    ]

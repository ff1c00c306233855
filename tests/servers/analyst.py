"""A scripted model that plays every role of a run. It can repeat only what is in its prompt."""

import json
import re

from tests.servers import judge

_ELEMENT = re.compile(r'<(passage|finding|claim|file)((?: \w+="[^"]*")*)>(.*?)</\1>', re.DOTALL)
_SENTENCE = re.compile(r"(?<=[.!?])\s+")


def task(name, *queries, **fields):
    """A planned task. Without queries, its name is searched."""
    return {
        "name": name,
        "description": f"Find out: {name}",
        "queries": list(queries or [name]),
    } | fields


def plan(*phases, **fields):
    """A plan from lists of tasks, one list for each phase."""
    named = [{"name": f"Phase {n}", "worker_tasks": tasks} for n, tasks in enumerate(phases, 1)]
    return {"summary": "Look each part up.", "language": "en", "phases": named} | fields


def elements(call, name):
    """The attributes and text of each `<name>` in the prompt."""
    return [
        (dict(re.findall(r'(\w+)="([^"]*)"', pairs)), text)
        for found, pairs, text in _ELEMENT.findall(call.user)
        if found == name
    ]


def task_name(call):
    """The task of a worker's call, or ""."""
    return "".join(re.findall(r"^Your task: (.*)", call.user, re.MULTILINE))


def has_figure(sentence):
    return bool(re.search(r"\d", sentence))


class Analyst:
    """Pass one to `ModelServer`.

    It plans `first_plan` (by default the question as one task), and `second_plan` for gaps. It
    takes a sentence for a fact if `is_fact` says so. Its evaluator names a gap until each text in
    `needs` is in its prompt. `override(call)` answers instead, wherever it doesn't return None.
    """

    def __init__(
        self, first_plan=None, second_plan=None, *, needs=None, is_fact=has_figure, override=None
    ):
        self.first_plan, self.second_plan = first_plan, second_plan or plan()
        self.needs, self.is_fact, self.override = needs or {}, is_fact, override

    def __call__(self, call):
        if self.override and (reply := self.override(call)) is not None:
            return reply
        if not call.schema:
            return "OK"
        return judge.answer(call) or getattr(self, f"answer_{call.schema}")(call)

    def answer_Clarification(self, call):
        return {"questions": []}

    def answer_Plan(self, call):
        if "Gaps to plan for" in call.user:
            return self.second_plan
        return self.first_plan or plan([task(re.search("^Question: (.*)", call.user, re.M)[1])])

    def answer_Findings(self, call):
        facts = self.facts(call)
        return {"findings": [{"statement": f["text"], "passages": f["passages"]} for f in facts]}

    answer_FindingsAndActions = answer_Findings

    def answer_EvaluationResult(self, call):
        gaps = [gap for text, gap in self.needs.items() if text not in call.user]
        return {"is_complete": not gaps, "completeness_score": 0.5 if gaps else 0.95, "gaps": gaps}

    def answer_Outline(self, call):
        numbers = [int(attributes["n"]) for attributes, _ in elements(call, "finding")]
        size = -(-len(numbers) // 3)
        sections = [
            {"part": 2, "topic": topic, "findings": numbers[at * size : (at + 1) * size]}
            for at, topic in enumerate(["Background", "Figures", "Outlook"])
        ]
        return {"title": "Research Report", "sections": sections}

    def answer_Section(self, call):
        return {"blocks": paragraph(self.facts(call))}

    def answer_Conclusions(self, call):
        claims = [
            {"text": text, "passages": attributes["passages"].split()}
            for attributes, text in elements(call, "claim")
            if "passages" in attributes
        ]
        return {"sections": [{"part": 1, "blocks": paragraph(claims[:2])}]}

    def answer_Edits(self, call):
        return {"rewrites": [], "additions": []}

    def answer_ShortAnswer(self, call):
        return {"title": "Short Answer", "blocks": paragraph(self.facts(call))}

    def answer_WholeReport(self, call):
        facts = self.facts(call)
        sections = [
            {"part": 1, "blocks": paragraph(facts[:1])},
            {"part": 2, "topic": "Figures", "blocks": paragraph(facts[:-1] or facts)},
            {"part": 3, "blocks": [{"kind": "bullets", "lines": facts[-1:]}]},
        ]
        return {"title": "Research Report", "sections": sections}

    def answer_Translation(self, call):
        texts = json.loads(re.search(r'{"texts".*', call.user)[0])["texts"]
        return {"texts": [text.upper() if "{" not in text else text for text in texts]}

    def facts(self, call):
        """Each fact in the prompt's passages, as a line that cites them."""
        labels = {}
        for attributes, text in elements(call, "passage"):
            for sentence in filter(self.is_fact, _SENTENCE.split(text)):
                labels.setdefault(sentence, []).append(attributes["id"])
        return [{"text": sentence, "passages": cited} for sentence, cited in labels.items()]


def paragraph(lines):
    return [{"kind": "paragraph", "lines": lines}]

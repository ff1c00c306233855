"""The simulated model's answers to our prompts."""

import re

from benchmarks.simulation.model_base import compose, number_in, searches, topic_of
from tests.servers import judge
from tests.servers.analyst import elements, paragraph, task_name

MOST_SECTIONS = 6
DOUBTED = 20  # the judge sends one claim in so many back for repair
_BLANKS = {"string": "", "array": [], "boolean": False, "number": 0, "integer": 0}


class OurModel:
    """It plans as many tasks as it may, half of them with two queries, and a third follow up."""

    def __init__(self, world):
        self.world = world

    def __call__(self, call):
        if not call.schema:  # a test of the connection
            return "OK"
        answer = judge.answer(call, self._judge, self._repair)
        answer = answer or getattr(self, f"answer_{call.schema}")(call)
        strict = call.body.get("response_format", {}).get("json_schema", {}).get("schema")
        return _in_full(answer, strict, strict.get("$defs")) if strict else answer

    def answer_Plan(self, call):
        queries = searches(self.world, call.user)
        most = number_in(r"(\d+) tasks", call.user)
        gaps = call.user.partition("Gaps to plan for")[2].lower()
        if self.world.question.lower() in gaps:  # all of it is open
            gaps = ""
        topics = [topic for topic in queries if not gaps or topic in gaps][:most]
        tasks = [
            {
                "name": topic.capitalize(),
                "description": f"Find out how {topic} stands today and how it is changing.",
                "detailed_task_outline": "Look at audits and official figures, district by"
                " district, and leave other sectors to the other tasks.",
                "expected_output": "The latest counts, with their districts and dates.",
                "queries": queries[topic][-1:] if gaps else queries[topic][: 2 - n % 2],
                "source": "any",
                "needs_web_search": True,
            }
            for n, topic in enumerate(topics)
        ]
        return {
            "summary": "Survey each sector of the economy and each public service.",
            "strategy_rationale": "The sectors are independent, so all can be researched at once.",
            "language": "en",
            "short_answer": False,
            "phases": [{"name": "Survey", "description": "Every sector.", "worker_tasks": tasks}],
        }

    def answer_Findings(self, call):
        known = self.world.facts_in(call.user.partition("Already known:")[2])
        return {
            "findings": [
                {"statement": fact.reworded, "passages": labels}
                for fact, labels in self._shown(call).items()
                if fact not in known
            ]
        }

    def answer_FindingsAndActions(self, call):
        topic = topic_of(self.world, task_name(call))
        queries = searches(self.world, call.user).get(topic, [])
        follows_up = topic and self.world.topics.index(topic) % 3 == 0
        wanted = queries[2:3] if follows_up else []
        actions = [
            {"tool": "search_and_fetch", "arguments": {"query": query}}
            for query in wanted
            if f'"{query}"' not in call.user
        ]
        return self.answer_Findings(call) | {"actions": actions}

    def answer_EvaluationResult(self, call):
        empty = "".join(re.findall(r"Nothing was found for: (.*)", call.user)).lower()
        gaps = [f"How does {topic} stand?" for topic in self.world.topics if topic in empty]
        topics = {fact.topic for fact in self.world.facts_in(call.user)}
        score = 0.95 * len(topics) / max(len(topics) + len(gaps), 1)
        return {"is_complete": score >= 0.8, "completeness_score": round(score, 2), "gaps": gaps}

    def answer_Outline(self, call):
        by_topic = {}
        for attributes, text in elements(call, "finding"):
            for fact in self.world.facts_in(text)[:1]:
                by_topic.setdefault(fact.topic, []).append(int(attributes["n"]))
        topics = list(by_topic)
        groups = filter(None, (topics[at::MOST_SECTIONS] for at in range(MOST_SECTIONS)))
        sections = [
            {
                "part": 2,
                "topic": ", ".join(group).capitalize(),
                "findings": [number for topic in group for number in by_topic[topic]],
            }
            for group in groups
        ]
        return {"title": "Economy and public services", "sections": sections}

    def answer_Section(self, call):
        return {"blocks": paragraph(self._lines(call))}

    def answer_Conclusions(self, call):
        lines = self._lines(call)
        halves = {1: lines[: len(lines) // 2], 3: lines[len(lines) // 2 :]}
        return {"sections": [{"part": n, "blocks": paragraph(half)} for n, half in halves.items()]}

    def answer_Edits(self, call):
        """It rewords one line in `DOUBTED`, so that the edits and their check take time."""
        rewrites = [
            {"claim": int(about["n"]), "lines": [{"text": f"Notably: {text}", "passages": labels}]}
            for about, text in elements(call, "claim")[DOUBTED::DOUBTED]
            for labels in [about.get("passages", "").split()]
        ]
        return {"rewrites": rewrites}

    def answer_ShortAnswer(self, call):
        return {"title": "Economy and public services"} | self.answer_Section(call)

    def answer_WholeReport(self, call):
        lines = self._lines(call)
        sections = [
            {"part": 1, "blocks": paragraph(lines[:3])},
            {"part": 2, "topic": "Counts by district", "blocks": paragraph(lines[3:])},
        ]
        return {"title": "Economy and public services", "sections": sections}

    def _lines(self, call):
        shown = self._shown(call)
        lines = compose(shown, number_in(r"about (\d+) words", call.user))
        return [{"text": text, "passages": shown.get(fact, [])} for text, fact in lines]

    def _shown(self, call):
        """The labels behind each fact in the prompt's passages, claims and findings."""
        shown = {}
        findings = [each for each in elements(call, "finding") if "passages" in each[0]]
        for attributes, text in elements(call, "passage") + elements(call, "claim") + findings:
            for fact in self.world.facts_in(text):
                labels = attributes.get("passages") or attributes["id"]
                shown.setdefault(fact, labels.split())
        return shown

    def _judge(self, case):
        facts = self.world.facts_in(case.text)
        if not facts:
            return judge.by_overlap(case)
        if not set(facts) <= set(self.world.facts_in(" ".join(case.passages.values()))):
            return "unsupported"
        value = facts[0].value
        number = int(value[-3:]) if value[0].isdigit() else sum(value.encode())
        doubted = number % DOUBTED == 0 and case.text == facts[0].reworded
        return "partial" if doubted else "supported"

    def _repair(self, case):
        for fact in self.world.facts_in(case.text):
            labels = [at for at, text in case.shown.items() if fact in self.world.facts_in(text)]
            text = f"An audit gives the {fact.name} district {fact.counted} last year."
            return {"text": text, "passages": labels}
        return None


def _in_full(value, schema, definitions):
    """A strict schema makes a model write every field, and those tokens take time too."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if isinstance(value, list) and "items" in schema:
        return [_in_full(each, schema["items"], definitions) for each in value]
    if not (isinstance(value, dict) and schema.get("properties")):
        return value
    return {
        name: _in_full(value.get(name, _BLANKS.get(str(field.get("type")))), field, definitions)
        for name, field in schema["properties"].items()
    }

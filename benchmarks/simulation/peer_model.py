"""The simulated model's answers to gpt-researcher's prompts."""

import json
import re

from benchmarks.simulation.model_base import compose, number_in, searches, topic_of

MOST_LEARNINGS = 5  # it keeps three, so more would only cost it time
_SOURCE_ABOVE = re.compile(r"(?<!\[)Source: (http\S+)")
_SOURCE_AFTER = re.compile(r"[^\n]*?\[Source: (http[^\]]+)\]")


class PeerModel:
    """Each query that it writes is new to the run, and it uses every fact that it is shown."""

    def __init__(self, world):
        self.world = world

    def __call__(self, call):
        answers = {
            "agent_role_prompt": self._role,
            "search queries to research the following task": self._queries,
            "unique questions": self._questions,
            "unique search queries": self._branches,
            "extract key learnings": self._learnings,
            "in-text citation": self._report,
        }
        for mark, answer in answers.items():
            if mark in call.text:
                reply = answer(call.user)
                return reply if isinstance(reply, str) else json.dumps(reply)
        raise LookupError(f"The simulation has no answer to: {call.text[:300]}")

    def _role(self, prompt):
        role = "You are an economic analyst. Write thorough, impartial reports from the data given."
        return {"server": "Economics Agent", "agent_role_prompt": role}

    def _queries(self, prompt):
        count, queries = number_in(r"Write (\d+) search", prompt), searches(self.world, prompt)
        if topic := topic_of(self.world, re.search(r'task: "(.*)"', prompt)[1]):
            return queries[topic][1 : count + 1]
        return [each[0] for each in queries.values()][:count]

    def _questions(self, prompt):
        topics = self.world.topics[: number_in(r"generate (\d+) unique", prompt)]
        return {"questions": self._asking_about(topics, prompt)}

    def _branches(self, prompt):
        asked = prompt.rpartition("Follow")[2]
        return [
            {"query": queries[0], "researchGoal": f"Find out how {topic} stands today."}
            for topic, queries in searches(self.world, prompt).items()
            if topic in asked
        ][: number_in(r"generate (\d+) unique", prompt)]

    def _learnings(self, prompt):
        topic = topic_of(self.world, re.search(r"for the query '(.*?)'", prompt)[1])
        # Three branches, each with two of its own: no two branches share a topic.
        first = 3 + 2 * self.world.topics.index(topic)
        return {
            "learnings": [
                {"insight": fact.reworded, "sourceUrl": url}
                for fact, url in self._shown(prompt).items()
            ][:MOST_LEARNINGS],
            "followUpQuestions": self._asking_about(self.world.topics[first : first + 2], prompt),
        }

    def _report(self, prompt):
        shown = self._shown(prompt)
        words = number_in(r"(?:at least|minimum length of) (\d+) words", prompt)
        body = " ".join(
            f"{text[:-1]} ([Audit]({shown[fact]}))." if fact else text
            for text, fact in compose(shown, words, may_run_over=True)
        )
        references = "\n".join(f"- [Audit]({url})" for url in dict.fromkeys(shown.values()))
        return f"# Economy and public services\n\n{body}\n\n## References\n\n{references}\n"

    def _asking_about(self, topics, prompt):
        queries = searches(self.world, prompt)
        return [f"How does {queries[topic][0]} stand?" for topic in topics]

    def _shown(self, prompt):
        """Each fact in the prompt, with the address that the prompt gives as its source."""
        sources, shown = list(_SOURCE_ABOVE.finditer(prompt)), {}
        for fact, end in self.world.mentions(prompt):
            above = [source for source in sources if source.end() < end]
            if source := _SOURCE_AFTER.match(prompt, end) or (above and above[-1]):
                shown.setdefault(fact, source[1])
        return shown

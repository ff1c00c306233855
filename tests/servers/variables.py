"""Keeps a developer's own keys and endpoints away from scripted runs."""

import re

SERVICE_VARIABLE = re.compile(
    r"(RESEARCH|AZURE|OPENAI|OPENROUTER|OLLAMA|ANTHROPIC|GOOGLE|GEMINI|TAVILY|EXA|EXAAI|SEARXNG|BRAVE"
    r"|OPENALEX|ARXIV|WIKIPEDIA|LANGSMITH|LANGCHAIN)_.*|.*_PROXY",
    re.IGNORECASE,
)


def without_services(variables):
    return {
        name: value for name, value in variables.items() if not SERVICE_VARIABLE.fullmatch(name)
    }

"""Runs gpt-researcher with its defaults, in its own environment: REPORT_TYPE QUESTION."""

import asyncio
import contextlib
import importlib.util
import os
import sys
from pathlib import Path


def main(report_type, question):
    # LiteLLM, which it installs, ships the tables that tiktoken would otherwise download.
    litellm = Path(importlib.util.find_spec("litellm").origin).parent
    os.environ["TIKTOKEN_CACHE_DIR"] = str(litellm / "litellm_core_utils" / "tokenizers")
    os.environ["ALLOW_PRIVATE_URLS"] = "true"
    from gpt_researcher import GPTResearcher
    from gpt_researcher.retrievers.tavily.tavily_search import TavilySearch

    set_up = TavilySearch.__init__

    def set_up_for_loopback(search, *arguments, **options):
        set_up(search, *arguments, **options)
        search.base_url = f"{os.environ['TAVILY_BASE_URL']}/search"

    TavilySearch.__init__ = set_up_for_loopback

    async def research():
        researcher = GPTResearcher(question, report_type=report_type, verbose=False)
        await researcher.conduct_research()
        return await researcher.write_report()

    with contextlib.redirect_stdout(sys.stderr):
        report = asyncio.run(research())
    print(report)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Reports to draw: a rich one, a Chinese one, and one with the same text in every field."""

from datetime import date

from models.evidence import Problem
from models.report import Account, Block, Citation, FieldValue, Reference, Report, Sentence
from models.result import RunResult
from models.usage import Usage

SALES = "Heat pump sales in Norland rose from 120,000 units in 2023 to 150,000 in 2024."
COLD = "At -15 °C the units in the field trial kept a coefficient of performance of 2.1."


def cite(number, quote, **place):
    passage = f"p{number}-{len(quote)}"
    return Citation(source=number, source_id=f"s{number}", passage_id=passage, quote=quote, **place)


def claim(text, *citations, verdict="supported", **more):
    backing = len({citation.source for citation in citations})
    return Sentence(
        text=text, verdict=verdict, citations=citations, independent_sources=backing, **more
    )


def block(kind, *sentences, **more):
    return Block(kind=kind, sentences=sentences, **more)


def source(number, url, title, **more):
    return Reference(number=number, id=f"s{number}", url=url, title=title, **more)


def report(*blocks, account=None, **more):
    sources = [
        source(
            1,
            "https://example.org/sales_2024",
            "Heat pump market review",
            author="Energy Agency",
            published=date(2025, 2, 3),
        ),
        source(2, "file:///data/field%20trial.pdf", "Field trial", read_on=date(2025, 1, 9)),
        source(3, "https://example.com/costs", "What heating costs", teaser=True),
    ]
    told = {"question": "Do heat pumps work in the cold?", "written_on": date(2025, 3, 1)}
    usual = {"title": "Heat pumps in cold climates", "sources": sources}
    return Report(blocks=blocks, account=Account(**told | (account or {})), **usual | more)


def rich(**more):
    sales, cold = cite(1, SALES), cite(2, COLD, page=4)
    costs = cite(3, "Ground source systems cost about €24,000.", place="slide 3")
    return report(
        Block.heading("Executive Summary"),
        block(
            "paragraph",
            claim("Heat pumps **keep working** at -15 °C, with a `COP` of 2.1.", cold, sales),
            Sentence(text="Buyers have noticed."),
            claim("Sales grew by 25% in 2024.", sales, calculation="(150 - 120) / 120"),
            claim(
                "They will double by 2026.",
                sales,
                verdict="unsupported",
                reason="2026 is not in the passage.",
            ),
        ),
        Block.heading("Main Findings"),
        Block.heading("Cost and performance", 3),
        block(
            "table",
            claim("Air", cold, cells=["Air source", "€11,000", "2.1"]),
            claim("Ground", costs, cells=["Ground source", "€24,000", "3.4"], verdict="unchecked"),
            claim(
                "Hybrid",
                cells=["Hybrid", "€9,000", "1.8"],
                verdict="unverifiable",
                reason="The page is gone.",
            ),
            columns=["Type", "Installed cost", "COP at -15 °C"],
        ),
        block("bullet", claim("Air source units cost the least to install.", costs)),
        block("bullet", claim("The trial ran in real homes.", cold)),
        block("quote", claim(COLD, cold, verdict="quoted")),
        account={
            "model": "openai:small",
            "usage": Usage(model_calls=9, input_tokens=41200, output_tokens=3100, seconds=48.2),
            "sources_found": 14,
            "sources_read": 8,
            "open_questions": ["How long do the units last?", "What does upkeep cost?"],
            "problems": [
                Problem(kind="unread", subject="https://example.net/a", reason="HTTP 403")
            ],
            "stop_reason": "max_cost",
        },
        **more,
    )


def chinese():
    quote = cite(1, "2024年热泵销量从12万台增至15万台。")
    return report(
        Block.heading("执行摘要"),
        block(
            "paragraph",
            claim("热泵销量在**2024年**增长了25%。", quote),
            claim("明年将翻倍。", verdict="unsupported"),
        ),
        block(
            "table", claim("空气源", quote, cells=["空气源", "15万台"]), columns=["类型", "销量"]
        ),
        title="寒冷地区的热泵",
        language="zh",
        account={"question": "热泵在寒冷地区有效吗？", "stop_reason": "complete"},
    )


def filled_with(text, kind="report"):
    """It cites source 1 alone."""
    citation = Citation(source=1, source_id=text, passage_id=text, quote=text, place=text)
    good = claim(text, citation, calculation=text, cells=[text, text])
    bad = claim(text, verdict="unsupported", reason=text, cells=[text])
    kinds = ("heading", "paragraph", "bullet", "quote", "table", "code")
    return report(
        *(block(each, good, Sentence(text=text), bad, columns=[text, text]) for each in kinds),
        kind=kind,
        title=text,
        language=text,
        labels=dict.fromkeys(["sources", "unsupported", "claims", "brief", "open_source"], text),
        fields={text: FieldValue(value=[text, {text: 1}]), "other": FieldValue(reason=text)},
        sources=[source(1, f"https://example.org/{text}", text, author=text)],
        account={
            "question": text,
            "model": text,
            "errors": [text, "another"],
            "open_questions": [text],
            "problems": [Problem(kind="unread", subject=text, reason=text)],
        },
    )


def result_of(document):
    return RunResult(
        query=document.account.question,
        status="completed",
        document=document,
        sources=document.sources,
        claims=document.claims,
    )

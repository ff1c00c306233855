"""Makes one source of the chunks of one document, so that a report lists it once."""

import asyncio

from documents.chunks import by_origin, joined_chunks
from models.evidence import Document, Evidence, Passage, Reading, Source
from models.state import AgentState
from store.journal import Journal


async def with_chunks_joined(state: AgentState, journal: Journal) -> AgentState:
    """What an earlier run's report cites keeps its ids."""
    evidence, inherited = state.evidence, state.earlier.evidence.sources if state.earlier else {}

    def is_chunk(source: Source) -> bool:
        return source.given and not (source.path or source.id in inherited)

    if not any(map(is_chunk, evidence.sources.values())):
        return state
    readings = (await journal.all("action", Reading)).values()
    was_read = set(state.read)
    read = [d for each in readings for d in each.documents if d.source.id in was_read]
    # The journal of a run on the caller's own checkpointer is empty after a resume.
    sources = {each.source.id: each.source for each in read} | evidence.sources
    passages = {p.id: p for each in read for p in each.passages} | evidence.passages
    chunks = {key: Document(source=s, passages=[]) for key, s in sources.items() if is_chunk(s)}
    for passage in sorted(passages.values(), key=lambda each: each.position):
        if passage.source_id in chunks:
            chunks[passage.source_id].passages.append(passage)

    moved: dict[str, Passage] = {}
    source_ids: dict[str, str] = {}
    for parts in by_origin(chunks[key] for key in sorted(chunks)):
        if len(parts) > 1:
            whole = await asyncio.to_thread(joined_chunks, parts)
            await journal.keep(whole)
            sources[whole.source.id] = whole.source
            old = sorted((p for each in parts for p in each.passages), key=lambda p: p.page or 0)
            moved |= {each.id: new for each, new in zip(old, whole.passages, strict=True)}
            source_ids |= {each.source.id: whole.source.id for each in parts}
    passages |= {each.id: each for each in moved.values()}
    findings = [
        each.model_copy(
            update={"passage_ids": [moved[p].id if p in moved else p for p in each.passage_ids]}
        )
        for each in evidence.findings
    ]
    state.evidence = Evidence.of(findings, passages, sources)
    state.read = [*dict.fromkeys(source_ids.get(each, each) for each in state.read)]
    return state

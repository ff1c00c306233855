"""Where to search next: a name from the best passages, with what the question still lacks."""

from agents.extractive.chains import Pool
from agents.extractive.question import as_query, words_for


def next_queries(pool: Pool) -> list[str]:
    """Most promising first."""
    queries = []
    for chain in pool.chains[:6]:
        for length in range(len(chain.clues), 0, -1):
            clues = chain.clues[:length]
            lacking = words_for(pool.question, set(pool.missing(clues)))
            names = [
                clues[-1].names[each] for each in pool.bridges(clues[-1]) if each in clues[-1].names
            ]
            if names:
                queries.append(as_query(f"{lacking} {' '.join(names[:12])}"))
    return [*dict.fromkeys(queries)]

"""Where to search next: a name from the best passages, with what the question still lacks."""

from agents.extractive.analysis import AnalysedPassage
from agents.extractive.chains import ChainSearch
from agents.extractive.question import as_query, words_for

CHAINS_FOLLOWED = 3


def next_queries(chain_search: ChainSearch, names_per_query: int) -> list[str]:
    """Most promising first: the best chain before the others, and its end before its start."""
    scorer = chain_search.scorer
    starts = (
        chain.candidates[:length]
        for chain in chain_search.chains[:CHAINS_FOLLOWED]
        for length in range(1, len(chain.candidates) + 1)
    )
    queries: dict[str, float] = {}
    for place, candidates in enumerate(dict.fromkeys(starts)):
        lacking = words_for(scorer.question, scorer.weights.keys() - scorer.covered(candidates))
        names = _leads(chain_search, candidates[-1])
        for turn, first in enumerate(range(0, len(names), names_per_query)):
            query = " ".join([*names[first : first + names_per_query], lacking])
            queries.setdefault(as_query(query), place + 1.5 * turn)
    return sorted(queries, key=queries.__getitem__)


def _leads(chain_search: ChainSearch, candidate: AnalysedPassage) -> list[str]:
    """The passage's new names, first those in the sentences nearest to the question."""
    nearness = {line.text: chain_search.scorer.weight_of(line.terms) for line in candidate.lines}
    worth = {
        name: rarity + max((n for each, n in nearness.items() if name in each), default=0)
        for key, rarity in chain_search.bridges(candidate).items()
        if (name := candidate.names.get(key))
    }
    return sorted(worth, key=lambda name: -worth[name])

import random

import pytest

from llm.fitting import size
from llm.token_bounds import PAIRS, bound_by_pairs

VOCABULARY = [first + second for first, seconds in PAIRS.items() for second in seconds]


def byte_pair_encoded(text, merges):
    tokens = list(text)
    for merge in merges:
        at = 0
        while at < len(tokens) - 1:
            if tokens[at] + tokens[at + 1] == merge:
                tokens[at : at + 2] = [merge]
            at += 1
    return tokens


def test_no_order_of_merges_passes_the_bound():
    chance, spare = random.Random(0), []
    for _ in range(300):
        text = "".join(chance.choices('aehqrstY ":', k=12))
        merges = [each for each in VOCABULARY if each in text]
        chance.shuffle(merges)
        spare.append(bound_by_pairs(text) - size("") - len(byte_pair_encoded(text, merges)))
    assert min(spare) == 0


@pytest.mark.parametrize(
    ("text", "least", "most"),
    [
        ("The tide turns the turbines twice a day, and the island sells the rest.", 0.65, 0.75),
        ("潮汐发电站每天运转两次", 1, 1),
        ("0123456789 +/- 3.14159", 1, 1),
        ("YhZuqxhQ", 1, 1),
    ],
)
def test_only_common_pairs_are_reserved_at_less_than_a_token_a_byte(text, least, most):
    assert least <= bound_by_pairs(text) / size(text) <= most

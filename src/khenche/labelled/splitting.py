"""Seeded, stratified splits that keep copies of a review together."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from khenche.errors import KhencheError
from khenche.labelled.example import Example
from khenche.text import words


def split_examples(
    examples: Sequence[Example], shares: Sequence[float], seed: int = 0
) -> list[list[Example]]:
    """A part for each share, such as (8, 1, 1), with its examples in their first order."""
    return [[examples[index] for index in part] for part in split_positions(examples, shares, seed)]


def split_positions(
    examples: Sequence[Example], shares: Sequence[float], seed: int = 0
) -> list[list[int]]:
    """The positions of each part's examples.

    This is iterative stratification: reviews with the rarest labels are dealt first, each to the
    part that most lacks that label.
    """
    if not shares or not all(0 <= share < float("inf") for share in shares) or not sum(shares):
        raise KhencheError("Shares must be positive numbers, such as 80, 10 and 10.")
    fractions = [share / sum(shares) for share in shares]
    groups = group_copies(examples)
    labels = [
        Counter(key for index in group for key in _strata(examples[index])) for group in groups
    ]
    totals: Counter[Hashable] = Counter()
    for counts in labels:
        totals.update(counts)
    rarest = [min(counts, key=totals.__getitem__) for counts in labels]
    order = list(range(len(groups)))
    random.Random(seed).shuffle(order)
    order.sort(key=lambda group: (totals[rarest[group]], -len(groups[group])))

    lacking = [{key: total * share for key, total in totals.items()} for share in fractions]
    room = [len(examples) * share for share in fractions]
    parts: list[list[int]] = [[] for _ in shares]
    for group in order:
        part = max(
            (part for part, share in enumerate(fractions) if share),
            key=lambda part: (room[part] >= 0.5, lacking[part][rarest[group]], room[part]),
        )
        parts[part] += groups[group]
        room[part] -= len(groups[group])
        for key, count in labels[group].items():
            lacking[part][key] -= count
    return [sorted(part) for part in parts]


def fingerprint(text: str) -> str:
    """What copies of a review share, whatever their case, spacing, punctuation or Unicode form."""
    tokens = words(text)
    return " ".join([token for token in tokens if token[0].isalnum()] or tokens)


def group_copies(examples: Sequence[Example]) -> list[list[int]]:
    """The positions of each distinct review."""
    groups = defaultdict(list)
    for index, example in enumerate(examples):
        groups[fingerprint(example.text)].append(index)
    return list(groups.values())


def _strata(example: Example) -> list[Hashable]:
    stars = None if example.rating is None else round(example.rating)
    overall = {"polarity": example.polarity, "stars": stars, "spam": example.spam}
    labels = [*(example.opinions or ()), *(item for item in overall.items() if item[1] is not None)]
    return [*labels] or [None]

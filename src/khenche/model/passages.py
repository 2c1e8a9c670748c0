"""Reviews cut into passages, with each passage's kind and target."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from khenche.model.marks import OPENS, TARGET
from khenche.model.ngrams import Floats
from khenche.model.vocabulary import Integers, Tokens
from khenche.schema import KINDS, POLARITIES, SIDES

# A passage's side is a polarity or, last, no remark.
NO_SIDE = len(POLARITIES)
_SIDE_OF_KIND = np.eye(NO_SIDE + 1, dtype=np.float32)[
    [*(POLARITIES.index(SIDES[kind]) for kind in KINDS), NO_SIDE]
]
_COMPLAINT, _REQUEST = KINDS.index("complaint"), KINDS.index("request")
# Chosen on held-out reviews.
_NO_SIDE_WEIGHT = 1.15
_OPENING, _OPENING_AFTER_A_JOINER, _OPENING_AT_A_TURN = 0.4, 0.15, 0.12
_TARGET, _BESIDE_TARGET = 0.15, 0.25  # for its likeliest word, and as a share of that for the rest
_LONGEST_TARGET = 5


@dataclass(frozen=True)
class Passages:
    """They neither start nor end with punctuation or a conjunction, and hold all other tokens."""

    content: Integers  # those other tokens
    cuts: Integers  # passage i holds content[cuts[i]:cuts[i + 1]]
    bounds: Integers  # review i holds the passages bounds[i]:bounds[i + 1]

    @classmethod
    def cut(cls, tokens: Tokens, opens: NDArray[np.bool_]) -> "Passages":
        """A passage starts at each token that `opens` one, and with each review."""
        is_content, starts = ~tokens.is_joiner, tokens.bounds[:-1]
        # A review of punctuation alone is its own evidence.
        is_content[starts] |= ~np.logical_or.reduceat(is_content, starts)
        content = np.flatnonzero(is_content)
        begins, edges = np.append(opens[content], True), content.searchsorted(tokens.bounds)
        begins[edges] = True
        cuts = np.flatnonzero(begins)
        return cls(content, cuts, cuts.searchsorted(edges))

    @cached_property
    def firsts(self) -> Integers:
        return self.content[self.cuts[:-1]]

    @cached_property
    def lasts(self) -> Integers:
        return self.content[self.cuts[1:] - 1]

    @cached_property
    def reviews(self) -> Integers:
        return owners(self.bounds)

    def mean(self, values: Floats) -> Floats:
        sizes = self.cuts[1:] - self.cuts[:-1]
        means: Floats = np.add.reduceat(values[self.content], self.cuts[:-1]) / sizes[:, None]
        return means

    def highest(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.maximum.reduceat(values[self.content], self.cuts[:-1])


def owners(bounds: Integers) -> Integers:
    """For each item, the `i` of the stretch `bounds[i]:bounds[i + 1]` that holds it."""
    return np.arange(len(bounds) - 1).repeat(bounds[1:] - bounds[:-1])


def find_passages(tokens: Tokens, marks: Floats, blame_weight: float) -> Passages:
    """Cut where the network says so, more readily at a pause or a turn, and after each line."""
    content = np.flatnonzero(~tokens.is_joiner)
    sides = side_chances(marks[content], blame_weight).argmax(1)
    lines = (tokens.starts == tokens.ends).cumsum()[content]
    opens = marks[:, OPENS] > _OPENING
    opens[1:] |= tokens.is_joiner[:-1] & (marks[1:, OPENS] > _OPENING_AFTER_A_JOINER)
    turns = (sides[1:] != sides[:-1]) & (marks[content[1:], OPENS] > _OPENING_AT_A_TURN)
    opens[content[1:]] |= turns | (lines[1:] != lines[:-1])
    return Passages.cut(tokens, opens)


def side_chances(marks: Floats, blame_weight: float | Floats) -> Floats:
    """From the chance of each kind of remark, that of each side."""
    # Not a matrix product, after which the threads of NumPy's BLAS would spin on every core.
    chances: Floats = np.einsum("ks,kt->st", _SIDE_OF_KIND, marks[:, :OPENS].T.copy())
    chances[_COMPLAINT] *= blame_weight
    chances[NO_SIDE] *= _NO_SIDE_WEIGHT
    chances /= chances.sum(0)
    return chances.T


def kinds_of(sides: Integers, kinds: Floats) -> Integers:
    """The kind of remarks on these sides: blame is a complaint or a request."""
    asks = (sides == _COMPLAINT) & (kinds[:, _REQUEST] > kinds[:, _COMPLAINT])
    return np.where(asks, _REQUEST, sides)


def find_targets(passages: Passages, marks: Floats) -> tuple[Integers, Integers]:
    """The first and last token of each passage's likeliest run of target words, or -1."""
    content, cuts = passages.content, passages.cuts
    chances = marks[content, TARGET]
    highest = passages.highest(marks[:, TARGET])[owners(cuts)]
    inside = (chances > _BESIDE_TARGET * highest) & (highest > _TARGET)
    begins = np.ones(len(content) + 1, bool)
    begins[1:-1] = inside[1:] != inside[:-1]
    begins[cuts] = True
    runs = np.flatnonzero(begins)
    best = best_of(np.maximum.reduceat(chances, runs[:-1]), runs.searchsorted(cuts))
    firsts = content[runs[best]]
    ends = np.minimum(runs[best + 1], content.searchsorted(firsts + _LONGEST_TARGET))
    return np.where(inside[runs[best]], firsts, -1), content[ends - 1]


def best_of(scores: Floats, bounds: Integers) -> Integers:
    """The place of the highest score in each stretch; of equals, the last."""
    is_best = scores == np.maximum.reduceat(scores, bounds[:-1])[owners(bounds)]
    best: Integers = np.maximum.reduceat(is_best * np.arange(len(scores)), bounds[:-1])
    return best

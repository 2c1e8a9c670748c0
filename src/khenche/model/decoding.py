"""From a graph's probabilities to results, in which opinions and remarks agree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from khenche.model.graph import Reading
from khenche.model.marks import NO_REMARK, TARGET
from khenche.model.ngrams import Floats
from khenche.model.passages import (
    NO_SIDE,
    Passages,
    best_of,
    find_passages,
    find_targets,
    kinds_of,
    owners,
    side_chances,
)
from khenche.model.vocabulary import Integers, Tokens, Vocabulary, places_of
from khenche.records import Column, Records, Tuples, column_of
from khenche.schema import KINDS, POLARITIES, Opinion, Remark, Result, passages_as_remarks

_NEUTRAL = POLARITIES.index("neutral")
_UNMARKED = np.arange(NO_SIDE + 1) == NO_SIDE
# Chosen on held-out reviews. The first four are log odds.
_SAME_SIDE = 10.0  # the lead of a passage on the opinion's side, in becoming its evidence
_MENTIONED, _BEST_MENTIONED = 0.5, -1.5  # for a remark to have an aspect, or at least one
_LEANING = 0.4  # of a review's polarity toward the side that its remarks take
_REMARK_WEIGHT = 1.15  # of a remark's confidence, against that of an opinion that clashes with it
_FILLER = 0.5  # the share of a text outside remarks from which it may be spam in full
_FEW_SIGNS = 6  # Writers who pad a review with emoji need many more.
_FAULTING = np.array([0, 1, 0.6], np.float32)  # by polarity: a neutral verdict is often a mixed one


@dataclass(frozen=True)
class Calibration:
    """How one domain's probabilities become results, as tuned on held-out reviews."""

    threshold: float = 0.4
    slope: float = 1.0
    intercept: float = 0.0
    blame_weight: float = 1.5  # A complaint that is missed costs more than one too many.
    backed_blame_weight: float = 0.0
    """Added to that, as far as a passage names a target and its review faults some aspect."""


class _Opinions(NamedTuple):
    """An entry for each opinion."""

    reviews: Integers
    aspects: Integers
    polarities: Integers
    passages: Integers


def choose_opinions(opinions: Floats, threshold: float, exclusive: bool) -> NDArray[np.bool_]:
    """Which aspects each review mentions. Where aspects exclude each other, the likeliest."""
    mentioned = opinions @ np.ones(len(POLARITIES), np.float32)
    chosen: NDArray[np.bool_] = mentioned > threshold
    if exclusive:
        chosen = np.arange(mentioned.shape[1]) == mentioned.argmax(1)[:, None]
    return chosen


def log_odds(probabilities: NDArray[Any]) -> NDArray[np.float64]:
    clipped = probabilities.astype(np.float64).clip(1e-4, 1 - 1e-4)
    odds: NDArray[np.float64] = np.log(clipped / (1 - clipped))
    return odds


@dataclass(frozen=True)
class Decoder:
    domain: str
    aspects: tuple[str, ...]
    first_aspect: int  # among the graph's
    calibration: Calibration
    exclusive: bool
    vocabulary: Vocabulary

    def decode(self, texts: list[str], tokens: Tokens, reading: Reading) -> Records:
        own = slice(self.first_aspect, self.first_aspect + len(self.aspects))
        chances = reading.get("opinions", np.zeros((len(texts), 0, 3), np.float32))[:, own]
        chosen = choose_opinions(chances, self.calibration.threshold, self.exclusive).nonzero()
        stated = chosen[0], chosen[1], chances[chosen].argmax(1)
        polarity = reading["polarity"]
        remarks: Column
        if "marks" in reading:
            passages = find_passages(tokens, reading["marks"], self.calibration.blame_weight)
            kinds = passages.mean(reading["marks"])
            sure = self._sides(tokens, passages, kinds, reading)
            mentions = np.zeros((len(kinds), 0), np.float32)
            if self.aspects:
                mentions = np.maximum.reduceat(reading["mentions"], _reach(passages, tokens))
            found = _Opinions(*stated, _evidence(passages, mentions, sure, *stated))
            found, sure = self._settle(found, chances[chosen], sure)
            opinions = self._opinions(texts, tokens, passages, chances, found)
            polarity = _leaning(polarity, passages, sure)
            has = _aspects_of_passages(mentions, found)
            remarks = self._remarks(texts, tokens, passages, reading["marks"], kinds, sure, has)
        else:
            passages = Passages.cut(tokens, reading["breaks"])
            around = passages.firsts.searchsorted(reading["anchors"][:, own][chosen], "right") - 1
            # An anchor on leading punctuation must not slip into the review before.
            found = _Opinions(*stated, np.maximum(around, passages.bounds[chosen[0]]))
            opinions = self._opinions(texts, tokens, passages, chances, found)
            remarks = column_of(tuple[Remark, ...], map(passages_as_remarks, opinions))
        overall = _named(POLARITIES, polarity.argmax(1)), _rounded(polarity.max(1))
        ratings = _ratings_and_spam(passages, reading, self.vocabulary.is_verdict_sign[tokens.ids])
        domains = [self.domain] * len(texts)
        return Records(Result, [texts, *overall, domains, opinions, *ratings, remarks])

    def _sides(self, tokens: Tokens, passages: Passages, kinds: Floats, reading: Reading) -> Floats:
        """How sure each passage is of each side."""
        weight: float | Floats = self.calibration.blame_weight
        if backed := self.calibration.backed_blame_weight:
            faults = np.einsum("rap,p->ra", reading["opinions"], _FAULTING).max(1)[passages.reviews]
            weight += backed * faults * passages.highest(reading["marks"][:, TARGET])
        sure = side_chances(kinds, weight)
        # "Không có ý kiến" looks like a lack. A doubtful remark needs a review that takes a side.
        takes_no_side = reading["polarity"].argmax(1)[passages.reviews] == _NEUTRAL
        sure[takes_no_side & (sure.max(1) < 0.5), NO_SIDE] = 0.5
        # The network lends a lead-in the side of what follows, even where it cuts the two apart.
        is_idle = ~passages.highest(~self.vocabulary.is_lead_in[tokens.ids])
        sure[is_idle & (np.diff(passages.bounds) > 1)[passages.reviews]] = _UNMARKED
        return sure

    def _remarks(
        self,
        texts: Sequence[str],
        tokens: Tokens,
        passages: Passages,
        marks: Floats,
        kinds: Floats,
        sure: Floats,
        has_aspects: NDArray[np.bool_],
    ) -> Tuples:
        sides = sure.argmax(1)
        kept = np.flatnonzero(sides != NO_SIDE)
        reviews, has = passages.reviews[kept], has_aspects[kept]
        own_texts = _named(texts, reviews)
        firsts, lasts = (edges[kept] for edges in find_targets(passages, marks))
        target: tuple[list[Any], ...] = _spans(own_texts, tokens, firsts, lasts)
        for implied in np.flatnonzero(firsts < 0).tolist():
            target[0][implied] = target[1][implied] = target[2][implied] = None
        columns: list[Column] = [
            _named(KINDS, kinds_of(sides, kinds)[kept]),
            Tuples(has.sum(1).tolist(), _named(self.aspects, has.nonzero()[1])),
            _rounded(sure[kept].max(1)),
            *_spans(own_texts, tokens, passages.firsts[kept], passages.lasts[kept]),
            *(target[2], target[0], target[1]),
        ]
        return Tuples(np.bincount(reviews, minlength=len(texts)).tolist(), Records(Remark, columns))

    def _settle(self, found: _Opinions, chances: Floats, sure: Floats) -> tuple[_Opinions, Floats]:
        """Where praise or blame is not on its passage's side, the less sure gives way."""
        sides = sure.argmax(1)
        is_sided = found.polarities != _NEUTRAL
        if not (is_sided & (sides[found.passages] != found.polarities)).any():
            return found, sure
        # Against another side, only the polarity is in question. Against none, the opinion is.
        unmarked = sides[found.passages] == NO_SIDE
        claim = chances.max(1) / np.where(
            unmarked, chances.max(1) if self.exclusive else 1, chances.sum(1)
        )
        claims = sure * _REMARK_WEIGHT
        np.maximum.at(claims, (found.passages, found.polarities), claim * is_sided)
        changed = claims.argmax(1) != sides
        sure = np.where(changed[:, None], claims, sure)
        polarities = np.where(is_sided, sure.argmax(1)[found.passages], _NEUTRAL)
        found = found._replace(polarities=polarities)
        return _Opinions(*(column[polarities != NO_SIDE] for column in found)), sure

    def _opinions(
        self,
        texts: Sequence[str],
        tokens: Tokens,
        passages: Passages,
        chances: Floats,
        found: _Opinions,
    ) -> Tuples:
        """Each review's opinions, in the order that it gives them."""
        order = found.passages.argsort(kind="stable")
        reviews, aspects, polarities, own = (column[order] for column in found)
        odds = log_odds(chances[reviews, aspects, polarities]) * self.calibration.slope
        columns: list[Column] = [
            _named(self.aspects, aspects),
            _named(POLARITIES, polarities),
            _rounded(1 / (1 + np.exp(-odds - self.calibration.intercept))),
            *_spans(_named(texts, reviews), tokens, passages.firsts[own], passages.lasts[own]),
        ]
        return Tuples(
            np.bincount(reviews, minlength=len(texts)).tolist(), Records(Opinion, columns)
        )


def _leaning(polarity: Floats, passages: Passages, sure: Floats) -> Floats:
    """A review whose remarks are all on one side is seldom on the other."""
    praise, blame = np.maximum.reduceat(sure[:, :_NEUTRAL], passages.bounds[:-1]).T
    lead = np.array([praise - blame, blame - praise, 0 * blame]).T
    chances: Floats = polarity * np.exp(_LEANING * lead)
    chances /= chances.sum(1, keepdims=True)
    return chances


def _evidence(
    passages: Passages,
    mentions: Floats,
    sure: Floats,
    reviews: Integers,
    aspects: Integers,
    polarities: Integers,
) -> Integers:
    """For each opinion, the passage of its review that speaks most of its aspect, on its side."""
    starts, ends = passages.bounds[reviews], passages.bounds[reviews + 1]
    bounds = np.append(0, (ends - starts).cumsum())
    own, opinions = places_of(starts, ends), owners(bounds)
    fits = mentions[own, aspects[opinions]] + _SAME_SIDE * sure[own, polarities[opinions]]
    return own[best_of(fits, bounds)]


def _aspects_of_passages(mentions: Floats, found: _Opinions) -> NDArray[np.bool_]:
    best = mentions.max(1, keepdims=True, initial=_BEST_MENTIONED)
    has: NDArray[np.bool_] = mentions >= best.clip(max=_MENTIONED)
    has[found.passages, found.aspects] = True
    return has


def _ratings_and_spam(
    passages: Passages, reading: Reading, is_sign: NDArray[np.bool_]
) -> tuple[list[Any], list[Any]]:
    if "stars" not in reading or not reading["stars"].size:
        return [None] * len(reading["polarity"]), [None] * len(reading["polarity"])
    spam = reading["spam"][:, 1]
    if "marks" in reading:  # A text that is nearly all remarks is a review, however short.
        by_review = replace(passages, cuts=passages.cuts[passages.bounds])
        unmarked = by_review.mean(reading["marks"][:, NO_REMARK, None])[:, 0]
        # So is "👍", which the network takes for filler, though it does not take "👎" so.
        may_be_filler = by_review.highest(~is_sign) | (np.diff(by_review.cuts) > _FEW_SIGNS)
        spam = spam * (unmarked / _FILLER).clip(max=1) * may_be_filler
    # The median is the guess with the least absolute error.
    return (1.0 + (reading["stars"].cumsum(1) < 0.5).sum(1)).tolist(), _rounded(spam)


def _reach(passages: Passages, tokens: Tokens) -> Integers:
    """Where each passage starts if it takes in the punctuation around it."""
    starts = passages.firsts.copy()
    starts[passages.bounds[:-1]] = tokens.bounds[:-1]
    return starts


def _spans(
    texts: Sequence[str], tokens: Tokens, firsts: Integers, lasts: Integers
) -> tuple[list[int], list[int], list[str]]:
    starts, ends = tokens.starts[firsts].tolist(), tokens.ends[lasts].tolist()
    return starts, ends, [text[a:b] for text, a, b in zip(texts, starts, ends, strict=True)]


def _named(names: Sequence[str], numbers: Integers) -> list[str]:
    return list(map(names.__getitem__, numbers.tolist()))


def _rounded(probabilities: NDArray[Any]) -> list[float]:
    rounded: list[float] = probabilities.astype(np.float64).round(4).tolist()
    return rounded

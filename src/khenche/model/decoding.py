"""From the network's probabilities to results."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from khenche.model.vocabulary import Integers, Tokens
from khenche.schema import POLARITIES, Opinion, Result, Schemas, passages_as_remarks

Floats = NDArray[np.float32]


class Reading(NamedTuple):
    """What the network makes of some reviews. A model without a task gives it no columns."""

    polarity: Floats  # review, polarity
    domain: Floats  # review, domain
    stars: Floats  # review, 1 to 5
    spam: Floats  # review, no or yes
    opinions: Floats  # review, aspect, polarity: the chance that the review holds this pair
    anchors: Integers  # review, aspect: the token that speaks most of the aspect
    breaks: NDArray[np.bool_]  # token: whether a new passage starts here


@dataclass(frozen=True)
class Calibration:
    """How one domain's probabilities become opinions, as tuned on held-out reviews."""

    threshold: float = 0.4
    slope: float = 1.0
    intercept: float = 0.0


def choose_opinions(opinions: Floats, threshold: Any, exclusive: bool) -> NDArray[np.bool_]:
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


class Decoder:
    def __init__(self, domains: Schemas, settings: dict[str, Any], joiners: NDArray[np.bool_]):
        self._domains = list(domains)
        self._is_joiner = joiners
        self._exclusive = bool(settings["layout"]["exclusive"])
        self._aspects = np.array([name for names in domains.values() for name in names], object)
        self._owners = np.arange(len(domains)).repeat([len(names) for names in domains.values()])
        tuned = [Calibration(**settings["calibration"].get(domain, {})) for domain in domains]
        self._thresholds, self._slopes, self._intercepts = np.array(
            [(each.threshold, each.slope, each.intercept) for each in tuned]
        )[self._owners].T

    def decode(
        self, texts: Sequence[str], tokens: Tokens, reading: Reading, domain: str | None
    ) -> list[Result]:
        if domain is None:
            domains = reading.domain.argmax(1)
        else:
            domains = np.full(len(texts), self._domains.index(domain))
        # The median is the guess with the least absolute error.
        stars = 1.0 + (reading.stars.cumsum(1) < 0.5).sum(1)
        opinions = self._opinions(texts, tokens, reading, domains)
        return list(
            map(
                Result,
                texts,
                map(POLARITIES.__getitem__, reading.polarity.argmax(1).tolist()),
                _rounded(reading.polarity.max(1)),
                map(self._domains.__getitem__, domains.tolist()),
                opinions,
                stars.tolist() if reading.stars.size else repeat(None),
                _rounded(reading.spam[:, 1]) if reading.spam.size else repeat(None),
                map(passages_as_remarks, opinions),
            )
        )

    def _opinions(
        self, texts: Sequence[str], tokens: Tokens, reading: Reading, domains: Integers
    ) -> list[tuple[Opinion, ...]]:
        """Each review's opinions, in the order that it gives them."""
        chosen = choose_opinions(reading.opinions, self._thresholds, self._exclusive)
        reviews, aspects = np.nonzero(chosen & (self._owners == domains[:, None]))
        first, last = self._passages(tokens, reading.breaks, reading.anchors[reviews, aspects])
        order = first.argsort(kind="stable")
        aspects = aspects[order]
        starts, ends = tokens.starts[first[order]].tolist(), tokens.ends[last[order]].tolist()
        chances = reading.opinions[reviews, aspects]
        odds = log_odds(chances.max(1)) * self._slopes[aspects] + self._intercepts[aspects]
        opinions = map(
            Opinion,
            self._aspects[aspects].tolist(),
            map(POLARITIES.__getitem__, chances.argmax(1).tolist()),
            _rounded(1 / (1 + np.exp(-odds))),
            starts,
            ends,
            [texts[i][a:b] for i, a, b in zip(reviews.tolist(), starts, ends, strict=True)],
        )
        counts = np.bincount(reviews, minlength=len(texts))
        return [tuple(islice(opinions, count)) for count in counts.tolist()]

    def _passages(
        self, tokens: Tokens, breaks: NDArray[np.bool_], anchors: Integers
    ) -> tuple[Integers, Integers]:
        """The first and last token of the passage around each anchor."""
        is_content = ~self._is_joiner[tokens.ids]
        # A review of punctuation alone is its own evidence.
        is_content[tokens.bounds[:-1]] |= ~np.logical_or.reduceat(is_content, tokens.bounds[:-1])
        content = np.flatnonzero(is_content)
        opening = content.searchsorted(tokens.bounds[:-1])
        begins = breaks[content]
        begins[opening] = True
        firsts = np.flatnonzero(begins)
        lasts = np.append(firsts[1:], len(content)) - 1
        # An anchor on leading punctuation must not slip into the review before.
        reviews = tokens.bounds.searchsorted(anchors, "right") - 1
        anchors = np.maximum(anchors, content[opening[reviews]])
        passages = content[firsts].searchsorted(anchors, "right") - 1
        return content[firsts[passages]], content[lasts[passages]]


def _rounded(probabilities: NDArray[Any]) -> list[float]:
    rounded: list[float] = probabilities.astype(np.float64).round(4).tolist()
    return rounded

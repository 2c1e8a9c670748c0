"""The reviewers' own words: passages with their context, and the typical ones among many."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from khenche.findings.reviews import Reviews
from khenche.text import PieceCache, strip_accents
from khenche.topics import EVIDENCE

QUOTES = 3
CANDIDATES = 40
_LONGEST = 200
_CONTEXT = 60
_NEAR_DUPLICATE = 0.6
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_BARE = PieceCache(lambda word: strip_accents(word).lower())
_SENTENCE_END = re.compile(r"[.!?]+(?=\s|$)|[\r\n]")

Places = NDArray[np.integer[Any]]  # among the remarks


class Quote(NamedTuple):
    row: int
    before: str
    evidence: str
    after: str


class Candidate(NamedTuple):
    """A remark that may be quoted."""

    row: int
    start: int
    end: int
    evidence: str
    confidence: float | None


def excerpt(text: str, length: int = _LONGEST) -> str:
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"


def quote(reviews: Reviews, row: int, start: int, end: int) -> Quote:
    """A passage, with the rest of its sentence where that is short."""
    text = reviews.rows["text"][row]
    before = _SENTENCE_END.split(text[max(start - 2 * _CONTEXT, 0) : start])[-1].lstrip()
    after = _SENTENCE_END.split(text[end : end + 2 * _CONTEXT])[0].rstrip()
    if _SENTENCE_END.fullmatch(text[end - 1 : end]) or end - start > _LONGEST:
        after = ""
    if len(before) > _CONTEXT:
        before = "…" + before[-_CONTEXT:].partition(" ")[2]
    return Quote(row, before, excerpt(text[start:end]), excerpt(after, _CONTEXT))


def candidates(remarks: pl.DataFrame) -> list[Candidate]:
    fields = remarks.select("row", "start", "end", EVIDENCE, "confidence")
    return list(map(Candidate._make, fields.iter_rows()))


def first_quotes(reviews: Reviews, remarks: Iterable[Candidate]) -> list[Quote]:
    """The first few of these remarks, from different reviews and no two nearly the same."""
    chosen: dict[int, tuple[set[str], Quote]] = {}
    for row, start, end, evidence, _ in remarks:
        own = _vocabulary(evidence)
        if row not in chosen and not any(_alike(own, other) for other, _ in chosen.values()):
            chosen[row] = own, quote(reviews, row, start, end)
        if len(chosen) == QUOTES:
            break
    return [found for _, found in chosen.values()]


def topic_quotes(reviews: Reviews, typical: list[Candidate], name: str, side: str) -> list[Quote]:
    """Of the most typical remarks, first those that bear out the name and say something more."""
    named, moods = _words_and_pairs(name), reviews.rows["polarity"]

    def merit(remark: Candidate) -> float:
        words = _words_and_pairs(remark.evidence)
        # A complaint inside a happy review is more often mild, or misread.
        agrees: bool = moods[remark.row] == side
        more = 4 <= len(words - named) <= 30  # Two words more, but not a ramble.
        bears_out = len(named & words) / max(len(named), 1)
        return 4 * bears_out + more + agrees + 2 * (remark.confidence or 1)

    return first_quotes(reviews, sorted(typical, key=merit, reverse=True))


def word_shares(remarks: pl.DataFrame) -> dict[str, float]:
    """For each word, the share of remarks that use it."""
    spread = _spread(remarks, np.arange(len(remarks)), 20 * CANDIDATES)
    return _shares([_vocabulary(remark.evidence) for remark in spread])


def typical_quotes(reviews: Reviews, places: Places, usual: dict[str, float]) -> list[Quote]:
    """Confident remarks in the words that set these apart from the `usual` `word_shares`."""
    words = {
        one: _vocabulary(one.evidence) for one in _spread(reviews.remarks, places, 2 * CANDIDATES)
    }
    shares = _shares(list(words.values()))

    def merit(remark: Candidate) -> float:
        typical = sum(max(shares[w] - usual.get(w, 0), 0) ** 0.5 for w in sorted(words[remark]))
        # The floor favours a full clause over both two words and a ramble.
        return float((remark.confidence or 1) ** 2 * typical / max(len(words[remark]), 8))

    return first_quotes(reviews, sorted(words, key=merit, reverse=True))


def _spread(remarks: pl.DataFrame, places: Places, count: int) -> list[Candidate]:
    """Up to `count` different remarks from all over the file."""
    some = candidates(remarks[places[:: len(places) // (3 * count) + 1]])
    distinct = [*{remark.evidence: remark for remark in reversed(some)}.values()][::-1]
    return distinct[:: len(distinct) // count + 1]


def _shares(vocabularies: list[set[str]]) -> dict[str, float]:
    users = Counter(word for vocabulary in vocabularies for word in vocabulary)
    return {word: count / len(vocabularies) for word, count in users.items()}


def _words(text: str) -> list[str]:
    return list(map(_BARE.__getitem__, _WORD.findall(text[:_LONGEST])))


def _vocabulary(text: str) -> set[str]:
    return set(_words(text))


def _words_and_pairs(text: str) -> set[object]:
    words = _words(text)
    return {*words, *pairwise(words)}


def _alike(one: set[str], other: set[str]) -> bool:
    return len(one & other) >= _NEAR_DUPLICATE * min(len(one), len(other))

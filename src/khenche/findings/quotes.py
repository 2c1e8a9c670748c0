"""The reviewers' own words: passages with their context, and the typical ones among many."""

import re
from collections import Counter
from typing import NamedTuple

import polars as pl

from khenche.findings.reviews import Reviews
from khenche.text import strip_accents

QUOTES = 3
_CANDIDATES = 80
_LONGEST = 200
_CONTEXT = 60
_NEAR_DUPLICATE = 0.6
_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(r"[.!?]+(?=\s|$)|[\r\n]")


class Quote(NamedTuple):
    row: int
    before: str
    evidence: str
    after: str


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


def first_quotes(reviews: Reviews, remarks: pl.DataFrame) -> list[Quote]:
    """The first few of these remarks, from different reviews and no two nearly the same."""
    chosen: dict[int, tuple[set[str], Quote]] = {}
    passages = remarks.head(_CANDIDATES).select("row", "start", "end", "evidence")
    for row, start, end, evidence in passages.iter_rows():
        own = _vocabulary(evidence)
        if row not in chosen and not any(_alike(own, other) for other, _ in chosen.values()):
            chosen[row] = own, quote(reviews, row, start, end)
        if len(chosen) == QUOTES:
            break
    return [found for _, found in chosen.values()]


def topic_quotes(reviews: Reviews, remarks: pl.DataFrame, name: str, side: str) -> list[Quote]:
    """Of the most typical remarks, first those that bear out the name and say something more."""
    candidates, named = remarks.head(_CANDIDATES), _vocabulary(name)
    # A complaint inside a happy review is more often mild, or misread.
    moods = reviews.rows["polarity"].gather(candidates["row"])
    merits = [
        2 * len(named & words) / max(len(named), 1) + (len(words - named) >= 3) + (mood == side)
        for words, mood in zip(map(_vocabulary, candidates["evidence"]), moods, strict=True)
    ]
    return _best_quotes(reviews, candidates, merits)


def _best_quotes(reviews: Reviews, remarks: pl.DataFrame, merits: list[float]) -> list[Quote]:
    order = pl.Series(merits, dtype=pl.Float64)
    return first_quotes(reviews, remarks.sort(order, descending=True, maintain_order=True))


def word_shares(remarks: pl.DataFrame) -> dict[str, float]:
    """For each word, the share of remarks that use it."""
    return _shares(list(map(_vocabulary, _spread(remarks, 10 * _CANDIDATES)["evidence"])))


def typical_quotes(reviews: Reviews, remarks: pl.DataFrame, usual: dict[str, float]) -> list[Quote]:
    """Confident remarks in the words that set these apart from the `usual` `word_shares`."""
    candidates = _spread(remarks, _CANDIDATES)
    vocabularies = list(map(_vocabulary, candidates["evidence"]))
    shares = _shares(vocabularies)

    def merit(vocabulary: set[str], confidence: float | None) -> float:
        typical = sum(max(shares[w] - usual.get(w, 0), 0) ** 0.5 for w in sorted(vocabulary))
        # The floor favours a full clause over both two words and a ramble.
        return float((confidence or 1) ** 2 * typical / max(len(vocabulary), 8))

    merits = list(map(merit, vocabularies, candidates["confidence"]))
    return _best_quotes(reviews, candidates, merits)


def _spread(remarks: pl.DataFrame, count: int) -> pl.DataFrame:
    """Up to `count` different remarks from all over the file."""
    some = remarks.gather_every(len(remarks) // (20 * count) + 1)
    distinct = some.filter(pl.col("evidence").is_first_distinct())
    return distinct.gather_every(len(distinct) // count + 1)


def _shares(vocabularies: list[set[str]]) -> dict[str, float]:
    users = Counter(word for vocabulary in vocabularies for word in vocabulary)
    return {word: count / len(vocabularies) for word, count in users.items()}


def _vocabulary(text: str) -> set[str]:
    return set(_WORD.findall(strip_accents(text[:_LONGEST]).lower()))


def _alike(one: set[str], other: set[str]) -> bool:
    return len(one & other) >= _NEAR_DUPLICATE * min(len(one), len(other))

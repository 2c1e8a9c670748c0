"""What people say about a topic in their own words: common phrases and typical quotes."""

import re
from collections import Counter
from math import sqrt
from typing import Any, NamedTuple

import polars as pl

from khenche.report.phrases import common_phrases
from khenche.text import strip_accents, words

QUOTES = 3
_CANDIDATES = 200
_LONGEST = 200
_CONTEXT = 50
_NEAR_DUPLICATE = 0.6
_SENTENCE_END = re.compile(r"[.!?]+(?=\s|$)|[\r\n]")


class Quote(NamedTuple):
    before: str
    evidence: str
    after: str


class Voice(NamedTuple):
    phrases: list[tuple[str, int]]
    quotes: list[Quote]


def voices(opinions: pl.DataFrame) -> dict[str, Voice]:
    """The voice of those who blame, and of those who praise."""
    found = {}
    for polarity in ("negative", "positive"):
        if len(side := opinions.filter(polarity=polarity)):
            found[polarity] = Voice(common_phrases(side["evidence"]), typical_quotes(side))
    return found


def as_opinions(reviews: pl.DataFrame) -> pl.DataFrame:
    """Whole reviews as their own evidence, for a domain without aspects."""
    return reviews.with_columns(evidence="text", start=None, end=None)


def typical_quotes(opinions: pl.DataFrame) -> list[Quote]:
    """Confident quotes that share the most words with the others, no two nearly the same."""
    said = pl.coalesce("evidence", "text").str.slice(0, _LONGEST).alias("said")
    distinct = opinions.with_columns(said).unique("said", keep="first", maintain_order=True)
    candidates = distinct.gather_every(len(distinct) // _CANDIDATES + 1).to_dicts()
    vocabularies = [_vocabulary(candidate["said"]) for candidate in candidates]
    users = Counter(word for vocabulary in vocabularies for word in vocabulary)

    def merit(index: int) -> float:
        vocabulary, confidence = vocabularies[index], candidates[index]["confidence"] or 1.0
        # The root and the floor favour a full clause over both two words and a ramble.
        return (
            confidence**2 * sum(sqrt(users[word]) for word in vocabulary) / max(len(vocabulary), 8)
        )

    chosen: list[int] = []
    for index in sorted(range(len(candidates)), key=merit, reverse=True):
        if not any(_alike(vocabularies[index], vocabularies[other]) for other in chosen):
            chosen.append(index)
        if len(chosen) == QUOTES:
            break
    return [_quote(candidates[index]) for index in chosen]


def excerpt(text: str, length: int = _LONGEST) -> str:
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"


def _vocabulary(text: str) -> list[str]:
    return sorted({strip_accents(word) for word in words(text) if word.isalnum()})


def _alike(one: list[str], other: list[str]) -> bool:
    return len(set(one) & set(other)) >= _NEAR_DUPLICATE * min(len(one), len(other))


def _quote(opinion: dict[str, Any]) -> Quote:
    """The evidence, with the rest of its sentence where that is short."""
    text, start, end = opinion["text"], opinion["start"], opinion["end"]
    if start is None or end - start > _LONGEST:
        return Quote(excerpt(text[start:end]), "", "")
    before = _SENTENCE_END.split(text[max(start - 2 * _CONTEXT, 0) : start])[-1].lstrip()
    after = _SENTENCE_END.split(text[end : end + 2 * _CONTEXT])[0].rstrip()
    if _SENTENCE_END.fullmatch(text[end - 1 : end]):
        after = ""
    return Quote(
        "…" if len(before) > _CONTEXT else before,
        text[start:end],
        "…" if len(after) > _CONTEXT else after,
    )

"""What people say about a topic in their own words: common phrases and typical quotes."""

import re
from collections import Counter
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


def word_shares(opinions: pl.DataFrame) -> dict[str, float]:
    """For each word, the share of opinions that use it."""
    return _shares([_vocabulary(said) for said in _spread(opinions, 5 * _CANDIDATES)["said"]])


def voices(opinions: pl.DataFrame, usual: dict[str, float]) -> dict[str, Voice]:
    """The voices of blame and of praise. `usual` is the `word_shares` of all topics."""
    found = {}
    for polarity in ("negative", "positive"):
        if len(side := opinions.filter(polarity=polarity)):
            found[polarity] = Voice(common_phrases(side["evidence"]), _typical_quotes(side, usual))
    return found


def overall_voices(reviews: pl.DataFrame) -> dict[str, Voice]:
    """Whole reviews as their own evidence, for a domain without aspects."""
    opinions = reviews.with_columns(evidence="text", start=None, end=None, overall="polarity")
    return voices(opinions, word_shares(opinions))


def _typical_quotes(opinions: pl.DataFrame, usual: dict[str, float]) -> list[Quote]:
    """Confident quotes in the words that set these opinions apart, no two nearly the same."""
    candidates = _spread(opinions, _CANDIDATES).to_dicts()
    vocabularies = [_vocabulary(candidate["said"]) for candidate in candidates]
    shares = _shares(vocabularies)

    def merit(index: int) -> float:
        opinion, vocabulary = candidates[index], vocabularies[index]
        typical = sum(max(shares[word] - usual.get(word, 0), 0) ** 0.5 for word in vocabulary)
        # A complaint inside a happy review is more often mild, or misread.
        agrees = 1 if opinion["overall"] == opinion["polarity"] else 0.5
        # The floor favours a full clause over both two words and a ramble.
        return float(agrees * (opinion["confidence"] or 1) ** 2 * typical / max(len(vocabulary), 8))

    chosen: list[int] = []
    for index in sorted(range(len(candidates)), key=merit, reverse=True):
        if not any(_alike(vocabularies[index], vocabularies[other]) for other in chosen):
            chosen.append(index)
        if len(chosen) == QUOTES:
            break
    return [_quote(candidates[index]) for index in chosen]


def excerpt(text: str, length: int = _LONGEST) -> str:
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"


def _spread(opinions: pl.DataFrame, count: int) -> pl.DataFrame:
    """Up to `count` different opinions from all over the file, with what each `said`."""
    said = pl.coalesce("evidence", "text").str.slice(0, _LONGEST).alias("said")
    distinct = opinions.with_columns(said).filter(pl.col("said").is_first_distinct())
    return distinct.gather_every(len(distinct) // count + 1)


def _shares(vocabularies: list[list[str]]) -> dict[str, float]:
    users = Counter(word for vocabulary in vocabularies for word in vocabulary)
    return {word: count / len(vocabularies) for word, count in users.items()}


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

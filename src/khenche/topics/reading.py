"""Reads a remark as terms, and notes what the thesaurus makes of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from khenche.topics.phrases import PhraseTree
from khenche.topics.spelling import syllables
from khenche.topics.thesaurus import Thesaurus
from khenche.topics.vocabulary import load_vocabulary

_MOST_TARGETS = 20_000


class Reading(NamedTuple):
    terms: tuple[str, ...]
    target: tuple[str, ...]
    subjects: tuple[str, ...]
    """The thesaurus's subjects that it surely names."""
    aspects: Sequence[str]


class Reader:
    """Knows the thesaurus's phrases, the corpus's words, and the words of one file's targets."""

    def __init__(self, thesaurus: Thesaurus, targets: pl.Series) -> None:
        self.thesaurus = thesaurus
        self._phrases = PhraseTree([*thesaurus.ranks, *load_vocabulary().places], thesaurus.fillers)
        self._phrases.add(self._new_words(targets))
        self._target_terms = lru_cache(_MOST_TARGETS)(self.terms)

    def terms(self, text: str) -> tuple[str, ...]:
        return tuple(self._phrases.cut(syllables(text), self.thesaurus.ranks))

    def read(
        self, evidence: str, target: str | None = None, aspects: Sequence[str] = ()
    ) -> Reading:
        terms = self.terms(evidence)
        rules, subjects = self.thesaurus.rules, self.thesaurus.subjects
        lines = [line for term in terms for line in rules.sure.get(term, ())]
        if len(lines) > 1:
            pairs = (pair for line in dict.fromkeys(lines) for pair in rules.pairs.get(line, ()))
            present = set(lines)
            lines += [name for second, name in pairs if second in present]
        named = tuple(dict.fromkeys(line for line in lines if line in subjects))
        return Reading(terms, self._target_terms(target) if target else (), named, aspects or ())

    def _new_words(self, targets: pl.Series) -> Iterable[str]:
        """Pairs of syllables that start several targets, as "xà đơn" does in a gym's reviews."""
        counts = targets.drop_nulls().str.to_lowercase().alias("target").value_counts()
        frequent = counts.sort("count", "target", descending=True).head(_MOST_TARGETS)
        known, usual, starts = self.thesaurus, load_vocabulary().places, Counter[str]()
        taken = {*known.cues, *known.qualities}
        for target, count in frequent.iter_rows():
            pair = [term for term in self.terms(target) if term not in known.fillers][:2]
            # A rare word, the "tennis" of "sân tennis", names its thing alone.
            common = [term for term in pair if term in usual and " " not in term]
            free = [term for term in common if term not in taken]
            if len(free) == 2 and not all(term in known.roles for term in free):
                starts[" ".join(pair)] += count
        return [pair for pair, count in starts.items() if count > 1]

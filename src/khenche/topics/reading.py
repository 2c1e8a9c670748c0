"""Reads a remark as terms, and notes what the thesaurus makes of them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from khenche.topics.phrases import SIDE, PhraseTree
from khenche.topics.records import EVIDENCE
from khenche.topics.spelling import syllables
from khenche.topics.thesaurus import Thesaurus
from khenche.topics.tokens import Tokens
from khenche.topics.vocabulary import load_vocabulary

_MOST_TARGETS = 20_000


class Readings(NamedTuple):
    """Of many remarks."""

    terms: Tokens
    targets: Tokens
    subjects: Tokens
    """The thesaurus's subjects that they surely name."""
    aspects: pl.Series


class Reader:
    """Knows the thesaurus's phrases, the corpus's words, and the words of one file's targets."""

    def __init__(self, thesaurus: Thesaurus, targets: pl.Series) -> None:
        self.thesaurus = thesaurus
        self._phrases = PhraseTree([*thesaurus.ranks, *load_vocabulary().places], thesaurus.fillers)
        self._phrases.add(self._new_words(targets))

    def terms(self, texts: pl.Series) -> Tokens:
        return self._phrases.cut(syllables(texts), self.thesaurus.ranks)

    def subjects(self, terms: Tokens) -> Tokens:
        lines = terms.expand(self._lines)
        lines += self.thesaurus.rules.paired(lines)
        return lines[lines.among(self.thesaurus.subjects)].distinct()

    def _lines(self, term: str) -> list[str] | None:
        """A word beyond the thesaurus counts in a pair as its head does: "cửa phòng" as "cửa"."""
        known = self.thesaurus
        if term in known.ranks:
            return known.rules.sure.get(term)
        return [one for one in known.rules.sure.get(term.split()[0], ()) if one.startswith(SIDE)]

    def read(self, remarks: pl.DataFrame) -> Readings:
        terms, targets = map(self.terms, remarks.select(EVIDENCE, "target"))
        return Readings(terms, targets, self.subjects(terms), remarks["aspects"])

    def _new_words(self, targets: pl.Series) -> Iterable[str]:
        """Pairs of syllables that start several targets, as "xà đơn" does in a gym's reviews."""
        counts = targets.drop_nulls().str.to_lowercase().alias("target").value_counts()
        frequent = counts.sort("count", "target", descending=True).head(_MOST_TARGETS)
        known, usual, starts = self.thesaurus, load_vocabulary().places, Counter[str]()
        taken = {*known.cues, *known.qualities}
        for terms, count in zip(
            self.terms(frequent["target"]).lists(), frequent["count"], strict=True
        ):
            pair = [term for term in terms if term not in known.fillers][:2]
            # A rare word, the "tennis" of "sân tennis", names its thing alone.
            common = [term for term in pair if term in usual and " " not in term]
            free = [term for term in common if term not in taken]
            if len(free) == 2 and not all(term in known.roles for term in free):
                starts[" ".join(pair)] += count
        return [pair for pair, count in starts.items() if count > 1]

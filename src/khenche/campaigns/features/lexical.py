"""Blocks that look words up: in lexicons, in word lists and in word vectors."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy.sparse import csr_matrix, diags
from sklearn.preprocessing import normalize

from khenche.campaigns.documents import Document
from khenche.campaigns.features.block import Block, Training, side_by_side
from khenche.campaigns.features.ngrams import Ngrams
from khenche.campaigns.resources import WORD_LISTS, WORD_LISTS_SOURCE, LexiconName
from khenche.campaigns.terms import Floats, Terms

LONGEST_PHRASE = 5
# How many syllables a reverser or a booster reaches.
REACH = 3


@dataclass
class SentimentScores(Block):
    """The signed score of each lexicon term in a review, and the sums of their scores."""

    name: LexiconName
    _: KW_ONLY
    scale: float = 1.0

    def fit(self, training: Training) -> None:
        self.lexicon = training.lexicon(self.name)

    def transform(self, documents: Sequence[Document]) -> csr_matrix:
        vocabulary, scores = self.lexicon.vocabulary, self.lexicon.values
        found = [_phrases(document.syllables, vocabulary.numbers) for document in documents]
        counts = vocabulary.count([[term for term, _, _ in phrases] for phrases in found]).sign()
        signed = counts @ diags(scores[:, 0] - scores[:, 1])
        return side_by_side(signed, csr_matrix(np.log1p(counts @ scores))) * self.scale


@dataclass
class SentimentCues(Block):
    """How many positive and negative phrases a review has: plain, boosted and reversed."""

    name: LexiconName
    _: KW_ONLY
    scale: float = 1.0

    def fit(self, training: Training) -> None:
        self.lexicon = training.lexicon(self.name)
        self.boosters = _word_list("boosters", training)
        self.reversers = _word_list("reversers", training)
        self.contrasts = _word_list("contrasts", training)

    def transform(self, documents: Sequence[Document]) -> csr_matrix:
        return csr_matrix(np.log1p([self._cues(each.syllables) for each in documents]) * self.scale)

    def _cues(self, syllables: list[str]) -> Floats:
        boosters = _positions(syllables, self.boosters)
        reversers = _positions(syllables, self.reversers)
        plain, boosted, flipped = np.zeros((3, 2), np.float32)
        numbers = self.lexicon.vocabulary.numbers
        for term, start, end in _phrases(syllables, numbers):
            scores = self.lexicon.values[numbers[term]]
            before = _clause_before(syllables, start)
            if not reversers.isdisjoint(before):
                flipped += scores[::-1]
            elif end in boosters or not boosters.isdisjoint(before):
                boosted += scores
            else:
                plain += scores
        praise, blame = plain + boosted + flipped
        balance = max(praise - blame, 0), max(blame - praise, 0), min(praise, blame)
        contrasts = len(_positions(syllables, self.contrasts))
        return np.array([*plain, *boosted, *flipped, *balance, contrasts], np.float32)


@dataclass
class Negations(Ngrams):
    """Each negation word, and each unit within its reach."""

    def fit(self, training: Training) -> None:
        self.reversers = _word_list("reversers", training)
        super().fit(training)

    def terms(self, document: Document) -> list[str]:
        units: list[str] = getattr(document, self.unit)
        reversers = _positions(units, self.reversers)
        return [
            unit
            for position, unit in enumerate(units)
            if position in reversers or not reversers.isdisjoint(_clause_before(units, position))
        ]


@dataclass
class MeanVector(Block):
    """The direction of the sum of a review's word vectors."""

    def fit(self, training: Training) -> None:
        self.vectors = training.vectors()

    def transform(self, documents: Sequence[Document]) -> csr_matrix:
        counts = self.vectors.vocabulary.count([document.words for document in documents])
        return csr_matrix(normalize(counts.sign() @ self.vectors.values))


def _word_list(name: str, training: Training) -> Terms:
    """A copy for the block to keep, so that a saved model does not change with the lists."""
    training.sources.add(WORD_LISTS_SOURCE)
    return Terms(WORD_LISTS[name])


def _phrases(syllables: list[str], known: Container[str]) -> Iterator[tuple[str, int, int]]:
    """The longest known phrases from left to right, each with its start and end."""
    start = 0
    while start < len(syllables):
        for end in range(min(start + LONGEST_PHRASE, len(syllables)), start, -1):
            if (phrase := "_".join(syllables[start:end])) in known:
                yield phrase, start, end
                break
        start = end


def _positions(syllables: list[str], listed: Terms) -> set[int]:
    return {start for _, start, _ in _phrases(syllables, listed.numbers)}


def _clause_before(syllables: list[str], position: int) -> range:
    """The positions within reach before this one, as far as the nearest punctuation."""
    start = position
    while start > max(position - REACH, 0) and syllables[start - 1][0].isalnum():
        start -= 1
    return range(start, position)

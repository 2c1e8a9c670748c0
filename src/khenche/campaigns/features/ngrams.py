"""Blocks with a column for each n-gram."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache
from typing import Literal

import numpy as np
from scipy.sparse import csr_matrix, diags
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from khenche.campaigns.documents import Document, Unit
from khenche.campaigns.features.block import Block, Training, side_by_side
from khenche.campaigns.terms import Floats, Terms


@dataclass
class Ngrams(Block):
    """Damped counts of the runs of 1 to `longest` units, and the base of the other weightings.

    A row has unit length, unless `scale` gives a fixed factor instead. Then a long review has more
    weight than a short one, which suits finding aspects: it also has more of them.
    """

    unit: Unit
    longest: int = 1
    _: KW_ONLY
    most: int | None = None
    scale: float | None = None

    def fit(self, training: Training) -> None:
        terms = list(map(self.terms, training.documents))
        self.vocabulary = Terms.learn(terms, self.most)
        self.weights = self.weigh(self.vocabulary.count(terms), training).astype(np.float32)

    def terms(self, document: Document) -> list[str]:
        return _ngram_cutter(self.longest)(getattr(document, self.unit))

    def weigh(self, counts: csr_matrix, training: Training) -> Floats:
        """A weight for each term."""
        return np.ones(len(self.vocabulary), np.float32)

    def transform(self, documents: Sequence[Document]) -> csr_matrix:
        counts = self.vocabulary.count(map(self.terms, documents))
        counts.data = 1 + np.log(counts.data)
        parts = [counts @ diags(weights) for weights in np.atleast_2d(self.weights)]
        return side_by_side(
            *(part * self.scale if self.scale else normalize(part) for part in parts)
        )


@dataclass
class Tfidf(Ngrams):
    """`keep` drops the low scorers: all but that many terms with the highest summed TF-IDF."""

    _: KW_ONLY
    keep: int | None = None

    def fit(self, training: Training) -> None:
        super().fit(training)
        if self.keep:
            scores = np.asarray(self.transform(training.documents).sum(axis=0)).ravel()
            kept = np.argsort(-scores, kind="stable")[: self.keep]
            terms = list(self.vocabulary.numbers)
            self.vocabulary = Terms(terms[number] for number in kept)
            self.weights = self.weights[kept]

    def weigh(self, counts: csr_matrix, training: Training) -> Floats:
        weights: Floats = TfidfTransformer().fit(counts).idf_
        return weights


@dataclass
class LogCountRatios(Ngrams):
    """The n-grams once for each class, weighted by how much likelier they are in it (NBSVM)."""

    def weigh(self, counts: csr_matrix, training: Training) -> Floats:
        labels = np.array([example.polarity for example in training.examples])
        ratios = []
        for label in np.unique(labels):
            inside = 1 + counts[labels == label].getnnz(axis=0)
            outside = 1 + counts[labels != label].getnnz(axis=0)
            ratios.append(np.log(inside / inside.sum()) - np.log(outside / outside.sum()))
        return np.array(ratios)


@dataclass
class Weighted(Block):
    """A block of words, each weighted by its scores in VietSentiWordNet.

    By sentiment, a word counts 1 + positive + negative times. By objectivity, it counts
    1 - positive - negative times, which is SentiWordNet's objectivity score.
    """

    words: Ngrams
    by: Literal["sentiment", "objectivity"]

    def fit(self, training: Training) -> None:
        self.words.fit(training)
        lexicon = training.lexicon("VietSentiWordNet")
        scores = lexicon.rows(self.words.vocabulary.numbers).sum(axis=1)
        self.words.weights *= 1 + scores if self.by == "sentiment" else 1 - scores

    def transform(self, documents: Sequence[Document]) -> csr_matrix:
        return self.words.transform(documents)


@cache
def _ngram_cutter(longest: int) -> Callable[[list[str]], list[str]]:
    vectoriser = CountVectorizer(preprocessor=list, tokenizer=list, ngram_range=(1, longest))
    cutter: Callable[[list[str]], list[str]] = vectoriser.build_analyzer()
    return cutter

"""The three ways in which the teams joined features to learners."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, identity

from khenche.campaigns.documents import Document
from khenche.campaigns.features.block import (
    Block,
    Training,
    fit_blocks,
    side_by_side,
    transform_blocks,
)
from khenche.campaigns.learners import Estimator, LabelSets, fit_estimator
from khenche.schema import POLARITIES, Polarity

Pair = tuple[str, Polarity]


class Answer(NamedTuple):
    """A 2016 system gives a polarity, and a 2018 system gives pairs."""

    polarity: Polarity | None = None
    confidence: float | None = None
    pairs: tuple[Pair, ...] = ()


class Classifier(Protocol):
    def fit(self, training: Training) -> None: ...

    def predict(self, documents: Sequence[Document]) -> list[Answer]: ...


@dataclass
class OverallPolarity:
    """2016: one of three classes for a comment."""

    learner: Estimator
    features: Sequence[Block]

    def fit(self, training: Training) -> None:
        features = fit_blocks(self.features, training)
        self.fitted = fit_estimator(
            self.learner, features, polarity_numbers(training), training.seed
        )

    def predict(self, documents: Sequence[Document]) -> list[Answer]:
        features = transform_blocks(self.features, documents)
        if hasattr(self.fitted, "predict_proba"):
            return likeliest(self.fitted.predict_proba(features), self.fitted.classes_)
        return [Answer(POLARITIES[number]) for number in self.fitted.predict(features)]


@dataclass
class PairsAsLabels:
    """2018: each (aspect, polarity) pair is a label. An aspect keeps its strongest polarity."""

    learner: Estimator
    features: Sequence[Block]

    def fit(self, training: Training) -> None:
        self.aspects, present = _pair_table(training)
        present = present.reshape(len(present), -1)
        self.seen = np.flatnonzero(present.any(axis=0))
        features = fit_blocks(self.features, training)
        self.fitted = LabelSets(self.learner, features, present[:, self.seen], training.seed)

    def predict(self, documents: Sequence[Document]) -> list[Answer]:
        scores = np.zeros((len(documents), len(self.aspects) * len(POLARITIES)))
        scores[:, self.seen] = self.fitted.scores(transform_blocks(self.features, documents))
        by_aspect = scores.reshape(len(documents), len(self.aspects), len(POLARITIES))
        rows, aspects = np.nonzero(by_aspect.max(axis=2) > 0)
        polarities = by_aspect.argmax(axis=2)[rows, aspects]
        return _answers(len(documents), self.aspects, rows, aspects, polarities)


@dataclass
class AspectsThenPolarity:
    """2018: a binary learner for each aspect, then one that is told the aspect for its polarity.

    Both read the `shared` features, and each has some of its own. The aspect is given alone and
    joined with each polarity feature: a linear learner could not otherwise tell that "nhỏ" blames
    the room and spares the service.
    """

    shared: Sequence[Block]
    aspect_learner: Estimator
    aspect_features: Sequence[Block]
    polarity_learner: Estimator
    polarity_features: Sequence[Block]

    def fit(self, training: Training) -> None:
        self.aspects, present = _pair_table(training)
        shared = fit_blocks(self.shared, training)
        features = side_by_side(shared, fit_blocks(self.aspect_features, training))
        self.aspect_models = LabelSets(
            self.aspect_learner, features, present.max(axis=2), training.seed
        )
        rows, aspects, polarities = np.nonzero(present)
        own = fit_blocks(self.polarity_features, training)
        features = self._with_aspects(shared[rows], own[rows], aspects)
        self.polarity_model = fit_estimator(
            self.polarity_learner, features, polarities, training.seed
        )

    def predict(self, documents: Sequence[Document]) -> list[Answer]:
        shared = transform_blocks(self.shared, documents)
        features = side_by_side(shared, transform_blocks(self.aspect_features, documents))
        rows, aspects = np.nonzero(self.aspect_models.scores(features) > 0)
        if not len(rows):
            return [Answer()] * len(documents)
        own = transform_blocks(self.polarity_features, documents)
        polarities = self.polarity_model.predict(
            self._with_aspects(shared[rows], own[rows], aspects)
        )
        return _answers(len(documents), self.aspects, rows, aspects, polarities)

    def _with_aspects(
        self, shared: csr_matrix, own: csr_matrix, aspects: NDArray[np.intp]
    ) -> csr_matrix:
        count, width = len(self.aspects), own.shape[1]
        columns = own.indices + width * np.repeat(aspects, np.diff(own.indptr))
        joined = csr_matrix((own.data, columns, own.indptr), shape=(len(aspects), count * width))
        return side_by_side(shared, own, joined, identity(count, format="csr")[aspects])


def polarity_numbers(training: Training) -> NDArray[np.intp]:
    return np.array([POLARITIES.index(example.polarity) for example in training.examples])


def likeliest(probabilities: NDArray[np.floating], classes: Sequence[int]) -> list[Answer]:
    return [Answer(POLARITIES[classes[row.argmax()]], float(row.max())) for row in probabilities]


def _pair_table(training: Training) -> tuple[list[str], NDArray[np.bool_]]:
    """The aspects, and whether each review gives each aspect each polarity."""
    opinions = [example.opinions or () for example in training.examples]
    aspects = sorted({aspect for pairs in opinions for aspect, _ in pairs})
    numbers = {aspect: number for number, aspect in enumerate(aspects)}
    present = np.zeros((len(opinions), len(aspects), len(POLARITIES)), np.bool_)
    for row, pairs in enumerate(opinions):
        for aspect, polarity in pairs:
            present[row, numbers[aspect], POLARITIES.index(polarity)] = True
    return aspects, present


def _answers(
    count: int,
    names: Sequence[str],
    rows: NDArray[np.intp],
    aspects: NDArray[np.intp],
    polarities: NDArray[np.intp],
) -> list[Answer]:
    pairs: list[list[Pair]] = [[] for _ in range(count)]
    for row, aspect, polarity in zip(rows, aspects, polarities, strict=True):
        pairs[row].append((names[aspect], POLARITIES[polarity]))
    return [Answer(pairs=tuple(found)) for found in pairs]

"""A trained system as a model folder, and as the `Model` that an `Analyzer` calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile

import numpy as np
import skops.io
from sklearn.tree._tree import Tree
from sklearn.utils import Bunch

from khenche.campaigns import classifiers, learners, lstm, vocabulary
from khenche.campaigns.classifiers import Answer, Classifier
from khenche.campaigns.documents import Document
from khenche.campaigns.features import lexical, ngrams, style
from khenche.errors import KhencheError
from khenche.model.manifest import Manifest, reporting_damage, saving_model
from khenche.schema import Opinion, Result

SYSTEM_FILE = "system.skops"
BATCH = 500

# All that a saved system may hold besides what skops trusts: arrays, and scikit-learn's estimators.
TRUSTED = [
    *(classifiers.OverallPolarity, classifiers.PairsAsLabels, classifiers.AspectsThenPolarity),
    *(learners.LabelSets, lstm.Lstm, vocabulary.Vocabulary, vocabulary.WordTable),
    *(ngrams.Ngrams, ngrams.Tfidf, ngrams.LogCountRatios, ngrams.Weighted, style.Marks),
    *(lexical.SentimentScores, lexical.SentimentCues, lexical.Negations, lexical.MeanVector),
    *(Bunch, Tree),
]


@dataclass(frozen=True)
class Baseline:
    classifier: Classifier
    manifest: Manifest

    def predict(self, texts: Sequence[str], domain: str | None) -> list[Result]:
        batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
        answers = (self.classifier.predict(list(map(Document, batch))) for batch in batches)
        domain = domain or self.detect_domain(texts)
        return [
            as_result(text, answer, domain)
            for text, answer in zip(texts, chain.from_iterable(answers), strict=True)
        ]

    def detect_domain(self, texts: Sequence[str]) -> str:
        return next(iter(self.manifest.domains))

    def save(self, folder: Path) -> None:
        with saving_model(folder, self.manifest) as draft:
            path = draft / SYSTEM_FILE
            skops.io.dump(self.classifier, path, compression=ZIP_DEFLATED, compresslevel=1)


def as_result(text: str, answer: Answer, domain: str) -> Result:
    opinions = tuple(Opinion(*pair) for pair in answer.pairs)
    return Result(text, answer.polarity, answer.confidence, domain, opinions)


def load_baseline(folder: Path, manifest: Manifest) -> Baseline:
    with reporting_damage(folder, SYSTEM_FILE):
        try:
            classifier = skops.io.load(folder / SYSTEM_FILE, trusted=TRUSTED)
        except skops.io.exceptions.UntrustedTypesFoundException as error:
            raise KhencheError(
                f"The model in {folder} holds a type that is no part of a campaign system, "
                "so it was not loaded. Train it again."
            ) from error
        except BadZipFile as error:
            raise ValueError from error
        for tree in _trees(getattr(classifier, "fitted", None)):
            _check_tree(tree, classifier.fitted.n_features_in_)
    return Baseline(classifier, manifest)


def _trees(estimator: Any) -> Iterator[Tree]:
    if hasattr(estimator, "tree_"):
        yield estimator.tree_
    members = getattr(estimator, "estimators_", [])
    for member in members.flat if isinstance(members, np.ndarray) else members:
        yield from _trees(member)


def _check_tree(tree: Tree, features: int) -> None:
    """scikit-learn follows a tree's indices unchecked, which is why skops does not trust them."""
    nodes = np.flatnonzero(tree.children_left != -1)
    children = np.array([tree.children_left[nodes], tree.children_right[nodes]])
    tested = tree.feature[nodes]
    forwards = ((nodes < children) & (children < tree.node_count)).all()
    if not (tree.node_count and forwards and ((tested >= 0) & (tested < features)).all()):
        raise ValueError

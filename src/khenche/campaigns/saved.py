"""A trained system as a model folder, and as the `Model` that an `Analyzer` calls."""

import io
import json
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
import sklearn
import skops.io
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.tree._tree import Tree
from sklearn.utils import Bunch

from khenche.campaigns import classifiers, learners, lstm, terms
from khenche.campaigns.classifiers import Answer, Classifier
from khenche.campaigns.documents import Document
from khenche.campaigns.features import lexical, ngrams, style
from khenche.errors import KhencheError
from khenche.model.manifest import Manifest, reporting_damage, saving_model
from khenche.records import Records
from khenche.schema import Opinion, Result

SYSTEM_FILE = "system.skops"
BATCH = 500
# What a saved system depends on. Its manifest records them.
LIBRARIES = {"scikit-learn": sklearn.__version__, "skops": skops.__version__}

# All that a saved system may hold besides what skops trusts: arrays, and scikit-learn's estimators.
TRUSTED = [
    *(classifiers.OverallPolarity, classifiers.PairsAsLabels, classifiers.AspectsThenPolarity),
    *(learners.LabelSets, lstm.Lstm, terms.Terms, terms.WordTable),
    *(ngrams.Ngrams, ngrams.Tfidf, ngrams.LogCountRatios, ngrams.Weighted, style.Marks),
    *(lexical.SentimentScores, lexical.SentimentCues, lexical.Negations, lexical.MeanVector),
    *(Bunch, Tree),
]
# skops stores the names of modules, classes and attributes. These are release 0.1.0's.
_RENAMED = {
    "khenche.campaigns.vocabulary": terms.__name__,
    "Vocabulary": "Terms",
    "finder": "aspect_models",
    "judge": "polarity_model",
}


@dataclass(frozen=True)
class Baseline:
    classifier: Classifier
    manifest: Manifest

    def predict(self, texts: Sequence[str], domain: str | None) -> list[Records]:
        batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
        answers = (self.classifier.predict(list(map(Document, batch))) for batch in batches)
        domain = domain or self.detect_domain(texts)
        answered = zip(texts, chain.from_iterable(answers), strict=True)
        return [Records.of(Result, [as_result(*pair, domain) for pair in answered])]

    def detect_domain(self, texts: Sequence[str]) -> str:
        return next(iter(self.manifest.domains))

    def save(self, folder: Path) -> None:
        with saving_model(folder, self.manifest) as draft:
            path = draft / SYSTEM_FILE
            skops.io.dump(self.classifier, path, compression=ZIP_DEFLATED, compresslevel=1)


def as_result(text: str, answer: Answer, domain: str) -> Result:
    opinions = tuple(Opinion(*pair) for pair in answer.pairs)
    return Result(text, answer.polarity, answer.confidence, domain, opinions)


def load_baseline(folder: Path, manifest: Manifest, threads: int | None = None) -> Baseline:
    """A campaign system answers on one thread, whatever `threads` is."""
    with reporting_damage(folder, SYSTEM_FILE), _reporting_versions(folder, manifest):
        try:
            classifier = skops.io.loads(_with_current_names(folder / SYSTEM_FILE), trusted=TRUSTED)
        except skops.io.exceptions.UntrustedTypesFoundException as error:
            raise KhencheError(
                f"The model in {folder} holds a type that is no part of a campaign system, "
                "so it was not loaded. Train it again."
            ) from error
        except BadZipFile as error:
            raise ValueError from error
        for tree in _trees(getattr(classifier, "fitted", None)):
            _check_tree(tree, classifier.fitted.n_features_in_)
        if _other_versions(manifest):  # An estimator may load, and fail only when it is used.
            classifier.predict([Document("phòng tốt")])
    return Baseline(classifier, manifest)


def _other_versions(manifest: Manifest) -> dict[str, str]:
    """The libraries that saved the model, where they are not the installed ones."""
    saved = {name: manifest.settings.get(name, own) for name, own in LIBRARIES.items()}
    return {name: version for name, version in saved.items() if version != LIBRARIES[name]}


@contextmanager
def _reporting_versions(folder: Path, manifest: Manifest) -> Iterator[None]:
    """Most systems work across versions. Where one does not, the versions are the cause to name."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", InconsistentVersionWarning)
            yield
    except (AttributeError, ImportError, LookupError, TypeError, ValueError) as error:
        others = _other_versions(manifest)
        if not others or isinstance(error.__cause__, ModuleNotFoundError):  # a missing extra
            raise
        saved = " ".join(f"{name}=={version}" for name, version in others.items())
        installed = " and ".join(f"{name} {LIBRARIES[name]}" for name in others)
        raise KhencheError(
            f"The model in {folder} does not work with {installed}. "
            f"Train it again, or install what saved it: pip install {saved}"
        ) from error


def _with_current_names(path: Path) -> bytes:
    def renamed(node: dict[str, Any]) -> dict[str, Any]:
        for key in node.keys() & {"__module__", "__class__"}:
            node[key] = _RENAMED.get(node[key], node[key])
        return {_RENAMED.get(key, key): value for key, value in node.items()}

    copy = io.BytesIO()
    with ZipFile(path) as saved, ZipFile(copy, "w") as current:
        for name in saved.namelist():
            content = saved.read(name)
            if name == "schema.json":
                content = json.dumps(json.loads(content, object_hook=renamed)).encode()
            current.writestr(name, content)
    return copy.getvalue()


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

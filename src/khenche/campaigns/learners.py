"""The learners of the two campaigns, as scikit-learn estimators."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

# scikit-learn has no type annotations.
Estimator = Any

_STEPS_PER_EPOCH = 32


def svm(c: float, *, balanced: bool = False) -> Estimator:
    return LinearSVC(C=c, class_weight="balanced" if balanced else None, dual=True, tol=1e-2)


def maximum_entropy(c: float) -> Estimator:
    return LogisticRegression(C=c, max_iter=300)


def perceptron(epochs: int) -> Estimator:
    """The averaged perceptron, which is the usual one in language processing."""
    return SGDClassifier(
        loss="perceptron",
        penalty=None,
        learning_rate="constant",
        eta0=1,
        average=True,
        max_iter=epochs,
        tol=None,
    )


def network(hidden: int, *, epochs: int, rate: float = 1e-3, decay: float = 1e-4) -> Estimator:
    """A multilayer perceptron that stops early: `epochs` is where its dev score peaked."""
    return MLPClassifier((hidden,), max_iter=epochs, learning_rate_init=rate, alpha=decay, tol=0)


def random_forest(trees: int) -> Estimator:
    return RandomForestClassifier(trees, min_samples_split=10)


def naive_bayes(smoothing: float) -> Estimator:
    return MultinomialNB(alpha=smoothing)


def gradient_boosting(rounds: int, *, depth: int) -> Estimator:
    return GradientBoostingClassifier(n_estimators=rounds, max_depth=depth, max_features="sqrt")


def majority(*members: Estimator) -> Estimator:
    return VotingClassifier([(type(member).__name__, member) for member in members])


def batch_size(examples: int, *, most: int) -> int:
    """Small for a small file, which would otherwise get too few steps in the same epochs."""
    return min(math.ceil(examples / _STEPS_PER_EPOCH), most)


def fit_estimator(
    learner: Estimator, features: csr_matrix, labels: NDArray[Any], seed: int
) -> Estimator:
    """A fitted copy of the learner, the same for the same seed."""
    if labels.ndim == 1 and len(np.unique(labels)) == 1:
        return DummyClassifier(strategy="most_frequent").fit(features, labels)
    estimator = clone(learner)
    seeds = [name for name in estimator.get_params() if name.endswith("random_state")]
    estimator.set_params(**dict.fromkeys(seeds, seed))
    if isinstance(estimator, MLPClassifier):
        estimator.set_params(batch_size=batch_size(len(labels), most=256))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the limits on epochs are meant
        warnings.filterwarnings("ignore", "The number of unique classes")  # a tiny file
        # The network catches Ctrl-C and returns half trained, which must not pass for finished.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            estimator.fit(features, labels)
        except UserWarning as warning:
            if isinstance(warning.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise
    # A network keeps these to train on, and they would make its file four times as large.
    for leftover in ("_optimizer", "_best_coefs"):
        vars(estimator).pop(leftover, None)
    return estimator


class LabelSets:
    """Any number of labels for each row: a network's outputs, or a linear SVM for each label.

    The SVMs are kept as one matrix, so that all of them answer in one product.
    """

    def __init__(
        self, learner: Estimator, features: csr_matrix, present: NDArray[np.bool_], seed: int
    ) -> None:
        self.network = None
        if isinstance(learner, MLPClassifier):
            # One column would be taken for two classes, so an always empty one is added.
            self.network = fit_estimator(learner, features, np.pad(present, [(0, 0), (0, 1)]), seed)
            return
        self.weights = np.zeros((features.shape[1], present.shape[1]), np.float32)
        self.biases = np.ones(present.shape[1], np.float32)
        features = features.astype(np.float64)  # or liblinear converts it for each label
        for label in np.flatnonzero(~present.all(axis=0)):
            fitted = fit_estimator(learner, features, present[:, label], seed)
            self.weights[:, label], self.biases[label] = fitted.coef_[0], fitted.intercept_[0]

    def scores(self, features: csr_matrix) -> NDArray[np.float32]:
        """A column for each label, above 0 where the label applies."""
        if self.network is not None:
            return np.asarray(self.network.predict_proba(features)[:, :-1] - 0.5)
        return np.asarray(features @ self.weights + self.biases)

"""The n-gram models: one tells the domains apart, and one gives a second view of polarity."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack
from sklearn.linear_model import LogisticRegression

from khenche.model.ngrams import NgramModel, hash_ngrams
from khenche.training.dataset import Dataset
from khenche.training.noise import Noise

_UNACCENTED_WEIGHT = 0.3


def fit_ngrams(
    texts: Dataset, targets: NDArray[np.floating], noise: Noise, buckets: int, strength: float
) -> NgramModel:
    """Logistic regression on TF-IDF. `targets` gives each text a weight for each class."""
    ids = torch.cat([texts.ids, noise.bare[texts.ids]]).numpy()
    bounds = np.concatenate([texts.bounds, texts.bounds[1:] + texts.bounds[-1]])
    targets = np.concatenate([targets, targets * _UNACCENTED_WEIGHT])
    hashed = hash_ngrams(ids, bounds, buckets).ravel()
    idf = np.log(len(bounds) / (1 + np.bincount(hashed, minlength=buckets))).clip(min=0.1) + 1
    norms = np.sqrt(np.add.reduceat(idf[hashed] ** 2, 2 * bounds[:-1]))
    values = idf[hashed] / norms.repeat(2 * np.diff(bounds))
    features = csr_matrix((values, hashed, 2 * bounds), (len(norms), buckets))
    rows, classes = (targets > 0.02).nonzero()
    # An empty text of each class keeps its column, even if no source gives it.
    every = np.arange(targets.shape[1])
    model = LogisticRegression(C=strength, max_iter=500, tol=3e-5).fit(
        vstack([features[rows], csr_matrix((len(every), buckets))]),
        np.append(classes, every),
        np.append(targets[rows, classes], every * 0 + 0.01),
    )
    table = np.column_stack([(model.coef_ * idf).T, idf**2])
    return NgramModel(np.vstack([table, np.append(model.intercept_, 0)]).astype(np.float16))


def routing_weights(texts: Dataset, weights: NDArray[np.float64], domains: int) -> NDArray:
    """Each domain weighs the same in all, and a text of a few words weighs little."""
    weights = weights * texts.lengths.clip(max=15)
    totals = np.bincount(texts.domains, weights, domains).clip(min=1)
    return np.eye(domains)[texts.domains] * (weights * len(texts) / domains)[:, None] / totals

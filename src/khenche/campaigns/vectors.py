"""Word vectors from co-occurrence counts, in place of sa6's unpublished GloVe vectors.

Like GloVe, this factorises a matrix of log co-occurrences: positive pointwise mutual information,
reduced by SVD. It takes seconds and needs no further library.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from khenche.campaigns.terms import Floats, Terms

DIMENSIONS = 100
WINDOW = 4
MOST_WORDS = 15_000


def train_vectors(texts: Sequence[Sequence[str]]) -> tuple[Terms, Floats]:
    vocabulary = Terms.learn(texts, MOST_WORDS)
    # A window's worth of unknown words keeps neighbouring texts apart.
    stream = vocabulary.lookup(chain.from_iterable([*text, *["\n"] * WINDOW] for text in texts))
    counts = csr_matrix((len(vocabulary),) * 2, dtype=np.float32)
    for distance in range(1, WINDOW + 1):
        left, right = stream[:-distance], stream[distance:]
        known = (left >= 0) & (right >= 0)
        weights = np.full(known.sum(), 1 / distance, np.float32)
        counts += csr_matrix((weights, (left[known], right[known])), shape=counts.shape)
    pairs = (counts + counts.T).tocoo()
    totals = np.asarray(pairs.sum(axis=1)).ravel()
    smoothed = totals**0.75  # or rare contexts would dominate
    ratios = pairs.data * smoothed.sum() / (totals[pairs.row] * smoothed[pairs.col])
    pairs.data = np.log(ratios).clip(min=0)
    directions, strengths, _ = randomized_svd(pairs.tocsr(), DIMENSIONS, n_iter=3, random_state=0)
    return vocabulary, normalize(directions * np.sqrt(strengths)).astype(np.float32)

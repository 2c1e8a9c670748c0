"""A linear model of words and word pairs. It costs almost no time, and errs unlike a network."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from khenche.model.vocabulary import Integers

Floats = NDArray[np.float32]


def hash_ngrams(ids: Integers, bounds: Integers, buckets: int) -> Integers:
    """For each token, the buckets of its word and of the pair that it ends."""
    before = np.concatenate([ids[:1], ids[:-1]])
    before[bounds[:-1]] = 0
    pairs = (before * 1_000_003 + ids) * 40_503 >> 7
    return np.array([ids, pairs]).T & buckets - 1


@dataclass(frozen=True)
class NgramModel:
    """`table` has a row for each bucket: the classes' weights, then the squared IDF.

    Its last row holds the biases.
    """

    table: NDArray[np.float16]

    def chances(self, ids: Integers, bounds: Integers) -> Floats:
        """Each text's probability for each class."""
        rows = self.table.take(hash_ngrams(ids, bounds, len(self.table) - 1).ravel(), 0)
        sums = np.add.reduceat(rows.astype(np.float32), 2 * bounds[:-1])
        odds = np.exp(sums[:, :-1] / np.sqrt(sums[:, -1:]) + self.table[-1, :-1], dtype=float)
        chances: Floats = (odds / odds.sum(1, keepdims=True)).astype(np.float32)
        return chances

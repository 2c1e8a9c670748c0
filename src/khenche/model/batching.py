"""Cutting work to size: long reviews into windows, and similar lengths into batches."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from khenche.model.vocabulary import Integers

WINDOW = 384


def window_bounds(bounds: Integers, is_joiner: NDArray[np.bool_]) -> Integers:
    """`bounds`, with further cuts that keep to a window, between clauses where possible."""
    long = np.flatnonzero(np.diff(bounds) > WINDOW)
    if not len(long):
        return bounds
    cuts = []
    for start, end in zip(bounds[long], bounds[long + 1], strict=True):
        while end - start > WINDOW:
            start += WINDOW
            start -= is_joiner[start - WINDOW // 4 : start][::-1].argmax()
            cuts.append(start)
    return np.union1d(bounds, cuts)


def batches(sorted_lengths: NDArray[Any], tokens: int, rows: int) -> Iterator[slice]:
    """Runs of ascending lengths, each of at most `rows` rows and, once padded, `tokens` tokens."""
    cuts = [0]
    while (start := cuts[-1]) < len(sorted_lengths):
        lengths = sorted_lengths[start : start + rows]
        padded = lengths * np.arange(1, len(lengths) + 1)
        cuts.append(start + max(1, int(padded.searchsorted(tokens, "right"))))
    return (slice(start, end) for start, end in pairwise(cuts))

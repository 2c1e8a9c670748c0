"""One ONNX graph, run on reviews of any length and number.

A review's outputs never depend on its batch: the graph masks padding, and no step takes a
statistic across reviews.
"""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from khenche.model.batching import batches, window_bounds
from khenche.model.vocabulary import PADDING, Integers, Tokens
from khenche.schema import POLARITIES

# Unless told before it loads, onnxruntime stores a device id and reports its use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

# A graph's outputs by name. A model gives those that its manifest lists:
#   polarity, polarity_style, stars, spam   review, class
#   opinions   review, aspect, polarity: the chance that the review holds this pair
#   marks      token, mark (see marks.py)
#   mentions   token, aspect: the log odds that the token's passage speaks of the aspect
# Format 1 has these in place of the last two:
#   domain     review, domain
#   anchors    review, aspect: the token that speaks most of the aspect
#   breaks     token: whether a new passage starts here
Reading = dict[str, NDArray[Any]]
TOKEN_OUTPUTS = ("marks", "mentions", "breaks")

# Small batches waste little on padding, and their activations stay in a core's cache.
_BATCH_TOKENS, _BATCH_ROWS = 2048, 128


class Graph:
    def __init__(self, graph: bytes, outputs: Sequence[str], vectors: NDArray[Any]) -> None:
        self._graph, self._outputs, self._vectors = graph, list(outputs), vectors
        self._idle: list[onnxruntime.InferenceSession] = []

    def read(self, tokens: Tokens) -> Reading:
        windows = window_bounds(tokens.bounds, tokens.is_joiner)
        # Threads that shared a session would pass its buffers from one core's cache to another's.
        try:
            session = self._idle.pop()
        except IndexError:
            session = open_session(self._graph)
        reading = self._run(session, tokens.ids, windows)
        self._idle.append(session)
        if len(windows) > len(tokens.bounds):
            _merge_windows(reading, np.diff(windows), windows.searchsorted(tokens.bounds))
        return reading

    def _run(
        self, session: onnxruntime.InferenceSession, ids: Integers, bounds: Integers
    ) -> Reading:
        """Read each stretch of tokens, in batches of similar length."""
        lengths = bounds[1:] - bounds[:-1]
        order = lengths.argsort(kind="stable")
        # Padding reads from, and writes to, one spare place past the last token.
        ids = np.append(ids, PADDING)
        reading: Reading = {}
        for batch in batches(lengths[order], _BATCH_TOKENS, _BATCH_ROWS):
            rows = order[batch]
            steps = np.arange(lengths[rows[-1]])[:, None]
            places = np.where(steps < lengths[rows], bounds[rows] + steps, -1)
            inputs = {"vectors": self._vectors.take(ids[places], 0), "lengths": lengths[rows]}
            outputs = session.run(self._outputs, inputs)
            for name, output in zip(self._outputs, outputs, strict=True):
                index, count = (places, len(ids)) if name in TOKEN_OUTPUTS else (rows, len(order))
                if name not in reading:
                    reading[name] = np.empty((count, *output.shape[index.ndim :]), output.dtype)
                reading[name][index] = output
        if "anchors" in reading:
            reading["anchors"] += bounds[:-1, None]
        return {name: own[:-1] if name in TOKEN_OUTPUTS else own for name, own in reading.items()}


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    # A recurrent layer divides poorly among threads, so each thread runs whole batches.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _merge_windows(reading: Reading, lengths: Integers, bounds: Integers) -> None:
    """Leave a row for each review, in place of those of its windows, `bounds[i]:bounds[i + 1]`."""
    # Pages of narration must not outvote the one window that holds a verdict.
    neutral = reading["polarity"][:, POLARITIES.index("neutral")]
    weights = (lengths * (1.05 - neutral))[:, None]
    shares = weights / np.add.reduceat(weights, bounds[:-1]).repeat(np.diff(bounds), 0)
    by_aspect = reading.keys() & {"opinions", "anchors"}
    for name in reading.keys() - by_aspect - set(TOKEN_OUTPUTS):
        reading[name] = np.add.reduceat(shares * reading[name], bounds[:-1])
    if by_aspect:
        # Each aspect comes from the window that mentions it most surely; of equals, the last.
        mentioned = reading["opinions"].sum(2).round(2)
        aspects = np.arange(mentioned.shape[1])
        best = bounds[:-1, None].repeat(len(aspects), 1)
        for review in np.flatnonzero(np.diff(bounds) > 1):
            start, end = bounds[review : review + 2]
            best[review] = end - 1 - mentioned[start:end][::-1].argmax(0)
        reading |= {name: reading[name][best, aspects] for name in by_aspect}

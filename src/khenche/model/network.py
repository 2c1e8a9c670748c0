"""The fast path: texts through onnxruntime, on every core.

A review's result never depends on its batch: the graph masks padding, and no step takes a
statistic across reviews.
"""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from khenche.model.batching import batches, window_bounds
from khenche.model.decoding import Decoder, Reading
from khenche.model.manifest import MANIFEST, Manifest, reporting_damage
from khenche.model.vocabulary import PADDING, Integers, Tokens, Vocabulary
from khenche.schema import POLARITIES, Result

# Unless told before it loads, onnxruntime stores a device id and reports its use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

VOCABULARY, VECTORS, GRAPH = "vocabulary.txt", "vectors.npy", "network.onnx"

# Small batches waste little on padding, and their activations stay in a core's cache.
_BATCH_TOKENS, _BATCH_ROWS = 768, 128
# A thread's share of the texts, in characters.
_SMALLEST_JOB, _LARGEST_JOB = 2_000, 250_000


class Network:
    def __init__(self, folder: Path, manifest: Manifest, threads: int | None) -> None:
        self._domains = list(manifest.domains)
        self._threads = threads or _usable_cores()
        with reporting_damage(folder, MANIFEST):
            self._vocabulary = Vocabulary.read(folder / VOCABULARY)
            self._vectors = np.load(folder / VECTORS)
            self._decoder = Decoder(manifest.domains, manifest.settings, self._vocabulary.is_joiner)
        # A recurrent layer divides poorly among threads, so each thread runs whole batches.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            (folder / GRAPH).read_bytes(), options, providers=["CPUExecutionProvider"]
        )
        with reporting_damage(folder, MANIFEST):
            self.predict(["."], None)  # fails if the manifest's labels are not the graph's

    def predict(self, texts: Sequence[str], domain: str | None) -> list[Result]:
        def analyse(job: Sequence[str]) -> list[Result]:
            tokens = self._vocabulary.encode(job)
            return self._decoder.decode(job, tokens, self._read(tokens), domain)

        if len(texts) == 1 or (size := sum(map(len, texts))) <= _SMALLEST_JOB:
            return analyse(texts)
        from concurrent.futures import ThreadPoolExecutor

        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        order = (-lengths).argsort(kind="stable")
        count = self._threads * -(-size // (self._threads * _LARGEST_JOB))
        cuts = lengths[order].cumsum().searchsorted(np.arange(1, count) * size / count)
        jobs = [[texts[i] for i in job.tolist()] for job in np.split(order, cuts) if len(job)]
        with ThreadPoolExecutor(self._threads) as pool:
            results = [result for part in pool.map(analyse, jobs) for result in part]
        return [results[i] for i in order.argsort().tolist()]

    def detect_domain(self, texts: Sequence[str]) -> str:
        """Add up the reviews' votes. A few words say little about a domain, so they count less."""
        tokens = self._vocabulary.encode(texts)
        votes = np.diff(tokens.bounds).clip(max=20) @ self._read(tokens).domain
        return self._domains[int(votes.argmax())]

    def _read(self, tokens: Tokens) -> Reading:
        windows = window_bounds(tokens.bounds, self._vocabulary.is_joiner[tokens.ids])
        reading = self._run(tokens.ids, windows)
        if len(windows) == len(tokens.bounds):
            return reading
        return _merge_windows(reading, np.diff(windows), windows.searchsorted(tokens.bounds))

    def _run(self, ids: Integers, bounds: Integers) -> Reading:
        """Read each stretch of tokens, in batches of similar length."""
        lengths = np.diff(bounds)
        order = lengths.argsort(kind="stable")
        # Padding reads from, and writes to, one spare place past the last token.
        ids = np.append(ids, PADDING)
        breaks = np.empty(len(ids), bool)
        outputs = []
        for batch in batches(lengths[order], _BATCH_TOKENS, _BATCH_ROWS):
            rows = order[batch]
            steps = np.arange(lengths[rows[-1]])[:, None]
            places = np.where(steps < lengths[rows], bounds[rows] + steps, -1)
            inputs = {"vectors": self._vectors.take(ids[places], 0), "lengths": lengths[rows]}
            *per_row, breaks[places] = self._session.run(Reading._fields, inputs)
            outputs.append(per_row)
        unsort = order.argsort()
        polarity, domain, stars, spam, opinions, anchors = (
            np.concatenate(parts)[unsort] for parts in zip(*outputs, strict=True)
        )
        anchors += bounds[:-1, None]
        return Reading(polarity, domain, stars, spam, opinions, anchors, breaks[:-1])


def _merge_windows(reading: Reading, lengths: Integers, bounds: Integers) -> Reading:
    """One reading for each review, from those of its windows, `bounds[i]:bounds[i + 1]`."""
    # Pages of narration must not outvote the one window that holds a verdict.
    neutral = reading.polarity[:, POLARITIES.index("neutral")]
    weights = (lengths * (1.05 - neutral))[:, None]
    shares = weights / np.add.reduceat(weights, bounds[:-1]).repeat(np.diff(bounds), 0)
    polarity, domain, stars, spam = (
        np.add.reduceat(shares * chances, bounds[:-1]) for chances in reading[:4]
    )
    # Each aspect comes from the window that mentions it most surely; of equals, the last.
    mentioned = reading.opinions.sum(2).round(2)
    aspects = np.arange(mentioned.shape[1])
    best = bounds[:-1, None].repeat(len(aspects), 1)
    for review in np.flatnonzero(np.diff(bounds) > 1):
        start, end = bounds[review : review + 2]
        best[review] = end - 1 - mentioned[start:end][::-1].argmax(0)
    opinions, anchors = reading.opinions[best, aspects], reading.anchors[best, aspects]
    return Reading(polarity, domain, stars, spam, opinions, anchors, reading.breaks)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1

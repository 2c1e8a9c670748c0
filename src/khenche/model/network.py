"""A network's model folder, and the fast path: texts to results on every core."""

import os
import threading
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from khenche.model.decoding import Calibration, Decoder
from khenche.model.graph import Graph
from khenche.model.manifest import MANIFEST, Manifest, reporting_damage
from khenche.model.ngrams import Floats, NgramModel
from khenche.model.vocabulary import Tokens, Vocabulary
from khenche.records import Records

VOCABULARY, VECTORS = "vocabulary.txt", "vectors.npy"
DOMAIN_NGRAMS, POLARITY_NGRAMS = "domain-ngrams.npy", "polarity-ngrams.npy"
ENCODER = "bilstm"

# Format 1 has one graph for every domain's aspects, which also tells the domains apart.
_FORMAT_1 = {
    "file": "network.onnx",
    "outputs": ["polarity", "domain", "stars", "spam", "opinions", "anchors", "breaks"],
}
# A thread's share of the texts, in characters. Its allocator keeps as much as its largest job took.
_SMALLEST_JOB, _LARGEST_JOB = 2_000, 125_000


class Network:
    """Each domain has its own graph, and a linear model sends each review to one of them."""

    def __init__(self, folder: Path, manifest: Manifest, threads: int | None) -> None:
        self._domains = list(manifest.domains)
        self._threads = threads or usable_cores()
        self._cores = threading.Semaphore(self._threads)  # shared by calls that overlap
        settings = manifest.settings
        with reporting_damage(folder, MANIFEST):
            if settings.get("encoder", ENCODER) != ENCODER:
                raise ValueError
            self._vocabulary = Vocabulary.read(folder / VOCABULARY)
            vectors = np.load(folder / VECTORS)
            self._ngrams = {
                name: NgramModel(np.load(folder / name)) for name in settings.get("ngrams", ())
            }
            self._ngram_shares = np.array(settings.get("ngram_shares", ()), np.float32)
            graphs = settings.get("graphs") or dict.fromkeys(self._domains, _FORMAT_1)
            # Read now, as the folder may be gone by the time that a domain is first needed.
            files = {own["file"]: (folder / own["file"]).read_bytes() for own in graphs.values()}
            self._graphs = {
                domain: Graph(files[own["file"]], own["outputs"], vectors)
                for domain, own in graphs.items()
            }
            self._decoders, first = {}, 0
            for domain, aspects in manifest.domains.items():
                shared = graphs[domain] is _FORMAT_1
                if not shared and len(aspects) != graphs[domain]["aspects"]:
                    raise ValueError
                calibration = Calibration(**settings["calibration"].get(domain, {}))
                exclusive = settings["layout"]["exclusive"]
                self._decoders[domain] = Decoder(
                    domain, aspects, first, calibration, exclusive, self._vocabulary
                )
                first += shared * len(aspects)

    def predict(self, texts: Sequence[str], domain: str | None) -> Iterable[Records]:
        # Jobs of similar lengths waste little on padding.
        texts = sorted(texts, key=len, reverse=True)
        sizes = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
        if sizes[-1] <= _SMALLEST_JOB or len(texts) == 1:
            return self._analyse(texts, domain)
        from khenche.threads import map_ahead  # A single review can start without it.

        count = self._threads * -(-sizes[-1] // (self._threads * _LARGEST_JOB))
        cuts = [0, *sizes.searchsorted(np.arange(1, count) * sizes[-1] / count), len(sizes)]
        jobs = (texts[a:b] for a, b in pairwise(cuts) if a < b)

        def analyse(job: list[str]) -> list[Records]:
            with self._cores:
                return self._analyse(job, domain)

        return chain.from_iterable(map_ahead(analyse, jobs, self._threads))

    def detect_domain(self, texts: Sequence[str]) -> str:
        """Add up the reviews' votes. A few words say little about a domain, so they count less."""
        tokens = self._vocabulary.encode(texts)
        votes = np.diff(tokens.bounds).clip(max=20) @ self._domain_chances(tokens)
        return self._domains[int(votes.argmax())]

    def _analyse(self, texts: list[str], domain: str | None) -> list[Records]:
        tokens = self._vocabulary.encode(texts)
        if domain:
            return [self._results(texts, tokens, domain)]
        routes = self._domain_chances(tokens).argmax(1)
        routed = {self._domains[n]: np.flatnonzero(routes == n) for n in set(routes.tolist())}
        return [
            self._results([texts[row] for row in rows.tolist()], tokens.select(rows), own)
            for own, rows in routed.items()
        ]

    def _domain_chances(self, tokens: Tokens) -> Floats:
        if router := self._ngrams.get(DOMAIN_NGRAMS):
            return router.chances(tokens.ids, tokens.bounds)
        return self._graphs[self._domains[0]].read(tokens)["domain"]

    def _results(self, texts: list[str], tokens: Tokens, domain: str) -> Records:
        reading = self._graphs[domain].read(tokens)
        if linear := self._ngrams.get(POLARITY_NGRAMS):
            share = (reading["polarity_style"] @ self._ngram_shares)[:, None]
            polarity = reading["polarity"]
            polarity += share * (linear.chances(tokens.ids, tokens.bounds) - polarity)
        return self._decoders[domain].decode(texts, tokens, reading)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1

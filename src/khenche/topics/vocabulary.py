"""What recipe/topic_vectors.py learned from a corpus of reviews."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from khenche.text import strip_accents
from khenche.topics.phrases import DATA

FILE = "vocabulary.npz"


@dataclass(frozen=True)
class Vocabulary:
    places: dict[str, int]
    """Each term's place in the arrays."""
    topicality: NDArray[np.float32]
    """From 0, for a term that every field uses alike, to 1, for one that a single field uses."""
    vectors: NDArray[np.float32]
    accented: dict[str, tuple[int, list[str]]]
    """For a syllable or a pair with no accents, the rank and spelling of its usual reading."""

    def vector(self, term: str) -> NDArray[np.float32]:
        """Of length 1, or 0 for an unknown term."""
        place = self.places.get(term)
        return np.zeros_like(self.vectors[0]) if place is None else self.vectors[place, :]


@cache
def load_vocabulary() -> Vocabulary:
    with (DATA / FILE).open("rb") as file, np.load(file) as saved:
        terms, readings = (saved[name].tobytes().decode() for name in ("terms", "readings"))
        vectors, topicality = saved["vectors"].astype(np.float32), saved["topicality"]
    ranked = enumerate(map(str.split, readings.splitlines()))
    return Vocabulary(
        {term: place for place, term in enumerate(terms.splitlines())},
        topicality.astype(np.float32),
        vectors / np.linalg.norm(vectors, axis=1, keepdims=True),
        dict(zip(strip_accents(readings).splitlines(), ranked, strict=True)),
    )

"""What recipe/topic_vectors.py learned from a corpus of reviews."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property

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
    readings: list[str]
    """Syllables and pairs with their usual accents, the surest first."""
    ranks: dict[str, int]
    """The place of each of those, under its spelling with no accents."""

    @cached_property
    def senses(self) -> Counter[str]:
        """How many terms each syllable is in."""
        return Counter(" ".join(self.places).split())

    def vector(self, term: str) -> NDArray[np.float32]:
        """Of length 1, or 0 for an unknown term."""
        place = self.places.get(term)
        return np.zeros_like(self.vectors[0]) if place is None else self.vectors[place, :]


@cache
def load_vocabulary() -> Vocabulary:
    with (DATA / FILE).open("rb") as file, np.load(file) as saved:
        terms, readings = (saved[name].tobytes().decode() for name in ("terms", "readings"))
        vectors, topicality = saved["vectors"].astype(np.float32), saved["topicality"]
    return Vocabulary(
        {term: place for place, term in enumerate(terms.splitlines())},
        topicality.astype(np.float32),
        vectors / np.linalg.norm(vectors, axis=1, keepdims=True),
        readings.splitlines(),
        {bare: rank for rank, bare in enumerate(strip_accents(readings).splitlines())},
    )

"""Numbered terms, and tables with a row of numbers for each term."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

Floats = NDArray[np.float32]

# In fewer documents than this, a term that occurs once may be all that there is to learn from.
_ENOUGH_TO_PRUNE = 500


class Vocabulary:
    """A number for each term."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.numbers = {term: number for number, term in enumerate(terms)}

    @classmethod
    def learn(cls, documents: Sequence[Iterable[str]], most: int | None = None) -> "Vocabulary":
        """The terms that occur in more than one document, the most widespread first."""
        spread = Counter(chain.from_iterable(map(dict.fromkeys, documents)))
        least = 2 if len(documents) >= _ENOUGH_TO_PRUNE else 1
        terms = [term for term, count in spread.most_common(most) if count >= least]
        return cls(terms or [""])  # learners refuse a matrix without columns

    def __len__(self) -> int:
        return len(self.numbers)

    def lookup(self, terms: Iterable[str]) -> NDArray[np.int32]:
        """Each term's number, or -1 for an unknown one."""
        return np.fromiter(map(self.numbers.get, terms, repeat(-1)), np.int32)

    def count(self, documents: Sequence[Sequence[str]]) -> csr_matrix:
        """How often each term occurs in each document."""
        columns = self.lookup(chain.from_iterable(documents))
        rows = np.repeat(np.arange(len(documents), dtype=np.int32), list(map(len, documents)))
        known = columns >= 0
        cells = np.ones(known.sum(), np.float32), (rows[known], columns[known])
        return csr_matrix(cells, shape=(len(documents), len(self)))

    # Saved as one string: skops takes seconds over a large dictionary.
    def __getstate__(self) -> dict[str, str]:
        return {"terms": "\n".join(self.numbers)}

    def __setstate__(self, state: dict[str, str]) -> None:
        self.numbers = Vocabulary(state["terms"].split("\n")).numbers


@dataclass
class WordTable:
    """A lexicon, whose two columns are the positive and the negative score, or word vectors."""

    source: str
    vocabulary: Vocabulary
    values: Floats

    def rows(self, terms: Iterable[str]) -> Floats:
        """Each term's row, or zeros for an unknown one."""
        numbers = self.vocabulary.lookup(terms)
        rows: Floats = self.values[numbers] * (numbers >= 0)[:, None]
        return rows

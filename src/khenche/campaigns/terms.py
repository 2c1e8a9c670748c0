"""Numbered terms, and tables with a row of numbers for each term."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer

Floats = NDArray[np.float32]

# In fewer documents than this, a term that occurs once may be all that there is to learn from.
_ENOUGH_TO_PRUNE = 500


class Terms:
    """A number for each term."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.numbers = {term: number for number, term in enumerate(terms)}
        self._counter = CountVectorizer(analyzer=iter, vocabulary=self.numbers, dtype=np.float32)

    @classmethod
    def learn(cls, documents: Sequence[Iterable[str]], most: int | None = None) -> "Terms":
        """The terms that occur in more than one document, or the `most` widespread of them."""
        least = 2 if len(documents) >= _ENOUGH_TO_PRUNE else 1
        counter = CountVectorizer(analyzer=iter, min_df=least, max_features=most, binary=True)
        try:
            return cls(counter.fit(documents).get_feature_names_out())
        except ValueError:  # There is none, and learners refuse a matrix without columns.
            return cls([""])

    def __len__(self) -> int:
        return len(self.numbers)

    def lookup(self, terms: Iterable[str]) -> NDArray[np.int32]:
        """Each term's number, or -1 for an unknown one."""
        return np.fromiter(map(self.numbers.get, terms, repeat(-1)), np.int32)

    def count(self, documents: Iterable[Iterable[str]]) -> csr_matrix:
        """How often each term occurs in each document."""
        return self._counter.transform(documents)

    # Saved as one string: skops takes seconds over a large dictionary.
    def __getstate__(self) -> dict[str, str]:
        return {"terms": "\n".join(self.numbers)}

    def __setstate__(self, state: dict[str, str]) -> None:
        vars(self).update(vars(Terms(state["terms"].split("\n"))))


@dataclass
class WordTable:
    """A lexicon, whose two columns are the positive and the negative score, or word vectors."""

    source: str
    vocabulary: Terms
    values: Floats

    def rows(self, terms: Iterable[str]) -> Floats:
        """Each term's row, or zeros for an unknown one."""
        numbers = self.vocabulary.lookup(terms)
        rows: Floats = self.values[numbers] * (numbers >= 0)[:, None]
        return rows

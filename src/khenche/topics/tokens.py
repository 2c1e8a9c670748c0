"""The words of many texts as arrays, so that Python looks at each distinct word only once."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain, pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import DTypeLike, NDArray

from khenche.model.vocabulary import places_of

Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Tokens:
    """A run of words, each in one of `size` texts. A word may be a syllable, a term or a name."""

    words: list[str]
    """Distinct, though some may no longer be in use."""
    ids: Numbers
    """Each token's place in `words`."""
    owners: Numbers
    """Each token's text."""
    size: int

    @classmethod
    def of(cls, lists: pl.Series) -> "Tokens":
        """From a list of strings for each text."""
        frame = lists.to_frame("word").with_row_index("owner").explode("word").drop_nulls()
        typed = frame["word"].cast(pl.String)
        words = typed.unique(maintain_order=True)
        ids = typed.cast(pl.Enum(words)).to_physical().to_numpy().astype(np.intp)
        return cls(words.to_list(), ids, frame["owner"].to_numpy().astype(np.intp), len(lists))

    def renamed(self, words: Sequence[str], ids: Numbers, owners: Numbers) -> "Tokens":
        """Other tokens of the same texts. These `words` may repeat."""
        used = np.flatnonzero(np.bincount(ids))
        places, new = dict[str, int](), np.zeros(len(words), np.intp)
        new[used] = [places.setdefault(words[old], len(places)) for old in used.tolist()]
        return Tokens(list(places), new[ids], owners, self.size)

    def __getitem__(self, chosen: Mask | Numbers) -> "Tokens":
        return Tokens(self.words, self.ids[chosen], self.owners[chosen], self.size)

    def __add__(self, other: "Tokens") -> "Tokens":
        ids = np.concatenate([self.ids, other.ids + len(self.words)])
        return self.renamed(self.words + other.words, ids, np.append(self.owners, other.owners))

    def values(self, value: Callable[[str], Any], dtype: DTypeLike = bool) -> NDArray[Any]:
        """A function of each token's word."""
        return np.fromiter(map(value, self.words), dtype, len(self.words))[self.ids]

    def among(self, words: Container[str]) -> Mask:
        return self.values(words.__contains__)

    def expand(self, becomes: Callable[[str], Sequence[str] | None]) -> "Tokens":
        """Each word replaced with none, one or several."""
        new = [becomes(word) or () for word in self.words]
        sizes = np.fromiter(map(len, new), np.intp, len(new))
        counts, ends = sizes[self.ids], sizes.cumsum()[self.ids]
        ids = places_of(ends - counts, ends)
        return self.renamed(list(chain.from_iterable(new)), ids, self.owners.repeat(counts))

    def translate(self, table: dict[str, str]) -> "Tokens":
        """The words that the table has, replaced."""
        kept = self[self.among(table)]
        return self.renamed([table.get(word, "") for word in self.words], kept.ids, kept.owners)

    def per_text(self) -> Numbers:
        return np.bincount(self.owners, minlength=self.size)

    def outside(self, other: "Tokens") -> "Tokens":
        """In the texts where `other` has nothing."""
        return self[other.per_text()[self.owners] == 0]

    def shared_with(self, other: "Tokens") -> Mask:
        """Whether each token's text has the same word in `other`."""
        places = {word: place for place, word in enumerate(self.words)}
        ids = other.values(lambda word: places.get(word, -1), np.intp)
        theirs = pl.Series(ids * self.size + other.owners).implode()
        return pl.Series(self.ids * self.size + self.owners).is_in(theirs).to_numpy()

    def first(self) -> "Tokens":
        """Each text's first."""
        return self[np.unique(self.owners, return_index=True)[1]]

    def distinct(self) -> "Tokens":
        """Each word once in a text."""
        return self[pl.Series(self.ids * self.size + self.owners).is_first_distinct().to_numpy()]

    def counts(self) -> Counter[str]:
        return +Counter(dict(zip(self.words, np.bincount(self.ids).tolist(), strict=False)))

    def by_word(self) -> dict[str, Numbers]:
        """The texts that have each word."""
        own = self.distinct()
        sizes = np.bincount(own.ids, minlength=len(own.words))
        owners, ends = own.owners[np.argsort(own.ids, kind="stable")], [0, *sizes.cumsum()]
        spans = zip(own.words, pairwise(ends), strict=True)
        return {word: owners[start:end] for word, (start, end) in spans if start < end}

    def having(self, needs: Sequence[tuple[Collection[str], str]]) -> "Tokens":
        """Each need's name, in the texts that have all its words."""
        texts = self[self.among({word for words, _ in needs for word in words})].by_word()
        common = partial(np.intersect1d, assume_unique=True)
        met = [(words, name) for words, name in needs if all(word in texts for word in words)]
        found: list[Numbers] = [reduce(common, (texts[one] for one in words)) for words, _ in met]
        ids = np.arange(len(met)).repeat(list(map(len, found)))
        return self.renamed([name for _, name in met], ids, np.concatenate([ids[:0], *found]))

    def spelled(self) -> list[str]:
        return list(map(self.words.__getitem__, self.ids.tolist()))

    def lists(self) -> Iterable[tuple[str, ...]]:
        """Each text's words."""
        words = self[np.argsort(self.owners, kind="stable")].spelled()
        ends = [0, *self.per_text().cumsum().tolist()]
        return (tuple(words[start:end]) for start, end in pairwise(ends))

    def frame(self, name: str) -> pl.DataFrame:
        words = pl.Series(self.words, dtype=pl.Categorical).gather(self.ids)
        return pl.DataFrame({"owner": self.owners, name: words})

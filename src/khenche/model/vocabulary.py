"""Words as numbers, with the offsets that lead back into the text."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from khenche.text import PieceCache, normalise, split, strip_accents, token_length

Integers = NDArray[np.int64]

PADDING, MASK = 0, 1
LINE_BREAK = "<line>"
_LENGTHS = (3, 5, 8, 12, 20)
# An unknown word is read as its shape, which is enough to tell gibberish from a price or a name.
RESERVED = (
    "<padding>",
    "<mask>",
    "<symbol>",
    *(f"<{kind} {size}>" for kind in ("number", "latin", "script") for size in range(6)),
    LINE_BREAK,
)
# Evidence neither starts nor ends with these.
_PUNCTUATION = ".,;:!?-–—+*•/\\|()[]{}<>=\"'“”‘’~&#"
_CONJUNCTIONS = ("nhưng", "nhung", "nhg", "và", "va", "mà", "ma")
_FIELD_BITS = 20  # A text has at most a million characters.


@dataclass(frozen=True)
class Tokens:
    """The tokens of several texts, end to end. Text `i` owns `bounds[i]:bounds[i + 1]`."""

    ids: Integers
    starts: Integers
    ends: Integers
    is_joiner: NDArray[np.bool_]
    bounds: Integers

    def select(self, rows: Integers) -> "Tokens":
        """These texts, whose rows must ascend."""
        if len(rows) == len(self.bounds) - 1:
            return self
        starts, ends = self.bounds[rows], self.bounds[rows + 1]
        own, bounds = places_of(starts, ends), np.append(0, (ends - starts).cumsum())
        return Tokens(self.ids[own], self.starts[own], self.ends[own], self.is_joiner[own], bounds)


def places_of(starts: Integers, ends: Integers) -> Integers:
    """The ranges from each start to its end, one after another."""
    sizes = ends - starts
    shifts: Integers = (starts - (sizes.cumsum() - sizes)).repeat(sizes)
    return np.arange(len(shifts)) + shifts


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._ids = dict(zip(words, range(len(words)), strict=True))
        self._pieces = PieceCache(self._describe)
        joiners = [LINE_BREAK, *_CONJUNCTIONS, *_PUNCTUATION, *(mark * 2 for mark in _PUNCTUATION)]
        self.is_joiner = np.zeros(len(words), bool)
        self.is_joiner[[self._ids[word] for word in joiners if word in self._ids]] = True

    @classmethod
    def read(cls, path: Path) -> "Vocabulary":
        return cls(path.read_text(encoding="utf-8").splitlines())

    def write(self, path: Path) -> None:
        path.write_text("".join(f"{word}\n" for word in self.words), "utf-8", newline="\n")

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._ids

    def id_of(self, word: str) -> int:
        """The word's number, or that of the nearest thing known: no accents, or only its shape."""
        if word in self._ids:
            return self._ids[word]
        if word[0].isdigit():
            kind = "number"
        elif word[0].isalpha():
            word = strip_accents(word)
            if word in self._ids:
                return self._ids[word]
            kind = "latin" if word.isascii() else "script"
        else:  # Joined emoji are read as their first.
            return self._ids.get(word[0], self._ids["<symbol>"])
        return self._ids[f"<{kind} {bisect(_LENGTHS, len(word))}>"]

    def encode(self, texts: Sequence[str]) -> Tokens:
        pieces: list[str] = []
        bounds, first_starts = [0], []
        for text in texts:
            start, own = split(text)
            pieces += own
            bounds.append(len(pieces))
            first_starts.append(start)
        packed = np.fromiter(map(self._pieces.__getitem__, pieces), np.int64, len(pieces))
        edges = np.array(bounds, np.int64)
        if LINE_BREAK in self._ids:  # It is a token of no length.
            after = np.flatnonzero(packed >> 3 * _FIELD_BITS) + 1
            after = after[edges[edges.searchsorted(after)] != after]
            packed = np.insert(packed, after, self._ids[LINE_BREAK])
            edges += after.searchsorted(edges)
        ids, token_lengths, piece_lengths = (
            packed >> shift * _FIELD_BITS & (1 << _FIELD_BITS) - 1 for shift in range(3)
        )
        positions = np.concatenate([[0], piece_lengths.cumsum()])
        origins = positions[edges[:-1]] - np.array(first_starts, np.int64)
        starts = positions[:-1] - origins.repeat(np.diff(edges))
        return Tokens(ids, starts, starts + token_lengths, self.is_joiner[ids], edges)

    def _describe(self, piece: str) -> int:
        """A piece's word, lengths and line break in one integer, for a single look-up."""
        ends_line = "\n" in piece or "\r" in piece
        fields = (self.id_of(normalise(piece)), token_length(piece), len(piece), ends_line)
        return sum(field << shift * _FIELD_BITS for shift, field in enumerate(fields))

"""Words as numbers, with the offsets that lead back into the text."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from struct import Struct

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
# Alone, these only lead in to a remark ("nói chung là"), number one, or end an emoticon (":D").
_LEAD_INS = """
    nói chung tóm túm lại nhìn đặc biệt thật thực sự phải thậm chí hơn nữa thêm ngoài ra
    là thì vì bởi do nên dù tuy chứ còn với về đã vậy thế ấy đằng này đây đó ở có cái à ah
    theo của mình tôi t mọi người mn cảm thấy đầu tiên sau cuối cùng thứ nhất hai ba
    1 2 3 4 5 6 7 8 9 d p s v
"""
_VERDICT_SIGNS = """
    👍 👌 💯 ❤ ♥ 💕 💖 💗 💓 <3 😍 🥰 😘 😊 ☺ 😁 😀 😃 😄 😋 🤩 🤗
    👎 😡 😠 🤬 😤 😞 😔 😒 😢 ☹ 🙁 🤢 🤮 💩
"""
_ENTRY = Struct("3i")  # a word, the length of its token, and that length with the gap after it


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
        self._runs, self._pieces = PieceCache(self._describe_run), PieceCache(self._describe_piece)
        self._line_break = self._ids.get(LINE_BREAK, MASK)
        joiners = [LINE_BREAK, *_CONJUNCTIONS, *_PUNCTUATION, *(mark * 2 for mark in _PUNCTUATION)]
        self.is_joiner = self._among(joiners)
        self.is_lead_in = self._among(_LEAD_INS.split())
        self.is_verdict_sign = self._among(_VERDICT_SIGNS.split())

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
        # No token holds a space, and splitting at them is much faster than the tokens' pattern.
        described = [b"".join(map(self._runs.__getitem__, text.split(" "))) for text in texts]
        ids, lengths, reaches = np.frombuffer(b"".join(described), np.intc).reshape(-1, 3).T
        edges = np.fromiter(accumulate(map(len, described), initial=0), np.int64) // _ENTRY.size
        positions = reaches.cumsum(dtype=np.int64) - reaches
        starts = positions - positions[edges[:-1]].repeat(edges[1:] - edges[:-1])
        kept = np.flatnonzero(lengths)
        if LINE_BREAK in self and len(breaks := np.flatnonzero(ids == self._line_break)):
            # A line break is a token of no length. One stands for all those between two words.
            following, first = np.unique(kept.searchsorted(breaks), return_index=True)
            inner = np.isin(following, kept.searchsorted(edges), invert=True)
            kept = np.insert(kept, following[inner], breaks[first[inner]])
        words, starts = ids[kept].astype(np.int64), starts[kept]
        ends = starts + lengths[kept]
        return Tokens(words, starts, ends, self.is_joiner[words], kept.searchsorted(edges))

    def _among(self, words: Sequence[str]) -> NDArray[np.bool_]:
        mask = np.zeros(len(self), bool)
        mask[[self._ids[word] for word in words if word in self._ids]] = True
        return mask

    def _describe_run(self, run: str) -> bytes:
        """The entries for what stands between two spaces, with the second space."""
        start, pieces = split(f"{run} ")
        gap = self._describe_piece(f"{run} "[:start]) if start else b""
        return gap + b"".join(map(self._pieces.__getitem__, pieces))

    def _describe_piece(self, piece: str) -> bytes:
        length = token_length(piece)
        entry = _ENTRY.pack(self.id_of(normalise(piece)) if length else PADDING, length, len(piece))
        return entry + _ENTRY.pack(self._line_break, 0, 0) * ("\n" in piece or "\r" in piece)

"""Reviews to time, drawn afresh from the corpus. No text appears twice in an input."""

import random
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import polars as pl


class Inputs:
    def __init__(self, data: Path, seed: int) -> None:
        self._draw = random.Random(seed)
        corpus = pl.read_parquet(data / "corpus/reviews.parquet")["text"]
        # One line each, so that every format can hold them.
        self._corpus = corpus.str.replace_all(r"\s+", " ").unique(maintain_order=True).to_list()
        self._draw.shuffle(self._corpus)

    def reviews(self, rows: int) -> list[str]:
        """Past the corpus's end, each is the first half of one review and the last of another."""
        texts = dict.fromkeys(self._corpus[:rows])
        while len(texts) < rows:
            first, last = (text.split() for text in self._draw.sample(self._corpus, 2))
            texts[" ".join(first[: len(first) // 2 + 1] + last[len(last) // 2 + 1 :])] = None
        return list(texts)

    def short_comments(self, rows: int) -> list[str]:
        return list(islice(self._those(lambda words: words <= 10), rows))

    def of_length(self, words: int, total: int) -> list[str]:
        """The corpus's first `total` words, cut into reviews of one length."""
        stream = (word for text in self._corpus for word in text.split())
        return [" ".join(islice(stream, words)) for _ in range(total // words)]

    def _those(self, fits: Callable[[int], bool]) -> Iterator[str]:
        return (text for text in self._corpus if fits(len(text.split())))


def sample_like(texts: list[str], rows: int) -> list[str]:
    """A sample with the same spread of lengths, for the peers that are too slow for all."""
    ordered = sorted(texts, key=len)
    return [ordered[int((step + 0.5) * len(ordered) / rows)] for step in range(rows)]

"""Read plain text: a review a line, or the reviews of a file in a VLSP format."""

import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise

import polars as pl

from khenche.tables.source import Source

_BLOCK_NUMBER = re.compile(r"#\d+")
_BLOCK_LABELS = re.compile(r"(\{[^{}]*,[^{}]*\}[,\s]*)*")
_COMMENT_LABEL = re.compile("POS|NEG|NEU|POSITIVE|NEGATIVE|NEUTRAL")


def is_vlsp_blocks(source: Source) -> bool:
    lines = [line.strip() for line in source.head if line.strip()]
    numbers = sum(1 for line in lines if _BLOCK_NUMBER.fullmatch(line))
    return bool(lines and _BLOCK_NUMBER.fullmatch(lines[0])) and 5 * numbers >= len(lines)


def is_vlsp_comments(source: Source) -> bool:
    lines = [line.strip() for line in source.head if line.strip()]
    labels = sum(1 for line in lines if _COMMENT_LABEL.fullmatch(line))
    return labels > 0.4 * len(lines)


def read_lines(source: Source) -> Iterator[pl.DataFrame]:
    """An empty line is a blank review, except in a file that puts one after every review."""
    written = [bool(line.strip()) for line in source.head]
    spaced = sum(written) >= 5 and not any(map(all, pairwise(written)))
    return _frames(line or None for line in _lines(source) if not spaced or line.strip())


def read_vlsp_blocks(source: Source) -> Iterator[pl.DataFrame]:
    source.notes.append("Reading the reviews of a VLSP 2018 file. Its labels are left out.")
    source.vlsp_format = "vlsp2018"
    return _frames(_block_texts(_lines(source)))


def read_vlsp_comments(source: Source) -> Iterator[pl.DataFrame]:
    source.notes.append("Reading the comments of a VLSP 2016 file. Its labels are left out.")
    source.vlsp_format = "vlsp2016"
    return _frames(_comment_texts(_lines(source)))


def _lines(source: Source) -> Iterator[str]:
    return (line.rstrip("\r\n") for line in chain.from_iterable(source.blocks()))


def _block_texts(lines: Iterator[str]) -> Iterator[str]:
    """Each block's review, whether or not a line of labels follows it."""
    block: list[str] | None = None
    for line in chain(lines, ["#0"]):
        if _BLOCK_NUMBER.fullmatch(line.strip()) and block != []:
            if block is not None:
                while len(block) > 1 and _BLOCK_LABELS.fullmatch(block[-1].strip()):
                    block.pop()
                yield "\n".join(block)
            block = []
        elif block is not None:
            block.append(line)


def _comment_texts(lines: Iterator[str]) -> Iterator[str]:
    comment: list[str] = []
    for line in lines:
        if _COMMENT_LABEL.fullmatch(line.strip()):
            yield "\n".join(comment)
            comment = []
        elif line.strip():
            comment.append(line)
    yield from comment


def _frames(texts: Iterator[str | None]) -> Iterator[pl.DataFrame]:
    while chunk := list(islice(texts, 5000)):
        yield pl.DataFrame({"text": chunk}, {"text": pl.String})

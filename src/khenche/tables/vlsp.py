"""The text layouts of the two VLSP campaigns.

2018: `#n`, the review, its `{ASPECT, polarity}` pairs, a blank line.
2016: a comment's line, then its label's line.

A test file may lack its labels, and a submission its texts.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from khenche.errors import KhencheError
from khenche.schema import Polarity
from khenche.tables.labels import (
    Pair,
    format_pairs,
    is_polarity,
    located,
    parse_pairs,
    parse_polarity,
)
from khenche.tables.source import Source

Campaign = Literal["vlsp2016", "vlsp2018"]

_NUMBER = re.compile(r"[\s\ufeff]*#\s*\d+\s*")
_PAIRS = re.compile(r"\s*\{[^{}a-z]*[A-Z][^{}a-z]*[,#][^{}]*\}")
_LINE_BREAKS = re.compile(r"[\r\n]+")

_Line = tuple[int, str]


class Entry(NamedTuple):
    line: int
    text: str
    polarity: Polarity | None = None
    pairs: list[Pair] | None = None


def format_block(number: int, text: str, opinions: Iterable[tuple[str, str]]) -> str:
    """A 2018 record, with the blank line that ends it. Line breaks in the text become spaces."""
    return f"#{number}\n{_LINE_BREAKS.sub(' ', text)}\n{format_pairs(opinions)}\n\n"


def format_comment(text: str, polarity: Polarity) -> str:
    """A 2016 record, with its last line break. Line breaks in the text become spaces."""
    return f"{_LINE_BREAKS.sub(' ', text)}\n{polarity[:3].upper()}\n"


def find_campaign(source: Source) -> Campaign | None:
    """The layout of a text file, if it is one of the two."""
    lines = [line for line in source.head if line.strip()]
    if lines and _NUMBER.fullmatch(lines[0]):
        return (
            "vlsp2018" if 5 * sum(1 for x in lines if _NUMBER.fullmatch(x)) >= len(lines) else None
        )
    if any(map(_PAIRS.match, lines[:3])):
        return "vlsp2018"
    # A table of one column is no campaign file, nor is a short list with a review such as "Chê".
    labels = [line.strip().upper() for line in lines if is_polarity(line)]
    unlikely = len(labels) < 2 and not any(one.startswith(("POS", "NE")) for one in labels)
    if unlikely or source.path.suffix.lower() in (".csv", ".tsv"):
        return None
    return "vlsp2016" if _label_share(lines) > 0.4 or _label_share(lines[1::2]) >= 0.5 else None


def read_entries(source: Source, campaign: Campaign) -> Iterator[Entry]:
    numbered = enumerate(source.lines(), 1)
    # Files that were joined from several have byte-order marks inside.
    lines = ((n, line) for n, line in numbered if line.strip(" \t\ufeff"))
    if campaign == "vlsp2018":
        for record, block in enumerate(_blocks(lines), 1):
            yield _block_entry(block, source.name, record)
        return
    bare = _label_share([line for line in source.head if line.strip()][::2]) >= 0.5
    pairs = (((n, ""), (n, label)) for n, label in lines) if bare else _comments(lines)
    for record, ((first, text), (number, label)) in enumerate(pairs, 1):
        with located(f"{source.name}, line {number} (record {record})"):
            entry = Entry(first, text, parse_polarity(label))
        yield entry


def _label_share(lines: Sequence[str]) -> float:
    return sum(map(is_polarity, lines)) / max(len(lines), 1)


def _blocks(lines: Iterable[_Line]) -> Iterator[list[_Line]]:
    block: list[_Line] = []
    for number, line in lines:
        # Right under a record's number, "#1" is the review itself.
        is_text = len(block) == 1 and block[0][0] == number - 1
        if block and _NUMBER.fullmatch(line) and not is_text:
            yield block
            block = []
        block.append((number, line))
    yield block


def _block_entry(block: list[_Line], name: str, record: int) -> Entry:
    def place(number: int) -> str:
        return f"{name}, line {number} (record {record})"

    (first, head), *body = block
    if not _NUMBER.fullmatch(head):
        raise KhencheError(f"{place(first)}: the line `#1` is missing.")
    for (_, line), (number, _) in pairwise(body[1:]):
        if _PAIRS.match(line):
            raise KhencheError(f"{place(number)}: expected `#{record + 1}`, the next record.")
    labelled = len(body) > 1 or any(_PAIRS.match(line) for _, line in body)
    number, labels = body.pop() if labelled else (first, "")
    with located(place(number)):
        return Entry(first, "\n".join(line for _, line in body), pairs=parse_pairs(labels))


def _comments(lines: Iterable[_Line]) -> Iterator[tuple[_Line, _Line]]:
    """Each comment's line with its label's. A label under an empty line is a blank comment's."""
    comment, previous = None, 0
    for number, line in lines:
        if comment:
            yield comment, (number, line)
            comment = None
        elif number > previous + 1 and line.strip() in ("POS", "NEG", "NEU"):
            yield (number - 1, ""), (number, line)
        else:
            comment = number, line
        previous = number
    if comment:
        yield comment, (comment[0], "")

"""The text layouts of the two VLSP campaigns.

2018: `#n`, the review, its `{ASPECT, polarity}` pairs, a blank line.
2016: a comment's line, then its label's line; or a file of comments named after their class.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from khenche.errors import KhencheError
from khenche.labelled.example import Example
from khenche.labelled.labels import (
    POLARITY_NAMES,
    format_opinions,
    located,
    parse_opinions,
    parse_polarity,
    plain,
)
from khenche.schema import POLARITIES, Polarity

_NUMBER = re.compile(r"[\s\ufeff]*#\s*\d+\s*")
_OPINIONS = re.compile(r"\s*\{[^{}a-z]*[A-Z][^{}a-z]*[,#][^{}]*\}")
_LINE_BREAKS = re.compile(r"[\r\n]+")

Line = tuple[int, str]


def format_block(number: int, text: str, opinions: Iterable[tuple[str, str]]) -> str:
    """A 2018 record, with the blank line that ends it. Line breaks in the text become spaces."""
    return f"#{number}\n{_LINE_BREAKS.sub(' ', text)}\n{format_opinions(opinions)}\n\n"


def format_comment(text: str, polarity: Polarity) -> str:
    """A 2016 record, with its last line break. Line breaks in the text become spaces."""
    return f"{_LINE_BREAKS.sub(' ', text)}\n{polarity[:3].upper()}\n"


def parse_campaign_file(content: Iterable[str], path: Path) -> list[Example]:
    """The examples in a file's lines. A submission may leave its texts out: they are then ""."""
    # Files that were joined from several have byte-order marks inside.
    lines = [(number, line) for number, line in enumerate(content, 1) if line.strip(" \t\ufeff")]
    texts = [line for _, line in lines]
    if any(map(_NUMBER.fullmatch, texts[:1])) or any(map(_OPINIONS.match, texts[:3])):
        return _blocks(lines, path)
    named = [name for name in POLARITIES if name in re.findall("[a-z]+", path.stem.lower())]
    if _mostly_labels(texts[::2]) and (len(texts) == 1 or _mostly_labels(texts[1::2])):
        return _comments([((number, ""), (number, label)) for number, label in lines], path)
    if len(named) == 1 and not _mostly_labels(texts[1::2]):
        return [Example(text.strip(), named[0]) for text in texts]
    if not any(map(_is_label, texts)):
        raise KhencheError(
            f"{path} has no labels. A .txt file needs VLSP blocks (#1, the review, its "
            "{ASPECT, polarity} pairs), or a line with POS, NEG or NEU under each comment."
        )
    return _comments(_paired(lines), path)


def _blocks(lines: Sequence[Line], path: Path) -> list[Example]:
    starts = _block_starts(lines)
    if starts[:1] != [0]:
        raise KhencheError(f"{path}, line {lines[0][0]} (record 1): the line `#1` is missing.")
    examples = []
    for record, (start, end) in enumerate(pairwise([*starts, len(lines)]), 1):
        body = list(lines[start + 1 : end])
        has_labels = len(body) > 1 or any(_OPINIONS.match(line) for _, line in body)
        number, labels = body.pop() if has_labels else (0, "")
        if len(body) > 1:
            ended = _OPINIONS.match(body[1][1]) is not None
            number = [*body, (number, labels)][2 if ended else 1][0]
            cause = (
                f"expected `#{record + 1}`, the start of the next record"
                if ended
                else "expected {ASPECT, polarity} pairs. Keep each review on one line"
            )
            raise KhencheError(f"{path}, line {number} (record {record}): {cause}.")
        with located(f"{path}, line {number} (record {record})"):
            examples.append(Example(body[0][1] if body else "", opinions=parse_opinions(labels)))
    return examples


def _block_starts(lines: Sequence[Line]) -> list[int]:
    starts: list[int] = []
    for index, (number, line) in enumerate(lines):
        # Right under a record's number, "#1" is the review itself.
        is_text = starts[-1:] == [index - 1] and lines[index - 1][0] == number - 1
        if _NUMBER.fullmatch(line) and not is_text:
            starts.append(index)
    return starts


def _paired(lines: Sequence[Line]) -> Iterator[tuple[Line, Line]]:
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


def _comments(records: Iterable[tuple[Line, Line]], path: Path) -> list[Example]:
    examples = []
    for record, ((_, text), (number, label)) in enumerate(records, 1):
        with located(f"{path}, line {number} (record {record})"):
            examples.append(Example(text, parse_polarity(label)))
    return examples


def _is_label(line: str) -> bool:
    return len(line) < 30 and plain(line) in POLARITY_NAMES


def _mostly_labels(lines: Sequence[str]) -> bool:
    """Whether the lines are labels, give or take a few slips."""
    return 2 * sum(map(_is_label, lines)) >= max(len(lines), 1)

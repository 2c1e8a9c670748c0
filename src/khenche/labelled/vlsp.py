"""The text layouts of the two VLSP campaigns.

2018: `#n`, the review, its `{ASPECT, polarity}` pairs, a blank line.
2016: a comment's line, then its label's line; or a file of comments that is named after their class.
"""

import re
from collections.abc import Iterable, Sequence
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
from khenche.results import POLARITIES, Polarity

_NUMBER = re.compile(r"#\s*\d+")
_LINE_BREAKS = re.compile(r"[\r\n]+")

Line = tuple[int, str]


def format_block(number: int, text: str, opinions: Iterable[tuple[str, str]]) -> str:
    """A 2018 record, with the blank line that ends it. Line breaks in the text become spaces."""
    return f"#{number}\n{_LINE_BREAKS.sub(' ', text)}\n{format_opinions(opinions)}\n\n"


def format_comment(text: str, polarity: Polarity) -> str:
    """A 2016 record, with its last line break. Line breaks in the text become spaces."""
    return f"{_LINE_BREAKS.sub(' ', text)}\n{polarity[:3].upper()}\n"


def parse_campaign_file(content: str, path: Path) -> list[Example]:
    """The examples of a file in any of the three layouts."""
    # Not splitlines(): reviews hold form feeds and Unicode line separators.
    lines = [(number, line) for number, line in enumerate(content.split("\n"), 1) if line.strip()]
    if any(_NUMBER.fullmatch(line.strip()) for _, line in lines[:1]):
        return _blocks(lines, path)
    named = [name for name in POLARITIES if name in re.findall("[a-z]+", path.stem.lower())]
    if len(named) == 1 and not any(_is_label(line) for _, line in lines[1:2]):
        return [Example(line.strip(), named[0]) for _, line in lines]
    return _comments(lines, path)


def _blocks(lines: Sequence[Line], path: Path) -> list[Example]:
    starts = [index for index, (_, line) in enumerate(lines) if _NUMBER.fullmatch(line.strip())]
    examples = []
    for record, (start, end) in enumerate(zip(starts, [*starts[1:], len(lines)], strict=True), 1):
        body = lines[start + 1 : end]
        number, labels = body[1] if len(body) > 1 else (0, "")
        with located(f"{path}, line {number} (record {record})"):
            examples.append(Example(body[0][1], opinions=parse_opinions(labels)))
    return examples


def _comments(lines: Sequence[Line], path: Path) -> list[Example]:
    examples = []
    for (_, text), (number, label) in zip(lines[::2], lines[1::2], strict=False):
        with located(f"{path}, line {number} (record {len(examples) + 1})"):
            examples.append(Example(text, parse_polarity(label)))
    if len(lines) % 2:
        raise KhencheError(f"{path}, line {lines[-1][0]}: the last comment has no label.")
    return examples


def _is_label(line: str) -> bool:
    return plain(line) in POLARITY_NAMES

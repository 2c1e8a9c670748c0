"""Which column holds the reviews."""

import re
from collections.abc import Sequence
from itertools import pairwise

import polars as pl

from khenche.errors import KhencheError
from khenche.tables.layout import find_name
from khenche.tables.vocabulary import folded, mentions_review, names_review, names_something_else

_SAMPLE_ROWS = 2000
_CLEAR_LEAD = 2
_NOT_PROSE = re.compile(r'^\s*(\{|\[[{"\d\]]).*|(?<!\S)\S*(://|www\.|\w@\w)\S*', re.DOTALL)
_WORD = re.compile(r"(?<![^\W_])(?:[^\W\d_]|[\u0300-\u036f])++(?!\d)")


def choose_review_column(frame: pl.DataFrame) -> str:
    """The column that is clearly the most like reviews. If none is, the error lists the choices."""
    scores = review_scores(frame)
    if not scores:
        raise KhencheError(
            f"No column looks like reviews. Name one with --column: {listed(frame.columns)}."
        )
    best = max(scores.values())
    close = [name for name, score in scores.items() if score * _CLEAR_LEAD > best]
    if len(close) > 1:
        raise KhencheError(
            f"Several columns could be the reviews: {listed(close)}. "
            "Name one with --column, or repeat --column to join them."
        )
    return close[0]


def review_scores(frame: pl.DataFrame) -> dict[str, float]:
    """How much varied prose each likely column holds, weighted by what its header says."""
    sample = frame.sample(min(frame.height, _SAMPLE_ROWS), seed=0)
    columns = [column for column in sample if column.dtype in (pl.String, pl.Categorical, pl.Enum)]
    if find_name("opinions", frame.columns):  # Earlier results quote their reviews.
        columns = [column for column in columns if not column.name.endswith("evidence")]
    measured = {column.name: _prose(column) for column in columns}
    worded = [name for name, (variety, _) in measured.items() if variety]
    scores = {}
    for name, (variety, length) in measured.items():
        weight = _weight(name)
        alone = frame.width == 1 or (worded == [name] and weight >= 1 and length > 1)
        if alone or length >= (2 if weight >= 1 else 6) or (weight > 1 and variety):
            scores[name] = (variety + 1) * weight
    # Reviews can all be blank, or be only emoji.
    plain = [
        column.name
        for column in columns
        if not column.cast(pl.String).str.contains(r"^[\[{]").any()
    ]
    return scores or {name: 1 for name in plain if names_review(name)}


def find_column(asked: str, names: Sequence[str]) -> str:
    """The column that a user means: by its name, however typed, or by its number from 1."""
    if asked in names:
        return asked
    similar = [name for name in names if folded(name) == folded(asked)]
    if len(similar) == 1:
        return similar[0]
    if asked.isdecimal() and 1 <= int(asked) <= len(names):
        return names[int(asked) - 1]
    raise KhencheError(f"There is no column {asked!r}. Choose from: {listed(names)}.")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:40])
    return shown + (f" and {len(names) - 40:,} more" if len(names) > 40 else "")


def _weight(name: str) -> float:
    if names_review(name):
        return 6
    if names_something_else(name):
        return 0.3
    return 3 if mentions_review(name) else 1


def _prose(column: pl.Series) -> tuple[int, float]:
    """The number of different words and word pairs, and the mean words in a cell that is filled.

    Pairs tell prose from a long text that repeats, such as a product's name or a template.
    """
    cells = [cell for cell in column.cast(pl.String).str.head(400).unique() if cell]
    seen: set[object] = set()
    total = 0
    for cell in cells:
        if " " in cell and cell.istitle():  # The name of a person or a place.
            continue
        words = _WORD.findall(_NOT_PROSE.sub("", cell).lower())
        seen.update(words, pairwise(words))
        total += len(words)
    return len(seen), total / max(len(cells), 1)

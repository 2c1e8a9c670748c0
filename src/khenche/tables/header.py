"""Find a table's header: below any title rows, or nowhere."""

import re
from collections.abc import Sequence
from statistics import median_high
from typing import NamedTuple

from khenche.errors import KhencheError
from khenche.tables.source import Source
from khenche.tables.vocabulary import folded, is_column_name, mentions_review, names_review

Row = Sequence[str]

_MOST_TITLE_ROWS = 30
# A number, a date, a time or a link: never a column's name.
_VALUE = re.compile(r"[-+(]?\d[\d\s.,:/TZ+)-]*([AP]M|%)?|https?://\S+")
_PROSE = re.compile(
    r"^ |[.!,]|\b(rất|quá|lắm|hơi|không|tốt|đẹp|sạch|ngon|ổn|ok|tệ|kém|bẩn|nhanh|tuyệt|thích)\b",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"[A-Za-z]+([_#&.][A-Za-z0-9]+)+|[a-z]+([A-Z][a-z]+)+")


class Header(NamedTuple):
    """A row that could be the header. The best one sorts last."""

    names_reviews: bool
    filled: int
    evidence: int
    position: int

    def note(self, rows: Sequence[Row]) -> list[str]:
        if titles := sum(1 for row in rows[: self.position] if filled(row)):
            return [
                f"The header is row {self.position + 1}, and {titles} title row(s) above it are "
                "left out. If that is wrong, use --header-row."
            ]
        if not self.evidence:
            return ["The first row is taken for the header. If it is a review, use --header-row 0."]
        return []


def find_header(rows: Sequence[Row], source: Source) -> Header | None:
    """The header among a table's first rows. The rows above it are titles."""
    if (given := source.options.header_row) is not None:
        if given > len(rows) or (given and not filled(rows[given - 1])):
            raise KhencheError(f"Row {given} of {source.name} is empty. Check --header-row.")
        return Header(any(map(names_review, rows[given - 1])), 0, 1, given - 1) if given else None
    asked = {folded(name) for name in source.options.columns if not name.isdecimal()} - {""}
    written = [(index, row) for index, row in enumerate(rows) if filled(row)]
    usual = median_high([filled(row) for _, row in written] or [0])
    candidates: list[Header] = []
    fullest_above = 0
    for place, (index, row) in enumerate(written[:_MOST_TITLE_ROWS]):
        count = filled(row)
        # Titles are narrower than their table, unless that is so narrow that they cannot be.
        wider = count > fullest_above
        narrow = count == fullest_above <= 2 and place < 5 and not candidates
        fullest_above = max(fullest_above, count)
        if 2 * count < usual or not (wider or narrow):
            continue
        below = [
            other
            for _, other in written[place + 1 : place + 50]
            if other[1:] != row[1:] or len(row) == 1
        ]
        named = _names_reviews(row, [other for _, other in written[:place]] + below, asked)
        evidence = _evidence(row, below) + 2 * named
        if evidence > 0 and (wider or named):
            candidates.append(Header(named, count, evidence, index))
        elif evidence == 0 and not place and _could_be_names(row, below):
            candidates.append(Header(named, 0, 0, index))
    return max(candidates, default=None)


def column_names(header: Row | None, width: int, source: Source) -> list[str]:
    """A distinct name for each column. The header's own names stay as they are where they can."""
    source.check_width(width)
    if header is None:
        source.notes.append("No header row: the columns are named column_1, column_2 and so on.")
    given = [*(header or ()), *[""] * width][:width]
    taken = set(given)
    seen = set() if header else {""}
    names = []
    for position, name in enumerate(given, 1):
        free = name
        if name in seen:
            stem, number = (name, 2) if name.strip() else ("column", position)
            while (free := f"{stem}_{number}") in taken:
                number += 1
        if not name.strip():
            source.unnamed_columns.add(free)
        seen.add(name)
        taken.add(free)
        names.append(free)
    return names


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _names_reviews(row: Row, others: Sequence[Row], asked: set[str]) -> bool:
    """Whether a cell names the reviews, and is no value, like `review` in a `type` column."""
    return any(
        (names_review(cell) or folded(cell) in asked)
        and cell.strip() not in _column(others, position)
        for position, cell in enumerate(row)
    )


def _column(rows: Sequence[Row], position: int) -> list[str]:
    return [cell for row in rows if position < len(row) and (cell := row[position].strip())]


def _evidence(row: Row, below: Sequence[Row]) -> int:
    """Above zero where the row reads as names for the rows below, and under it where as data."""
    votes = 0
    for position, cell in enumerate(map(str.strip, row)):
        if not cell:
            continue
        column = _column(below, position)
        values = sum(1 for value in column if _VALUE.fullmatch(value))
        if _VALUE.fullmatch(cell) or cell in column:
            votes -= 1
        elif values > 0.8 * len(column) or is_column_name(cell):
            votes += 1
        elif _IDENTIFIER.fullmatch(cell):
            votes += not any(map(_IDENTIFIER.fullmatch, column))
    return votes


def _could_be_names(row: Row, below: Sequence[Row]) -> bool:
    """With no other sign, whether the row is brief where the rows below are not."""
    if filled(row) == 1:
        name = "".join(row)
        return len(name.split()) <= 2 and mentions_review(name) and name.isascii()
    longest = max(map(len, row))
    lengths = sorted(max(map(len, other)) for other in below)
    brief = all(len(cell.split()) <= 4 and not _PROSE.search(cell) for cell in row)
    return (
        brief
        and filled(row) >= len(row) - 1
        and (not below or longest < lengths[len(lengths) // 2])
    )

"""Find a table's header: below any title rows, or nowhere."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, zip_longest
from statistics import median_high
from typing import NamedTuple

from khenche.tables.cells import literal_name
from khenche.tables.column_names import (
    is_column_name,
    is_question,
    mentions_review,
    names_praise_or_blame,
    names_review,
)
from khenche.tables.source import Source
from khenche.text import fold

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
    """`first` and `last` are its rows' indices, which differ where it has two rows."""

    names: list[str]
    first: int
    last: int
    titles: int = 0
    guessed: bool = False


def find_header(rows: Sequence[Row], source: Source) -> Header | None:
    """The header among a table's first rows. The rows above it are titles."""
    if (given := source.options.header_row) is not None:
        if given > len(rows) or (given and not filled(rows[given - 1])):
            raise source.refusal(
                "Row {row} of {file} is empty. Check --header-row.",
                code="empty_header_row",
                row=given,
            )
        return Header(list(rows[given - 1]), given - 1, given - 1) if given else None
    asked = {fold(name) for name in source.options.columns if not name.isdecimal()} - {""}
    if not (candidates := _candidates(rows, asked)):
        return None
    *_, evidence, first = max(candidates)
    names, last = list(rows[first]), first
    if joined := _two_rows(rows[first:]):
        names, last = joined, first + 1
    elif first and (joined := _two_rows(rows[first - 1 :])):
        names, first = joined, first - 1
    while last < first + 2 and _names_again(rows[last + 1 : last + 50], rows[first]):
        last += 1
        below = zip_longest(names, rows[last][: len(names)], fillvalue="")
        names = [cell if is_question(cell) else name for name, cell in below]
    return Header(names, first, last, sum(1 for row in rows[:first] if filled(row)), not evidence)


def _candidates(rows: Sequence[Row], asked: set[str]) -> list[tuple[bool, int, int, int]]:
    """For each likely row: whether it names the reviews, its cells, its evidence and its index."""
    written = [(index, row) for index, row in enumerate(rows) if filled(row)]
    usual = median_high([filled(row) for _, row in written] or [0])
    candidates: list[tuple[bool, int, int, int]] = []
    fullest_above = 0
    for place, (index, row) in enumerate(written[:_MOST_TITLE_ROWS]):
        count = filled(row)
        # Titles are narrower than their table, unless that is so narrow that they cannot be.
        wider = count > fullest_above
        narrow = count == fullest_above <= 2 and place < 5 and not candidates
        fullest_above = max(fullest_above, count)
        if 2 * count < usual or not (wider or narrow):
            continue
        below = [other for _, other in written[place + 1 : place + 50] if not _repeats(other, row)]
        named = _names_reviews(row, [other for _, other in written[:place]] + below, asked)
        evidence = _evidence(row, below) + 2 * named
        if evidence > 0 and (wider or named):
            candidates.append((named, count, evidence, index))
        elif evidence == 0 and not place and _could_be_names(row, below):
            candidates.append((named, 0, 0, index))
    return candidates


def _two_rows(rows: Sequence[Row]) -> list[str] | None:
    """The names of a header in which `Khách hàng` stands above `Họ tên` and `SĐT`."""
    if len(rows) < 3 or filled(rows[0]) < 2:
        return None
    pairs = [(a.strip(), b.strip()) for a, b in zip_longest(rows[0], rows[1], fillvalue="")]
    # Each row has a name where the other's cell is merged away.
    interlock = any(a and not b for a, b in pairs) and any(b and not a for a, b in pairs)
    if not interlock or any(_VALUE.fullmatch(cell) for pair in pairs for cell in pair):
        return None
    named = _evidence(rows[1], rows[2:50]) > 0 or all(
        names_praise_or_blame(lower) and len(lower.split()) < 5 for _, lower in pairs if lower
    )
    if not named or _evidence(rows[0], rows[2:50]) <= 0:
        return None
    uppers = [upper for upper, _ in pairs]
    groups: Iterable[str] = accumulate(uppers, lambda earlier, upper: upper or earlier)
    lowers = Counter(lower for _, lower in pairs)
    return [
        f"{group} {lower}" if lower and lowers[lower] > 1 else lower or upper
        for group, (upper, lower) in zip(groups, pairs, strict=True)
    ]


def _names_again(rows: Sequence[Row], header: Row) -> bool:
    """Whether the first row is more of the header: in English, or with a survey's questions."""
    if len(rows) < 2 or _repeats(rows[0], header):
        return False
    cells = [cell.strip(". ") for cell in rows[0]]
    if any(_VALUE.fullmatch(one) or (_PROSE.search(one) and not is_question(one)) for one in cells):
        return False
    names = sum(is_column_name(cell) or cell.startswith('{"ImportId"') for cell in cells)
    return names >= 2 and _evidence(rows[0], [row for row in rows[1:] if row != rows[0]]) > 0


def name_columns(header: Header | None, width: int, source: Source) -> list[str]:
    """A distinct name for each column. The header's own names stay as they are where they can."""
    source.check_width(width)
    if header is None:
        source.note(
            "{file} has no header row: the columns are named column_1, column_2 and so on.",
            code="no_header",
        )
    elif header.last > header.first:
        source.note(
            "{file}: rows {first} and {last} together are the header, and are left out of the "
            "reviews. If that is wrong, use --header-row.",
            code="two_header_rows",
            first=header.first + 1,
            last=header.last + 1,
        )
    elif header.titles:
        source.note(
            "{file}: the header is row {row}, and {count} title row(s) above it are left out. "
            "If that is wrong, use --header-row.",
            code="title_rows",
            row=header.first + 1,
            count=header.titles,
        )
    elif header.guessed:
        source.note(
            "{file}: the first row is taken for the header. If it is a review, use --header-row 0.",
            code="header_guessed",
        )
    given = [*(header.names if header else ()), *[""] * width][:width]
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
        names.append(literal_name(free))
    return names


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _names_reviews(row: Row, others: Sequence[Row], asked: set[str]) -> bool:
    """Whether a cell names the reviews, and is no value, like `review` in a `type` column."""
    return any(
        (names_review(cell) or fold(cell) in asked)
        and cell.strip() not in _column(others, position)
        for position, cell in enumerate(row)
    )


def _repeats(row: Row, header: Row) -> bool:
    return len(row) > 1 and [row[0].lstrip("\ufeff"), *row[1:]] == list(header)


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
    brief = all(
        is_question(cell)
        or ((len(cell.split()) <= 4 or mentions_review(cell)) and not _PROSE.search(cell))
        for cell in row
    )
    return (
        brief
        and filled(row) >= len(row) - 1
        and (not below or longest < lengths[len(lengths) // 2])
    )

"""Which rows under a header are data: not empty ones, repeated headers, totals or signatures."""

import re
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from khenche.tables.readers.header import Header, Row, filled
from khenche.tables.source import ROW, Source
from khenche.tables.table import own_columns
from khenche.text import fold

_FOOT_ROWS = 12
# Nothing, a rule, or what forms put under a header: a unit or the column's number.
_FILLER = r"^\s*([-`%]*|\(\S{1,10}\))\s*$"
_TOTAL = re.compile(
    r"(tong|cong|(sub|grand )?total)( (cong|so|ket|danh gia|luot|reviews?|\d+))*|"
    r"(diem )?trung binh|average"
)
_SIGNATURE = re.compile(
    r"(nguoi (lap|bao cao|tong hop|duyet)( bieu| bang| bao cao)?|ky (ten|ho ten|va ghi ro ho ten))"
    r"( ky .+)?|"
    r"(\w+ ){0,4}ngay( \d+)? thang( \d+)? nam( \d+)?"
)
# These could start a review too, so they count only in a row that lacks what every review's has.
_SUBTOTAL = r"(?i)^\s*(tổng|cộng|(sub)?total) (cộng|số|chi nhánh|cơ sở|tháng|quý|tuần|for)\b"
_LIKELY_FOOT = re.compile(
    rf"{_SUBTOTAL}|^((điểm|số sao) (tb|trung bình)|bình quân|(phó |tổng )?giám đốc|"
    r"kế toán( trưởng)?|trưởng (phòng|bộ phận)( \w+)?|(prepared|approved) by|ghi chú|nguồn|note)"
    r"\s*(:|$)|^[\w. ]{2,20}, [\d/.-]{8,10}$"
)


def body_rows(
    frames: Iterable[pl.DataFrame], header: Header | None, source: Source
) -> Iterator[pl.DataFrame]:
    """In a table of one column an empty row is a blank review, unless only such rows follow."""
    held = None  # The last rows wait, since they may be the foot.
    left_out: list[int] = []
    for frame in frames:
        if len(own_columns(frame)) > 1:
            frame = frame.filter(~_filler(frame) & ~_repeats(frame, header))
            subtotals = _subtotals(frame)
            left_out += frame[ROW].gather(subtotals).to_list()
            frame = frame.filter(~pl.int_range(pl.len()).is_in(subtotals))
        if held is not None and (frame.height < _FOOT_ROWS or _filler(frame).all()):
            held = pl.concat([held, frame])
            continue
        if held is not None:
            yield _with_blanks(held)
        held = frame
    if held is None:
        return
    if len(own_columns(held)) == 1:
        written = held.to_series().is_not_null().arg_true()
        yield _with_blanks(held.head(written[-1] + 1 if len(written) else 0))
        return
    end = _foot(held)
    if left_out := sorted(left_out + held[ROW].slice(end).to_list()):
        source.note(
            "{file}: row(s) {rows} are totals or signatures, and are left out.",
            code="foot_rows",
            rows=left_out,
        )
    yield held.head(end)


def _with_blanks(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.fill_null("") if len(own_columns(frame)) == 1 else frame


def _filler(frame: pl.DataFrame) -> pl.Series:
    filler = pl.repeat(True, frame.height, eager=True)
    for column in own_columns(frame):
        if not (filler := filler & column.str.contains(_FILLER).fill_null(True)).any():
            break
    return filler


def _repeats(frame: pl.DataFrame, header: Header | None) -> pl.Series:
    """Exports that were pasted one after another bring a header each."""
    repeats = pl.repeat(header is not None, frame.height, eager=True)
    for column, name in zip(own_columns(frame), header.names if header else (), strict=False):
        repeats &= column.fill_null("").str.strip_prefix("\ufeff") == name
        if not repeats.any():
            break
    return repeats


def _subtotals(frame: pl.DataFrame) -> list[int]:
    cells = pl.DataFrame(own_columns(frame)).fill_null("")
    found = cells.select(pl.any_horizontal(pl.all().str.contains(_SUBTOTAL))).to_series().arg_true()
    rows = {index: cells.row(index) for index in found.head(1000) if index}
    return [
        index
        for index, row in rows.items()
        if _has_gap(row, cells.head(min(index, found[0] or 1, 30)).rows())
        and all(len(cell.split()) <= 8 for cell in row)
    ]


def _foot(frame: pl.DataFrame) -> int:
    """Where the totals and signatures start."""
    rows = pl.DataFrame(own_columns(frame)).tail(4 * _FOOT_ROWS).fill_null("").rows()
    start = len(rows)
    for index in reversed(range(max(1, len(rows) - _FOOT_ROWS), len(rows))):
        row, above = rows[index], rows[: min(index, len(rows) // 2 + 1)]
        gap = _has_gap(row, above)
        others = [
            cell
            for cell, column in zip(row, zip(*above, strict=True), strict=True)
            if cell in column
            or not (_marks_foot(cell, column) or (gap and _LIKELY_FOOT.match(cell)))
        ]
        if any(len(cell.split()) > 5 for cell in others):
            break
        if len(others) < len(row):
            start = index
        elif filled(others) > 2:  # More than names under signatures.
            break
    return frame.height - len(rows) + start


def _has_gap(row: Row, above: Sequence[Row]) -> bool:
    """Whether a row lacks the first number or date that all those above have."""
    for own, *cells in zip(row, *above, strict=True):
        if all(cell[:1].isdigit() for cell in cells):
            return not own[:1].isdigit()
    return False


def _marks_foot(cell: str, above: Row) -> bool:
    words = fold(cell[:100].partition(":")[0])
    if not _TOTAL.fullmatch(words):
        return _SIGNATURE.fullmatch(words) is not None
    # "Trung bình" is a review too, and "Tòng" a name, but not in a column of numbers.
    numbers = any(above) and all(one[0].isdigit() for one in above if one)
    return numbers or words.startswith(("tong ", "total")) or cell.strip(": ").lower() == "tổng"

"""Which rows under a header are data: not empty ones, repeated headers, totals or signatures."""

import re
from collections.abc import Iterable, Iterator

import polars as pl

from khenche.tables.readers.header import Header, filled
from khenche.tables.source import ROW, Source
from khenche.tables.table import own_columns
from khenche.text import fold

_FOOT_ROWS = 12
# Nothing, a rule, or what forms put under a header: a unit or the column's number.
_FILLER = r"^\s*([-`%]*|\(\S{1,10}\))\s*$"
_TOTAL = re.compile(
    r"(tong|cong|(grand )?total)( (cong|so|ket|danh gia|luot|reviews?|\d+))*|"
    r"(diem )?trung binh|average"
)
_SIGNATURE = re.compile(
    r"(nguoi (lap|bao cao|tong hop|duyet)( bieu| bang| bao cao)?|ky (ten|ho ten|va ghi ro ho ten))"
    r"( ky .+)?|"
    r"(\w+ ){0,4}ngay( \d+)? thang( \d+)? nam( \d+)?"
)


def body_rows(
    frames: Iterable[pl.DataFrame], header: Header | None, source: Source
) -> Iterator[pl.DataFrame]:
    """In a table of one column an empty row is a blank review, unless only such rows follow."""
    held = None  # The last rows wait, since they may be the foot.
    for frame in frames:
        if len(own_columns(frame)) > 1:
            frame = frame.filter(~_filler(frame) & ~_repeats(frame, header))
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
    if end < held.height:
        source.note(
            "{file}: row(s) {rows} are totals or signatures, and are left out.",
            code="foot_rows",
            rows=held[ROW].slice(end).to_list(),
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


def _foot(frame: pl.DataFrame) -> int:
    """Where the totals and signatures start."""
    rows = pl.DataFrame(own_columns(frame)).tail(4 * _FOOT_ROWS).fill_null("").rows()
    start = len(rows)
    for index in reversed(range(max(1, len(rows) - _FOOT_ROWS), len(rows))):
        above = zip(*rows[: min(index, len(rows) // 2 + 1)], strict=True)
        marks = list(map(_marks_foot, rows[index], above))
        others = [cell for cell, mark in zip(rows[index], marks, strict=True) if not mark]
        if any(len(cell.split()) > 5 for cell in others):
            break
        if any(marks):
            start = index
        elif filled(others) > 2:  # More than names under signatures.
            break
    return frame.height - len(rows) + start


def _marks_foot(cell: str, above: tuple[str, ...]) -> bool:
    words = fold(cell[:100].partition(":")[0])
    if cell in above or not _TOTAL.fullmatch(words):
        return cell not in above and _SIGNATURE.fullmatch(words) is not None
    # "Trung bình" is a review too, and "Tòng" a name, but not in a column of numbers.
    numbers = any(above) and all(one[0].isdigit() for one in above if one)
    return numbers or words.startswith(("tong ", "total")) or cell.strip(": ").lower() == "tổng"

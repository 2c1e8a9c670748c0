"""Which rows under a header are data: not empty ones, repeated headers, totals or signatures."""

import re
from collections.abc import Iterable, Iterator

import polars as pl

from khenche.tables.cells import is_empty
from khenche.tables.header import Header
from khenche.tables.source import ROW, Source
from khenche.tables.table import own_columns
from khenche.text import fold

_FOOT_ROWS = 12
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
            frame = frame.filter(~_empty(frame) & ~_repeats(frame, header))
        if held is not None and (frame.height < _FOOT_ROWS or _empty(frame).all()):
            held = pl.concat([held, frame])
            continue
        if held is not None:
            yield _filled(held)
        held = frame
    if held is None:
        return
    if len(own_columns(held)) == 1:
        written = held.to_series().is_not_null().arg_true()
        yield _filled(held.head(written[-1] + 1 if len(written) else 0))
        return
    end = _foot(held)
    if end < held.height:
        source.note(
            "{file}: row(s) {rows} are totals or signatures, and are left out.",
            code="foot_rows",
            rows=held[ROW].slice(end).to_list(),
        )
    yield held.head(end)


def _filled(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.fill_null("") if len(own_columns(frame)) == 1 else frame


def _empty(frame: pl.DataFrame) -> pl.Series:
    empty = pl.repeat(True, frame.height, eager=True)
    for column in own_columns(frame):
        if not (empty := empty & is_empty(column)).any():
            break
    return empty


def _repeats(frame: pl.DataFrame, header: Header | None) -> pl.Series:
    """Exports that were pasted one after another bring a header each."""
    repeats = pl.repeat(header is not None, frame.height, eager=True)
    for column, name in zip(own_columns(frame), header.names if header else (), strict=False):
        if not (
            repeats := repeats & (column.fill_null("").str.strip_prefix("\ufeff") == name)
        ).any():
            break
    return repeats


def _foot(frame: pl.DataFrame) -> int:
    """Where the totals and signatures start."""
    rows = pl.DataFrame(own_columns(frame)).tail(4 * _FOOT_ROWS).fill_null("").rows()
    filled = [[(place, cell) for place, cell in enumerate(row) if cell.strip()] for row in rows]
    start = len(rows)
    for index in reversed(range(max(1, len(rows) - _FOOT_ROWS), len(rows))):
        place, cell = filled[index][0]
        words = fold(cell[:100].partition(":")[0])
        above = [row[place] for row in rows[: min(index, len(rows) // 2 + 1)] if row[place]]
        # "Trung bình" is a review too, but not in a column of numbers.
        total = _TOTAL.fullmatch(words) and (
            words.startswith(("tong", "total")) or all(one[0].isdigit() for one in above)
        )
        if cell not in above and (total or _SIGNATURE.fullmatch(words)):
            start = index
        elif len(filled[index]) > 2 or any(len(one.split()) > 5 for _, one in filled[index]):
            break  # More than a name under a signature.
    return frame.height - len(rows) + start

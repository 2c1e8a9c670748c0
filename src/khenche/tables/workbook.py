"""Write Excel workbooks. Text stays text, and what a sheet cannot hold is refused, never cut."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, BinaryIO

import polars as pl

from khenche.errors import KhencheError
from khenche.tables.cells import as_text, exact_as_float, flat, written_name
from khenche.tables.source import MAX_COLUMNS

MAX_ROWS = 1_048_575
MAX_CELL_CHARACTERS = 32_767
HEADER = {"bold": True, "bg_color": "#1F2937", "font_color": "#FFFFFF", "valign": "vcenter"}
_CURE = "Write .csv, .jsonl or .parquet instead."
_TIME_FORMATS: dict[Any, str] = {
    pl.Date: "yyyy-mm-dd",
    pl.Datetime: "yyyy-mm-dd hh:mm:ss",
    pl.Time: "hh:mm:ss",
    pl.Duration: "[h]:mm:ss",
}


def write_workbook(frames: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    with new_workbook(file) as workbook:
        write_rows(workbook, workbook.add_worksheet("Reviews"), frames)


@contextmanager
def new_workbook(file: BinaryIO) -> Iterator[Any]:
    import xlsxwriter  # It would slow the start of every run that writes no workbook.

    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch}
        # In memory, because an archive that meets a full disk complains again when it is collected.
        workbook = xlsxwriter.Workbook(packed := BytesIO(), options)
        workbook.use_zip64()
        try:
            yield workbook
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in workbook.worksheets():
                sheet.row_data_fh.close()
    file.write(packed.getbuffer())


def write_rows(
    workbook: Any,
    sheet: Any,
    frames: Iterable[pl.DataFrame],
    number_formats: Mapping[str, str] | None = None,
) -> int:
    """Fill a sheet under a frozen header with filters, and return the number of rows."""
    write_text = text_writer(sheet)
    style = cache(lambda code: code and workbook.add_format({"num_format": code}))
    rows = width = 0
    for frame in frames:
        check_size(rows + frame.height, frame.width)
        check_cells(frame, rows)
        columns = list(map(_cells, frame))
        if not width:
            width, header = frame.width, workbook.add_format(HEADER)
            for index, column in enumerate(columns):
                write_text(0, index, written_name(column.name), header)
                sheet.set_column(index, index, _width(column))
        # Most aspect cells are empty, and Python is the slow part, so it meets only the others.
        cells = [
            zip(*_filled(column, index, rows + 1), strict=False)
            for index, column in enumerate(columns)
        ]
        writers = [_writer(column, sheet, write_text) for column in columns]
        formats = [style(_number_format(column, number_formats or {})) for column in columns]
        for row, index, value in sorted(chain.from_iterable(cells), key=itemgetter(0)):
            writers[index](row, index, value, formats[index])
        rows += frame.height
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, rows, width - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    return rows


def text_writer(sheet: Any) -> Callable[..., None]:
    def write(row: int, column: int, text: str, style: Any = None) -> None:
        # XlsxWriter takes such a string for its own markup, unless it comes in pieces.
        if text.startswith("<r>") and text.endswith("</r>"):
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
        else:
            sheet.write_string(row, column, text, style)

    return write


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise KhencheError(
            "An Excel sheet holds {most_rows:,} rows of {most_columns:,} columns, and this table "
            "has {rows:,} of {columns:,}. " + _CURE,
            code="too_large_for_excel",
            most_rows=MAX_ROWS,
            most_columns=MAX_COLUMNS,
            rows=rows,
            columns=columns,
        )


def check_cells(frame: pl.DataFrame, rows_before: int) -> None:
    for column in map(flat, frame):
        if column.dtype == pl.String and (column.str.len_bytes() > MAX_CELL_CHARACTERS).any():
            # Excel counts an emoji as two characters.
            lengths = column.str.len_chars() + column.str.count_matches(r"[^\x00-\uffff]")
            for index in (lengths > MAX_CELL_CHARACTERS).arg_true().head(1):
                raise KhencheError(
                    "Row {row:,} has {length:,} characters in {column!r}, and an Excel cell holds "
                    "{limit:,}. " + _CURE,
                    code="too_long_for_excel",
                    row=rows_before + index + 1,
                    length=lengths[index],
                    column=column.name,
                    limit=MAX_CELL_CHARACTERS,
                )


def _cells(column: pl.Series) -> pl.Series:
    """The column as Excel can hold it. Values that it would round or misdate become text."""
    column = flat(column)
    kind = column.dtype
    if kind.is_float():
        column = column.set(column.is_infinite().fill_null(False), None)
        return column if kind == pl.Float64 else column.cast(pl.String).cast(pl.Float64)
    if kind.is_integer() or kind.is_decimal():
        digits = column.cast(pl.String).str.replace(".", "", literal=True).cast(pl.Float64)
        return column if exact_as_float(digits) else as_text(column)
    if getattr(kind, "time_zone", None):  # A cell has no zone.
        column = column.dt.convert_time_zone("Asia/Ho_Chi_Minh").dt.replace_time_zone(None)
    if kind in (pl.Date, pl.Datetime) and (column.dt.year() <= 1900).any():
        return as_text(column)
    return as_text(column) if kind == pl.Duration and (column.to_physical() < 0).any() else column


def _number_format(column: pl.Series, given: Mapping[str, str]) -> str | None:
    if column.dtype == pl.String:
        return None
    return given.get(column.name) or _TIME_FORMATS.get(column.dtype.base_type())


def _filled(column: pl.Series, index: int, first_row: int) -> tuple[Iterable[Any], ...]:
    filled = (column != "") if column.dtype == pl.String else column.is_not_null()
    return (filled.arg_true() + first_row).to_list(), repeat(index), column.filter(filled).to_list()


def _writer(column: pl.Series, sheet: Any, write_text: Callable[..., None]) -> Any:
    if column.dtype == pl.String:
        return write_text
    if column.dtype == pl.Boolean:
        return sheet.write_boolean
    return sheet.write_datetime if column.dtype.is_temporal() else sheet.write_number


def _width(column: pl.Series) -> float:
    longest = as_text(column.head(200)).str.len_chars().quantile(0.9)
    return min(
        60, max(len(column.name) * 1.15 + 4, longest + 2 if isinstance(longest, float) else 0)
    )

"""Read a workbook's sheet, keeping its numbers and dates as numbers and dates."""

import re
import zipfile
from collections.abc import Iterator
from datetime import time

import fastexcel
import polars as pl
from xlsxwriter.utility import xl_cell_to_rowcol

from khenche.errors import KhencheError
from khenche.tables.header import column_names, find_header
from khenche.tables.layout import find_name
from khenche.tables.review_column import review_scores
from khenche.tables.source import Source
from khenche.tables.table import exact_as_float
from khenche.tables.vocabulary import names_review

MAX_UNPACKED_BYTES = 4_000_000_000
MAX_CELLS = 200_000_000


def read_excel(source: Source) -> Iterator[pl.DataFrame]:
    try:
        _check_size(source)
        # From bytes, because the suffix may not tell the truth about the format.
        workbook = fastexcel.read_excel(source.path.read_bytes())
        name, cells = _choose_sheet(workbook, source)
        if cells.is_empty():
            return
        rows = cells.head(1000).fill_null("").rows()
        header = find_header(rows, source)
        start = header.position + 1 if header else 0
        columns = _typed(workbook, name, cells.slice(start), start)
    except (fastexcel.FastExcelError, zipfile.BadZipFile):
        raise KhencheError(
            f"{source.name} is damaged, has a password, or is no Excel workbook. "
            "Open it in Excel, and save it as .xlsx without a password."
        ) from None
    if len(workbook.sheet_names) > 1 and source.options.sheet is None:
        others = ", ".join(repr(other) for other in workbook.sheet_names if other != name)
        source.notes.append(f"Reading the sheet {name!r}. --sheet chooses another: {others}.")
    source.notes += header.note(rows) if header else []
    names = column_names(rows[header.position] if header else None, cells.width, source)
    yield from pl.DataFrame(dict(zip(names, columns, strict=True))).iter_slices(20_000)


def _choose_sheet(workbook: fastexcel.ExcelReader, source: Source) -> tuple[str, pl.DataFrame]:
    """The sheet asked for, or the first that is no mere cover, and its cells as text."""
    names = workbook.sheet_names
    if (asked := source.options.sheet) is not None:
        found = [name for name in names if name.strip().casefold() == asked.strip().casefold()]
        if not found and asked.isdecimal() and 1 <= int(asked) <= len(names):
            found = [names[int(asked) - 1]]
        if not found:
            choices = ", ".join(map(repr, names))
            raise KhencheError(f"{source.name} has no sheet {asked!r}. Choose from: {choices}.")
        names = found[:1]
    sheets, scores = {}, {}
    for name in names:
        sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        sheets[name] = cells = sheet.to_polars()
        top = [cell for row in cells.head(30).rows() for cell in row if cell]
        if len(names) == 1 or find_name("opinions", top):
            return name, cells
        prose = max(review_scores(cells).values(), default=min(1, cells.height))
        scores[name] = prose * (6 if any(map(names_review, top)) else 1)
        scores[name] *= sheet.visible == "visible"
    name = next(name for name in names if 5 * scores[name] >= max(scores.values()))
    return name, sheets[name]


def _typed(
    workbook: fastexcel.ExcelReader, name: str, texts: pl.DataFrame, start: int
) -> list[pl.Series]:
    """The columns again, read this time without the header, which made all of them text."""
    plain = [column.name for column in texts if _only_values(column)]
    if not plain:
        return texts.get_columns()
    typed = workbook.load_sheet(
        name, header_row=None, skip_rows=start, schema_sample_rows=None, use_columns=plain
    ).to_polars()
    return [_faithful(typed[text.name], text) if text.name in plain else text for text in texts]


def _only_values(texts: pl.Series) -> bool:
    """Whether the cells could all be numbers and dates, or all be truth values."""
    written = texts.filter(texts != "")
    patterns = (r"^-?[0-9][0-9 .:eTPDHMS+-]*$", "^(true|false)$")
    return not written.is_empty() and any(written.str.contains(one).all() for one in patterns)


def _faithful(typed: pl.Series, text: pl.Series) -> pl.Series:
    """A column in the type that its cells show, or as text where that would lose any of them."""
    if typed.count() < (text != "").sum():
        return text
    if typed.dtype == pl.Float64 and (typed == typed.floor()).all() and exact_as_float(typed):
        return typed.cast(pl.Int64)
    if typed.dtype == pl.Datetime:
        if (typed.dt.year() < 1900).all():
            return typed.dt.time()
        if (typed.dt.time() == time()).all():
            return typed.dt.date()
    return typed


def _check_size(source: Source) -> None:
    """Refuse what would fill the memory: a small file can unpack to a vast grid."""
    if not zipfile.is_zipfile(source.path):
        return
    with zipfile.ZipFile(source.path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise KhencheError(
                f"{source.name} unpacks to more than the limit of "
                f"{MAX_UNPACKED_BYTES // 10**9} GB. Save the reviews as CSV."
            )
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if (
                corner
                and (xl_cell_to_rowcol(f"{corner[1].decode()}1")[1] + 1) * int(corner[2])
                > MAX_CELLS
            ):
                raise KhencheError(
                    f"A sheet of {source.name} reaches cell {(corner[1] + corner[2]).decode()}, "
                    f"past the limit of {MAX_CELLS:,} cells. Copy the reviews to a new workbook."
                )

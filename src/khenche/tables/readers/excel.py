"""Read a workbook's sheets, keeping their numbers and dates as numbers and dates."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import time
from xml.etree.ElementTree import ParseError

import fastexcel
import numpy as np
import polars as pl

from khenche.tables.cells import exact_as_float
from khenche.tables.column_names import asks_opinion, match_name, names_review
from khenche.tables.layout import find_name
from khenche.tables.readers.body import body_rows
from khenche.tables.readers.excel_xml import Looks, inspect
from khenche.tables.readers.header import Header, find_header, name_columns
from khenche.tables.review_column import holds_opinions, review_scores
from khenche.tables.source import ROW, Source
from khenche.tables.table import own_columns
from khenche.text import fold

_STARS = re.compile(r"(so |review )?(sao|stars?|rating|score)")


@dataclass
class _Sheet:
    name: str
    source: Source
    visible: bool
    cells: pl.DataFrame  # as text, from the sheet's first row
    first_column: int

    def header(self) -> Header | None:
        return find_header(self.cells.head(1000).fill_null("").rows(), self.source)

    def column_names(self) -> set[str]:
        if header := self.header():
            return set(map(fold, header.names)) - {""}
        return set(map(str, range(self.cells.width)))


def read_excel(source: Source) -> Iterator[tuple[Source, list[pl.DataFrame]]]:
    try:
        content, looks = inspect(source)
        # From bytes, because the suffix may not tell the truth about the format.
        workbook = fastexcel.read_excel(content)
        del content
        source.sheet_names += workbook.sheet_names
        for sheet in _choose_sheets(workbook, source):
            yield sheet.source, _read(workbook, sheet, looks.get(sheet.name, Looks([], {})))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, ParseError, KeyError):
        raise source.refusal(
            "{file} is damaged, has a password, or is no Excel workbook. "
            "Open it in Excel, and save it as .xlsx without a password.",
            code="damaged_workbook",
        ) from None


def _choose_sheets(workbook: fastexcel.ExcelReader, source: Source) -> list[_Sheet]:
    """The sheets asked for, or the first that is no mere cover and those with its columns."""
    if source.options.sheets:
        asked = dict.fromkeys(_sheet_name(one, source) for one in source.options.sheets)
        return [sheet for name in asked if (sheet := _load(workbook, name, source)).cells.height]
    loaded = (_load(workbook, name, source) for name in workbook.sheet_names)
    if len(sheets := [sheet for sheet in loaded if sheet.cells.height]) < 2:
        return sheets
    scores = list(map(_score, sheets))
    main = next(one for one, score in zip(sheets, scores, strict=True) if 5 * score >= max(scores))
    names = main.column_names()
    chosen = [one for one in sheets if one is main or (one.visible and _shares(one, names))]
    others = [one.name for one in sheets if not any(one is taken for taken in chosen)]
    if others and "opinions" not in names:
        source.note(
            "{file}: reading {sheets}. Left out, as hidden or with other columns: {others}. "
            "Repeat --sheet to choose the sheets.",
            code="sheets_left_out",
            sheets=[one.name for one in chosen],
            others=others,
        )
    return chosen


def _sheet_name(asked: str, source: Source) -> str:
    if (name := match_name(asked, source.sheet_names)) is None:
        raise source.refusal(
            "{file} has no sheet {sheet!r}. Choose from: {choices}.",
            code="no_sheet",
            sheet=asked,
            choices=source.sheet_names,
        )
    return name


def _load(workbook: fastexcel.ExcelReader, name: str, source: Source) -> _Sheet:
    sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    own = replace(
        source,
        sheet=name if source.sheet_names[1:] else None,
        unnamed_columns=set(),
        number_formats={},
    )
    first = min((column.absolute_index for column in sheet.selected_columns), default=0)
    return _Sheet(name, own, sheet.visible == "visible", sheet.to_polars(), first)


def _score(sheet: _Sheet) -> float:
    top = [cell for row in sheet.cells.head(30).rows() for cell in row if cell]
    if find_name("opinions", top):  # Results, whose other sheet is their summary.
        return float("inf")
    prose = max(review_scores(sheet.cells).values(), default=1)
    return prose * (6 if any(map(names_review, top)) else 1) * sheet.visible


def _shares(sheet: _Sheet, names: set[str]) -> bool:
    """Whether a sheet has these columns, or reviews with stars or with some of the columns."""
    if sheet.cells.height < (sheet.source.options.header_row or 0):
        return False
    shared = names & (own := sheet.column_names())
    if shared == names or (2 * len(shared) > len(names) and any(map(asks_opinion, shared))):
        return True
    # Plans and instructions have a numbered `Nội dung` too, but no stars.
    kin = len(shared - {"stt", "ghi chu"}) > 1 or any(map(_STARS.fullmatch, own))
    if "opinions" in names or not kin or not (header := sheet.header()):
        return False
    columns = zip(header.names, sheet.cells.slice(header.last + 1, 1000), strict=True)
    return any(asks_opinion(name) and holds_opinions(column) for name, column in columns)


def _read(workbook: fastexcel.ExcelReader, sheet: _Sheet, looks: Looks) -> list[pl.DataFrame]:
    source, header = sheet.source, sheet.header()
    names = name_columns(header, sheet.cells.width, source)
    start = header.last + 1 if header else 0
    numbers = pl.int_range(1, sheet.cells.height + 1, eager=True).alias(ROW)
    body = pl.concat(body_rows([sheet.cells.hstack([numbers]).slice(start)], header, source))
    if body.is_empty():
        return []
    columns = {}
    typed = _typed(workbook, sheet, body, start)
    for index, (name, column) in enumerate(zip(names, typed, strict=True), sheet.first_column):
        merges = [(a[0] + 1, b[0] + 1) for a, b in looks.merges if a[1] == index and b[0] > a[0]]
        # A review that spans several rows is still one review.
        if merges and not asks_opinion(name):
            column = _unmerged(column, body[ROW], merges)
        code = looks.number_formats.get(index, "")
        if re.fullmatch("00+", code) and column.dtype in (pl.Int64, pl.String):  # a phone number
            cells = column.cast(pl.String)
            column = cells.str.zfill(len(code)).zip_with(cells.str.contains(r"^-?\d+$"), cells)
        elif code:
            source.number_formats[name] = code
        columns[name] = column
    return [pl.DataFrame(columns | {ROW: body[ROW]})]


def _unmerged(column: pl.Series, rows: pl.Series, merges: list[tuple[int, int]]) -> pl.Series:
    """A merged cell's value in each row that it spans."""
    numbers, origins = rows.to_numpy(), np.arange(len(column))
    for first, last in merges:
        start, end = numbers.searchsorted([first, last + 1])
        if start < end and numbers[start] == first:
            origins[start:end] = start
    return column.gather(origins)


def _typed(
    workbook: fastexcel.ExcelReader, sheet: _Sheet, body: pl.DataFrame, start: int
) -> list[pl.Series]:
    """The columns again, read this time without the header, which made all of them text."""
    texts = own_columns(body)
    if not (plain := [column.name for column in texts if _only_values(column)]):
        return texts
    typed = workbook.load_sheet(
        sheet.name,
        header_row=None,
        skip_rows=start,
        n_rows=body[ROW][-1] - start,
        schema_sample_rows=None,
        use_columns=plain,
    ).to_polars()[body[ROW] - start - 1]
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

"""Where a table's record lies in its file, counted as an editor or a spreadsheet shows it.

Title rows, empty rows and line breaks in cells all move a record. Only a refusal needs its place,
so the file is then read again, and the records are counted back from its end.
"""

import csv
from itertools import chain
from pathlib import Path

import fastexcel

from khenche.tables.delimited import find_shape
from khenche.tables.header import filled
from khenche.tables.source import ReadOptions, Source

JSON_LINES = (".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
# Formats with lists and nulls of their own.
STRUCTURED = (*JSON_LINES, ".json", ".parquet")


def text_source(path: Path) -> Source:
    return Source(path, str(path), ReadOptions())


def place_of(path: Path, index: int, records: int, text: str) -> str:
    """Such as `labels.csv, row 9 (record 7)`, for the record at `index` with this review."""
    suffix, record = path.suffix.lower(), f"record {index + 1}"
    places: list[str] = []
    try:
        if suffix in JSON_LINES:
            lines = enumerate(chain.from_iterable(text_source(path).blocks()), 1)
            places = [f"line {number}" for number, line in lines if line.strip()]
        elif suffix in WORKBOOKS:
            places = _workbook_rows(path, text)
        elif suffix not in STRUCTURED:
            places = _delimited_rows(text_source(path))
    except (ValueError, csv.Error, fastexcel.FastExcelError):
        pass  # The suffix does not tell the truth about the format.
    if len(places) < records:
        return f"{path}, {record}"
    return f"{path}, {places[index - records]} ({record})"


def _delimited_rows(source: Source) -> list[str]:
    shape = find_shape(source)
    reader = csv.reader(chain.from_iterable(source.blocks()), delimiter=shape.separator)
    places, line = [], 1
    for number, row in enumerate(reader, 1):
        if filled(row) or shape.width == 1:
            places.append(f"row {number}" + (f", line {line}" if line != number else ""))
        line = reader.line_num + 1
    return places


def _workbook_rows(path: Path, text: str) -> list[str]:
    workbook = fastexcel.read_excel(path)
    for name in workbook.sheet_names:
        sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        rows = sheet.to_polars().fill_null("").rows()
        if text and any(text in row for row in rows):
            return [f"row {number}" for number, row in enumerate(rows, 1) if filled(row)]
    return []

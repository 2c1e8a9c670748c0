"""Analysed chunks in each output format."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from khenche.errors import KhencheError
from khenche.tables.cells import spliced
from khenche.tables.layout import CHECKSUM, POINTER, Layout, our_names, unprefixed
from khenche.tables.results.checksum import checksums
from khenche.tables.results.spreadsheet import spreadsheet_columns
from khenche.tables.results.workbook import Summary, write_results_workbook
from khenche.tables.table import Chunk
from khenche.tables.vlsp import format_block, format_comment
from khenche.tables.writing import WRITERS, json_records, write_lines
from khenche.text import is_blank

# One of the two VLSP formats, to be settled by the input and the domain.
VLSP = "txt"
FORMATS = (*WRITERS, "vlsp2016", "vlsp2018")


class Analysed(NamedTuple):
    """A chunk of the input, its reviews, the columns that say where those are, and the results."""

    chunk: Chunk
    texts: pl.Series
    added: pl.DataFrame
    results: pl.DataFrame


def choose_format(output: Path | None, asked: str | None) -> str:
    if asked is not None:
        if (name := asked.strip().lower().removeprefix(".")) not in FORMATS:
            raise KhencheError(f"Unknown format {asked!r}. Choose from: {', '.join(FORMATS)}.")
        return name
    if output is None:
        return "jsonl"
    suffix = output.suffix.lower().removeprefix(".").replace("ndjson", "jsonl")
    if suffix not in (*WRITERS, VLSP):
        choices = ", ".join(f".{name}" for name in (*WRITERS, VLSP))
        raise KhencheError(
            f"Cannot tell a format from {output.name}. End it with {choices}, or use --format."
        )
    return suffix


def write_results(
    parts: Iterable[Analysed],
    file: BinaryIO,
    format: str,
    layout: Layout,
    *,
    summary: Summary | None = None,
    number_formats: Mapping[str, str] | None = None,
) -> None:
    """The last two are for a workbook: what fills its summary, and the user's columns' formats."""
    match format:
        case "xlsx":
            chunks = ((part.chunk.frame, _ours(part, layout), part.results) for part in parts)
            write_results_workbook(chunks, file, layout, summary, number_formats or {})
        case "jsonl":
            _write_records(parts, file)
        case "vlsp2018":
            _write_blocks(parts, file)
        case "vlsp2016":
            _write_comments(parts, file)
        case _:
            cells = None if format == "parquet" else replace(layout, lang=None)
            WRITERS[format]((part.chunk.frame.hstack(_ours(part, cells)) for part in parts), file)


def _ours(part: Analysed, layout: Layout | None = None) -> pl.DataFrame:
    """The columns that follow the user's: with a layout as cells, and without one as lists."""
    results = spreadsheet_columns(part.results, layout) if layout else part.results
    results = results.with_columns(checksums(part.results).alias(CHECKSUM))
    names = our_names(results.columns, [*part.chunk.frame.columns, *part.added.columns])
    pointer = [name for name in part.added.columns if unprefixed(name) == POINTER]
    ours = pl.DataFrame([*part.added, *results.rename(names)])
    return ours[[name for name in ours.columns if name not in pointer] + pointer]


def _write_records(parts: Iterable[Analysed], file: BinaryIO) -> None:
    """JSON Lines. Our fields are spliced into a record that came as JSON, so it cannot change."""
    for part in parts:
        if (records := part.chunk.records) is None:
            WRITERS["jsonl"]([part.chunk.frame.hstack(_ours(part))], file)
        else:
            write_lines(spliced(records, json_records(_ours(part))), file)


def _write_blocks(parts: Iterable[Analysed], file: BinaryIO) -> None:
    number = 0
    for part in parts:
        for text, opinions in zip(part.texts, part.results["opinions"].to_list(), strict=True):
            number += 1
            pairs = [(opinion["aspect"], opinion["polarity"]) for opinion in opinions]
            file.write(format_block(number, text or "", pairs).encode())


def _write_comments(parts: Iterable[Analysed], file: BinaryIO) -> None:
    for part in parts:
        for text, polarity in zip(part.texts, part.results["polarity"], strict=True):
            # The format has no way to leave a text or a label out, and its records go by order.
            if is_blank(text):
                text, polarity = "…", "neutral"
            if polarity is None:
                raise KhencheError("This model gives no overall polarity. Use --format vlsp2018.")
            file.write(format_comment(text, polarity).encode())

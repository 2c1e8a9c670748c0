"""Analysed chunks in each output format."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from khenche.errors import KhencheError
from khenche.labelled.vlsp import format_block, format_comment
from khenche.tables.layout import our_names, spreadsheet_columns
from khenche.tables.table import Chunk
from khenche.tables.writing import WRITERS, json_records, write_lines
from khenche.text import is_blank

# One of the two VLSP formats, to be settled by the input and the domain.
VLSP = "txt"
FORMATS = (*WRITERS, "vlsp2016", "vlsp2018")
SPREADSHEETS = ("csv", "tsv", "xlsx")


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


def side_by_side(part: Analysed, aspects: Sequence[str] | None = None) -> pl.DataFrame:
    """The user's columns and ours. With `aspects`, ours are laid out for a spreadsheet."""
    results = part.results if aspects is None else spreadsheet_columns(part.results, aspects)
    return part.chunk.frame.hstack(_ours(part, results))


def write_records(parts: Iterable[Analysed], file: BinaryIO) -> None:
    """JSON Lines. Our fields are spliced into a record that came as JSON, so it cannot change."""
    for part in parts:
        if (records := part.chunk.records) is None:
            write_lines(json_records(side_by_side(part)), file)
            continue
        opened = records.str.head(-1).str.strip_chars_end()
        ours = json_records(_ours(part, part.results)).str.slice(1)
        write_lines((opened + ",").replace("{,", "{") + ours, file)


def write_blocks(parts: Iterable[Analysed], file: BinaryIO) -> None:
    number = 0
    for part in parts:
        for text, opinions in zip(part.texts, part.results["opinions"].to_list(), strict=True):
            number += 1
            pairs = [(opinion["aspect"], opinion["polarity"]) for opinion in opinions]
            file.write(format_block(number, text or "", pairs).encode())


def write_comments(parts: Iterable[Analysed], file: BinaryIO) -> None:
    for part in parts:
        for text, polarity in zip(part.texts, part.results["polarity"], strict=True):
            # The format has no way to leave a text or a label out, and its records go by order.
            if is_blank(text):
                text, polarity = "…", "neutral"
            if polarity is None:
                raise KhencheError("This model gives no overall polarity. Use --format vlsp2018.")
            file.write(format_comment(text, polarity).encode())


def _ours(part: Analysed, results: pl.DataFrame) -> pl.DataFrame:
    names = our_names(results.columns, [*part.chunk.frame.columns, *part.added.columns])
    return pl.DataFrame([*part.added, *results.rename(names)])

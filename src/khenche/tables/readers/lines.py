"""Read plain text: a review a line, or the reviews of a file in a VLSP format."""

from collections.abc import Iterator
from itertools import islice, pairwise

import polars as pl

from khenche.tables.readers.body import body_rows
from khenche.tables.source import LINE, Source
from khenche.tables.vlsp import find_campaign, read_entries


def read_lines(source: Source) -> Iterator[pl.DataFrame]:
    """An empty line is a blank review, except in a file that puts one after every review."""
    written = [bool(line.strip()) for line in source.head]
    spaced = sum(written) >= 5 and not any(map(all, pairwise(written)))
    lines = enumerate(source.lines(), 1)
    rows = ((line or None, number) for number, line in lines if not spaced or line.strip())
    return body_rows(_frames(rows), None, source)


def read_campaign_texts(source: Source) -> Iterator[pl.DataFrame] | None:
    if not (campaign := find_campaign(source)):
        return None
    source.vlsp_format = campaign
    source.note(
        "{file} is in the {format} format. Its labels are left out.", code="vlsp", format=campaign
    )
    return _frames((entry.text, entry.line) for entry in read_entries(source, campaign))


def _frames(rows: Iterator[tuple[str | None, int]]) -> Iterator[pl.DataFrame]:
    while batch := list(islice(rows, 5000)):
        yield pl.DataFrame(batch, {"text": pl.String, LINE: pl.Int64}, orient="row")

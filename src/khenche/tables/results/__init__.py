"""The one reader of results, as khenche gave them and as people then corrected them.

`spreadsheet` and `workbook` lay results out. On the way back, `headers` finds our columns, `fields`
gives them their types, `checksum` shows edited rows, and `corrections` makes the lists follow.
"""

import os
import zipfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from khenche.domains import BUILT_IN, DOMAINS
from khenche.errors import KhencheError, Note
from khenche.tables.cells import as_text, is_empty
from khenche.tables.column_names import find_column
from khenche.tables.label_cells import Place, stated_sides
from khenche.tables.labels import KNOWN_ASPECTS, typed_names
from khenche.tables.layout import (
    CHECKSUM,
    COMPARISONS,
    EVIDENCE,
    POINTER,
    QUOTED,
    TOPICS,
    aspect_sides,
    each,
    unprefixed,
)
from khenche.tables.reading import load_table
from khenche.tables.results.checksum import find_edits
from khenche.tables.results.corrections import differing_rows, edited_sides, follow_corrections
from khenche.tables.results.fields import json_cells, read_fields, read_topics
from khenche.tables.results.headers import ResultHeaders, find_result_headers
from khenche.tables.review_column import review_scores
from khenche.tables.source import ReadOptions
from khenche.threads import map_ahead

_PARTS_AT_ONCE = 2


@dataclass(frozen=True)
class Results:
    """Analysed reviews: the user's columns, and row for row the results, in `RESULT_SCHEMA`."""

    frame: pl.DataFrame
    text_column: str
    results: pl.DataFrame
    notes: list[Note] = field(default_factory=list)
    aspect_names: dict[str, str] = field(default_factory=dict)
    """As people typed them above their columns."""
    topics: pl.DataFrame | None = None
    """The named topics' cells, as (row, name, polarity)."""
    comparisons: pl.Series | None = None
    """Each review's, as JSON."""
    corrected: bool = False


def read_results(path: str | os.PathLike[str], options: ReadOptions | None = None) -> Results:
    """In a spreadsheet the cells count, since people correct them, and the lists follow."""
    [results] = _read(Path(path), options or ReadOptions(), whole=True)
    return results


def read_results_in_parts(path: Path) -> Iterator[Results]:
    """In the rows' order. A spreadsheet is one part, since all its cells tell what a column is."""
    return _read(path, ReadOptions(), whole=False)


def _read(path: Path, options: ReadOptions, *, whole: bool) -> Iterator[Results]:
    table = load_table(path, replace(options, results=True))
    whole = whole or not table.typed
    frames = iter([table.frame]) if whole else (frame for frame, _ in table.chunks())
    frame = next(frames)
    if not (headers := find_result_headers(frame, typed=table.typed)):
        raise KhencheError(
            f"{path} does not hold results: it lacks columns such as 'polarity' and 'opinions'. "
            "Make them with `khenche analyze FILE -o RESULTS`."
        )
    results = parse_results(frame, headers, table.place, options.columns)
    if not results.text_column:
        raise KhencheError(
            f"{path} has lost its column of reviews. Name it with --column, or analyse again."
        )
    yield replace(results, notes=table.notes)

    def parse(part: tuple[int, pl.DataFrame]) -> Results:
        start, rows = part
        return parse_results(rows, headers, lambda at: table.place(start + at), text_column)

    text_column = (results.text_column,)
    yield from map_ahead(parse, _numbered(frames, frame.height), _PARTS_AT_ONCE)


def _numbered(frames: Iterable[pl.DataFrame], start: int) -> Iterator[tuple[int, pl.DataFrame]]:
    for frame in frames:
        yield start, frame
        start += frame.height


def is_corrected(path: Path, inputs: Collection[str] = ()) -> bool:
    """Whether a file holds results that someone has, or may have, worked on.

    `inputs` are the columns of the reviews, beside which someone may have put their own.
    """
    try:
        table = load_table(path, ReadOptions(skip_bad_rows=True))
    except KhencheError as error:  # Excel saves a plain CSV in the computer's code page.
        return error.code == "wrong_encoding" and _names_ours(path)
    for frame, _ in table.chunks():
        if not (headers := find_result_headers(frame, typed=table.typed)):
            return "polarity" in frame and not KNOWN_ASPECTS.isdisjoint(frame.columns)
        try:
            results = parse_results(frame, headers, str)
        except KhencheError:
            return True
        added = {*results.frame.columns} - {results.text_column}
        # Without a checksum, only a workbook shows whether anyone has changed it.
        unsure = (
            _was_saved_again(path) if zipfile.is_zipfile(path) else CHECKSUM not in headers.fields
        )
        if unsure or results.corrected or (inputs and added > {*inputs} - {results.text_column}):
            return True
    return any(note.code == "skipped_row" for note in table.notes)


def parse_results(
    table: pl.DataFrame, headers: ResultHeaders, place: Place, asked: tuple[str, ...] = ()
) -> Results:
    """`asked` may name the reviews' column. Where there is none, `text_column` is empty."""
    ours = {code: table[name] for code, name in headers.fields.items()}
    results = read_fields(ours, place)
    edits = find_edits(ours, results)
    results = results.with_columns(results["confidence"].set(edits.polarity, None))

    found = topics = read_topics(ours, place)
    named = headers.topics(found["name"].unique(maintain_order=True))
    if headers.typed:
        aspects, sides = dict[str, str](), edited_sides(results, edits.opinions.arg_true())
    else:
        topics = stated_sides(table, named, place).rename({"aspect": "name"})
        aspects, sides = _aspect_cells(table.drop(named.values()), headers, results, place)

    taken = {*headers.fields.values(), *aspects.values(), *named.values()}
    frame = with_empty_as_null(pl.DataFrame({c.name: c for c in table if c.name not in taken}))
    pointed = [find_column(name, frame.columns) for name in asked]
    pointed += ours[POINTER].unique().to_list() if POINTER in ours else []
    text_column = next((n for n in pointed if n in frame.columns), "") or _quoted(frame, results)
    corrected = edits.any or not differing_rows(found, topics).is_empty()
    corrected |= not all(is_empty(table[name]).all() for name in set(headers.added) - taken)
    if text_column:
        frame = frame.with_columns(texts := as_text(frame[text_column]))
        quoting = {kind: as_text(ours[code]) for code, kind in QUOTED.items() if code in ours}
        results, followed = follow_corrections(results, texts, sides, quoting, place)
        corrected |= followed
    return Results(
        frame,
        text_column,
        results,
        aspect_names=_typed_names(aspects),
        topics=topics if TOPICS in ours else None,
        comparisons=json_cells(ours[COMPARISONS], place) if COMPARISONS in ours else None,
        corrected=corrected or not text_column,
    )


def with_empty_as_null(frame: pl.DataFrame) -> pl.DataFrame:
    """Spreadsheets cannot tell empty text from none, so results from any format do not."""
    return frame.with_columns(pl.col(pl.String).replace("", None))


def _aspect_cells(
    table: pl.DataFrame, headers: ResultHeaders, results: pl.DataFrame, place: Place
) -> tuple[dict[str, str], tuple[pl.DataFrame, pl.DataFrame]]:
    """Each aspect's column, and the cells as they were written and as they are."""
    written = aspect_sides(results)
    known = dict.fromkeys(sorted(written["aspect"].unique()), "")
    for domain in results["domain"].drop_nulls().unique().sort():
        known |= dict.fromkeys(DOMAINS.get(domain, ()), domain)
    aspects = headers.aspects(table, known)
    stated = stated_sides(table, aspects, place)
    # A deleted column takes its aspect with it, but a saved data frame never had any.
    is_frame = "remarks" in headers.fields and headers.fields.keys().isdisjoint(
        [CHECKSUM, EVIDENCE]
    )
    if is_frame or known.keys().isdisjoint(aspects):
        stated = pl.concat([written.filter(~pl.col("aspect").is_in([*aspects])), stated])
    return aspects, (written, stated)


def _typed_names(aspects: dict[str, str]) -> dict[str, str]:
    """A Vietnamese workbook's headers are no team's names, where they are the built-in ones."""
    ours = {
        names["vi"] for one in BUILT_IN.values() for a, names in one.aspects.items() if a in aspects
    }
    return typed_names(name for name in map(unprefixed, aspects.values()) if name not in ours)


def _quoted(frame: pl.DataFrame, results: pl.DataFrame) -> str:
    """The column in which the evidence lies, or with no evidence the most like reviews."""
    quotes = each(results.head(10_000), "remarks").head(200)
    names = [one.name for one in frame if one.dtype in (pl.String, pl.Categorical, pl.Enum)]
    scores = review_scores(frame) if names else {}

    def holding(name: str) -> int:
        texts = as_text(frame[name]).gather(quotes["row"])
        return int(texts.str.contains(pl.lit(quotes["evidence"]), literal=True).sum())

    names = [name for name in names if holding(name) or quotes.is_empty()]
    return max(names, key=lambda name: (holding(name), scores.get(name, 0)), default="")


def _names_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return b"polarity" in file.readline(100_000)


def _was_saved_again(path: Path) -> bool:
    """Every spreadsheet program keeps a table of strings, which our workbooks lack."""
    with zipfile.ZipFile(path) as workbook:
        return "xl/sharedStrings.xml" in workbook.namelist()

"""The one reader of results, as khenche gave them and as people then corrected them.

`spreadsheet` and `workbook` lay results out. On the way back, `headers` finds our columns, `fields`
gives them their types, and `corrections` makes the lists follow the cells.
"""

import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from khenche.columns import RESULT_SCHEMA
from khenche.domains import DOMAINS, aspect_name
from khenche.errors import KhencheError, Note
from khenche.schema import passages_as_remarks
from khenche.tables.cells import as_text, is_empty
from khenche.tables.column_names import find_column
from khenche.tables.label_cells import Place, stated_sides
from khenche.tables.labels import typed_names
from khenche.tables.layout import (
    CHECKSUM,
    COMPARISONS,
    POINTER,
    QUOTED,
    TOPICS,
    aspect_sides,
    each,
    unprefixed,
)
from khenche.tables.reading import load_table
from khenche.tables.results.corrections import differing_rows, edited_sides, follow_corrections
from khenche.tables.results.fields import as_frame, as_results, json_cells, read_field
from khenche.tables.results.headers import ResultHeaders, find_result_headers
from khenche.tables.results.spreadsheet import checksums
from khenche.tables.review_column import review_scores
from khenche.tables.source import ReadOptions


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


def read_results(path: Path, options: ReadOptions | None = None) -> Results:
    """In a spreadsheet the cells count, since people correct them, and the lists follow."""
    table = load_table(path, options)
    if not (headers := find_result_headers(table.frame, typed=table.typed)):
        raise KhencheError(
            f"{path} does not hold results: it lacks columns such as 'polarity' and 'opinions'. "
            "Make them with `khenche analyze FILE -o RESULTS`."
        )
    results = parse_results(table.frame, headers, table.place, options.columns if options else ())
    return replace(results, notes=table.notes)


def is_corrected(path: Path) -> bool:
    """Whether a file holds results that someone has worked on since `analyze` wrote them."""
    headers = None
    try:
        table = load_table(path, ReadOptions(skip_bad_rows=True))
        for frame, _ in table.chunks():
            if not (headers := find_result_headers(frame, typed=table.typed)):
                return False
            if _was_saved_again(path) or parse_results(frame, headers, str).corrected:
                return True
        return any(note.code == "skipped_row" for note in table.notes)
    except KhencheError:
        return headers is not None


def parse_results(
    table: pl.DataFrame, headers: ResultHeaders, place: Place, asked: tuple[str, ...] = ()
) -> Results:
    """`asked` may name the reviews' column."""
    absent = pl.repeat(None, table.height, dtype=pl.String, eager=True)
    ours = {code: table[name] for code, name in headers.fields.items()}
    results = pl.DataFrame({f: read_field(f, ours.get(f, absent), place) for f in RESULT_SCHEMA})
    if "remarks" not in ours:
        rows = as_results(results, absent)
        results = as_frame(replace(one, remarks=passages_as_remarks(one.opinions)) for one in rows)

    found = each(read_field(TOPICS, ours.get(TOPICS, absent), place).to_frame(TOPICS), TOPICS)
    named = headers.topics(found["name"].unique(maintain_order=True))
    topics = (
        found if headers.typed else stated_sides(table, named, place).rename({"aspect": "name"})
    )
    aspects, sides = _aspect_cells(table.drop(named.values()), headers, results, place)

    taken = {*headers.fields.values(), *aspects.values(), *named.values()}
    frame = with_empty_as_null(pl.DataFrame({c.name: c for c in table if c.name not in taken}))
    pointed = [
        *(find_column(name, frame.columns) for name in asked),
        *ours.get(POINTER, absent).unique(),
    ]
    text_column = next(filter(frame.columns.__contains__, pointed), None) or _quoted_column(
        frame, results, place
    )
    frame = frame.with_columns(texts := as_text(frame[text_column]))

    # The first release wrote no checksum, so only its spelling can show a corrected polarity.
    was, now = (ours[CHECKSUM], checksums(results)) if CHECKSUM in ours else (absent, absent)
    spelled = as_text(ours["polarity"]).replace("", None) != results["polarity"]
    overruled = (was.str.head(1) != now.str.head(1)).fill_null(False)
    results = results.with_columns(results["confidence"].set(overruled, None))
    if headers.typed:
        sides = edited_sides(results, (was.str.slice(1, 4) != now.str.slice(1, 4)).arg_true())
    quoting = {kind: as_text(ours[code]) for code, kind in QUOTED.items() if code in ours}
    results, corrected = follow_corrections(results, texts, sides, quoting, place)

    built_in = {
        aspect_name(a, "vi", domain) for domain in DOMAINS for a in DOMAINS[domain] if a in aspects
    }
    return Results(
        frame,
        text_column,
        results,
        aspect_names=typed_names(n for n in map(unprefixed, aspects.values()) if n not in built_in),
        topics=topics if TOPICS in ours else None,
        comparisons=json_cells(ours[COMPARISONS], place) if COMPARISONS in ours else None,
        corrected=corrected
        or (was.ne_missing(now) if CHECKSUM in ours else spelled).any()
        or not differing_rows(found, topics).is_empty()
        or not all(is_empty(table[name]).all() for name in headers.added if name not in taken),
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
    kept = [written] if known.keys().isdisjoint(aspects) else []
    return aspects, (written, pl.concat([*kept, stated]))


def _quoted_column(frame: pl.DataFrame, results: pl.DataFrame, place: Place) -> str:
    """Where none is named: the column in which the evidence lies, or the most like reviews."""
    quoted = each(results.head(10_000), "remarks").head(200)
    scores = review_scores(frame)

    def rank(name: str) -> tuple[int, float]:
        texts = as_text(frame[name]).gather(quoted["row"])
        holds = texts.str.contains(pl.lit(quoted["evidence"]), literal=True)
        return int(holds.sum()), scores.get(name, 0)

    names = [one.name for one in frame if one.dtype in (pl.String, pl.Categorical, pl.Enum)]
    if not names or (quoted.height and not max(map(rank, names))[0]):
        raise KhencheError(
            f"{place(0)}: the column of reviews is missing. Name it with --column, "
            "or analyse the file again."
        )
    return max(names, key=rank)


def _was_saved_again(path: Path) -> bool:
    """Every spreadsheet program keeps a table of strings, which our workbooks lack."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as workbook:
        return "xl/sharedStrings.xml" in workbook.namelist()

"""The tables that every finding is counted from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from khenche.errors import KhencheError, Note
from khenche.findings.dates_and_stars import DATE, STARS, choose_dates, choose_stars, fits
from khenche.findings.duplicates import earlier_copy, fingerprints, id_columns
from khenche.findings.foreign import foreign_rows
from khenche.findings.options import Options
from khenche.schema import KINDS, POLARITIES, SPAM_THRESHOLD
from khenche.tables.cells import as_text
from khenche.tables.layout import aspect_sides, each, find_name
from khenche.tables.results import Results, with_empty_as_null
from khenche.text import fold, is_blank

MOST_GROUPS = 500
POLARITY = pl.Enum(POLARITIES)
_LONGEST_NAME = 1000
_CHUNK = 50_000
_NAMES_BRANCHES = re.compile(
    "(ten |ma )?(hotel|branch|store|shop|restaurant|place|location|product|app|group|khach san"
    "|chi nhanh|cua hang|co so|nha hang|dia diem|san pham|ung dung|nhom)( name| id)?"
)


class Counts(NamedTuple):
    total: int
    counted: int
    blank: int
    spam: int
    foreign: int
    duplicate: int


_STATUS = pl.Enum(Counts._fields[1:])


@dataclass(frozen=True)
class Reviews:
    rows: pl.DataFrame
    """Every row: its text, status and verdict, its date, stars and group, and the row it `repeats`.

    `branch` is what a change must be found within: the group, or a column that looks like one.
    """
    remarks: pl.DataFrame
    """Those of the counted reviews."""
    passages: pl.DataFrame
    """Where every review's remarks lie: row, kind, start and end."""
    sides: pl.DataFrame
    """The counted reviews' sides on aspects: row, subject and polarity."""
    marked_topics: pl.DataFrame | None
    """The cells of a spreadsheet's named topics: row, name and polarity."""
    comparisons: pl.DataFrame | None
    """The rows that have any, with their lists or those as JSON."""
    aspect_names: Mapping[str, str]
    star_scale: int
    notes: list[Note]
    detailed: bool

    @cached_property
    def counted(self) -> pl.DataFrame:
        return self.rows.filter(status="counted")

    @cached_property
    def counts(self) -> Counts:
        found = dict(self.rows["status"].value_counts().iter_rows())
        return Counts(len(self.rows), *(found.get(status, 0) for status in Counts._fields[1:]))

    @cached_property
    def domain(self) -> str | None:
        return min(self.rows["domain"].drop_nulls().mode(), default=None)

    @cached_property
    def groups(self) -> list[str]:
        return largest(self.counted["group"])

    def only_counted(self, frame: pl.DataFrame) -> pl.DataFrame:
        return _only_counted(frame, self.rows)

    def beside(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """A frame that has `row`, with these columns of those rows."""
        return frame.hstack(self.rows.select(columns)[frame["row"]])


def _only_counted(frame: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    return frame.filter((rows["status"] == "counted").gather(frame["row"]))


def largest(groups: pl.Series) -> list[str]:
    sizes = groups.drop_nulls().cast(pl.String).alias("name").value_counts()
    return sizes.sort("count", "name", descending=[True, False])["name"][:MOST_GROUPS].to_list()


class ReviewCollector:
    """Keeps what the findings need of each chunk of results, and no more."""

    def __init__(self, options: Options, *, detailed: bool = True) -> None:
        self.options, self._detailed = options, detailed
        self._parts: dict[str, list[pl.DataFrame]] = {}
        self._height = 0
        self._seen: set[str] = set()
        self._ids: set[str] = set()
        self._dates_or_stars: set[str] = set()
        self._branches: str | None = None
        self._source: str | None = None
        self._aspect_names: Mapping[str, str] = {}

    def add(self, results: Results) -> None:
        if not self._parts:
            self.options = self.options.checked(results.frame.columns)
            plain = (
                one.name for one in results.frame if self._detailed and not one.dtype.is_nested()
            )
            alike = (name for name in plain if _NAMES_BRANCHES.fullmatch(fold(name)))
            self._source = find_name("source", results.frame.columns)
            self._branches = next(alike, None)
            self._aspect_names = results.aspect_names
        if results.topics is not None:
            self._keep("marked_topics", results.topics)
        if (found := results.comparisons) is not None:
            some = found != "[]" if found.dtype == pl.String else found.list.len() > 0
            self._keep("comparisons", found.to_frame().with_row_index("row").filter(some))
        for start in range(0, len(results.frame) or 1, _CHUNK):
            frame = with_empty_as_null(results.frame.slice(start, _CHUNK))
            self._add(frame, results.text_column, results.results.slice(start, _CHUNK))

    def _add(self, frame: pl.DataFrame, text_column: str, results: pl.DataFrame) -> None:
        options = self.options
        texts = frame[text_column].cast(pl.String).fill_null("")
        # The same row in two files is a duplicate, unless the files are what is compared.
        own = (
            frame
            if self._source in (None, options.group_by, text_column)
            else frame.drop(str(self._source))
        )
        self._meet_columns(own, texts, text_column)
        sides = aspect_sides(results).select(
            "row",
            pl.col("aspect").cast(pl.Categorical).alias("subject"),
            pl.col("polarity").cast(POLARITY),
        )
        rows = results.select(
            pl.col("polarity").cast(POLARITY),
            pl.col("confidence", "predicted_rating").cast(pl.Float32),
            pl.col("domain").cast(pl.Categorical),
            text=texts if self._detailed else pl.lit(None, pl.String),
            status=_status(texts, results),
        )
        self._keep("rows", rows.with_row_index("row").hstack(fingerprints(own, texts, self._ids)))
        self._keep("sides", sides)
        self._keep("remarks", _remarks(results if self._detailed else results.clear(), texts))
        named = {options.date, options.stars, options.group_by, self._source}
        wanted = {*named, *self._dates_or_stars, self._branches} if self._detailed else set()
        # Under the text's name, which no wanted column has, so that the frame has its height.
        cells = {text_column: pl.repeat(None, len(frame), eager=True)}
        cells |= {column.name: column for column in frame if column.name in wanted}
        self._parts.setdefault("cells", []).append(pl.DataFrame(cells))
        self._height += len(frame)

    def _meet_columns(self, frame: pl.DataFrame, texts: pl.Series, text_column: str) -> None:
        """Judge each column where it is first filled, which may be in a later file."""
        new = {column.name for column in frame if column.count()} - self._seen - {text_column}
        if new:
            self._seen |= new
            self._ids |= id_columns(frame, texts, new)
        if self._detailed:
            self._dates_or_stars |= {
                name for name in new if fits(frame[name], DATE) or fits(frame[name], STARS)
            }

    def _keep(self, table: str, part: pl.DataFrame) -> None:
        numbered = part.with_columns(pl.col("row").cast(pl.UInt32) + self._height)
        self._parts.setdefault(table, []).append(numbered)

    def finish(self) -> Reviews:
        remarks = self._parts.pop("remarks")
        tables = {
            name: pl.concat(self._parts.pop(name), how="diagonal_relaxed", rechunk=True)
            for name in list(self._parts)
        }
        options = self.options if self._detailed else Options()
        rows, cells, sides = tables["rows"], tables["cells"], tables["sides"]
        sources = cells.get_column(self._source, default=None) if self._source else None
        dates, date_notes = choose_dates(cells, options.date, sources)
        stars, star_notes = choose_stars(cells, options.stars, sources)
        notes = date_notes + star_notes
        group = _names(cells, options.group_by)
        repeats = earlier_copy(rows)
        duplicate = repeats.is_not_null()
        rows = rows.drop("fingerprint", "long", "has_id").with_columns(
            repeats=repeats,
            status=pl.when(duplicate).then(pl.lit("duplicate", _STATUS)).otherwise("status"),
            date=dates,
            stars=stars.values,
            group=group,
            branch=group if options.group_by else _names(cells, self._branches),
        )
        unjudged = rows["polarity"].is_null() & (rows["status"] == "counted")
        if unjudged.any():
            notes.append(
                Note(
                    "Where the results give no overall sentiment, a review takes the side of most "
                    "of its opinions.",
                    code="no_polarity",
                )
            )
            balance = _balance(sides, len(rows))
            rows = rows.with_columns(polarity=pl.when(unjudged).then(balance).otherwise("polarity"))
        passages = pl.concat(
            [part.select("row", "kind", "start", "end") for part in remarks], rechunk=True
        )
        for place, part in enumerate(remarks):
            remarks[place] = _only_counted(part, rows)
        return Reviews(
            rows,
            _joined(remarks),
            passages,
            _only_counted(sides, rows),
            tables.get("marked_topics"),
            tables.get("comparisons"),
            self._aspect_names,
            stars.scale,
            notes,
            self._detailed,
        )


def _joined(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """In one piece, made a column at a time so that memory never holds it twice."""
    columns = [
        pl.concat([part.drop_in_place(name) for part in parts], rechunk=True)
        for name in parts[0].columns
    ]
    return pl.DataFrame(columns)


def _status(texts: pl.Series, results: pl.DataFrame) -> pl.Expr:
    # A system that gives only aspects leaves the polarity empty too, so the text decides.
    blanks = list(filter(is_blank, texts.filter(results["polarity"].is_null()).unique()))
    return (
        pl.when(texts.is_in(blanks))
        .then(pl.lit("blank"))
        .when(pl.int_range(pl.len(), dtype=pl.UInt32).is_in(foreign_rows(texts).implode()))
        .then(pl.lit("foreign"))
        .when(pl.col("spam_probability") >= SPAM_THRESHOLD)
        .then(pl.lit("spam"))
        .otherwise(pl.lit("counted"))
        .cast(_STATUS)
    )


def _remarks(results: pl.DataFrame, texts: pl.Series) -> pl.DataFrame:
    """Each with its review's text, whose memory it shares."""
    remarks = each(results, "remarks").drop_nulls("start")
    return remarks.select(
        "row",
        pl.col("kind").cast(pl.Enum(KINDS)),
        pl.col("aspects").cast(pl.List(pl.Categorical)),
        pl.col("confidence").cast(pl.Float32),
        pl.col("start", "end").cast(pl.UInt32),
        "target",
        text=texts.gather(remarks["row"]),
    )


def _balance(sides: pl.DataFrame, height: int) -> pl.Series:
    """The side that most of each review's opinions take."""
    side = pl.col("polarity")
    lead = (side == "positive").sum().cast(pl.Int32) - (side == "negative").sum()
    leads = sides.group_by("row").agg(lead=lead.sign())
    signs = pl.zeros(height, pl.Int64, eager=True).scatter(leads["row"], leads["lead"])
    return signs.replace_strict([1, -1, 0], POLARITIES, return_dtype=POLARITY)


def _names(cells: pl.DataFrame, column: str | None) -> pl.Series:
    """Each row's group. Names that differ only in case or spacing take their first spelling."""
    if column is None:
        return pl.repeat(None, len(cells), dtype=pl.Categorical, eager=True)
    if cells[column].dtype.is_nested():
        raise KhencheError(
            "The column {column!r} holds lists or records. Group by a plain one.",
            code="nested_group",
            column=column,
        )
    typed = as_text(cells[column]).fill_null("")
    spellings = typed.unique(maintain_order=True)
    names = spellings.str.normalize("NFC").str.slice(0, _LONGEST_NAME)
    # Scraped names often start with a byte-order mark, whole or garbled.
    names = names.str.replace_all(r"(?:\s|\ufeff|ï»¿)+", " ").str.strip_chars().alias("name")
    name = pl.col("name")
    first = names.to_frame().select(name.first().over(name.str.to_lowercase())).to_series()
    return typed.replace_strict(spellings, first, return_dtype=pl.String).cast(pl.Categorical)

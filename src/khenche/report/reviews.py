"""The one table that every section of the report counts from."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from khenche.errors import KhencheError
from khenche.report.choosing import Note, choose_dates, choose_stars
from khenche.report.language import in_other_language
from khenche.report.options import Options
from khenche.tables.results import Results
from khenche.text import is_blank

# High, because the model learned spam from shop reviews, where a short comment on the delivery
# alone counts as spam.
LIKELY_SPAM = 0.9
SURE_POLARITY = 0.7
_LONGEST_NAME = 1000


@dataclass(frozen=True)
class Reviews:
    """`rows` has the results, and number, text, status, date, stars, group and mismatch."""

    rows: pl.DataFrame
    star_scale: int
    notes: list[Note]

    @cached_property
    def counted(self) -> pl.DataFrame:
        return self.rows.filter(status="counted")

    @cached_property
    def opinions(self) -> pl.DataFrame:
        """A row for each opinion of the counted reviews."""
        nested = self.counted.select("text", "date", "group", "opinions", overall="polarity")
        return nested.explode("opinions").unnest("opinions").drop_nulls("aspect")

    @property
    def set_aside(self) -> list[str]:
        """The statuses that are counted apart. Not every model tells spam."""
        return ["blank", "foreign"] + ["spam"] * (self.rows["spam_probability"].count() > 0)

    @cached_property
    def domain(self) -> str | None:
        return min(self.rows["domain"].drop_nulls().mode(), default=None)


def gather_reviews(results: Results, options: Options) -> Reviews:
    others = results.frame.drop({results.text_column} - {options.date, options.stars})
    dates, date_notes = choose_dates(others, options.date)
    stars, star_notes = choose_stars(others, options.stars)
    scale = stars.scale if stars else 5
    texts = results.frame[results.text_column].cast(pl.String).fill_null("")
    rows = results.results.with_row_index("number", 1).with_columns(
        text=texts,
        date=pl.lit(None, pl.Date) if dates is None else dates,
        stars=stars.values if stars else pl.lit(None, pl.Float64),
        group=_group(results.frame, options.group_by),
    )
    rows = rows.with_columns(status=_status(rows))
    notes = date_notes + star_notes
    unjudged = pl.col("polarity").is_null() & (pl.col("status") != "blank")
    if rows.select(unjudged.any()).item():
        notes.append(Note("no_polarity", {}))
        rows = rows.with_columns(polarity=pl.when(unjudged).then(_balance()).otherwise("polarity"))
    return Reviews(rows.with_columns(mismatch=_mismatch(scale)), scale, notes)


def _balance() -> pl.Expr:
    """The side that most of a review's opinions take."""
    sides = pl.col("opinions").list.eval(pl.element().struct.field("polarity"))
    praise, blame = (sides.list.count_matches(side) for side in ("positive", "negative"))
    return (
        pl.when(praise > blame)
        .then(pl.lit("positive"))
        .when(blame > praise)
        .then(pl.lit("negative"))
        .otherwise(pl.lit("neutral"))
    )


def _status(rows: pl.DataFrame) -> pl.Expr:
    # A system that gives only aspects leaves the polarity empty too, so the text decides.
    blanks = list(filter(is_blank, rows.filter(pl.col("polarity").is_null())["text"].unique()))
    return (
        pl.when(pl.col("text").is_in(blanks))
        .then(pl.lit("blank"))
        .when(in_other_language(rows["text"]))
        .then(pl.lit("foreign"))
        .when(pl.col("spam_probability") >= LIKELY_SPAM)
        .then(pl.lit("spam"))
        .otherwise(pl.lit("counted"))
    )


def _mismatch(scale: int) -> pl.Expr:
    """`high` for many stars on a complaint, and `low` for few stars on praise."""
    sure = (pl.col("status") == "counted") & (pl.col("confidence").fill_null(1) >= SURE_POLARITY)
    stars, polarity = pl.col("stars") * 5 / scale, pl.col("polarity")
    return (
        pl.when(sure, stars >= 4, polarity == "negative")
        .then(pl.lit("high"))
        .when(sure, stars <= 2, polarity == "positive")
        .then(pl.lit("low"))
    )


def _group(frame: pl.DataFrame, column: str | None) -> pl.Expr | pl.Series:
    """Each row's group. Names that differ only in case or spacing take their first spelling."""
    if column is None:
        return pl.lit(None, pl.String)
    if frame[column].dtype.is_nested():
        raise KhencheError(f"The column {column!r} holds lists or records. Group by a plain one.")
    names = frame[column].cast(pl.String).fill_null("").str.normalize("NFC")
    # Scraped names often start with a byte-order mark, whole or garbled.
    names = names.str.slice(0, _LONGEST_NAME).str.replace_all(r"(?:\s|\ufeff|ï»¿)+", " ")
    names = names.str.strip_chars().alias("name")
    name = pl.col("name")
    return names.to_frame().select(name.first().over(name.str.to_lowercase())).to_series()

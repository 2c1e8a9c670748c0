"""Read back what `analyze` wrote, in any of its table formats."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from khenche.columns import OPINION_SCHEMA, RESULT_SCHEMA
from khenche.domains import DOMAINS
from khenche.errors import KhencheError
from khenche.schema import POLARITIES, Opinion, passages_as_remarks
from khenche.tables.layout import EVIDENCE, POINTER, each_opinion, find_name, unprefixed
from khenche.tables.reading import read_table
from khenche.tables.review_column import review_scores
from khenche.tables.table import is_empty
from khenche.tables.writing import flat

_OPINIONS = RESULT_SCHEMA["opinions"]


@dataclass(frozen=True)
class Results:
    """Analysed reviews: the user's columns, and row for row the results, in `RESULT_SCHEMA`."""

    frame: pl.DataFrame
    text_column: str
    results: pl.DataFrame


def read_results(path: Path) -> Results:
    """In a spreadsheet the aspect cells count, since people correct them, and not `opinions`."""
    table = read_table(path)
    names = {field: name for field in RESULT_SCHEMA if (name := find_name(field, table.columns))}
    if missing := [field for field in ("polarity", "domain", "opinions") if field not in names]:
        raise KhencheError(
            f"{path} has no {missing[0]!r} column, so it does not hold results. "
            "Make them with `khenche analyze FILE -o RESULTS`."
        )
    # The first release wrote no remarks, so a column of that name may be the user's.
    if (
        "remarks" in names
        and not flat(table[names["remarks"]]).cast(pl.String).str.contains(r"^\[").all()
    ):
        del names["remarks"]
    absent = pl.repeat(None, table.height, dtype=pl.String, eager=True)
    results = pl.DataFrame(
        {
            field: _field(field, table[names[field]] if field in names else absent, path)
            for field in RESULT_SCHEMA
        }
    )
    ours = set(names.values())
    evidence = find_name(EVIDENCE, table.columns)
    is_spreadsheet = path.suffix.lower() not in (".jsonl", ".ndjson", ".json", ".parquet")
    aspects = {}
    if evidence and is_spreadsheet:
        between = table.columns[
            table.columns.index(evidence) + 1 : table.columns.index(names["opinions"])
        ]
        aspects = _aspect_columns(table, [name for name in between if name not in ours], results)
        ours |= {evidence, *aspects.values()}
    pointer = find_name(POINTER, table.columns)
    pointed = table[pointer].cast(pl.String).fill_null("")[0] if pointer else None
    if pointer and pointed in table.columns:
        ours.add(pointer)
    frame = with_empty_as_null(pl.DataFrame({c.name: c for c in table if c.name not in ours}))
    text_column = pointed if pointed in frame.columns else _text_column(frame, results, path)
    frame = frame.with_columns(frame[text_column].cast(pl.String))
    if aspects:
        cells = {aspect: _polarities(table[name], path) for aspect, name in aspects.items()}
        results = results.with_columns(_corrected(results, cells, frame[text_column]))
    if "remarks" not in names:
        listed = results["opinions"].to_list()
        remarks = [
            [r.to_dict() for r in passages_as_remarks(Opinion(**o) for o in row)] for row in listed
        ]
        results = results.with_columns(pl.Series("remarks", remarks, RESULT_SCHEMA["remarks"]))
    return Results(frame, text_column, results)


def with_empty_as_null(frame: pl.DataFrame) -> pl.DataFrame:
    """Spreadsheets cannot tell empty text from none, so results from any format do not."""
    return frame.with_columns(pl.col(pl.String).replace("", None))


def _field(field: str, column: pl.Series, path: Path) -> pl.Series:
    if field == "polarity":
        return _polarities(column, path)
    kind = RESULT_SCHEMA[field]
    try:
        if column.dtype == pl.String:
            column = column.replace("", None)
            if kind.is_nested():
                column = column.str.json_decode(kind)
            elif kind.is_float():  # Excel saves decimal commas where the language has them.
                column = column.str.replace(",", ".", literal=True)
        column = column.cast(kind)
    except pl.exceptions.PolarsError:
        raise KhencheError(
            f"{path}: the column {column.name!r} is not as khenche wrote it. Run `analyze` again."
        ) from None
    return column.fill_null(pl.lit([], kind)) if kind.is_nested() else column


def _tidied(column: pl.Series) -> pl.Series:
    return column.cast(pl.String).str.strip_chars().str.to_lowercase().replace("", None)


def _polarities(column: pl.Series, path: Path) -> pl.Series:
    cells = _tidied(column)
    if (wrong := (~cells.is_in(POLARITIES)).arg_true()).len():
        raise KhencheError(
            f"{path}, review {wrong[0] + 1}: {column.name!r} holds {column[wrong[0]]!r}. "
            f"Write {', '.join(POLARITIES)} or nothing."
        )
    return cells


def _aspect_columns(
    table: pl.DataFrame, between: list[str], results: pl.DataFrame
) -> dict[str, str]:
    """Each aspect's column. A column of notes that someone put among them is the user's."""
    known = set(each_opinion(results)["aspect"].unique()).union(*DOMAINS.values())
    return {
        unprefixed(name): name
        for name in between
        if unprefixed(name) in known
        or is_empty(table[name]).all()
        or _tidied(table[name]).is_in(POLARITIES).all()
    }


def _corrected(results: pl.DataFrame, cells: dict[str, pl.Series], texts: pl.Series) -> pl.Series:
    """The opinions that the cells state, with what the model found where it still applies."""
    stated = pl.concat(
        column.to_frame("stated")
        .with_row_index("row")
        .drop_nulls()
        .with_columns(aspect=pl.lit(aspect))
        for aspect, column in cells.items()
    )
    found = each_opinion(results).with_row_index("order")
    opinions = stated.join(found, on=["row", "aspect"], how="left").sort(
        "row", "order", nulls_last=True, maintain_order=True
    )
    # An edited review, or one whose line ends a spreadsheet changed, has moved its evidence.
    text, start = pl.lit(texts.gather(opinions["row"])), pl.col("start")
    length = pl.col("evidence").str.len_chars()
    moved = text.str.split(pl.col("evidence")).list.first().str.len_chars()
    start = (
        pl.when(text.str.slice(start, length) == pl.col("evidence"))
        .then(start)
        .when(text.str.contains(pl.col("evidence"), literal=True))
        .then(moved)
    )
    opinions = opinions.with_columns(
        polarity="stated",
        confidence=pl.when(pl.col("stated") == pl.col("polarity")).then("confidence"),
        start=start,
        end=start + length,
        evidence=pl.when(start.is_not_null()).then("evidence"),
    )
    grouped = opinions.group_by("row").agg(opinions=pl.struct(OPINION_SCHEMA.names()))
    rows = results.select(row=pl.int_range(pl.len(), dtype=pl.get_index_type()))
    joined = rows.join(grouped, on="row", how="left", maintain_order="left")
    return joined["opinions"].cast(_OPINIONS).fill_null(pl.lit([], _OPINIONS))


def _text_column(frame: pl.DataFrame, results: pl.DataFrame, path: Path) -> str:
    """The column in which the evidence lies, or failing that the most like reviews."""
    quoted = each_opinion(results.head(10_000)).drop_nulls("evidence").head(200)
    scores = review_scores(frame)

    def rank(name: str) -> tuple[int, float]:
        texts = frame[name].gather(quoted["row"])
        cut = texts.str.slice(quoted["start"], quoted["end"] - quoted["start"])
        return int((cut == quoted["evidence"]).sum()), scores.get(name, 0)

    if not (names := [column.name for column in frame if column.dtype == pl.String]):
        raise KhencheError(f"{path} has lost its column of reviews. Analyse the file again.")
    return max(names, key=rank)

"""Where results go among a user's columns, and how they look in a spreadsheet."""

from collections.abc import Collection, Sequence

import polars as pl

from khenche.columns import PREFIX, RESULT_SCHEMA, free_names

# Joined text gets a column of its own.
JOINED = "text"
# Names the review column, in an output whose reader could not otherwise tell it.
POINTER = "review_column"
EVIDENCE = "evidence"
_PLAIN_FIELDS = [name for name, kind in RESULT_SCHEMA.items() if not kind.is_nested()]
NESTED_FIELDS = [name for name in RESULT_SCHEMA if name not in _PLAIN_FIELDS]


def our_names(ours: Sequence[str], theirs: Collection[str]) -> dict[str, str]:
    """Our columns' names. Each is the most prefixed of its kind, so `find_name` finds it again."""
    taken = set(theirs)
    for name in theirs:
        while name.startswith(PREFIX):
            taken.add(name := name.removeprefix(PREFIX))
    return free_names(ours, taken)


def find_name(ours: str, columns: Collection[str]) -> str | None:
    return max((name for name in columns if unprefixed(name) == ours), key=len, default=None)


def unprefixed(name: str) -> str:
    while name.startswith(PREFIX):
        name = name.removeprefix(PREFIX)
    return name


def spreadsheet_columns(results: pl.DataFrame, aspects: Sequence[str]) -> pl.DataFrame:
    """The plain fields, the evidence to read, a column for each aspect, and the lists as JSON.

    An aspect's column is one of those between `evidence` and `opinions`.
    """
    opinions = each_opinion(results)
    quote = pl.concat_str("aspect", pl.lit(": "), pl.col("evidence").str.replace_all(r"\s+", " "))
    quotes = opinions.select("row", quote=quote).drop_nulls().group_by("row").agg("quote")
    blank = pl.repeat(None, results.height, dtype=pl.String, eager=True)
    evidence = blank.clone().scatter(quotes["row"], quotes["quote"].list.join(" | "))
    cells = dict.fromkeys(aspects, blank)
    for (aspect,), found in opinions.select("aspect", "row", "polarity").group_by("aspect"):
        cells[aspect] = blank.clone().scatter(found["row"], found["polarity"])
    columns = {name: results[name] for name in _PLAIN_FIELDS} | {EVIDENCE: evidence}
    # Aspects stay apart from our other columns even in a model that calls one `polarity`.
    names = free_names(cells, [*columns, *NESTED_FIELDS])
    columns |= {names[aspect]: column for aspect, column in cells.items()}
    return pl.DataFrame(columns | {name: as_json(results[name]) for name in NESTED_FIELDS})


def each_opinion(results: pl.DataFrame) -> pl.DataFrame:
    """A row for each opinion, with its review's index in `row`."""
    rows = results.select("opinions").with_row_index("row")
    return rows.filter(pl.col("opinions").list.len() > 0).explode("opinions").unnest("opinions")


def as_json(column: pl.Series) -> pl.Series:
    wrapped = column.to_frame("v").to_struct(column.name).struct.json_encode()
    return wrapped.str.slice(len('{"v":')).str.head(-1).set(column.is_null(), None)

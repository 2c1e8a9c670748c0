"""The columns of a results file: what they are called, and how they keep clear of a user's."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from khenche.columns import PREFIX, free_names
from khenche.domains import aspect_name
from khenche.schema import SIDES, Kind, Polarity

# The analysed text, where it is not simply one of the user's columns.
JOINED = "text"
# Names the column that offsets refer to.
POINTER = "review_column"
# Tells which of a row's labels someone has changed.
CHECKSUM = "checksum"
EVIDENCE = "evidence"
QUOTED: dict[str, Kind] = {"complaints": "complaint", "requests": "request"}
# Lists that only some runs add to the results.
TOPICS, COMPARISONS = "topics", "comparisons"
COMPARED = "compared"  # the comparisons in words
TOPICS_TYPE = pl.List(pl.Struct({"name": pl.String, "polarity": pl.String}))

# Workbooks are read back by these headers, so a reworded one must stay known.
VIETNAMESE = {
    "polarity": "Cảm xúc",
    "confidence": "Độ tin cậy",
    "domain": "Lĩnh vực",
    "predicted_rating": "Số sao dự đoán",
    "spam_probability": "Khả năng là rác",
    "complaints": "Lời phàn nàn",
    "requests": "Lời đề nghị",
    "compared": "Lời so sánh",
    "evidence": "Dẫn chứng",
    "positive": "tích cực",
    "negative": "tiêu cực",
    "neutral": "trung tính",
    "praise": "khen",
    "complaint": "chê",
    "request": "đề nghị",
    "Reviews": "Đánh giá",
    "Summary": "Tóm tắt",
    "Remarks": "Từng ý kiến",
    "row": "Dòng",
    "kind": "Loại",
    "target": "Đối tượng",
    "aspects": "Khía cạnh",
    "topic": "chủ đề",
}


@dataclass(frozen=True)
class Layout:
    """What a spreadsheet's columns depend on. `names` are those that a team gave its aspects."""

    domain: str
    aspects: Sequence[str]
    names: Mapping[str, str] = field(default_factory=dict)
    topics: Sequence[str] = ()
    lang: str | None = None
    """Only `vi` changes anything: programs rely on the codes."""

    def word(self, code: str) -> str:
        return VIETNAMESE.get(code, code) if self.lang == "vi" else code

    def aspect(self, code: str) -> str:
        return aspect_name(code, "vi", self.domain, self.names) if self.lang == "vi" else code

    def marked_topic(self, name: str) -> str:
        """The header of a topic that is called like another of our columns."""
        return f"{name} ({self.word('topic')})"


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


def topic_column(found: Iterable[tuple[int, str, Polarity]], height: int) -> pl.Series:
    """The named topics of each of `height` reviews, from (row, name, side), to add to results."""
    schema = {"row": pl.get_index_type(), "name": pl.String, "polarity": pl.String}
    sides = pl.DataFrame(list(found), schema, orient="row").unique(maintain_order=True)
    lists = by_row(sides, pl.struct("name", "polarity"), height)
    return lists.cast(TOPICS_TYPE).fill_null(pl.lit([], TOPICS_TYPE)).alias(TOPICS)


def each(results: pl.DataFrame, field: str) -> pl.DataFrame:
    """A row for each of a list field's items, with its review's index in `row`."""
    rows = results.select(field).with_row_index("row")
    return rows.explode(field, empty_as_null=False, keep_nulls=False).unnest(field)


def by_row(items: pl.DataFrame, gathered: pl.Expr, height: int) -> pl.Series:
    """The way back from `each`: a value for each review, or null where it has no item."""
    values = items.group_by("row").agg(value=gathered)
    rows = pl.select(row=pl.int_range(height, dtype=pl.get_index_type()))
    return rows.join(values, on="row", how="left", maintain_order="left")["value"]


def aspect_sides(results: pl.DataFrame) -> pl.DataFrame:
    """What the aspects' cells hold, as (row, aspect, polarity).

    That is both sides where a review has both, or else its opinion, or else its remarks' side.
    """
    side, cell = pl.col("polarity"), ("row", "aspect")
    verdicts = each(results, "opinions").select(*cell, side, rank=pl.lit(0, pl.Int8))
    remarked = (
        each(results, "remarks")
        .select("row", aspect="aspects", polarity=pl.col("kind").replace(SIDES))
        .filter(pl.col("aspect").list.len() > 0)
        .explode("aspect")
        .with_columns(rank=(side == "neutral").cast(pl.Int8) + 1)
    )
    both = ((side == "positive").any() & (side == "negative").any()).over(cell)
    first = pl.col("rank") == pl.col("rank").min().over(cell)
    found = pl.concat([verdicts, remarked]).filter(
        pl.when(both).then(side != "neutral").otherwise(first)
    )
    return found.drop("rank").unique(maintain_order=True)


def quoting_columns(columns: Collection[str]) -> list[str]:
    """The columns in which earlier results quote their reviews."""
    codes = (EVIDENCE, COMPARED, *QUOTED) if find_name("opinions", columns) else ()
    headers = {*codes, *map(VIETNAMESE.get, codes)}
    return [name for name in columns if unprefixed(name) in headers]

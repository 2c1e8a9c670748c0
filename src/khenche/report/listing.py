"""The reviews that travel inside the page: all of them, or a sample that keeps the page small."""

from typing import Any

import numpy as np
import polars as pl
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from khenche.report.reviews import Reviews
from khenche.report.voices import excerpt
from khenche.report.wording import Wording

MOST_REVIEWS = 10_000
MOST_BYTES = 6_000_000
LONGEST_TEXT = 10_000
_LEADING_TURNS = 20


def script_json(value: object) -> Markup:
    """JSON that no review can break out of, inside a script element."""
    return htmlsafe_json_dumps(value, ensure_ascii=False, separators=(",", ":"))


def listed_reviews(reviews: Reviews, groups: list[str], wording: Wording) -> list[dict[str, Any]]:
    """Records for the page's script, newest first."""
    chosen = _by_priority(reviews, groups).head(MOST_REVIEWS)
    records, size = {}, 0
    for row in chosen.iter_rows(named=True):
        record = _record(row, wording)
        size += len(script_json(record).encode())
        if size > MOST_BYTES:
            break
        records[row["number"]] = record
    order = chosen.sort("date", "number", descending=[True, False], nulls_last=True)["number"]
    return [records[number] for number in order if number in records]


def _by_priority(reviews: Reviews, groups: list[str]) -> pl.DataFrame:
    """A seeded shuffle, led by a few reviews of each kind so that no click finds nothing."""
    written = reviews.rows.filter(pl.col("status") != "blank")
    shuffled = written[np.random.default_rng(0).permutation(len(written))]
    turn = pl.int_range(pl.len())
    opinions = (
        shuffled.select("number", "status", "opinions").explode("opinions").unnest("opinions")
    )
    by_aspect = opinions.select("number", turn=turn.over("status", "aspect", "polarity"))
    group = pl.when(pl.col("group").is_in(groups)).then("group")
    # The first 20 of each aspect's side, 200 of each status and 5 of each group's side lead.
    priority = pl.min_horizontal(
        "turn",
        turn.over("status", "mismatch", "polarity") // 10,
        turn.over(group, "polarity") * 4,
        _LEADING_TURNS,
    )
    turns = by_aspect.group_by("number").min()
    queued = shuffled.join(turns, on="number", how="left", maintain_order="left")
    return queued.sort(priority, maintain_order=True)


def _record(row: dict[str, Any], wording: Wording) -> dict[str, Any]:
    record = {name: row[name] for name in ("status", "polarity", "mismatch", "stars", "group")}
    record["text"] = excerpt(row["text"], LONGEST_TEXT)
    record["date"] = row["date"] and wording.period(row["date"])
    counted = row["opinions"] if row["status"] == "counted" else None
    record["opinions"] = [[o["aspect"], o["polarity"], o["start"], o["end"]] for o in counted or ()]
    return {name: value for name, value in record.items() if value is not None}

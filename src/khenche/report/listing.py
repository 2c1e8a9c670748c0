"""The reviews that travel inside the page: all of them, or a sample that keeps the page small."""

from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from khenche.findings import Findings
from khenche.report.wording import Wording
from khenche.schema import SIDES

MOST_REVIEWS = 10_000
MOST_BYTES = 6_000_000
LONGEST_TEXT = 10_000
_BYTES_BESIDE_TEXT = 250
_LEADING = 20
_CHUNK = 200_000

Mark = tuple[int, int, str, list[int]]  # start, end, side and subjects


def listed_reviews(
    findings: Findings, subjects: list[str], wording: Wording
) -> list[dict[str, Any]]:
    """Records for the page's script, newest first. They give a subject or a group by its place."""
    reviews = findings.reviews
    places = {key: place for place, key in enumerate(subjects)}
    groups = {name: place for place, name in enumerate(reviews.groups)}
    tags = _tags(findings)
    chosen = _sample(findings, tags).sort("date", "row", descending=[True, False], nulls_last=True)
    is_chosen = pl.col("row").is_in(chosen["row"].implode())
    tags_of = pl.concat(part.filter(is_chosen) for part in tags).rows_by_key("row")
    marks_of = _marks(findings, is_chosen, places)
    records = []
    for review in chosen.iter_rows(named=True):
        record = {name: review[name] for name in ("status", "polarity", "stars")} | {
            "text": review["text"][:LONGEST_TEXT],
            "date": review["date"] and wording.period(review["date"]),
            "group": groups.get(review["group"]),
            "tags": sorted((places[key], side) for key, side in tags_of.get(review["row"], ())),
            "marks": marks_of[review["row"]],
        }
        records.append({name: value for name, value in record.items() if value is not None})
    return records


def _tags(findings: Findings) -> list[pl.DataFrame]:
    """All that the list can be filtered by: row, subject and polarity."""
    flagged = {alert.key: alert.passages for alert in findings.alerts}
    flagged |= {one.key: one.remarks for one in findings.contradictions}
    flagged |= {one.key: one.passages.unique("row") for one in findings.rivals or ()}
    schema = findings.mentions.schema
    return [
        *(
            rows.select("row", subject=pl.lit(key), polarity=None).cast(schema)
            for key, rows in flagged.items()
        ),
        *(rest.mentions() for rest in findings.leftovers.values()),
        findings.mentions,
    ]


def _marks(findings: Findings, is_chosen: pl.Expr, places: dict[str, int]) -> dict[int, list[Mark]]:
    """Each review's passages to colour."""
    remarks = findings.reviews.remarks["row", "start", "end", "kind", "aspects"]
    remarks = remarks.with_row_index("place").filter(is_chosen)
    subjects: dict[int, list[int]] = {place: [] for place in remarks["place"].to_list()}
    for place, key in remarks["place", "aspects"].explode("aspects").iter_rows():
        if key in places:
            subjects[place].append(places[key])
    shown = np.zeros(len(findings.reviews.remarks), bool)
    shown[remarks["place"].to_numpy()] = True
    for topic in (*findings.topics, *findings.leftovers.values()):
        if (number := places.get(topic.key)) is not None:
            for place in topic.remarks[shown[topic.remarks]].tolist():
                subjects[place].append(number)
    marks = defaultdict[int, list[Mark]](list)
    for place, row, start, end, kind in remarks.drop("aspects").iter_rows():
        marks[row].append((start, end, SIDES[kind], subjects[place]))
    flagged = [(one.passages, "alert", one.key) for one in findings.alerts]
    flagged += [(one.passages, "neutral", one.key) for one in findings.rivals or ()]
    for passages, side, key in flagged:
        for row, start, end in passages.filter(is_chosen).iter_rows():
            marks[row].append((start, end, side, [places[key]] if key in places else []))
    return marks


def _sample(findings: Findings, tags: list[pl.DataFrame]) -> pl.DataFrame:
    """A seeded shuffle, led by the alerts and by a few of each kind, so that a click finds some."""
    rows = findings.reviews.rows
    turn = pl.int_range(pl.len())
    # The first 20 of each subject's side, 200 of each status and 5 of each group's side lead.
    priority = (
        rows.select(
            pl.min_horizontal(
                turn.over("status", "polarity") // 10, turn.over("group", "polarity") * 4, _LEADING
            )
        )
        .to_series()
        .to_numpy(writable=True)
    )
    for part in tags:
        firsts = (
            one.group_by("subject", "polarity").head(_LEADING) for one in part.iter_slices(_CHUNK)
        )
        leading = pl.concat([part.clear().select("subject", "polarity", "row"), *firsts])
        turns = leading.select(turn.over("subject", "polarity")).to_series()
        np.minimum.at(priority, leading["row"].to_numpy(), turns.to_numpy())
    for alert in findings.alerts:
        priority[alert.passages["row"].head(MOST_REVIEWS // 20).to_numpy()] = -1
    order = np.lexsort([np.random.default_rng(0).random(len(rows)), priority])
    order = order[~rows["status"].is_in(["blank", "duplicate"]).to_numpy()[order]]
    size = pl.col("text").str.head(LONGEST_TEXT).str.len_bytes() + _BYTES_BESIDE_TEXT
    return rows.gather(order[:MOST_REVIEWS]).filter(size.cum_sum() <= MOST_BYTES)

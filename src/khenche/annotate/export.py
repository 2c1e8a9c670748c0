"""From a project's settled labels to files for `train` and `evaluate`."""

import random
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from khenche.annotate.aspects import EXPORTED_COLUMNS
from khenche.annotate.database import Project, read_settings
from khenche.annotate.label import USELESS, decode
from khenche.annotate.procedure import State, describe_states
from khenche.labelled.example import Example
from khenche.labelled.writing import write_split

_SETTLED = (State.SINGLE, State.AGREED, State.CHECKED, State.ADJUDICATED)


@dataclass(frozen=True, slots=True)
class Record:
    example: Example
    review_no: int
    state: str
    suggested: bool
    """One of the review's labels began as a suggestion."""
    suggestion_kept: bool
    """The exported label is that suggestion, unchanged."""


@dataclass(frozen=True)
class Selection:
    records: list[Record]
    aspects: dict[str, str]
    left_out: list[tuple[str, int]]
    """How many reviews are not among the records, by reason."""


def select(
    project: Project,
    *,
    unchecked: bool = False,
    incomplete: bool = False,
    unanimous: bool = False,
    balance: bool = False,
    seed: int = 0,
) -> Selection:
    """The reviews to export, in the order of the imported file."""
    with project.reading() as db:
        settings = read_settings(db)
        rows = db.execute(
            """SELECT number, text, state, label, contested,
            (SELECT max(suggestion) FROM history WHERE review = reviews.id) AS suggestion,
            (SELECT max(answer) FROM tasks WHERE review = reviews.id) AS entry
            FROM reviews ORDER BY number"""
        ).fetchall()
    wanted = {*_SETTLED, State.UNCHECKED} if unchecked else set(_SETTLED)
    left_out = describe_states(Counter(row["state"] for row in rows if row["state"] not in wanted))
    settled = [row for row in rows if row["state"] in wanted]
    whole = [row for row in settled if incomplete or row["entry"] > settings.last_addition]
    records = [
        _record(row, bool(settings.aspects))
        for row in whole
        if not (unanimous and row["contested"])
    ]
    kept = _balanced(records, seed) if balance else records
    left_out += [
        ("not yet looked at for a new aspect (see --incomplete)", len(settled) - len(whole)),
        ("once given two different labels", len(whole) - len(records)),
        ("to balance the polarities", len(records) - len(kept)),
    ]
    aspects = {name: aspect.get("typed", name) for name, aspect in settings.aspects.items()}
    return Selection(kept, aspects, [(reason, count) for reason, count in left_out if count])


def write(selection: Selection, shares: Mapping[Path, float], *, seed: int = 0) -> dict[Path, int]:
    """Write a file for each share, all or none, and count the reviews in each."""
    records = selection.records
    origins = pl.DataFrame(
        {name: [getattr(record, name) for record in records] for name in EXPORTED_COLUMNS}
    )
    examples = [record.example for record in records]
    return write_split(examples, shares, others=origins, aspects=selection.aspects, seed=seed)


def _record(row: sqlite3.Row, has_aspects: bool) -> Record:
    label, suggestion = decode(row["label"]), row["suggestion"]
    assert label.polarity != USELESS
    opinions = tuple(label.aspects.items()) if has_aspects else None
    example = Example(row["text"], label.polarity, opinions)
    kept = suggestion == row["label"]
    return Record(example, row["number"], row["state"], bool(suggestion), kept)


def _balanced(records: Sequence[Record], seed: int) -> list[Record]:
    """As many reviews of each overall polarity as the rarest has."""
    classes = defaultdict(list)
    for record in records:
        classes[record.example.polarity].append(record)
    size = min(map(len, classes.values()), default=0)
    chance = random.Random(seed)
    kept = [record for members in classes.values() for record in chance.sample(members, size)]
    return sorted(kept, key=lambda record: record.review_no)

"""The two VLSP procedures: what a review's labels come to, and who goes over them.

2016, with no checker: the parts rotate among the annotators, and one USELESS removes a review.
2018, with a checker: the checker goes over every label.
In both, a review whose labels differ goes to adjudication once everybody has had their say.
"""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from operator import attrgetter

from khenche.annotate.database import Settings, read_settings
from khenche.annotate.label import USELESS_LABEL, Label, decode
from khenche.annotate.people import Role, read_people

# A label that its author replaces within both of these limits was a slip, not an opinion.
SLIP_SECONDS = 120
SLIP_LABELS = 5

# Conditions on a row of `tasks`, for a person of this :role. A later step has built on it:
LOCKED = """EXISTS (
    SELECT 1 FROM tasks later JOIN people ON people.id = later.person
    WHERE later.review = tasks.review AND later.answer IS NOT NULL
    AND people.role NOT IN ('annotator', :role) AND :role != 'adjudicator')"""
# It has no label, or one from before :since, when an aspect was added:
WAITING = f"""(answer IS NULL OR answer <= :since AND NOT {LOCKED}
    AND (SELECT state FROM reviews WHERE id = tasks.review) != 'useless')"""


class Stage(IntEnum):
    """An annotator's queue runs in this order. The first two measure agreement."""

    OVERLAP = 0
    ROTATION = 1
    OWN_PART = 2


class State(StrEnum):
    UNLABELLED = "unlabelled"
    SINGLE = "single"
    AGREED = "agreed"
    UNCHECKED = "unchecked"
    CHECKED = "checked"
    DISPUTED = "disputed"
    ADJUDICATED = "adjudicated"
    USELESS = "useless"


_STATES = {
    State.UNLABELLED: "not labelled yet",
    State.SINGLE: "labelled by one person",
    State.AGREED: "agreed by two or more",
    State.UNCHECKED: "waiting for the checker",
    State.CHECKED: "confirmed by the checker",
    State.DISPUTED: "disputed",
    State.ADJUDICATED: "adjudicated",
    State.USELESS: "removed as useless",
}


def describe_states(counts: Mapping[State, int]) -> list[tuple[str, int]]:
    return [(words, counts[state]) for state, words in _STATES.items() if counts.get(state)]


@dataclass(frozen=True)
class Answer:
    """A line of the history."""

    entry: int
    name: str
    role: Role
    label: Label


def read_answers(db: sqlite3.Connection, review: int) -> list[Answer]:
    """The labels that stand on a review."""
    rows = db.execute(
        """SELECT answer, name, role, label FROM tasks
        JOIN people ON people.id = tasks.person JOIN history ON history.id = answer
        WHERE tasks.review = ? ORDER BY role != 'annotator', tasks.person""",
        (review,),
    )
    return [Answer(entry, name, role, decode(label)) for entry, name, role, label in rows]


def settle(db: sqlite3.Connection, review: int) -> None:
    """After any change to a review's tasks: work out its state, and hand it on or back."""
    staff = {person.role: person.id for person in read_people(db)}
    settings, answers = read_settings(db), read_answers(db, review)
    state, label = _outcome(answers, settings, has_checker="checker" in staff)
    db.execute(
        "UPDATE reviews SET state = ?, label = ?, contested = ? WHERE id = ?",
        (
            State.USELESS if label == USELESS_LABEL else state,
            label and label.encode(),
            _ever_differed(db, review, settings),
            review,
        ),
    )
    (labelled,) = db.execute(
        """SELECT count(answer) = count(*) FROM tasks JOIN people ON people.id = person
        WHERE review = ? AND role = 'annotator'""",
        (review,),
    ).fetchone()
    roles = {answer.role for answer in answers}
    checked = "checker" in roles or "checker" not in staff
    due: dict[Role, bool] = {
        "checker": labelled and "adjudicator" not in roles,
        "adjudicator": labelled and checked and state == State.DISPUTED,
    }
    for role in due.keys() & staff.keys():
        db.execute(
            "INSERT OR IGNORE INTO tasks (review, person) VALUES (?, ?)"
            if due[role]
            else "DELETE FROM tasks WHERE review = ? AND person = ? AND answer IS NULL",
            (review, staff[role]),
        )


def _outcome(
    answers: Sequence[Answer], settings: Settings, *, has_checker: bool
) -> tuple[State, Label | None]:
    if not answers:
        return State.UNLABELLED, None
    latest = max(answers, key=attrgetter("entry")).label
    roles = {answer.role for answer in answers}
    if "adjudicator" in roles:  # It locks the others, so it is the latest.
        return State.ADJUDICATED, latest
    if not has_checker and any(answer.label == USELESS_LABEL for answer in answers):
        return State.USELESS, USELESS_LABEL
    if _differ(answers, settings):
        return State.DISPUTED, None
    if has_checker:
        return State.CHECKED if "checker" in roles else State.UNCHECKED, latest
    return State.AGREED if len(answers) > 1 else State.SINGLE, latest


def _differ(answers: Collection[Answer], settings: Settings) -> bool:
    """Nobody disagrees about an aspect that was added after their label."""
    latest = max(answers, key=attrgetter("entry")).label
    return any(one.label != latest.about(settings.aspects_at(one.entry)) for one in answers)


def _ever_differed(db: sqlite3.Connection, review: int, settings: Settings) -> bool:
    """Replay the review's history, without the slips that their authors put right at once."""
    rows = db.execute(
        """SELECT saved.id, name, role, label FROM history saved JOIN people ON people.id = person
        WHERE review = :review AND role != 'adjudicator' AND NOT EXISTS (
            SELECT 1 FROM history later
            WHERE later.review = :review AND later.person = saved.person AND later.id > saved.id
            AND (julianday(later.saved_at) - julianday(saved.saved_at)) * 86400 <= :seconds
            AND :labels >= (SELECT count(*) FROM history WHERE person = saved.person
                AND id > saved.id AND id < later.id)
        ) ORDER BY saved.id""",
        {"review": review, "seconds": SLIP_SECONDS, "labels": SLIP_LABELS},
    ).fetchall()
    standing: dict[str, Answer] = {}
    for entry, name, role, label in rows:
        standing.pop(name, None)
        if label:
            standing[name] = Answer(entry, name, role, decode(label))
            if _differ(standing.values(), settings):
                return True
    return False

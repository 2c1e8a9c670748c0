"""The two VLSP procedures: who gets a review next, and what its labels come to.

2016, with no checker: the parts rotate among the annotators, and one USELESS removes a review.
2018, with a checker: the checker goes over every label.
In both, a review whose labels differ goes to adjudication once everybody has had their say.
"""

import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum, StrEnum

from khenche.annotate.database import Project
from khenche.annotate.label import USELESS_LABEL
from khenche.annotate.people import Person, Role, read_people
from khenche.errors import KhencheError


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


def deal(db: sqlite3.Connection, annotators: int, overlap: int) -> None:
    """Everybody gets the overlap, and an equal part of the rest."""
    db.execute(
        """INSERT INTO tasks (review, person, stage)
        SELECT reviews.id, people.id, CASE WHEN reviews.id <= :overlap THEN :shared ELSE :own END
        FROM reviews, people WHERE role = 'annotator'
        AND (reviews.id <= :overlap OR people.id = reviews.id % :annotators + 1)""",
        {
            "annotators": annotators,
            "overlap": overlap,
            "shared": Stage.OVERLAP,
            "own": Stage.OWN_PART,
        },
    )


def read_tasks(db: sqlite3.Connection, review: int) -> list[sqlite3.Row]:
    """Everybody's task on a review, with the label that stands."""
    return db.execute(
        """SELECT tasks.person, name, role, shown, tasks.suggestion, label FROM tasks
        JOIN people ON people.id = tasks.person LEFT JOIN history ON history.id = answer
        WHERE tasks.review = ? ORDER BY tasks.person""",
        (review,),
    ).fetchall()


def settle(db: sqlite3.Connection, review: int) -> None:
    """After a label is saved or undone: work out the review's state, and hand it on or back."""
    staff = {person.role: person.id for person in read_people(db)}
    tasks = read_tasks(db, review)
    answers: dict[Role, list[str]] = {"annotator": [], "checker": [], "adjudicator": []}
    for task in tasks:
        if task["label"]:
            answers[task["role"]].append(task["label"])
    state, label = _outcome(answers, has_checker="checker" in staff)
    contested = len({*answers["annotator"], *answers["checker"]}) > 1
    db.execute(
        "UPDATE reviews SET state = ?, label = ?, contested = contested OR ? WHERE id = ?",
        (State.USELESS if label == USELESS_LABEL else state, label, contested, review),
    )

    labelled = all(task["label"] for task in tasks if task["role"] == "annotator")
    checked = bool(answers["checker"]) or "checker" not in staff
    due: dict[Role, bool] = {
        "checker": labelled,
        "adjudicator": labelled and checked and state == State.DISPUTED,
    }
    for role in due.keys() & staff.keys():
        db.execute(
            "INSERT OR IGNORE INTO tasks (review, person) VALUES (?, ?)"
            if due[role]
            else "DELETE FROM tasks WHERE review = ? AND person = ? AND answer IS NULL",
            (review, staff[role]),
        )


def _outcome(answers: dict[Role, list[str]], *, has_checker: bool) -> tuple[State, str | None]:
    labels = [*answers["annotator"], *answers["checker"]]
    if answers["adjudicator"]:
        return State.ADJUDICATED, answers["adjudicator"][0]
    if not labels:
        return State.UNLABELLED, None
    if USELESS_LABEL in labels and not has_checker:
        return State.USELESS, USELESS_LABEL
    if len(set(labels)) > 1:
        return State.DISPUTED, None
    if has_checker:
        return State.CHECKED if answers["checker"] else State.UNCHECKED, labels[0]
    return State.AGREED if len(labels) > 1 else State.SINGLE, labels[0]


def is_locked(person: Person, tasks: Sequence[sqlite3.Row]) -> bool:
    """Whether the review has gone on to a later step, which rests on this person's label.

    So no annotator's label is ever changed after its author could have seen the others.
    """
    return any(
        (task["role"] == "adjudicator" and task["shown"] and person.role != "adjudicator")
        or (task["role"] == "checker" and task["label"] and person.role == "annotator")
        for task in tasks
    )


def rotate(project: Project) -> dict[str, int]:
    """Pass each labelled review to the next annotator, and count what each of them gets.

    Unlabelled reviews stay where they are. Useless ones are gone, and one that was open in the
    adjudication view can no longer be labelled independently.
    """
    with project.writing() as db:
        people = read_people(db)
        annotators = [person for person in people if person.role == "annotator"]
        if any(person.role == "checker" for person in people):
            raise KhencheError(
                "Parts rotate only in the 2016 procedure. Here the checker goes over every label."
            )
        if len(annotators) == 1:
            raise KhencheError("This project has one annotator, so there is nobody to rotate with.")
        count, adjudicator = len(annotators), people[-1].id
        # The receiver sits as many places after the first owner as the review has labels.
        moves = db.execute(
            """SELECT review,
                (sum(person * (stage = :own)) - 1 + count(answer)) % :count + 1 AS receiver
            FROM tasks JOIN reviews ON reviews.id = review
            WHERE state != :useless AND (person != :adjudicator OR shown)
            GROUP BY review
            HAVING count(answer) = count(*) AND count(*) < :count
                AND max(person) != :adjudicator""",
            {
                "own": Stage.OWN_PART,
                "count": count,
                "useless": State.USELESS,
                "adjudicator": adjudicator,
            },
        ).fetchall()
        db.executemany(
            "INSERT INTO tasks (review, person, stage) VALUES (?, ?, ?)",
            ((review, receiver, Stage.ROTATION) for review, receiver in moves),
        )
        # A disagreement now waits for the new label.
        db.executemany(
            "DELETE FROM tasks WHERE review = ? AND person = ?",
            ((review, adjudicator) for review, _ in moves),
        )
    received = Counter(receiver for _, receiver in moves)
    return {person.name: received[person.id] for person in annotators}

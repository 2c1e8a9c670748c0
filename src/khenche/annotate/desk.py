"""All that one person can see and do: their next review, a save and an undo."""

import sqlite3
from dataclasses import dataclass

from khenche.annotate.database import Project, read_settings
from khenche.annotate.label import USELESS, Label, decode
from khenche.annotate.people import Person
from khenche.annotate.procedure import is_locked, read_tasks, settle
from khenche.errors import KhencheError


class NotYoursError(KhencheError):
    """Another person's review and one that does not exist look the same."""


class LockedError(KhencheError):
    """A label that a later step rests on."""


@dataclass(frozen=True)
class Review:
    id: int
    text: str
    suggestion: Label | None
    undone: Label | None
    """This person's own label, if they took it back."""
    others: list[tuple[str, Label]]
    """Other people's labels by name. Always empty for an annotator."""


@dataclass(frozen=True)
class Desk:
    review: Review | None
    done: int
    total: int
    last: int | None
    """The review that an undo would bring back."""


def look(project: Project, person: Person) -> Desk:
    with project.writing() as db:
        return _desk(db, person)


def save(project: Project, person: Person, review: int, label: Label) -> Desk:
    """Store a label and give the next review. A repeat, after a lost reply, changes nothing."""
    with project.writing() as db:
        if label.polarity is None:
            raise KhencheError("A label needs the overall polarity.")
        if label.polarity == USELESS and label.aspects:
            raise KhencheError("A useless review has no aspects.")
        if label.aspects.keys() - read_settings(db).aspects.keys():
            raise KhencheError("The label has an aspect that is not in this project.")
        _record(db, person, review, label.encode())
        return _desk(db, person)


def undo(project: Project, person: Person, review: int) -> Desk:
    """Take a label back, and give its review again. The label stays in the history."""
    with project.writing() as db:
        _record(db, person, review, None)
        return _desk(db, person, review)


def _record(db: sqlite3.Connection, person: Person, review: int, label: str | None) -> None:
    tasks = read_tasks(db, review)
    own = next((task for task in tasks if task["person"] == person.id), None)
    if own is None:
        raise NotYoursError("This review is not in your list.")
    if own["label"] == label:
        return
    if is_locked(person, tasks):
        raise LockedError("This review has gone on to checking or adjudication. Its label stays.")
    entry = db.execute(
        "INSERT INTO history (person, review, label, suggestion) VALUES (?, ?, ?, ?)",
        (person.id, review, label, own["suggestion"] if own["shown"] else None),
    )
    db.execute(
        "UPDATE tasks SET answer = ? WHERE review = ? AND person = ?",
        (entry.lastrowid if label else None, review, person.id),
    )
    settle(db, review)


def read_progress(db: sqlite3.Connection, person: Person) -> tuple[int, int]:
    """How many reviews a person has labelled, and of how many."""
    counts = "SELECT count(answer), count(*) FROM tasks WHERE person = ?"
    done, total = db.execute(counts, (person.id,)).fetchone()
    return done, total


def _desk(db: sqlite3.Connection, person: Person, review: int | None = None) -> Desk:
    upcoming, last = db.execute(
        """SELECT
        (SELECT review FROM tasks WHERE person = :person AND answer IS NULL
            ORDER BY stage, confidence, review LIMIT 1),
        (SELECT review FROM tasks WHERE person = :person AND answer IS NOT NULL
            ORDER BY answer DESC LIMIT 1)""",
        {"person": person.id},
    ).fetchone()
    review = review or upcoming
    return Desk(_show(db, person, review) if review else None, *read_progress(db, person), last)


def _show(db: sqlite3.Connection, person: Person, review: int) -> Review:
    task = {"review": review, "person": person.id}
    db.execute(
        "UPDATE tasks SET shown = 1 WHERE review = :review AND person = :person AND NOT shown", task
    )
    text, suggestion, undone = db.execute(
        """SELECT text, suggestion,
        (SELECT label FROM history WHERE review = :review AND person = :person
            AND label IS NOT NULL ORDER BY id DESC LIMIT 1)
        FROM tasks JOIN reviews ON reviews.id = review
        WHERE review = :review AND person = :person""",
        task,
    ).fetchone()
    theirs = [] if person.role == "annotator" else read_tasks(db, review)
    return Review(
        id=review,
        text=text,
        suggestion=decode(suggestion) if suggestion else None,
        undone=decode(undone) if undone else None,
        others=[(other["name"], decode(other["label"])) for other in theirs if other["label"]],
    )

"""All that one person can see and do. Looking changes nothing, and no label is ever taken away."""

import sqlite3
from dataclasses import dataclass

from khenche.annotate.database import Project, Settings, read_settings
from khenche.annotate.label import USELESS, Label, decode
from khenche.annotate.people import Person
from khenche.annotate.procedure import LOCKED, WAITING, read_answers, settle
from khenche.errors import KhencheError


class NotYoursError(KhencheError):
    """Another person's review and one that does not exist look the same."""


class LockedError(KhencheError):
    """A label that a later step rests on."""


class StaleError(KhencheError):
    """A save from a page that no longer shows what is there."""


@dataclass(frozen=True)
class Version:
    """What a page shows of a review. A save names it."""

    entry: int
    """The last line of the history that this person may see."""
    aspects: int


@dataclass(frozen=True)
class Task:
    review: int
    text: str
    version: Version
    label: Label | None
    """This person's own last label."""
    suggestion: Label | None
    others: list[tuple[str, Label]]
    """Other people's labels by name. Always empty for an annotator."""
    new_aspects: list[str]
    """Those added to the project since `label` was saved."""
    locked: bool


@dataclass(frozen=True)
class Place:
    """A task, and where it stands among the person's finished ones. Waiting ones come last."""

    task: Task | None
    position: int | None
    previous: int | None
    next: int | None
    done: int
    total: int


@dataclass(frozen=True)
class Submission:
    label: Label
    based_on: Version
    suggestion: Label | None = None
    """The one that was on the page. The project may have a newer one by now."""


def look(project: Project, person: Person, review: int | None = None) -> Place:
    """One of the person's reviews, or else the next that waits."""
    with project.reading() as db:
        return _place(db, person, review)


def save(project: Project, person: Person, review: int, submission: Submission) -> Place:
    """Store a label and give what follows it. A repeat, after a lost reply, changes nothing."""
    with project.writing() as db:
        settings = read_settings(db)
        _check(submission, settings)
        here = _place(db, person, review)
        assert here.task is not None
        if not (here.position and here.task.label == submission.label):
            _record(db, person, here.task, submission)
        elif here.task.version != submission.based_on:
            return _place(db, person)
        return _place(db, person, here.next)


def read_finished(db: sqlite3.Connection, person: Person) -> list[int]:
    """The reviews that a person has labelled, in the order in which they got to them."""
    rows = db.execute(
        f"""SELECT review FROM tasks WHERE person = :person AND NOT {WAITING}
        ORDER BY (SELECT coalesce(min(id) FILTER (WHERE id > :since), min(id)) FROM history
            WHERE history.review = tasks.review AND history.person = :person)""",
        _parameters(db, person),
    )
    return [review for (review,) in rows]


def count_tasks(db: sqlite3.Connection, person: Person) -> int:
    return int(db.execute("SELECT count(*) FROM tasks WHERE person = ?", [person.id]).fetchone()[0])


def _check(submission: Submission, settings: Settings) -> None:
    label = submission.label
    if label.polarity is None:
        raise KhencheError("A label needs the overall polarity.")
    if label.polarity == USELESS and label.aspects:
        raise KhencheError("A useless review has no aspects.")
    if label.aspects.keys() - settings.aspects.keys():
        raise KhencheError("The label has an aspect that is not in this project.")


def _record(db: sqlite3.Connection, person: Person, task: Task, submission: Submission) -> None:
    if task.locked:
        raise LockedError("This review has been checked or adjudicated. Its label stays.")
    if task.version != submission.based_on:
        raise StaleError("This review's labels or aspects have changed. Look at it again.")
    # Whoever once saw a suggestion cannot forget it for their later labels.
    entry = db.execute(
        """INSERT INTO history (person, review, label, suggestion)
        SELECT :person, :review, :label, coalesce(max(suggestion), :suggestion) FROM history
        WHERE review = :review AND person = :person""",
        {
            "person": person.id,
            "review": task.review,
            "label": submission.label.encode(),
            "suggestion": submission.suggestion and submission.suggestion.encode(),
        },
    )
    db.execute(
        "UPDATE tasks SET answer = ? WHERE review = ? AND person = ?",
        (entry.lastrowid, task.review, person.id),
    )
    settle(db, task.review)


def _place(db: sqlite3.Connection, person: Person, review: int | None = None) -> Place:
    review = review or _first_waiting(db, person)
    finished = read_finished(db, person)
    index = finished.index(review) if review in finished else len(finished)
    return Place(
        task=_read_task(db, person, review) if review else None,
        position=index + 1 if index < len(finished) else None,
        previous=finished[index - 1] if index else None,
        next=finished[index + 1] if index + 1 < len(finished) else None,
        done=len(finished),
        total=count_tasks(db, person),
    )


def _first_waiting(db: sqlite3.Connection, person: Person) -> int | None:
    """Labels that lack a new aspect come first. Each half of the queue is read from its index."""
    for half, order in (("NOT NULL", "answer"), ("NULL", "stage, confidence, review")):
        if first := db.execute(
            f"""SELECT review FROM tasks WHERE person = :person AND answer IS {half} AND {WAITING}
            ORDER BY {order} LIMIT 1""",
            _parameters(db, person),
        ).fetchone():
            return int(first[0])
    return None


def _read_task(db: sqlite3.Connection, person: Person, review: int) -> Task:
    row = db.execute(
        f"""SELECT text, suggestion, {LOCKED} FROM tasks JOIN reviews ON reviews.id = review
        WHERE review = :review AND person = :person""",
        _parameters(db, person) | {"review": review},
    ).fetchone()
    if row is None:
        raise NotYoursError("This review is not in your list.")
    text, suggestion, locked = row
    own = db.execute(
        """SELECT id, label FROM history WHERE review = ? AND person = ? AND label IS NOT NULL
        ORDER BY id DESC LIMIT 1""",
        (review, person.id),
    ).fetchone()
    # Each person sees the steps before their own: so an annotator sees nobody.
    others = [one for one in read_answers(db, review) if person.follows(one.role)]
    settings = read_settings(db)
    asked = settings.aspects_at(own["id"]) if own else settings.aspects
    entries = [own["id"] if own else 0, *(other.entry for other in others)]
    return Task(
        review=review,
        text=text,
        version=Version(max(entries), len(settings.aspects)),
        label=decode(own["label"]) if own else None,
        suggestion=decode(suggestion) if suggestion and not own else None,
        others=[(other.name, other.label) for other in others],
        new_aspects=[aspect for aspect in settings.aspects if aspect not in asked],
        locked=bool(locked),
    )


def _parameters(db: sqlite3.Connection, person: Person) -> dict[str, object]:
    return {"person": person.id, "role": person.role, "since": read_settings(db).last_addition}

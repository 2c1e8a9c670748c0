"""Which annotator gets which reviews: at the start, on joining, and when the parts rotate."""

import sqlite3
from collections import Counter

from khenche.annotate.database import Project
from khenche.annotate.people import Person, read_people
from khenche.annotate.procedure import Stage, State, settle
from khenche.errors import KhencheError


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


def deal_in(db: sqlite3.Connection, person: Person) -> None:
    """A later annotator gets the overlap that is still open, and an even share of what waits."""
    overlap = db.execute(
        """SELECT review FROM tasks
        JOIN people ON people.id = person JOIN reviews ON reviews.id = review
        WHERE state != :useless GROUP BY review
        HAVING max(role = 'annotator' AND stage = :shared)
            AND NOT max(role != 'annotator' AND answer IS NOT NULL)""",
        {"useless": State.USELESS, "shared": Stage.OVERLAP},
    ).fetchall()
    for (review,) in overlap:
        task = (review, person.id, Stage.OVERLAP)
        db.execute("INSERT INTO tasks (review, person, stage) VALUES (?, ?, ?)", task)
        settle(db, review)

    parts: dict[int, list[int]] = {}
    for owner, review in db.execute(
        "SELECT person, review FROM tasks WHERE stage = ? AND answer IS NULL "
        "ORDER BY confidence, review",
        (Stage.OWN_PART,),
    ):
        parts.setdefault(owner, []).append(review)
    moves: list[tuple[int, int, int]] = []
    # From the far end of the longest part, so nobody loses the review that they are reading.
    while len(longest := max(parts.values(), key=len, default=[])) > len(moves) + 1:
        moves.append((person.id, longest.pop(), Stage.OWN_PART))
    db.executemany("UPDATE tasks SET person = ? WHERE review = ? AND stage = ?", moves)


def rotate(project: Project) -> dict[str, int]:
    """Pass each labelled review to the next annotator, and count what each of them gets.

    Unlabelled reviews stay where they are, and useless or adjudicated ones are finished.
    """
    with project.writing() as db:
        people = read_people(db)
        names = {person.id: person.name for person in people if person.role == "annotator"}
        if any(person.role == "checker" for person in people):
            raise KhencheError(
                "Parts rotate only in the 2016 procedure. Here the checker goes over every label."
            )
        if len(names) == 1:
            raise KhencheError("This project has one annotator, so there is nobody to rotate with.")
        finished = db.execute(
            """SELECT review, sum(person * (stage = ?)), group_concat(person) FROM tasks
            JOIN people ON people.id = person JOIN reviews ON reviews.id = review
            WHERE role = 'annotator' AND state NOT IN (?, ?)
            GROUP BY review HAVING count(answer) = count(*) AND count(*) < ?""",
            (Stage.OWN_PART, State.USELESS, State.ADJUDICATED, len(names)),
        )
        moves = []
        for review, owner, had in finished:
            left = sorted(names.keys() - map(int, had.split(",")))
            moves.append((review, next((one for one in left if one > owner), left[0])))
        db.executemany(
            f"INSERT INTO tasks (review, person, stage) VALUES (?, ?, {Stage.ROTATION:d})", moves
        )
        # A disagreement now waits for the new label.
        db.executemany(
            "DELETE FROM tasks WHERE review = ? AND person = ?",
            ((review, people[-1].id) for review, _ in moves),
        )
    received = Counter(receiver for _, receiver in moves)
    return {name: received[id] for id, name in names.items()}

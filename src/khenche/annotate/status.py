"""Where a project stands."""

import sqlite3
from dataclasses import dataclass

from khenche.annotate.agreement import Agreement, Figures, measure, read_independent
from khenche.annotate.database import Project, read_settings
from khenche.annotate.people import Role, read_people
from khenche.annotate.procedure import State, describe_states
from khenche.annotate.tasks import count_tasks, read_finished
from khenche.scoring.display import format_table

_METHOD = """Krippendorff's α and Cohen's κ, on independent labels without suggestions.
For the overall polarity, "useless" counts as a fourth class. For an aspect, "not mentioned" does,
and useless reviews are left out."""


@dataclass(frozen=True)
class Progress:
    name: str
    role: Role
    done: int
    total: int


@dataclass(frozen=True)
class Status:
    procedure: int
    people: list[Progress]
    reviews: dict[State, int]
    agreement: Agreement | None


def read_progress(db: sqlite3.Connection) -> list[Progress]:
    return [
        Progress(one.name, one.role, len(read_finished(db, one)), count_tasks(db, one))
        for one in read_people(db)
    ]


def read_status(project: Project) -> Status:
    with project.reading() as db:
        settings = read_settings(db)
        people = read_progress(db)
        counts = dict(db.execute("SELECT state, count(*) FROM reviews GROUP BY state").fetchall())
        independent = read_independent(db)
    annotators = [person.name for person in people if person.role == "annotator"]
    return Status(
        procedure=2018 if any(person.role == "checker" for person in people) else 2016,
        people=people,
        reviews={state: counts.get(state, 0) for state in State},
        agreement=measure(independent, annotators, settings) if independent else None,
    )


def format_status(status: Status) -> str:
    people = [(f"{one.name} ({one.role})", one.done, one.total - one.done) for one in status.people]
    tables = [
        format_table((f"{status.procedure} procedure", "Done", "Waiting"), people),
        format_table(("State", "Reviews"), describe_states(status.reviews)),
    ]
    return "\n\n".join([*tables, _format_agreement(status.agreement)])


def _format_agreement(agreement: Agreement | None) -> str:
    if agreement is None:
        return "Agreement: no review has two independent labels yet."
    rows = [("Overall polarity", agreement.polarity)]
    if agreement.all_aspects:
        rows.append(("All aspects", agreement.all_aspects))
    rows += [(f"  {aspect}", figures) for aspect, figures in agreement.aspects.items()]
    pairs = [f"κ {'–'.join(pair.annotators)}" for pair in agreement.polarity.pairs]
    table = format_table(
        ("Agreement", "Reviews", "α", *pairs),
        [(name, figures.reviews, *_coefficients(figures)) for name, figures in rows],
    )
    return f"{table}\n\n{_METHOD}"


def _coefficients(figures: Figures) -> list[str]:
    values = [figures.alpha, *(pair.kappa for pair in figures.pairs)]
    return ["–" if value is None else f"{value:.2f}" for value in values]

"""The people of a project, and their secret links."""

import secrets
import sqlite3
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from typing import Literal, get_args

from khenche.annotate.database import Project, read_settings
from khenche.errors import KhencheError

Role = Literal["annotator", "checker", "adjudicator"]  # in the order of their steps
# The team decides disagreements together, so this link belongs to nobody in particular.
ADJUDICATION = "adjudication"


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    role: Role
    token: str = field(repr=False)

    def follows(self, role: Role) -> bool:
        return get_args(Role).index(self.role) > get_args(Role).index(role)


def add_people(
    db: sqlite3.Connection, annotators: Sequence[str], checker: str | None
) -> list[Person]:
    """Give new people their links. Any two people also get one for adjudication."""
    team = [(person.name, person.role) for person in read_people(db)]
    before = len(team)
    team += [(name, "annotator") for name in annotators]
    if not team:
        raise KhencheError("Name the people who will label, as in --annotators An,Bình,Chi.")
    if checker:
        if earlier := [name for name, role in team if role == "checker"]:
            raise KhencheError(f"A project has one checker, and here it is {earlier[0]}.")
        team.append((checker, "checker"))
    if len(team) > 1 and (ADJUDICATION, "adjudicator") not in team:
        team.append((ADJUDICATION, "adjudicator"))
    names = [name.casefold() for name, _ in team]
    if twice := [name for name, _ in team if names.count(name.casefold()) > 1]:
        raise KhencheError(
            f"{twice[0]!r} is named twice. Give each person one role and a name of their own."
        )
    added = [Person(id, *one, _new_token()) for id, one in enumerate(team, 1) if id > before]
    db.executemany("INSERT INTO people VALUES (?, ?, ?, ?)", map(astuple, added))
    return added


def read_people(db: sqlite3.Connection) -> list[Person]:
    people = [Person(*row) for row in db.execute("SELECT * FROM people ORDER BY id")]
    return sorted(people, key=lambda person: get_args(Role).index(person.role))


def identify(project: Project, token: str) -> Person | None:
    with project.reading() as db:
        people = read_people(db)
    given = token.encode()
    return next((one for one in people if secrets.compare_digest(one.token.encode(), given)), None)


def read_links(project: Project) -> dict[Person, str]:
    """A token goes after the `#`, which browsers put in no request line and no Referer header."""
    with project.reading() as db:
        url = read_settings(db).url
        return {person: f"{url}/#{person.token}" for person in read_people(db)}


def renew_link(project: Project, name: str) -> None:
    """Give a person a new link. The old one stops working at once, and their labels stay."""
    with project.writing() as db:
        people = {person.name.casefold(): person for person in read_people(db)}
        if not (person := people.get(name.casefold())):
            names = ", ".join(person.name for person in people.values())
            raise KhencheError(f"Nobody here is called {name!r}. Choose from: {names}.")
        db.execute("UPDATE people SET token = ? WHERE id = ?", (_new_token(), person.id))


def _new_token() -> str:
    # Hexadecimal, because chat programs cut a final `-` or `_` off a link.
    return secrets.token_hex(20)

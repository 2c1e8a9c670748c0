"""The people of a project, and their secret links."""

import secrets
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from khenche.annotate.database import Project, read_settings
from khenche.errors import KhencheError

Role = Literal["annotator", "checker", "adjudicator"]
# The team decides disagreements together, so this link belongs to nobody in particular.
ADJUDICATION = "adjudication"


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    role: Role
    token: str = field(repr=False)


def plan_team(annotators: Sequence[str], checker: str | None) -> list[Person]:
    if not annotators:
        raise KhencheError("Name the people who will label, as in --annotators An,Bình,Chi.")
    roles: list[tuple[str, Role]] = [(name, "annotator") for name in annotators]
    if checker:
        roles.append((checker, "checker"))
    if len(roles) > 1:
        roles.append((ADJUDICATION, "adjudicator"))
    names = [name.casefold() for name, _ in roles]
    if twice := [name for name, _ in roles if names.count(name.casefold()) > 1]:
        raise KhencheError(
            f"{twice[0]!r} is named twice. Give each person one role and a name of their own."
        )
    return [Person(id, name, role, _new_token()) for id, (name, role) in enumerate(roles, 1)]


def read_people(db: sqlite3.Connection) -> list[Person]:
    return [Person(*row) for row in db.execute("SELECT * FROM people ORDER BY id")]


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

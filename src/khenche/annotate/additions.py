"""Aspects and people that join a running project."""

import sqlite3
from collections.abc import Mapping, Sequence

from khenche.annotate.aspects import check_count
from khenche.annotate.database import Aspect, Project, read_settings, write_settings
from khenche.annotate.dealing import deal_in
from khenche.annotate.people import add_people
from khenche.annotate.procedure import State, settle
from khenche.errors import KhencheError


def add(
    project: Project,
    *,
    aspects: Mapping[str, Aspect],
    annotators: Sequence[str],
    checker: str | None,
    keep_labels: bool,
) -> None:
    """With `keep_labels`, the labels so far count as not mentioning the new aspects.

    With none given, it applies to those added earlier.
    """
    with project.writing() as db:
        _add_aspects(db, aspects, keep_labels)
        for person in add_people(db, annotators, checker):
            if person.role == "annotator":
                deal_in(db, person)
        if checker:
            labelled = db.execute("SELECT id FROM reviews WHERE state != ?", (State.UNLABELLED,))
            for (review,) in labelled.fetchall():
                settle(db, review)


def _add_aspects(db: sqlite3.Connection, new: Mapping[str, Aspect], keep_labels: bool) -> None:
    aspects = read_settings(db).aspects
    if known := [name for name in new if name in aspects]:
        raise KhencheError(f"The project already has the aspect {known[0]}.")
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM history").fetchone()
    for name, aspect in (new or (aspects if keep_labels else {})).items():
        aspects[name] = {**aspect, "added_after": 0 if keep_labels else last}
    check_count(len(aspects))
    write_settings(db, aspects=aspects)

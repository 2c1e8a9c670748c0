"""A labelled table: its cells as text, its reviews, and the role of each label column."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import polars as pl

from khenche.columns import RESULT_SCHEMA
from khenche.errors import KhencheError
from khenche.labelled.labels import NO_ASPECT, is_nothing, located, parse_aspect, plain
from khenche.labelled.places import STRUCTURED, place_of
from khenche.labelled.roles import Roles, find_roles
from khenche.schema import GENERAL
from khenche.tables.layout import EVIDENCE, POINTER, find_name, unprefixed
from khenche.tables.reading import read_table
from khenche.tables.review_column import choose_review_column, listed
from khenche.tables.vocabulary import names_review
from khenche.tables.writing import flat

Value = TypeVar("Value")


class Sheet:
    def __init__(self, path: Path, *, predictions: bool) -> None:
        self.path = path
        self.frame = read_table(path)
        self.is_structured = path.suffix.lower() in STRUCTURED
        self.strings = pl.DataFrame({one.name: flat(one).cast(pl.String) for one in self.frame})
        self.cells: dict[str, list[str | None]] = self.strings.to_dict(as_series=False)
        self.results = {
            field: name
            for field in (*RESULT_SCHEMA, EVIDENCE, POINTER)
            if (name := find_name(field, self.cells))
        }
        """The columns that are named as `analyze` names its own, by their plain names."""
        self.is_analysis = "polarity" in self.results and (
            len(self.results) > 3 or self.results["polarity"] != "polarity"
        )
        with located(str(path)):
            if self.is_analysis:
                self.roles, taken = self._roles_in_analysis(predictions)
            else:
                self.roles = find_roles(self.cells, predictions=predictions)
                taken = set(self.roles.columns)
        self._check_labels(predictions)
        self.text_column = self._find_text(
            pl.DataFrame([c for c in self.strings if c.name not in taken])
        )
        if self.text_column is None and not predictions:
            raise KhencheError(
                f"No column of {path} is clearly the review. Call it `text`. "
                f"The columns are: {listed(self.frame.columns)}."
            )
        self.texts = [text or "" for text in self.column(self.text_column)]
        self.others = [
            name
            for name in self.cells
            if name not in taken and name != self.text_column and parse_aspect(name) != NO_ASPECT
        ]

    def column(self, name: str | None) -> list[str | None]:
        return [None] * self.frame.height if name is None else self.cells[name]

    def parsed(self, name: str | None, parse: Callable[[str], Value]) -> Iterator[Value | None]:
        """Each cell of a column as a label, or `None`. A mistake is refused with its place."""
        for index, cell in enumerate(self.column(name)):
            try:
                yield None if cell is None or is_nothing(cell) else parse(cell)
            except KhencheError as error:
                raise KhencheError(f"{self.place(index)}, column {name!r}: {error}") from None

    def place(self, index: int) -> str:
        return place_of(self.path, index, self.frame.height, self.texts[index])

    def _roles_in_analysis(self, predictions: bool) -> tuple[Roles, set[str]]:
        """The roles, and every column that is the model's or holds labels that results replace."""
        names, polarity = list(self.cells), self.results["polarity"]
        opinions = self.results.get("opinions")
        added = [] if self.is_structured and opinions else names[names.index(polarity) :]
        added = [name for name in added if name not in self.results.values()]
        # People add notes among the aspect columns, and new aspects after them.
        last = names.index(opinions) if opinions else 0
        declared = [name for name in names[:last] if name in added and unprefixed(name).isupper()]
        cells = {name: self.cells[name] for name in added} | {"polarity": self.cells[polarity]}
        aspects = find_roles(cells, predictions=True, declared=declared).aspects

        domains = set(self.column(self.results.get("domain"))) - {"", None}
        looked = domains != {GENERAL} or set(self.column(opinions)) - {"[]", "", None}
        roles = Roles(polarity, lists=(opinions,) if opinions and looked else (), aspects=aspects)
        taken = {*self.results.values(), *aspects}
        with suppress(KhencheError):
            own = find_roles({name: self.cells[name] for name in names if name not in taken})
            taken.update(own.columns)
            if not predictions:
                roles = replace(roles, stars=own.stars, spam=own.spam)
        return roles, taken

    def _check_labels(self, predictions: bool) -> None:
        estimates = self.results.keys() & {"predicted_rating", "spam_probability"}
        if not self.roles.columns and not (predictions and estimates):
            raise KhencheError(
                f"{self.path} has no labels. Add a `polarity` column, or a column for each "
                "aspect, with positive, negative or neutral. "
                f"The columns are: {listed(self.frame.columns)}."
            )
        for name in self.roles.aspects:
            if re.fullmatch(r"(column \d+)?", plain(name)):
                raise KhencheError(
                    f"Column {self.frame.columns.index(name) + 1} of {self.path} holds labels and "
                    "has no header. Name it `polarity`, or after its aspect."
                )

    def _find_text(self, columns: pl.DataFrame) -> str | None:
        pointed = self.column(self.results.get(POINTER))[0]
        if pointed in columns.columns:
            return pointed
        if "text" in columns.columns and not self.is_analysis:
            return "text"
        with suppress(KhencheError):
            name = choose_review_column(columns)
            # The only column beside the labels may be an id.
            if names_review(name) or columns[name].str.contains(r"\pL\s+\pL").any():
                return name
        return None

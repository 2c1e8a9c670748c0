"""The report's options, checked against a table's columns."""

from collections.abc import Sequence
from typing import NamedTuple

from khenche.errors import KhencheError
from khenche.schema import LANGUAGES
from khenche.text import strip_accents

_COLUMNS_LISTED = 20


class Options(NamedTuple):
    group_by: str | None
    date: str | None
    stars: str | None
    lang: str

    def checked(self, columns: Sequence[str]) -> "Options":
        """The same options, with each column spelled as the table spells it."""
        lang = self.lang.strip().lower()
        if lang not in LANGUAGES:
            raise KhencheError(
                f"Unknown language {self.lang!r}. Give --lang {' or '.join(LANGUAGES)}."
            )
        return Options(
            _column(self.group_by, columns, "--group-by"),
            _column(self.date, columns, "--date"),
            _column(self.stars, columns, "--stars"),
            lang,
        )


def plain(name: str) -> str:
    """A column's name without its case, accents and spacing."""
    return " ".join(strip_accents(name).casefold().split())


def _column(name: str | None, columns: Sequence[str], option: str) -> str | None:
    if name is None or name in columns:
        return name
    alike = [column for column in columns if plain(column) == plain(name)]
    if len(alike) == 1:
        return alike[0]
    listed = ", ".join(map(repr, columns[:_COLUMNS_LISTED]))
    more = ", …" if len(columns) > _COLUMNS_LISTED else ""
    raise KhencheError(f"There is no column {name!r} for {option}. Choose from: {listed}{more}.")

"""Which columns of a table khenche wrote, after people have moved, deleted and added some."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import polars as pl

from khenche.columns import PREFIX, RESULT_SCHEMA
from khenche.domains import aspect_name
from khenche.schema import LANGUAGES
from khenche.tables.cells import as_text
from khenche.tables.labels import (
    is_nothing,
    is_polarity,
    parse_aspect,
    resembles_polarity,
    spelling,
)
from khenche.tables.layout import (
    CHECKSUM,
    COMPARED,
    COMPARISONS,
    EVIDENCE,
    POINTER,
    QUOTED,
    TOPICS,
    Layout,
    find_name,
    unprefixed,
)
from khenche.tables.results.checksum import CHECKSUM_FORM
from khenche.tables.results.spreadsheet import PACKED

_LAYOUTS = [Layout("", (), lang=lang) for lang in LANGUAGES]
_LIST = rf"^(\[(\]|\s*\{{)|{PACKED})"
_SAMPLE = 200


@dataclass(frozen=True)
class ResultHeaders:
    columns: list[str]
    fields: dict[str, str]
    """The column of each of ours that is there, but for aspects and topics."""
    layout: Layout
    typed: bool
    """JSON and Parquet have lists, and no cells to correct."""

    @property
    def added(self) -> list[str]:
        """A spreadsheet's other columns from the first of ours on."""
        later = [] if self.typed else self.columns[self.columns.index(self.fields["polarity"]) :]
        return [name for name in later if name not in self.fields.values()]

    def topics(self, names: Iterable[str]) -> dict[str, str]:
        """The column of each named topic."""
        added, marked = self.added, self.layout.marked_topic
        found = {name: find_name(marked(name), added) or find_name(name, added) for name in names}
        return {name: column for name, column in found.items() if column}

    def aspects(self, frame: pl.DataFrame, known: Mapping[str, str]) -> dict[str, str]:
        """The column of each aspect: of the `known` ones, given with their domain, and new ones."""
        headers = {aspect: aspect for aspect in known}
        if self.layout.lang == "vi":
            headers |= {aspect_name(a, "vi", known[a]): a for a in reversed([*known])}
        end = self.fields.get(CHECKSUM) or self.fields.get("opinions") or self.fields["polarity"]
        aspects: dict[str, str] = {}
        for name in filter(frame.columns.__contains__, self.added):
            aspect = headers.get(unprefixed(name)) or parse_aspect(unprefixed(name))
            among = self.columns.index(name) < self.columns.index(end)
            if aspect in headers or _holds_sides(frame[name], among=among):
                aspects.setdefault(aspect, name)
        if not aspects.keys().isdisjoint(headers):
            # People move the aspects that they check to the left, beside the review.
            for header, aspect in headers.items():
                if moved := find_name(header, frame.columns):
                    aspects.setdefault(aspect, moved)
        return aspects


def find_result_headers(frame: pl.DataFrame, *, typed: bool) -> ResultHeaders | None:
    """`None` if the table holds no results."""
    candidates = [
        ResultHeaders(frame.columns, fields, layout, typed)
        for layout in _LAYOUTS
        if _are_results(fields := _fields(frame, layout, typed), layout)
    ]
    # Results that were analysed again have the later ones on the right.
    return max(candidates, key=lambda one: one.columns.index(one.fields["polarity"]), default=None)


def _fields(frame: pl.DataFrame, layout: Layout, typed: bool) -> dict[str, str]:
    optional = (TOPICS, COMPARISONS)
    quoting = () if typed else (EVIDENCE, COMPARED, *QUOTED)
    codes = (*RESULT_SCHEMA, POINTER, CHECKSUM, *optional, *quoting)
    fields = {c: name for c in codes if (name := find_name(layout.word(c), frame.columns))}
    # Not every results file has these, so a column of such a name may be the user's.
    forms = dict.fromkeys(("remarks", *optional), _LIST) | {CHECKSUM: CHECKSUM_FORM}
    for code in forms.keys() & fields.keys():
        if not as_text(frame[fields[code]]).str.contains(forms[code]).any():
            del fields[code]
    theirs = frame.columns[: frame.columns.index(fields.get("polarity", frame.columns[0]))]
    unsure = (*optional, COMPARED, *(() if CHECKSUM in fields else QUOTED))
    return {code: name for code, name in fields.items() if code not in unsure or name not in theirs}


def _are_results(fields: dict[str, str], layout: Layout) -> bool:
    if "polarity" not in fields or fields["polarity"].startswith(PREFIX):
        return "polarity" in fields
    # Both languages share the columns that nobody reads.
    own = [code for code in fields if layout.lang != "vi" or layout.word(code) != code]
    return len(own) > 3 and not {"domain", EVIDENCE, CHECKSUM}.isdisjoint(fields)


def _holds_sides(column: pl.Series, *, among: bool) -> bool:
    """Whether a column is an aspect's, not one of notes. `among` is among those that we wrote."""
    counts = as_text(column).drop_nulls().value_counts(sort=True, name="\0").head(_SAMPLE).rows()
    cells = {cell: count for cell, count in counts if not is_nothing(cell)}
    if not cells:
        return among
    # A low bar, so that a column with many slips is refused rather than passed over.
    if sum(cells[cell] for cell in filter(resembles_polarity, cells)) >= 0.3 * sum(cells.values()):
        return True
    signed = "-1" in map(spelling, cells)
    return all(map(is_polarity, cells)) and (signed or (among and column.name.isupper()))

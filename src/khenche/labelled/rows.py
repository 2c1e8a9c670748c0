"""From the rows of a labelled table to its reviews."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import polars as pl

from khenche.errors import KhencheError
from khenche.labelled.example import Example, Passage
from khenche.labelled.label_columns import LabelColumns, parse_spam, parse_stars
from khenche.labelled.lists import OVERALL, parse_list
from khenche.schema import Opinion
from khenche.tables.label_cells import Place, Value, parse_column
from khenche.tables.labels import (
    POLARITY_CHOICES,
    parse_aspect,
    parse_polarity,
    parse_sides,
    split_list,
)
from khenche.text import is_blank


class LabelledRow(NamedTuple):
    number: int
    """The index of the review's first record in the file."""
    example: Example
    details: Sequence[Opinion] = ()
    """Its opinions, with any offsets and confidences that the file gives."""


@dataclass
class RowReader:
    frame: pl.DataFrame
    columns: LabelColumns
    place: Place
    typed: bool
    """JSON and Parquet can tell no opinions from no labels."""
    names: dict[str, str] = field(default_factory=dict)
    """Each spelling of an aspect that was met, with its id."""

    def read(self, texts: Sequence[str]) -> list[LabelledRow]:
        columns, rows = self.columns, []
        listed = self._listed()
        # A column that lists only overall polarities says nothing of aspects.
        kinds = {one.aspect == OVERALL for labels in listed for one in labels or ()}
        has_aspects = bool(columns.aspects) or kinds != {True}
        cells = zip(
            texts,
            self._parsed(columns.polarity, parse_polarity),
            listed,
            self._parsed(columns.stars, parse_stars),
            self._parsed(columns.spam, parse_spam),
            strict=True,
        )
        for number, (text, polarity, labels, stars, spam) in enumerate(cells):
            overall = [one.polarity for one in labels or () if one.aspect == OVERALL]
            polarity = polarity or next(iter(overall), None)
            opinions = [self._placed(one, text) for one in labels or () if one.aspect != OVERALL]
            # With its polarity empty too, nobody has come to this row yet.
            untouched = (columns.polarity or True in kinds) and not (polarity or opinions)
            is_labelled = has_aspects and labels is not None and (self.typed or not untouched)
            pairs = (*dict.fromkeys((one.aspect, one.polarity) for one in opinions),)
            passages = tuple(
                Passage(one.start, one.end, one.aspect, one.polarity)
                for one in opinions
                if one.start is not None and one.end
            )
            example = Example(text, polarity, pairs if is_labelled else None, passages, stars, spam)
            rows.append(LabelledRow(number, example, opinions))
        return self._gathered(rows) if columns.aspect else rows

    def _parsed(self, name: str | None, parse: Callable[[str], Value]) -> list[Value | None]:
        if name is None:
            return [None] * self.frame.height
        return parse_column(self.frame[name], parse, self.place)

    def _id(self, name: str) -> str:
        return self.names.setdefault(name, parse_aspect(name))

    def _listed(self) -> list[list[Opinion] | None]:
        """Each row's labels. An aspect's cell counts above a list, being what people correct."""
        columns, own = self.columns, set(map(parse_aspect, self.frame.columns))
        empty_means_none = columns.aspects or (columns.lists and not self.typed)
        rows: list[list[Opinion] | None] = [[] if empty_means_none else None] * self.frame.height
        for name in columns.lists:
            for row, labels in enumerate(self._parsed(name, parse_list)):
                if labels is not None or self.frame[row, name] is not None:
                    rows[row] = [*(rows[row] or ()), *(labels or ())]
        if not columns.aspects:
            return rows
        stated = [[one for one in row or () if parse_aspect(one.aspect) not in own] for row in rows]
        for name in columns.aspects:
            aspect = self._id(name)
            for row, sides in enumerate(self._parsed(name, parse_sides)):
                for side in sides or ():
                    same = [
                        o
                        for o in rows[row] or ()
                        if (parse_aspect(o.aspect), o.polarity) == (aspect, side)
                    ]
                    stated[row] += same or [Opinion(name, side)]
        return [*stated]

    def _placed(self, label: Opinion, text: str) -> Opinion:
        """With its aspect's id, and offsets that lie in the text."""
        aspect, start, end = self._id(label.aspect), label.start, label.end
        if start is not None and label.evidence:  # Browsers count an emoji as two characters.
            spans = (found.span() for found in re.finditer(re.escape(label.evidence), text))
            start, end = min(
                spans, key=lambda span: abs(span[0] - (label.start or 0)), default=(start, end)
            )
        if start is None or end is None or not text[start:end]:
            return Opinion(aspect, label.polarity, label.confidence)
        words = text[start:end]
        return Opinion(aspect, label.polarity, label.confidence, start, start + len(words), words)

    def _gathered(self, rows: Sequence[LabelledRow]) -> list[LabelledRow]:
        """Join the rows of one review, in a table that gives each opinion a row."""
        reviews: list[LabelledRow] = []
        by_text: dict[str, int] = {}
        last = None
        for (row, example, _), aspects in zip(rows, self._named_aspects(), strict=True):
            if aspects and not example.polarity:
                raise KhencheError(
                    f"{self.place(row)}: {aspects[0]} has no polarity. "
                    f"Choose from: {POLARITY_CHOICES}."
                )
            if example.polarity:
                pairs = (*dict.fromkeys((aspect, example.polarity) for aspect in aspects),)
                example = replace(
                    example, polarity=None if pairs else example.polarity, opinions=pairs
                )
            # Merged cells leave the text in a review's first row alone.
            earlier = last if aspects and is_blank(example.text) else by_text.get(example.text)
            joined = None if earlier is None else _joined(reviews[earlier].example, example)
            if earlier is not None and joined:
                reviews[earlier], last = reviews[earlier]._replace(example=joined), earlier
            else:
                by_text[example.text] = last = len(reviews)
                reviews.append(LabelledRow(row, example))
        # Where every text has one aspect, its row's polarity is that of the whole text too.
        if sum(len(review.example.opinions or ()) > 1 for review in reviews) <= len(reviews) / 50:
            for index, (row, example, _) in enumerate(reviews):
                if not example.polarity and example.opinions and len(example.opinions) == 1:
                    reviews[index] = LabelledRow(
                        row, replace(example, polarity=example.opinions[0][1])
                    )
        return reviews

    def _named_aspects(self) -> Iterator[list[str]]:
        """Each row's aspects. A comma divides them only if the parts are aspects elsewhere too."""
        cells = [cell or [] for cell in self._parsed(self.columns.aspect, split_list)]
        whole = {parse_aspect(name) for cell in cells for name in cell}
        for cell in cells:
            aspects = []
            for name in cell:
                parts = name.split(",")
                aspects += parts if whole.issuperset(map(parse_aspect, parts)) else [name]
            yield list(map(self._id, aspects))


def _joined(first: Example, second: Example) -> Example | None:
    """Both rows as one review, unless they label the same thing: then they are two reviews."""
    if first.opinions is None or second.opinions is None or (first.polarity and second.polarity):
        return None
    if dict(first.opinions).keys() & dict(second.opinions) and not is_blank(second.text):
        return None
    opinions = (*dict.fromkeys(first.opinions + second.opinions),)
    return replace(first, polarity=first.polarity or second.polarity, opinions=opinions)

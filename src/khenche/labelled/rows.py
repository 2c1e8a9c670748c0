"""From the rows of a labelled table to its reviews."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from khenche.errors import KhencheError
from khenche.labelled.example import Example, Passage
from khenche.labelled.labels import (
    POLARITY_CHOICES,
    distinct,
    parse_aspect,
    parse_polarity,
    parse_spam,
    parse_stars,
    split_list,
)
from khenche.labelled.lists import parse_list
from khenche.labelled.sheet import Sheet
from khenche.schema import Opinion, Polarity
from khenche.tables.layout import unprefixed
from khenche.text import is_blank


class Review(NamedTuple):
    row: int
    """The index of its first record in the file."""
    example: Example
    details: Sequence[Opinion] = ()
    """Its opinions, with any offsets and confidences that the file gives."""


def read_reviews(sheet: Sheet) -> list[Review]:
    roles = sheet.roles
    rows = zip(
        sheet.texts,
        sheet.parsed(roles.polarity, parse_polarity),
        _opinions(sheet),
        sheet.parsed(roles.stars, parse_stars),
        sheet.parsed(roles.spam, parse_spam),
        strict=True,
    )
    reviews = []
    for row, (text, polarity, opinions, stars, spam) in enumerate(rows):
        if roles.polarity and not (polarity or opinions or sheet.is_structured):
            opinions = None  # Nobody has come to this row yet.
        pairs = None if opinions is None else distinct((o.aspect, o.polarity) for o in opinions)
        # A model's evidence is not a person's mark.
        passages = () if sheet.is_analysis or not opinions else _passages(text, opinions)
        example = Example(text, polarity, pairs, passages, stars, spam)
        reviews.append(Review(row, example, opinions or ()))
    return _gathered(sheet, reviews) if roles.aspect else reviews


def _opinions(sheet: Sheet) -> list[list[Opinion] | None]:
    """Each row's opinions. Aspect cells count above a list, since those are what people correct."""
    empty_means_none = sheet.roles.aspects or (sheet.roles.lists and not sheet.is_structured)
    rows: list[list[Opinion] | None] = [[] if empty_means_none else None for _ in sheet.texts]
    for name in sheet.roles.lists:
        for row, listed in enumerate(sheet.parsed(name, parse_list)):
            if listed is not None or sheet.cells[name][row] is not None:
                rows[row] = [*(rows[row] or ()), *(listed or ())]
    if not sheet.roles.aspects:
        return rows
    # In an analysis, a column that is gone took its aspect with it.
    own = {parse_aspect(name) for name in sheet.cells}
    stated = [[o for o in row or () if not (sheet.is_analysis or o.aspect in own)] for row in rows]
    for name in sheet.roles.aspects:
        aspect = parse_aspect(unprefixed(name))
        for row, polarities in enumerate(sheet.parsed(name, _polarities)):
            for polarity in polarities or ():
                same = [o for o in rows[row] or () if (o.aspect, o.polarity) == (aspect, polarity)]
                stated[row] += same or [Opinion(aspect, polarity)]
    return [*stated]


def _polarities(cell: str) -> list[Polarity]:
    return [parse_polarity(label) for label in split_list(cell)]


def _passages(text: str, opinions: Sequence[Opinion]) -> tuple[Passage, ...]:
    # A few of UIT-ViSD4SA's passages run past the end of their text.
    return tuple(
        Passage(one.start, min(one.end, len(text)), one.aspect, one.polarity)
        for one in opinions
        if one.start is not None and one.end is not None and one.start < min(one.end, len(text))
    )


def _gathered(sheet: Sheet, rows: Sequence[Review]) -> list[Review]:
    """Join the rows of one review, in a table that gives each opinion a row."""
    reviews: list[Review] = []
    by_text: dict[str, int] = {}
    last = None
    for (row, example, _), aspects in zip(rows, _named_aspects(sheet), strict=True):
        if aspects and not example.polarity:
            raise KhencheError(
                f"{sheet.place(row)}: {aspects[0]} has no polarity. "
                f"Choose from: {POLARITY_CHOICES}."
            )
        if example.polarity:
            pairs = distinct((aspect, example.polarity) for aspect in aspects)
            example = replace(example, polarity=None if pairs else example.polarity, opinions=pairs)
        # Merged cells leave the text in a review's first row alone.
        earlier = last if aspects and is_blank(example.text) else by_text.get(example.text)
        joined = None if earlier is None else _joined(reviews[earlier].example, example)
        if earlier is not None and joined:
            reviews[earlier], last = reviews[earlier]._replace(example=joined), earlier
        else:
            by_text[example.text] = last = len(reviews)
            reviews.append(Review(row, example))
    # Where every text has one aspect, its row's polarity is that of the whole text too.
    if sum(len(review.example.opinions or ()) > 1 for review in reviews) <= len(reviews) / 50:
        for index, (row, example, _) in enumerate(reviews):
            if not example.polarity and example.opinions and len(example.opinions) == 1:
                reviews[index] = Review(row, replace(example, polarity=example.opinions[0][1]))
    return reviews


def _joined(first: Example, second: Example) -> Example | None:
    """Both rows as one review, unless they label the same thing: then they are two reviews."""
    if first.opinions is None or second.opinions is None or (first.polarity and second.polarity):
        return None
    if dict(first.opinions).keys() & dict(second.opinions) and not is_blank(second.text):
        return None
    opinions = distinct(first.opinions + second.opinions)
    return replace(first, polarity=first.polarity or second.polarity, opinions=opinions)


def _named_aspects(sheet: Sheet) -> Iterator[list[str]]:
    """Each row's aspects. A comma divides them only if the parts are aspects elsewhere too."""
    cells = [split_list(cell or "") for cell in sheet.column(sheet.roles.aspect)]
    names = {parse_aspect(name) for cell in cells for name in cell}
    for cell in cells:
        aspects = []
        for name in map(parse_aspect, cell):
            parts = [part.strip() for part in name.split(",")]
            aspects += parts if names.issuperset(parts) else [name]
        yield aspects

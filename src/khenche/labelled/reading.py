"""Read a labelled file, whatever its format."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain
from pathlib import Path

import polars as pl

from khenche.errors import KhencheError
from khenche.labelled.example import Example
from khenche.labelled.labels import KNOWN_ASPECTS, plain
from khenche.labelled.places import STRUCTURED, WORKBOOKS, text_source
from khenche.labelled.rows import Review, read_reviews
from khenche.labelled.sheet import Sheet
from khenche.labelled.vlsp import parse_campaign_file
from khenche.tables.delimited import find_shape
from khenche.tables.review_column import listed
from khenche.tables.source import Source
from khenche.text import is_blank


@dataclass(frozen=True)
class LabelledFile:
    path: Path
    reviews: list[Review]
    """Blank ones too."""
    sheet: Sheet | None
    """`None` in a campaign's text layout."""

    @property
    def examples(self) -> list[Example]:
        return [review.example for review in self.reviews if not is_blank(review.example.text)]

    @property
    def notes(self) -> list[str]:
        """What a command should say about how the file was read."""
        notes = []
        if self.sheet and self.sheet.is_analysis:
            notes.append(f"{self.path} is an output of `analyze`: its results are the labels.")
        elif self.sheet and self.sheet.others:
            notes.append(f"{self.path}: not read as labels: {listed(self.sheet.others)}.")
        if blank := len(self.reviews) - len(self.examples):
            notes.append(f"{self.path}: {blank:,} blank review(s) left out.")
        if bare := sum(example == Example(example.text) for example in self.examples):
            notes.append(f"{self.path}: {bare:,} review(s) have no labels.")
        return notes

    def place(self, review: Review) -> str:
        return (
            self.sheet.place(review.row) if self.sheet else f"{self.path}, record {review.row + 1}"
        )


def read_labelled(path: str | os.PathLike[str]) -> list[Example]:
    """A file's reviews with their labels, in order. Blank reviews are left out."""
    return open_labelled(Path(path)).examples


def open_labelled(path: Path) -> LabelledFile:
    """Like `read_labelled`, with what else is known about the file."""
    file = read_file(path, predictions=False)
    if not file.examples:
        raise KhencheError(f"{path} has no reviews, only labels. Give each label its text.")
    _refuse_slips(file)
    return file


def read_file(path: Path, *, predictions: bool) -> LabelledFile:
    """Predictions may lack their texts, and their column may stand beside a copy of the gold."""
    is_table = path.suffix.lower() in (".csv", ".tsv", *STRUCTURED, *WORKBOOKS)
    if not is_table and path.is_file() and _is_campaign_file(source := text_source(path)):
        lines = (line.rstrip("\r\n") for line in chain.from_iterable(source.blocks()))
        examples = parse_campaign_file(lines, path)
        return LabelledFile(path, [Review(*numbered) for numbered in enumerate(examples)], None)
    sheet = Sheet(path, predictions=predictions)
    return LabelledFile(path, read_reviews(sheet), sheet)


def other_columns(files: Sequence[LabelledFile]) -> pl.DataFrame | None:
    """The columns that are neither review nor label, with a row for each of the files' examples."""
    names = dict.fromkeys(name for file in files if file.sheet for name in file.sheet.others)
    frames = []
    for file in files:
        rows = [review.row for review in file.reviews if not is_blank(review.example.text)]
        columns = {name: pl.repeat(None, len(rows), eager=True) for name in names}
        if sheet := file.sheet:
            # Several files may give one column different types, and text holds them all.
            source = sheet.frame if len(files) == 1 else sheet.strings
            columns |= {name: source[name].gather(rows) for name in sheet.others}
        frames.append(pl.DataFrame(columns))
    return pl.concat(frames, how="vertical_relaxed") if names else None


def _is_campaign_file(source: Source) -> bool:
    """Whether a text file is in a campaign's layout, and not a table under another suffix."""
    lines = [line.strip() for line in source.head if line.strip()]
    if not lines or re.match(r'\{\s*"|\[\s*\{', lines[0]):
        return False
    shape = find_shape(source)
    is_table = (shape.names_review or shape.separator == "\t") and shape.regularity > 0.9
    return not (is_table and shape.width > 1)


def _refuse_slips(file: LabelledFile) -> None:
    """Aspects come from the data, so a mistyped one shows only as a rare twin of a common one."""
    if file.sheet and file.sheet.roles.aspects:
        return
    counts = Counter(aspect for example in file.examples for aspect, _ in example.opinions or ())
    common = {plain(aspect): aspect for aspect, count in counts.most_common(200) if count >= 10}
    for aspect, count in counts.items():
        if count > 2 or aspect in KNOWN_ASPECTS or re.search(r"\d|\b\w$", plain(aspect)):
            continue
        if twins := get_close_matches(plain(aspect), common, n=1, cutoff=0.88):
            review = next(one for one in file.reviews if aspect in dict(one.example.opinions or ()))
            raise KhencheError(
                f"{file.place(review)}: the aspect {aspect!r} looks like a slip for "
                f"{common[twins[0]]!r}. Correct it, or name it more distinctly. "
                f"The file's aspects are: {', '.join(common.values())}."
            )

"""From a raw export to a project that is ready to serve."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from khenche.analyzer import MAX_CHARACTERS
from khenche.annotate.database import Settings, new_project
from khenche.annotate.dealing import deal
from khenche.annotate.people import add_people
from khenche.errors import KhencheError, Note
from khenche.tables.reading import load_table
from khenche.tables.review_text import find_reviews
from khenche.tables.source import ReadOptions
from khenche.text import is_blank, words


@dataclass(frozen=True)
class Imported:
    notes: list[Note]
    reviews: int
    blank: int
    copies: int
    overlap: int


def create_project(
    source: Path,
    path: Path,
    settings: Settings,
    *,
    annotators: Sequence[str],
    checker: str | None = None,
    overlap: int | None = None,
    reading: ReadOptions,
    seed: int = 0,
) -> Imported:
    """Shuffle a file's distinct reviews, and deal them to the annotators."""
    if path.exists():
        raise KhencheError(f"{path} exists, and a project never replaces a file. Use another name.")
    if not path.resolve().parent.is_dir():
        raise KhencheError(f"The folder {path.parent} does not exist. Create it first.")
    table = load_table(source, reading)
    text = find_reviews(table, reading.columns)
    written = [row for row in enumerate(text.of(table.frame), 1) if not is_blank(row[1])]
    reviews = _distinct(written)
    if not reviews:
        raise KhencheError(f"Every review in {source} is blank. Name their column with --column.")
    overlap = _overlap(overlap, len(reviews), len(annotators))
    random.Random(seed).shuffle(reviews)
    with new_project(path, settings) as db:
        add_people(db, annotators, checker)
        db.executemany("INSERT INTO reviews (number, text) VALUES (?, ?)", reviews)
        deal(db, len(annotators), overlap)
    blank, copies = table.height - len(written), len(written) - len(reviews)
    # A project has no added column to point to.
    notes = [note for note in (*table.notes, *text.notes) if note.code != "text_column"]
    return Imported(notes, len(reviews), blank, copies, overlap)


def _distinct(rows: Sequence[tuple[int, str]]) -> list[tuple[int, str]]:
    """The first of the reviews that the model would read alike. Emoji and punctuation count."""
    first: dict[str, tuple[int, str]] = {}
    for number, text in rows:
        if len(text) > MAX_CHARACTERS:
            raise KhencheError(
                f"Review {number} has more than {MAX_CHARACTERS:,} characters. Split or remove it."
            )
        first.setdefault(" ".join(words(text)), (number, text))
    return list(first.values())


def _overlap(asked: int | None, reviews: int, annotators: int) -> int:
    if annotators == 1:
        if asked:
            raise KhencheError("An overlap needs two annotators or more. Leave out --overlap.")
        return 0
    return min(100, max(reviews // 10, 1)) if asked is None else min(asked, reviews)

"""Read a labelled file, whatever its format."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from khenche.errors import KhencheError, listed
from khenche.labelled.example import Example
from khenche.labelled.label_columns import LabelColumns, find_label_columns
from khenche.labelled.label_studio import read_tasks
from khenche.labelled.rows import LabelledRow, RowReader
from khenche.schema import GENERAL, POLARITIES
from khenche.tables.cells import as_text
from khenche.tables.column_names import find_column, names_review
from khenche.tables.label_cells import pairs_by_row
from khenche.tables.labels import (
    KNOWN_ASPECTS,
    located,
    parse_aspect,
    spelling,
    typed_names,
)
from khenche.tables.layout import aspect_sides, each
from khenche.tables.reading import load_table
from khenche.tables.results import Results, parse_results
from khenche.tables.results.headers import ResultHeaders, find_result_headers
from khenche.tables.review_column import choose_review_columns
from khenche.tables.review_text import find_reviews
from khenche.tables.source import ReadOptions
from khenche.tables.table import Table
from khenche.tables.vlsp import find_campaign, read_entries
from khenche.text import is_blank

# What the readers of tables say for `analyze` alone.
_ANALYSIS_NOTES = ("vlsp", "several_sources")


@dataclass(frozen=True)
class LabelledFile:
    path: Path
    table: Table
    rows: list[LabelledRow]
    """Blank reviews too."""
    text_columns: Sequence[str] = ()
    others: dict[str, pl.Series] = field(default_factory=dict)
    """The columns that are neither review nor label."""
    aspect_names: dict[str, str] = field(default_factory=dict)
    """As the team typed them, by id."""
    notes: list[str] = field(default_factory=list)
    results: Results | None = None
    """Where the file is an output of `analyze`."""
    lists_aspects: bool = False
    """Whether aspects are typed again in each row, and not once above a column."""

    @cached_property
    def written(self) -> list[LabelledRow]:
        return [row for row in self.rows if not is_blank(row.example.text)]

    @property
    def examples(self) -> list[Example]:
        return [row.example for row in self.written]

    def place(self, index: int) -> str:
        return _place(self.table, index)


def read_labelled(path: str | os.PathLike[str]) -> list[Example]:
    """A file's reviews with their labels, in order. Blank reviews are left out."""
    return open_labelled(Path(path)).examples


def open_labelled(path: Path, options: ReadOptions | None = None) -> LabelledFile:
    """Like `read_labelled`, with what else is known about the file, and notes for the user."""
    file = read_file(path, options)
    if not file.written:
        raise KhencheError(f"{path} has no reviews, only labels. Give each label its text.")
    if file.text_columns:
        find_reviews(file.table, file.text_columns)  # refuses garbled text
    if file.lists_aspects:
        _refuse_slips(file)
    notes = [*(note for note in file.table.notes if note.code not in _ANALYSIS_NOTES), *file.notes]
    if file.results:
        notes.append(f"{path} is an output of `analyze`: its results are the labels.")
    elif others := [name for name in file.others if name != file.table.source_column]:
        notes.append(f"{path}: not read as labels: {listed(others)}.")
    if blank := len(file.rows) - len(file.written):
        notes.append(f"{path}: {blank:,} blank review(s) left out.")
    if bare := sum(example == Example(example.text) for example in file.examples):
        notes.append(f"{path}: {bare:,} review(s) have no labels.")
    if len(file.table.parts) > 1:
        notes.insert(0, f"{path}: reading {listed([part.label for part in file.table.parts])}.")
    return replace(file, notes=notes)


def read_file(
    path: Path, options: ReadOptions | None = None, *, predictions: bool = False
) -> LabelledFile:
    """Predictions may lack their texts, and their column may stand beside a copy of the gold."""
    table, asked = load_table(path, options), options.columns if options else ()
    if any(part.source.vlsp_format for part in table.parts):
        return _campaign_file(path, table)
    if headers := find_result_headers(table.frame, typed=table.typed):
        return _results_file(path, table, headers, asked)
    if path.suffix.lower() == ".txt" and table.frame.width == 1:
        return _class_file(path, table)
    return _table_file(path, table, asked, predictions)


def other_columns(files: Sequence[LabelledFile]) -> pl.DataFrame | None:
    """The columns that are neither review nor label, with a row for each of the files' examples."""
    names = dict.fromkeys(name for file in files for name in file.others)
    frames = []
    for file in files:
        rows = [row.number for row in file.written]
        absent = pl.repeat(None, len(rows), eager=True)
        # Several files may give one column different types, and text holds them all.
        own = {
            n: (as_text(one) if files[1:] else one).gather(rows) for n, one in file.others.items()
        }
        frames.append(pl.DataFrame({name: own.get(name, absent) for name in names}))
    return pl.concat(frames, how="vertical_relaxed") if names else None


def aspect_names(files: Sequence[LabelledFile]) -> dict[str, str]:
    """The aspects as the team typed them, by id. An earlier file's spelling wins."""
    return {aspect: name for file in reversed(files) for aspect, name in file.aspect_names.items()}


def _campaign_file(path: Path, table: Table) -> LabelledFile:
    rows: list[LabelledRow] = []
    names: dict[str, None] = {}
    for source in (part.source for part in table.parts):
        if not source.path.is_file() or not (campaign := find_campaign(source)):
            raise KhencheError(f"{source} cannot be read with {path}. Name each file by itself.")
        for entry in read_entries(source, campaign):
            names |= dict.fromkeys(name for name, _ in entry.pairs or ())
            pairs = (*dict.fromkeys((parse_aspect(a), side) for a, side in entry.pairs or ()),)
            example = Example(entry.text, entry.polarity, None if entry.pairs is None else pairs)
            rows.append(LabelledRow(len(rows), example))
    return LabelledFile(path, table, rows, ["text"], {}, typed_names(names), lists_aspects=True)


def _class_file(path: Path, table: Table) -> LabelledFile:
    """VLSP 2016's training data has a file of comments for each polarity."""
    named = [name for name in POLARITIES if name in re.findall("[a-z]+", path.stem.lower())]
    if len(named) != 1:
        raise KhencheError(
            f"{path} has no labels. A .txt file needs VLSP blocks (#1, the review, its "
            "{ASPECT, polarity} pairs), or a line with POS, NEG or NEU under each comment."
        )
    texts = enumerate(table.frame.to_series())
    rows = [LabelledRow(n, Example(text.strip(), named[0])) for n, text in texts if text]
    return LabelledFile(path, table, rows, table.frame.columns)


def _results_file(
    path: Path, table: Table, headers: ResultHeaders, asked: tuple[str, ...]
) -> LabelledFile:
    """The labels are what the user saw and could correct: the cells, or else the opinions."""
    place = partial(_place, table)
    read = parse_results(table.frame, headers, place, asked)
    found, others = read.results, {one.name: one for one in read.frame}
    sides = each(found, "opinions") if table.typed else aspect_sides(found)
    pairs = pairs_by_row(sides["row", "aspect", "polarity"])
    topics = [] if read.topics is None else read.topics.rows()
    for row, name, side in topics:
        pairs[row].append((parse_aspect(name), side))
    has_aspects = bool(pairs) or (found["domain"] != GENERAL).any()
    texts = _joined_texts(others, filter(None, [read.text_column]), found.height)
    own = LabelColumns()
    with suppress(KhencheError):
        own = find_label_columns(others)
    # The file's own stars and spam marks are read, and its other labels give way.
    reader = RowReader(
        table.frame, LabelColumns(stars=own.stars, spam=own.spam), place, table.typed
    )
    rows = []
    for row, polarity in zip(reader.read(texts), found["polarity"], strict=True):
        opinions = (*dict.fromkeys(pairs[row.number]),)
        is_labelled = has_aspects and (polarity or opinions or not found["polarity"].count())
        example = replace(
            row.example, polarity=polarity, opinions=opinions if is_labelled else None
        )
        rows.append(row._replace(example=example))
    others = {name: one for name, one in others.items() if name not in own.names}
    names = typed_names(name for _, name, _ in topics) | read.aspect_names
    return LabelledFile(path, table, rows, (), others, names, results=read)


def _table_file(path: Path, table: Table, asked: Sequence[str], predictions: bool) -> LabelledFile:
    frame, place = table.frame, partial(_place, table)
    if tasks := read_tasks(frame, place):
        frame = tasks.data.hstack(tasks.answers)
    text_columns = [
        find_column(name.removeprefix("data.") if tasks else name, frame.columns) for name in asked
    ]
    candidates = {
        c.name: c for c in (tasks.answers if tasks else frame) if c.name not in text_columns
    }
    with located(str(path)):
        columns = find_label_columns(candidates, predictions=predictions)
    estimates = predictions and {"predicted_rating", "spam_probability"} & {*frame.columns}
    if not (columns.names or estimates):
        raise KhencheError(
            f"{path} has no labels. Add a `polarity` column, or a column for each aspect, with "
            f"positive, negative or neutral. The columns are: {listed(frame.columns)}."
        )
    others = {c.name: c for c in frame if c.name not in columns.names}
    text_columns = text_columns or _text_columns(others, path, needed=not predictions)
    texts = _joined_texts(others, text_columns, frame.height)
    reader = RowReader(frame, columns, place, table.typed and not tasks)
    rows, notes = reader.read(texts), []
    if tasks:
        text_columns = [f"data.{name}" for name in text_columns]
        rows = [
            LabelledRow(r.number, Example(r.example.text)) if r.number in tasks.unanswered else r
            for r in rows
        ]
        notes += [
            f"{path}: people disagree on {tasks.disputed:,} review(s). Each gets its most frequent "
            "annotation, or the latest. A ground truth in Label Studio overrules that."
        ] * bool(tasks.disputed)
    names = typed_names(reader.names)
    return LabelledFile(
        path, table, rows, text_columns, others, names, notes, lists_aspects=not columns.aspects
    )


def _joined_texts(columns: dict[str, pl.Series], names: Iterable[str], height: int) -> list[str]:
    """Take the reviews out of `columns`, exactly as typed, since offsets may refer to them."""
    cells = [as_text(columns.pop(name)).to_list() for name in dict.fromkeys(names)]
    return ["\n".join(filter(None, row)) for row in zip(*cells, strict=True)] or [""] * height


def _text_columns(columns: dict[str, pl.Series], path: Path, *, needed: bool) -> list[str]:
    if "text" in columns:
        return ["text"]
    with suppress(KhencheError):
        frame = pl.DataFrame({name: as_text(one) for name, one in columns.items()})
        chosen = choose_review_columns(frame)
        # The only column beside the labels may be an id.
        if names_review(chosen[0]) or frame[chosen[0]].str.contains(r"\pL\s+\pL").any():
            return chosen
    if needed:
        raise KhencheError(
            f"No column of {path} is clearly the review. Call it `text`, or name it with --column. "
            f"The columns are: {listed([*columns])}."
        )
    return []


def _place(table: Table, index: int) -> str:
    place, record = table.place(index), f"record {index + 1}"
    return place if place.endswith(record) else f"{place} ({record})"


def _refuse_slips(file: LabelledFile) -> None:
    """Aspects come from the data, so a mistyped one shows only as a rare twin of a common one."""
    counts = Counter(aspect for example in file.examples for aspect, _ in example.opinions or ())
    common = {spelling(aspect): aspect for aspect, count in counts.most_common(200) if count >= 10}
    for aspect, count in counts.items():
        if count > 2 or aspect in KNOWN_ASPECTS or re.search(r"\d|\b\w$", spelling(aspect)):
            continue
        if twins := get_close_matches(spelling(aspect), common, n=1, cutoff=0.88):
            row = next(one for one in file.rows if aspect in dict(one.example.opinions or ()))
            raise KhencheError(
                f"{file.place(row.number)}: the aspect {aspect!r} looks like a slip for "
                f"{common[twins[0]]!r}. Correct it, or name it more distinctly. "
                f"The file's aspects are: {', '.join(common.values())}."
            )

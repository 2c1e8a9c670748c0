"""Write labelled reviews without loss, or refuse."""

import os
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from khenche.errors import KhencheError
from khenche.files import replacing
from khenche.labelled.example import Example
from khenche.labelled.places import STRUCTURED
from khenche.labelled.reading import read_file
from khenche.labelled.vlsp import format_block, format_comment
from khenche.tables.writing import WRITERS, write_table

SUFFIXES = (".txt", *(f".{name}" for name in WRITERS))

_PAIR = {"aspect": pl.String, "polarity": pl.String}
_SCHEMA = pl.Schema(
    {
        "text": pl.String(),
        "polarity": pl.String(),
        "stars": pl.Float64(),
        "spam": pl.Int8(),
        "opinions": pl.List(pl.Struct(_PAIR)),
        "passages": pl.List(pl.Struct({"start": pl.Int64, "end": pl.Int64, **_PAIR})),
    }
)


def write_labelled(
    examples: Sequence[Example],
    path: str | os.PathLike[str],
    *,
    others: pl.DataFrame | None = None,
    lossy: bool = False,
) -> None:
    """Write the format that the suffix names, and read it back to prove that nothing was lost.

    `others` are further columns for a table, a row for each example. With `lossy`, what the format
    cannot hold is left out.
    """
    path = Path(path)
    check_suffix(path)
    if not examples:
        raise KhencheError(f"There are no reviews to write to {path}.")
    with replacing(path) as draft:
        if path.suffix.lower() == ".txt":
            draft.write_bytes(_campaign_text(examples, path).encode())
        else:
            frame = _frame(examples, nested=path.suffix.lower() in STRUCTURED)
            if others is not None:
                clashes = {name: f"{name}_original" for name in frame.columns}
                frame = frame.hstack(others.rename(clashes, strict=False))
            write_table(frame, draft)
        if not lossy and (loss := _loss(examples, draft)):
            cure = "Rename the column" if path.suffix.lower() in STRUCTURED else "Use .jsonl"
            raise KhencheError(
                f"{path.name} cannot hold {loss}. {cure}, or accept the loss with "
                "`khenche data convert --lossy`."
            )


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        choices = ", ".join(SUFFIXES)
        raise KhencheError(f"Cannot tell a format from {path.name}. End it with one of: {choices}.")


def _campaign_text(examples: Sequence[Example], path: Path) -> str:
    if any(example.opinions is not None for example in examples):
        return "".join(
            format_block(number, example.text, example.opinions or ())
            for number, example in enumerate(examples, 1)
        )
    if comments := [format_comment(one.text, one.polarity) for one in examples if one.polarity]:
        return "".join(comments)
    raise KhencheError(f"{path.name} can hold only polarities or aspects. Use .jsonl or .csv.")


def _frame(examples: Sequence[Example], *, nested: bool) -> pl.DataFrame:
    columns: dict[str, Sequence[object]] = {
        "text": [example.text for example in examples],
        "polarity": [example.polarity for example in examples],
        "stars": [example.rating for example in examples],
        "spam": [None if example.spam is None else int(example.spam) for example in examples],
    }
    if nested:
        columns["opinions"] = [
            None
            if one.opinions is None
            else [dict(zip(_PAIR, p, strict=True)) for p in one.opinions]
            for one in examples
        ]
        columns["passages"] = [[p._asdict() for p in one.passages] or None for one in examples]
    series = [pl.Series(name, values, _SCHEMA[name]) for name, values in columns.items()]
    frame = pl.DataFrame([one for one in series if one.count()])
    if "stars" in frame.columns and (frame["stars"] % 1 == 0).all():
        frame = frame.cast({"stars": pl.Int8})
    return frame if nested else frame.hstack(_aspect_columns(examples))


def _aspect_columns(examples: Sequence[Example]) -> list[pl.Series]:
    cells: dict[str, list[str | None]] = {}
    for row, example in enumerate(examples):
        for aspect, polarity in example.opinions or ():
            if aspect not in cells:
                cells[aspect] = [None] * len(examples)
            cells[aspect][row] = "; ".join(filter(None, (cells[aspect][row], polarity)))
    if not cells and any(example.opinions is not None for example in examples):
        cells["opinions"] = [None] * len(examples)
    return [pl.Series(aspect, cells[aspect], pl.String) for aspect in sorted(cells)]


def _loss(examples: Sequence[Example], draft: Path) -> str | None:
    """The first thing that does not come back from a file."""
    try:
        read = [review.example for review in read_file(draft, predictions=False).reviews]
    except KhencheError:
        return "these reviews so that they can be read again"
    if len(read) != len(examples):
        return f"all {len(examples):,} reviews"
    for number, (given, back) in enumerate(zip(examples, read, strict=True), 1):
        before, after = _contents(given), _contents(back)
        if lost := [name for name in before if before[name] != after[name]]:
            return f"the {lost[0]} of review {number}"
    return None


def _contents(example: Example) -> dict[str, object]:
    opinions = example.opinions
    return {
        "marked passages": example.passages,
        "stars": example.rating,
        "spam label": example.spam,
        "overall polarity": example.polarity,
        "aspect labels": None if opinions is None else set(opinions),
        "line breaks": example.text.count("\n") + example.text.count("\r"),
        "exact text": example.text,
    }

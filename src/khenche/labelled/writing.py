"""Write labelled reviews without loss, or refuse."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import polars as pl

from khenche.errors import KhencheError
from khenche.files import replacing
from khenche.labelled.example import Example
from khenche.labelled.reading import read_file
from khenche.labelled.splitting import split_positions
from khenche.tables.labels import typed_names
from khenche.tables.vlsp import format_block, format_comment
from khenche.tables.writing import WRITERS, write_table

SUFFIXES = (".txt", *(f".{name}" for name in WRITERS))
_TYPED = (".jsonl", ".parquet")
# Empty aspect columns alone would not tell "no opinions" from "no labels". An empty list does.
_NO_OPINIONS = "opinions"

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
    aspects: Mapping[str, str] | None = None,
    lossy: bool = False,
) -> None:
    """Write the format that the suffix names, and read it back to prove that nothing was lost.

    `others` are further columns for a table, a row for each example. `aspects` has the names as
    typed, by id, and each gets a column. With `lossy`, what the format cannot hold is left out.
    """
    path = Path(path)
    _check_suffix(path)
    if not examples:
        raise KhencheError(f"There are no reviews to write to {path}.")
    names = {aspect: _written_name(aspect, name) for aspect, name in (aspects or {}).items()}
    named = [_renamed(example, names) for example in examples]
    with replacing(path) as draft:
        if path.suffix.lower() == ".txt":
            draft.write_bytes(_campaign_text(named, path).encode())
        else:
            frame = _frame(named, names.values(), nested=path.suffix.lower() in _TYPED)
            if others is not None:
                clashes = {name: f"{name}_original" for name in frame.columns}
                frame = frame.hstack(others.rename(clashes, strict=False))
            write_table(frame, draft)
        if not lossy and (loss := _loss(examples, draft)):
            cure = "Rename the column" if path.suffix.lower() in _TYPED else "Use .jsonl"
            raise KhencheError(
                f"{path.name} cannot hold {loss}. {cure}, or accept the loss with "
                "`khenche data convert --lossy`."
            )


def write_split(
    examples: Sequence[Example],
    shares: Mapping[Path, float],
    *,
    others: pl.DataFrame | None = None,
    aspects: Mapping[str, str] | None = None,
    lossy: bool = False,
    seed: int = 0,
) -> dict[Path, int]:
    """Write a file for each share, and count its reviews. The options are `write_labelled`'s."""
    parts = dict(zip(shares, split_positions(examples, list(shares.values()), seed), strict=True))
    found = {aspect: aspect for example in examples for aspect, _ in example.opinions or ()}
    labelled = any(example.opinions is not None for example in examples)
    if labelled and not all(any(examples[row].opinions for row in one) for one in parts.values()):
        found[_NO_OPINIONS] = _NO_OPINIONS  # so that all parts have the same columns
    # All parts appear together: old and new ones side by side would overlap.
    with ExitStack() as stack:
        for path, part in parts.items():
            if not part:
                raise KhencheError(f"There are too few different reviews to fill {path.name}.")
            write_labelled(
                [examples[index] for index in part],
                stack.enter_context(replacing(path)),
                others=None if others is None else others[part],
                aspects={**found, **(aspects or {})},
                lossy=lossy,
            )
    return {path: len(part) for path, part in parts.items()}


def _written_name(aspect: str, name: str) -> str:
    """The id, unless that would lose capitals such as those of `Thẻ ATM`."""
    typed = typed_names([name]).get(aspect, aspect)
    return typed if typed[1:] != typed[1:].lower() else aspect


def _renamed(example: Example, names: Mapping[str, str]) -> Example:
    pairs = example.opinions and tuple((names.get(a, a), side) for a, side in example.opinions)
    passages = (one._replace(aspect=names.get(one.aspect, one.aspect)) for one in example.passages)
    return replace(example, opinions=pairs, passages=tuple(passages))


def _check_suffix(path: Path) -> None:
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


def _frame(examples: Sequence[Example], aspects: Iterable[str], *, nested: bool) -> pl.DataFrame:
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
    return frame if nested else frame.hstack(_aspect_columns(examples, aspects))


def _aspect_columns(examples: Sequence[Example], aspects: Iterable[str]) -> list[pl.Series]:
    cells: dict[str, list[str | None]] = {}
    for row, example in enumerate(examples):
        for aspect, polarity in example.opinions or ():
            if aspect not in cells:
                cells[aspect] = [None] * len(examples)
            cells[aspect][row] = "; ".join(filter(None, (cells[aspect][row], polarity)))
    if any(example.opinions is not None for example in examples):
        unused = [*aspects, *([] if cells else [_NO_OPINIONS])]
        for name in unused:
            cells.setdefault(name, [None] * len(examples))
    return [pl.Series(aspect, cells[aspect], pl.String) for aspect in sorted(cells)]


def _loss(examples: Sequence[Example], draft: Path) -> str | None:
    """The first thing that does not come back from a file."""
    try:
        read = [row.example for row in read_file(draft).rows]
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

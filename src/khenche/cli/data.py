"""`khenche data`: count, convert and split labelled files."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from khenche.cli.terminal import note
from khenche.errors import KhencheError
from khenche.files import refuse_overwriting, replacing

if TYPE_CHECKING:
    from khenche.labelled.reading import LabelledFile

data = typer.Typer(
    help="Count, convert and split labelled files.", no_args_is_help=True, rich_markup_mode=None
)

Files = Annotated[list[Path], typer.Argument(metavar="FILE", help="Labelled files.")]
Lossy = Annotated[bool, typer.Option("--lossy", help="Leave out what the format cannot hold.")]

_PARTS = {2: ("train", "test"), 3: ("train", "dev", "test")}


@data.command()
def stats(
    files: Files,
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts as JSON.")] = False,
) -> None:
    """Count labels and duplicates, and the reviews that files share."""
    from khenche.labelled.statistics import count_overlap, describe
    from khenche.scoring.display import format_statistics

    sets = {str(file.path): file.examples for file in open_with_notes(files)}
    described = {name: describe(examples) for name, examples in sets.items()}
    overlap = {
        (later, earlier): count_overlap(sets[later], sets[earlier])
        for earlier, later in combinations(sets, 2)
    }
    if not as_json:
        print(format_statistics(described, overlap))
        return
    fields = {
        "files": [{"file": name, **asdict(counts)} for name, counts in described.items()],
        "overlap": [{"file": a, "also_in": b, "reviews": n} for (a, b), n in overlap.items()],
    }
    print(json.dumps(fields, ensure_ascii=False, indent=2))


@data.command()
def convert(
    files: Files,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="A .csv, .tsv, .xlsx, .jsonl, .parquet or VLSP .txt file.",
        ),
    ],
    lossy: Lossy = False,
) -> None:
    """Write labelled files as one file in another format, without loss."""
    from khenche.labelled.reading import other_columns
    from khenche.labelled.writing import write_labelled

    refuse_overwriting(output, *files)
    opened = open_with_notes(files)
    examples = [example for file in opened for example in file.examples]
    write_labelled(examples, output, others=other_columns(opened), lossy=lossy)
    note(f"Wrote {len(examples):,} reviews to {output}.")


@data.command()
def split(
    files: Files,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the parts.")
    ],
    shares: Annotated[
        str, typer.Option(help="Of train, dev and test; or two, of train and test.")
    ] = "80,10,10",
    seed: Annotated[int, typer.Option(help="The same seed gives the same parts.")] = 0,
    suffix: Annotated[
        str | None, typer.Option("--format", help="Such as csv. By default the first file's.")
    ] = None,
    lossy: Lossy = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace earlier parts.")] = False,
) -> None:
    """Make a seeded, stratified split in which no review is in two parts."""
    from khenche.labelled.reading import other_columns
    from khenche.labelled.splitting import split_positions
    from khenche.labelled.writing import SUFFIXES, write_labelled

    named = parse_shares(shares)
    opened = open_with_notes(files)
    examples = [example for file in opened for example in file.examples]
    others = other_columns(opened)
    own = files[0].suffix.lower()
    suffix = suffix.lstrip(".") if suffix else own[1:] if own in SUFFIXES else "jsonl"
    paths = [output / f"{name}.{suffix}" for name in named]
    parts = dict(zip(paths, split_positions(examples, list(named.values()), seed), strict=True))
    for path, part in parts.items():
        refuse_overwriting(path, *files)
        if path.exists() and not overwrite:
            raise KhencheError(f"{path} exists. Choose another folder, or add --overwrite.")
        if not part:
            raise KhencheError(f"There are too few different reviews to fill {path.name}.")
    output.mkdir(parents=True, exist_ok=True)
    # All parts appear together: old and new ones side by side would overlap.
    with ExitStack() as stack:
        for path, part in parts.items():
            draft = stack.enter_context(replacing(path))
            chosen = [examples[index] for index in part]
            write_labelled(
                chosen, draft, others=None if others is None else others[part], lossy=lossy
            )
    for path, part in parts.items():
        note(f"Wrote {len(part):,} reviews to {path}.")


def open_with_notes(paths: Sequence[Path]) -> list[LabelledFile]:
    from khenche.labelled.reading import open_labelled

    files = list(map(open_labelled, paths))
    for file in files:
        for message in file.notes:
            note(message)
    return files


def parse_shares(shares: str) -> dict[str, float]:
    numbers = re.split(r"[\s,/:%]+", shares.strip("% "))
    if len(numbers) in _PARTS and all(re.fullmatch(r"\d*\.?\d+", number) for number in numbers):
        named = zip(_PARTS[len(numbers)], map(float, numbers), strict=True)
        if wanted := {name: share for name, share in named if share}:
            return wanted
    raise KhencheError(f"--shares takes two or three numbers, such as 80,10,10, not {shares!r}.")

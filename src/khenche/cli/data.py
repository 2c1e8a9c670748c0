"""`khenche data`: count, convert and split labelled files."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

import click

from khenche.cli.options import PATH, reads_tables
from khenche.cli.terminal import note
from khenche.errors import KhencheError
from khenche.files import refuse_overwriting
from khenche.tables.source import ReadOptions

if TYPE_CHECKING:
    from khenche.labelled.reading import LabelledFile

data = click.Group("data", help="Count, convert and split labelled files.")

_files_argument = click.argument(
    "files", type=PATH, nargs=-1, required=True, metavar="FILE...", help="Labelled files."
)
_lossy_option = click.option("--lossy", is_flag=True, help="Leave out what the format cannot hold.")

_PARTS = {2: ("train", "test"), 3: ("train", "dev", "test")}


@data.command()
@_files_argument
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON.")
@reads_tables
def stats(files: Sequence[Path], reading: ReadOptions, as_json: bool) -> None:
    """Count labels and duplicates, and the reviews that files share."""
    from khenche.labelled.statistics import count_overlap, describe
    from khenche.scoring.display import format_statistics

    sets = {str(file.path): file.examples for file in open_with_notes(files, reading)}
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
@_files_argument
@click.option(
    "--output",
    "-o",
    type=PATH,
    required=True,
    help="A .csv, .tsv, .xlsx, .jsonl, .parquet or VLSP .txt file.",
)
@_lossy_option
@reads_tables
def convert(files: Sequence[Path], reading: ReadOptions, output: Path, lossy: bool) -> None:
    """Write labelled files as one file in another format, without loss."""
    from khenche.labelled.reading import aspect_names, other_columns
    from khenche.labelled.writing import write_labelled

    refuse_overwriting(output, *files)
    opened = open_with_notes(files, reading)
    examples = [example for file in opened for example in file.examples]
    write_labelled(
        examples, output, others=other_columns(opened), aspects=aspect_names(opened), lossy=lossy
    )
    note(f"Wrote {len(examples):,} reviews to {output}.")


@data.command()
@_files_argument
@click.option(
    "--output", "-o", type=PATH, required=True, metavar="DIR", help="The folder for the parts."
)
@click.option(
    "--shares", default="80,10,10", help="Of train, dev and test; or two, of train and test."
)
@click.option("--seed", default=0, help="The same seed gives the same parts.")
@click.option("--format", "suffix", help="Such as csv. By default the first file's.")
@_lossy_option
@click.option("--overwrite", is_flag=True, help="Replace earlier parts.")
@reads_tables
def split(
    files: Sequence[Path],
    reading: ReadOptions,
    output: Path,
    shares: str,
    seed: int,
    suffix: str | None,
    lossy: bool,
    overwrite: bool,
) -> None:
    """Make a seeded, stratified split in which no review is in two parts."""
    from khenche.labelled.reading import aspect_names, other_columns
    from khenche.labelled.writing import SUFFIXES, write_split

    named = parse_shares(shares)
    opened = open_with_notes(files, reading)
    examples = [example for file in opened for example in file.examples]
    own = files[0].suffix.lower()
    suffix = suffix.lstrip(".") if suffix else own[1:] if own in SUFFIXES else "jsonl"
    paths = {output / f"{name}.{suffix}": share for name, share in named.items()}
    for path in paths:
        refuse_overwriting(path, *files)
        if path.exists() and not overwrite:
            raise KhencheError(f"{path} exists. Choose another folder, or add --overwrite.")
    output.mkdir(parents=True, exist_ok=True)
    others, aspects = other_columns(opened), aspect_names(opened)
    counts = write_split(examples, paths, others=others, aspects=aspects, lossy=lossy, seed=seed)
    note(*(f"Wrote {count:,} reviews to {path}." for path, count in counts.items()))


def open_with_notes(
    paths: Sequence[Path], reading: ReadOptions | None = None
) -> list["LabelledFile"]:
    from khenche.labelled.reading import open_labelled

    files = [open_labelled(path, reading) for path in paths]
    note(*(message for file in files for message in file.notes))
    return files


def parse_shares(shares: str) -> dict[str, float]:
    numbers = re.split(r"[\s,/:%]+", shares.strip("% "))
    if len(numbers) in _PARTS and all(re.fullmatch(r"\d*\.?\d+", number) for number in numbers):
        named = zip(_PARTS[len(numbers)], map(float, numbers), strict=True)
        if wanted := {name: share for name, share in named if share}:
            return wanted
    raise KhencheError(f"--shares takes two or three numbers, such as 80,10,10, not {shares!r}.")

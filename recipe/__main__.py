"""Train the bundled model, or one of the networks that it is compared with."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import click
import torch

from khenche.cli.options import PATH
from khenche.model.manifest import check_replaceable
from recipe import release
from recipe.library import Library
from recipe.sources import SOURCES
from recipe.students import Students
from recipe.workspace import Workspace, log


@click.command()
@click.argument("data", type=PATH, help="The folder of public data sets.")
@click.argument("work", type=PATH, help="Where stages and checkpoints are kept.")
@click.option("--output", "-o", type=PATH, required=True, help="The model folder to write.")
@click.option(
    "--network",
    type=click.Choice(["bundled", "generalist", "campaign"]),
    default="bundled",
    help="The generalist has no teacher. `campaign` learns the VLSP sets alone.",
)
@click.option(
    "--teacher",
    default="FacebookAI/xlm-roberta-base",
    help="The Hugging Face encoder that gives the first word vectors.",
)
@click.option("--without", multiple=True, help="Leave out a domain's text.")
@click.option(
    "--most-epochs", type=click.IntRange(1), default=100, help="Shorten each stage to this."
)
@click.option("--bfloat16", is_flag=True, help="Much faster, on a processor that has it.")
@click.option("--seed", default=0)
def main(
    data: Path,
    work: Path,
    output: Path,
    network: Literal["bundled", "generalist", "campaign"],
    teacher: str,
    without: Sequence[str],
    most_epochs: int,
    bfloat16: bool,
    seed: int,
) -> None:
    """Run the stages that WORK does not hold yet. An interrupted run resumes."""
    check_replaceable(output)
    torch.set_flush_denormal(True)
    workspace = Workspace(work, seed, most_epochs, bfloat16)
    library = Library(data, workspace, without)
    if missing := [name for name in SOURCES if name not in library.sources]:
        log(f"not in {data}, so left out: {', '.join(missing)}")
    getattr(release, f"write_{network}")(Students(workspace, library, teacher), output)


main()

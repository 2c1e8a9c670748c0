"""Train the bundled model, or one of the networks that it is compared with."""

from pathlib import Path
from typing import Annotated, Literal

import torch
import typer

from khenche.model.manifest import check_replaceable
from recipe import release
from recipe.library import Library
from recipe.sources import SOURCES
from recipe.students import Students
from recipe.workspace import Workspace, log


def main(
    data: Annotated[Path, typer.Argument(help="The folder of public data sets.")],
    work: Annotated[Path, typer.Argument(help="Where stages and checkpoints are kept.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    network: Annotated[
        Literal["bundled", "generalist", "campaign"],
        typer.Option(help="The generalist has no teacher. `campaign` learns the VLSP sets alone."),
    ] = "bundled",
    teacher: Annotated[
        str, typer.Option(help="The Hugging Face encoder that gives the first word vectors.")
    ] = "FacebookAI/xlm-roberta-base",
    without: Annotated[list[str] | None, typer.Option(help="Leave out a domain's text.")] = None,
    most_epochs: Annotated[int, typer.Option(min=1, help="Shorten each stage to this.")] = 100,
    bfloat16: Annotated[
        bool, typer.Option("--bfloat16", help="Much faster, on a processor that has it.")
    ] = False,
    seed: int = 0,
) -> None:
    """Run the stages that WORK does not hold yet. An interrupted run resumes."""
    check_replaceable(output)
    work.mkdir(parents=True, exist_ok=True)
    torch.set_flush_denormal(True)
    workspace = Workspace(work, seed, most_epochs, bfloat16)
    library = Library(data, workspace, without or ())
    if missing := [name for name in SOURCES if name not in library.sources]:
        log(f"not in {data}, so left out: {', '.join(missing)}")
    getattr(release, f"write_{network}")(Students(workspace, library, teacher), output)


typer.run(main)

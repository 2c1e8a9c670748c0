"""Train the comparison finder from the recipe's pretrained encoder."""

from pathlib import Path
from typing import Annotated

import torch
import typer

from recipe.comparisons import Settings, train_finder
from recipe.library import Library
from recipe.teachers import Teachers
from recipe.workspace import Workspace


def main(
    data: Annotated[Path, typer.Argument(help="The folder of public data sets.")],
    work: Annotated[Path, typer.Argument(help="The recipe's stages. Missing ones are made.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")],
    teacher: Annotated[
        str,
        typer.Option(help="The Hugging Face encoder whose word vectors pretraining starts from."),
    ] = "FacebookAI/xlm-roberta-base",
    bfloat16: Annotated[
        bool, typer.Option("--bfloat16", help="Much faster, on a processor that has it.")
    ] = False,
    seed: int = 0,
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    torch.set_flush_denormal(True)
    workspace = Workspace(work, seed, bfloat16=bfloat16)
    library = Library(data, workspace)
    encoder = Teachers(workspace, library, teacher).guesser.encoder
    train_finder(data, encoder, library.vocabulary, output, Settings(bfloat16=bfloat16, seed=seed))


typer.run(main)

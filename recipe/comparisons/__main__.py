"""Train the comparison finder from the recipe's pretrained encoder."""

from pathlib import Path

import click
import torch

from khenche.cli.options import PATH
from recipe.comparisons import Settings, train_finder
from recipe.library import Library
from recipe.teachers import Teachers
from recipe.workspace import Workspace


@click.command()
@click.argument("data", type=PATH, help="The folder of public data sets.")
@click.argument("work", type=PATH, help="The recipe's stages. Missing ones are made.")
@click.option("--output", "-o", type=PATH, required=True, help="The folder to write to.")
@click.option(
    "--teacher",
    default="FacebookAI/xlm-roberta-base",
    help="The Hugging Face encoder whose word vectors pretraining starts from.",
)
@click.option("--bfloat16", is_flag=True, help="Much faster, on a processor that has it.")
@click.option("--seed", default=0)
def main(data: Path, work: Path, output: Path, teacher: str, bfloat16: bool, seed: int) -> None:
    torch.set_flush_denormal(True)
    workspace = Workspace(work, seed, bfloat16=bfloat16)
    library = Library(data, workspace)
    encoder = Teachers(workspace, library, teacher).guesser.encoder
    train_finder(data, encoder, library.vocabulary, output, Settings(bfloat16=bfloat16, seed=seed))


main()

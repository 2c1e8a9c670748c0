"""Train the bundled model, or one of the networks that it is compared with."""

from pathlib import Path
from typing import Annotated, Literal

import torch
import typer

from khenche.model.manifest import check_replaceable
from recipe.settings import CAMPAIGN_SOURCES
from recipe.sources import SOURCES
from recipe.stages import Recipe
from recipe.workspace import Workspace


def main(
    data: Annotated[Path, typer.Argument(help="The folder of public data sets.")],
    work: Annotated[Path, typer.Argument(help="Where stages and checkpoints are kept.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    network: Annotated[
        Literal["graduate", "student", "generalist", "campaign"],
        typer.Option(help="The graduate ships. `campaign` learns from the VLSP sets alone."),
    ] = "graduate",
    teacher: Annotated[
        str, typer.Option(help="A Hugging Face encoder's name or folder.")
    ] = "FacebookAI/xlm-roberta-base",
    without: Annotated[
        list[str] | None, typer.Option(help="Leave out a domain's text. Use a new WORK.")
    ] = None,
    most_epochs: Annotated[int, typer.Option(min=1, help="Shorten each stage to this.")] = 100,
    bfloat16: Annotated[
        bool, typer.Option("--bfloat16", help="Much faster, on a CPU that has it.")
    ] = False,
    seed: int = 0,
) -> None:
    """Run the stages that WORK does not hold yet. An interrupted run resumes."""
    check_replaceable(output)
    work.mkdir(parents=True, exist_ok=True)
    torch.set_flush_denormal(True)
    recipe = Recipe(Workspace(data, work, seed, without or (), most_epochs), teacher)
    recipe.untrained()  # The word vectors need full precision.
    with torch.autocast("cpu", enabled=bfloat16, cache_enabled=False):
        trained = getattr(recipe, network)()
    recipe.export(trained, output, CAMPAIGN_SOURCES if network == "campaign" else list(SOURCES))


typer.run(main)

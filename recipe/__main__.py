"""Train the bundled model, or one of the models that it is compared with."""

from pathlib import Path
from typing import Annotated

import torch
import typer

from khenche.model.manifest import check_replaceable
from recipe.sources import SOURCES
from recipe.stages import CAMPAIGN_SOURCES, Recipe


def main(
    data: Annotated[Path, typer.Argument(help="The folder of public data sets.")],
    work: Annotated[Path, typer.Argument(help="Where stages and checkpoints are kept.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    teacher: Annotated[
        str, typer.Option(help="A Hugging Face encoder's name or folder.")
    ] = "FacebookAI/xlm-roberta-large",
    campaign_only: Annotated[
        bool, typer.Option("--campaign-only", help="Learn from the VLSP sets alone, untaught.")
    ] = False,
    without: Annotated[
        str | None, typer.Option(help="Keep this domain's text from the student.")
    ] = None,
    seed: int = 0,
) -> None:
    """Run the stages that WORK does not hold yet. An interrupted run resumes."""
    check_replaceable(output)
    work.mkdir(parents=True, exist_ok=True)
    torch.set_float32_matmul_precision("high")
    recipe = Recipe(data, work, teacher, seed)
    if campaign_only:
        recipe.export(recipe.campaign_student(), output, list(CAMPAIGN_SOURCES))
    else:
        recipe.export(recipe.student(without=without), output, list(SOURCES))


typer.run(main)

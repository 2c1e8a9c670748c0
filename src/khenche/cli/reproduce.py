"""`khenche reproduce`: rebuild the tables and charts of both VLSP campaigns."""

from pathlib import Path
from typing import Annotated

import typer

from khenche.cli.terminal import note, progress
from khenche.errors import needs_extra


def reproduce(
    data: Annotated[
        Path, typer.Argument(metavar="DATA_DIR", help="The folder with vlsp2016/ and vlsp2018/.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")
    ],
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="For training and resampling.")
    ] = 0,
) -> None:
    """Train every VLSP 2016 and 2018 system, and compare it with its published result.

    Run it again with the same DIR to go on after an interruption.
    """
    with needs_extra("baselines"):
        from khenche.campaigns.reproduction.job import PAGE, reproduce_campaigns
        from khenche.campaigns.reproduction.runs import RUNS

    with progress("Runs", len(RUNS)) as advance:
        reproduce_campaigns(data, output, seed=seed, on_note=note, on_runs=advance)
    print(output / PAGE)

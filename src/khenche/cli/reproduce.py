"""`khenche reproduce`: rebuild the tables and charts of both VLSP campaigns."""

from pathlib import Path

import click

from khenche.cli.options import PATH
from khenche.cli.terminal import note, progress
from khenche.errors import needs_extra


@click.command()
@click.argument(
    "data", type=PATH, metavar="DATA_DIR", help="The folder with vlsp2016/ and vlsp2018/."
)
@click.option(
    "--output", "-o", type=PATH, required=True, metavar="DIR", help="The folder to write to."
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
    help="For training and resampling.",
)
def reproduce(data: Path, output: Path, seed: int) -> None:
    """Train every VLSP 2016 and 2018 system, and compare it with its published result.

    Run it again with the same DIR to go on after an interruption.
    """
    with needs_extra("baselines"):
        from khenche.campaigns.reproduction.job import PAGE, reproduce_campaigns
        from khenche.campaigns.reproduction.runs import RUNS

    with progress("Runs", len(RUNS)) as advance:
        reproduce_campaigns(data, output, seed=seed, on_note=note, on_runs=advance)
    print(output / PAGE)

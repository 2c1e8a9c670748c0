"""`khenche train`: a model from the user's labels, or a campaign system."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from khenche.cli.data import open_with_notes
from khenche.cli.options import PATH, reads_tables
from khenche.cli.terminal import note, progress
from khenche.display import printable
from khenche.errors import KhencheError, needs_extra
from khenche.model.manifest import check_replaceable
from khenche.schema import Result
from khenche.tables.source import ReadOptions

if TYPE_CHECKING:
    from khenche.labelled.example import Example
    from khenche.training.task import Task


@click.command()
@click.argument(
    "data", type=PATH, nargs=-1, required=True, metavar="DATA...", help="Labelled files."
)
@click.option(
    "--output", "-o", type=PATH, required=True, metavar="DIR", help="The model folder to write."
)
@click.option(
    "--dev", type=PATH, metavar="FILE", help="Held-out labels. By default a part of DATA."
)
@click.option("--domain", metavar="NAME", help="What to call the model's domain.")
@click.option(
    "--system", metavar="NAME", help="Train a campaign system, such as 2016-sa3 or 2018-sa1."
)
@click.option(
    "--resources", type=PATH, metavar="DATA_DIR", help="Lexicons and corpus for a campaign system."
)
@click.option("--seed", default=0, help="The same seed gives the same model on a CPU.")
@reads_tables
def train(
    data: Sequence[Path],
    output: Path,
    reading: ReadOptions,
    dev: Path | None,
    domain: str | None,
    system: str | None,
    resources: Path | None,
    seed: int,
) -> None:
    """Train a model on labelled reviews."""
    if resources and not system:
        raise KhencheError("--resources is for a campaign system. Add --system, or leave it out.")
    if domain and system:
        raise KhencheError("A campaign system names its own domain. Leave out --domain.")
    check_replaceable(output)
    files = open_with_notes(data, reading)
    examples = [example for file in files for example in file.examples]
    held_out = open_with_notes([dev], reading)[0].examples if dev else None
    if system:
        from khenche.campaigns.training import train_system

        note(f"Training {system} on {len(examples):,} reviews.")
        train_system(system, examples, output, dev=held_out or (), resources=resources, seed=seed)
    else:
        from khenche.labelled.reading import aspect_names
        from khenche.training.task import plan_task

        names = aspect_names(files)
        task = plan_task(examples, dev=held_out, domain=domain, seed=seed, aspect_names=names)
        _train_network(task, output, seed)
    note(f"Saved the model. Use it with: khenche analyze FILE --model {output}")


def _train_network(task: "Task", output: Path, seed: int) -> None:
    with needs_extra("train"):
        import onnx  # noqa: F401  # torch would ask for it only at the very end
        import torch

        from khenche.training.baseline import baseline_results
        from khenche.training.finetune import train_model
        from khenche.training.network import best_device
    from khenche.scoring.display import format_table
    from khenche.training.task import FEW_EXAMPLES

    # So small a network gains little from threads, and they stall when other work takes a core.
    torch.set_num_threads(1)
    note(
        f"Training on {len(task.train):,} reviews, with {len(task.dev):,} held out "
        f"({best_device()}). Aspects: {', '.join(task.aspects) or 'none'}."
    )
    baseline = baseline_results(task)
    with progress("Training, percent", 100) as advance:
        results = train_model(task, output, seed=seed, on_step=lambda share: advance(100 * share))
    print(f"F1 on the {len(task.dev):,} held-out reviews, which also chose the settings:\n")
    header = ("", "Examples", "This model", "Baseline (TF-IDF, SVM)")
    print(format_table(header, list(_comparison(task.dev, results, baseline))))
    if scarce := task.scarce_labels:
        labels = ", ".join(f"{printable(label)} ({count})" for label, count in scarce.items())
        print(f"\nToo few examples (under {FEW_EXAMPLES}), so label more of: {labels}.")


def _comparison(
    gold: Sequence["Example"], *systems: Sequence[Result]
) -> Iterator[tuple[str | float, ...]]:
    """Rows of a name, its number of examples and each system's F1."""
    from khenche.scoring.evaluation import evaluate

    scores = [evaluate(gold, results, resamples=1) for results in systems]
    if aspects := [each.aspects for each in scores if each.aspects]:
        pairs = [pair for example in gold for pair in example.opinions or ()]
        yield "All aspects (phase A)", len(pairs), *(each.phase_a.f1 for each in aspects)
        yield "With polarity (phase B)", len(pairs), *(each.phase_b.f1 for each in aspects)
        names = [aspect for aspect, _ in pairs]
        for name in filter(set(names).__contains__, aspects[0].aspects):
            yield f"  {name}", names.count(name), *(e.aspects[name].phase_b.f1 for e in aspects)
    if all(polarities := [each.polarity for each in scores]):
        labels = [example.polarity for example in gold if example.polarity]
        for label in sorted(set(labels)):
            f1s = (each.classes[label].f1 for each in polarities if each)
            yield f"Overall {label}", labels.count(label), *f1s

"""How well `khenche train` learns a domain that its starting model has never seen.

python -m benchmarks.transfer DATA_DIR START, where the recipe made START without these domains.
"""

import random
import tempfile
from dataclasses import replace
from pathlib import Path

import click

from khenche import Analyzer
from khenche.cli.options import PATH
from khenche.labelled.reading import read_labelled
from khenche.scoring.evaluation import evaluate
from khenche.training.baseline import baseline_results
from khenche.training.finetune import train_model
from khenche.training.task import plan_task

# The set, how many reviews to learn from, and whether to keep only those with one aspect.
TRIALS = [
    ("beauty/{}.csv", 500, False),
    ("beauty/{}.csv", 500, True),
    ("uit-restaurant/{}.txt", 500, False),
    ("uit-restaurant/{}.txt", 500, True),
    ("beauty/{}.csv", 10_000, False),
]


@click.command()
@click.argument("data", type=PATH)
@click.argument("start", type=PATH)
@click.option("--seed", default=0)
def main(data: Path, start: Path, seed: int) -> None:
    print("| Set | Labelled reviews | Phase B F1 | TF-IDF with linear SVMs |\n|---|--:|--:|--:|")
    for name, count, single in TRIALS:
        known, unseen = (
            [
                e
                for e in read_labelled(data / name.format(part))
                if not single or len(e.opinions or ()) == 1
            ]
            for part in ("train", "dev")
        )
        known = random.Random(seed).sample(known, count)
        task = plan_task(known, domain="unseen", seed=seed)
        with tempfile.TemporaryDirectory() as scratch:
            train_model(task, Path(scratch), seed=seed, start=start)
            ours = Analyzer.load(scratch).analyze_many(example.text for example in unseen)
        baseline = baseline_results(replace(task, train=known, dev=unseen))
        scores = (
            evaluate(unseen, results).figures["phase_b_f1"].value for results in (ours, baseline)
        )
        title = name.split("/")[0] + (", one aspect each" if single else "")
        print(
            f"| {title} | {count:,} | {' | '.join(f'{score:.1f}' for score in scores)} |",
            flush=True,
        )


main()

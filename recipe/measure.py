"""The figures of docs/accuracy.md: `python -m recipe.measure DATA_DIR WORK`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from khenche import Analyzer
from khenche.domains import DOMAINS
from khenche.labelled.example import Example
from khenche.labelled.reading import read_labelled
from khenche.schema import AUTO, GENERAL
from khenche.scoring.evaluation import evaluate
from khenche.scoring.gold import without_accents
from khenche.scoring.headlines import HEADLINES
from khenche.training.dataset import overall_polarity
from recipe.material import Material
from recipe.sources import Review

ASPECTS = ("phase_a_f1", "phase_b_f1", "opinion_ece")
POLARITY = ("average_f1", "accuracy", "polarity_ece")
TESTS = {
    "vlsp2018/hotel/test.txt": ("hotel", ASPECTS),
    "vlsp2018/restaurant/test.txt": ("restaurant", ASPECTS),
    "vlsp2016/test.tsv": (AUTO, POLARITY),
}
HELD_OUT = {
    "vlsp2018/hotel": ("hotel", ASPECTS),
    "vlsp2018/restaurant": ("restaurant", ASPECTS),
    "vlsp2016": (AUTO, POLARITY),
    "uit-hotel": ("hotel", ASPECTS),
    "uit-restaurant": ("restaurant", ASPECTS),
    "traveloka-hotel": ("hotel", ASPECTS),
    "uit-phone": ("phone", (*ASPECTS, "evidence_f1")),
    "beauty": ("beauty", ASPECTS),
    "shop": ("shop", ASPECTS),
    "spam": (AUTO, ("spam_macro_f1",)),
    "shopee": (AUTO, ("rating_mae",)),
    "invented/phrases": (AUTO, ("accuracy",)),
    "invented/no-opinion": (AUTO, ("accuracy",)),
    "invented/other-fields": (AUTO, ("accuracy",)),
}


def main(
    data: Annotated[Path, typer.Argument(help="The folder of public data sets.")],
    work: Annotated[Path, typer.Argument(help="The recipe's folder, for its held-out reviews.")],
    model: Annotated[Path | None, typer.Option(help="By default, the bundled model.")] = None,
    test: Annotated[
        bool, typer.Option("--test", help="Score the test sets: once, for a model that ships.")
    ] = False,
) -> None:
    """Print each figure with its 95% bootstrap interval, and again without accents."""
    analyzer = Analyzer.load(model)
    print("| Set | Reviews | Measure | Result | 95% interval | Without accents |")
    print("|---|--:|---|--:|---|--:|")
    if test:
        sets = [(name, read_labelled(data / name), *how) for name, how in TESTS.items()]
    else:
        reviews = Material.read(work / "material.json.xz").held_out
        sets = [(name, _examples(reviews, name), *how) for name, how in HELD_OUT.items()]
        for name in ("shopee", "tiki", "hasaki", "foody"):
            starred = _balanced_by_stars(_examples(reviews, name))
            sets.append((f"{name}, 1–2 and 4–5 stars", starred, AUTO, ("accuracy",)))
    for name, examples, domain, figures in sets:
        for cells in _rows(analyzer, examples, domain, figures):
            print(f"| {name} | {len(examples):,} | {' | '.join(cells)} |")
    if not test:
        _print_domains(analyzer, reviews)


def _examples(reviews: Sequence[Review], source: str) -> list[Example]:
    return [review.example for review in reviews if review.source == source]


def _balanced_by_stars(examples: Sequence[Example]) -> list[Example]:
    """As many low-starred reviews as high-starred ones, labelled by their stars."""
    labelled = [replace(example, polarity=overall_polarity(example)) for example in examples]
    low, high = ([e for e in labelled if e.polarity == side] for side in ("negative", "positive"))
    return low + high[:: len(high) // len(low)][: len(low)]


def _rows(
    analyzer: Analyzer, examples: Sequence[Example], domain: str, figures: Sequence[str]
) -> Iterator[tuple[str, ...]]:
    typed, bare = (
        evaluate(gold, analyzer.analyze_many((e.text for e in gold), domain=domain)).figures
        for gold in (examples, list(map(without_accents, examples)))
    )
    for name in filter((typed.keys() & bare.keys()).__contains__, figures):
        numbers = (typed[name].value, typed[name].low, typed[name].high, bare[name].value)
        digits = 3 if HEADLINES[name].is_error else 1
        value, low, high, stripped = (f"{number:.{digits}f}" for number in numbers)
        yield HEADLINES[name].title, value, f"{low}–{high}", stripped


def _print_domains(analyzer: Analyzer, reviews: Sequence[Review]) -> None:
    """The shop corpus is left out: its reviews of phones and cosmetics are not marked as such."""
    print("\n| Domain | Reviews | Detected, % |\n|---|--:|--:|")
    for domain in DOMAINS:
        texts = [
            review.example.text
            for review in reviews
            if review.domain == domain
            and review.source in HELD_OUT.keys() - {"shopee"}
            and (
                review.source == "invented/other-fields"
                or (domain != GENERAL and len(review.example.text.split()) >= 20)
            )
        ]
        right = np.mean([result.domain == domain for result in analyzer.analyze_many(texts)])
        print(f"| {domain} | {len(texts):,} | {100 * right:.1f} |")


if __name__ == "__main__":
    typer.run(main)

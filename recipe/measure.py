"""The figures of docs/accuracy.md: `python -m recipe.measure DATA_DIR WORK`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from khenche import Analyzer
from khenche.cli.options import PATH
from khenche.labelled.example import Example, Passage
from khenche.labelled.reading import read_labelled
from khenche.schema import AUTO, GENERAL, KINDS, SIDES, SPAM_THRESHOLD
from khenche.scoring.evaluation import RESAMPLES
from khenche.scoring.gold import without_accents
from khenche.scoring.headlines import HEADLINES
from khenche.training.encoding import overall_polarity
from recipe.library import Library
from recipe.sources import SOURCES, Review
from recipe.workspace import Workspace

ASPECTS = ("phase_a_f1", "phase_b_f1", "phase_b_positive_f1", "phase_b_negative_f1", "opinion_ece")
POLARITY = ("average_f1", "polarity_ece")
TARGETS = ("negative_targets_blamed", "positive_targets_blamed", "targets_named")
COMPLAINTS = ("complains_f1", "complaint_character_f1")
TESTS = {
    "vlsp2018/hotel/test.txt": ("hotel", ASPECTS),
    "vlsp2018/restaurant/test.txt": ("restaurant", ASPECTS),
    "vlsp2016/test.tsv": (AUTO, POLARITY),
}
WITH_ASPECTS = [name for name, source in SOURCES.items() if source.layout in ("labelled", "phone")][
    1:
]


class Check(NamedTuple):
    name: str
    examples: Sequence[Example]
    domain: str
    figures: Sequence[str]


@click.command()
@click.argument("data", type=PATH, help="The folder of public data sets.")
@click.argument("work", type=PATH, help="The recipe's folder.")
@click.option("--model", type=PATH, help="By default, the bundled model.")
@click.option("--test", is_flag=True, help="Score the test sets: once, for a model that ships.")
def main(data: Path, work: Path, model: Path | None, test: bool) -> None:
    """Print each figure with its 95% bootstrap interval, and again without accents."""
    analyzer = Analyzer.load(model)
    if test:
        checks = [Check(name, read_labelled(data / name), *how) for name, how in TESTS.items()]
    else:
        library = Library(data, Workspace(work))
        held_out = {name: library.held_out_reviews(name) for name in library.sources}
        checks = list(held_out_checks(data, held_out))
    print("| Set | Reviews | Measure | Result | 95% interval | Without accents |")
    print("|---|--:|---|--:|---|--:|")
    for check in checks:
        for cells in _rows(analyzer, check):
            print(f"| {check.name} | {len(check.examples):,} | {' | '.join(cells)} |")
    if not test:
        for name, count, share in shares(analyzer, held_out):
            print(f"| {name} | {count:,} | Share | {share:.1f} | | |")


def held_out_checks(data: Path, held_out: Mapping[str, Sequence[Review]]) -> Iterator[Check]:
    examples = {name: [r.example for r in reviews] for name, reviews in held_out.items()}
    yield Check("vlsp2016", examples["vlsp2016"], AUTO, POLARITY)
    for name in WITH_ASPECTS:
        yield Check(name, examples[name], SOURCES[name].domain, ASPECTS)
    spans = read_labelled(data / "uit-phone/dev-spans.jsonl")
    yield Check("UIT-ViSD4SA", spans, "phone", ("evidence_f1", "complaint_character_f1"))
    skincare = read_labelled(data / "skincare/dev.csv")  # with its opinions on no aspect
    yield Check("skincare", skincare, "beauty", ("complains_f1",))
    for domain in ("hotel", "restaurant", "phone"):
        name = f"targets/{domain}"
        marked = [Example(r.example.text, passages=r.targets) for r in held_out[name]]
        yield Check(name, marked, domain, TARGETS)
    films = {example.text for example in examples["film"]}
    for name, is_film in (("film, model-labelled", True), ("others, model-labelled", False)):
        own = [r for r in held_out["marked"] if (r.example.text in films) == is_film]
        yield Check(name, list(map(_with_passages, own)), AUTO, COMPLAINTS)
    yield Check("film", [e for e in examples["film"] if e.polarity], AUTO, ("average_f1",))
    for name in ("shopee", "tiki", "apps"):
        yield Check(f"{name}, by stars", _balanced(examples[name]), AUTO, ("accuracy",))
    yield Check("shopee", examples["shopee"], AUTO, ("rating_mae",))


def shares(
    analyzer: Analyzer, held_out: Mapping[str, Sequence[Review]]
) -> Iterator[tuple[str, int, float]]:
    """How many texts are flagged as spam, and how many of 20 words or more get their domain."""
    spam = [review.example for review in held_out["spam"]]
    for name, examples in {
        "Spam: app reviews": [review.example for review in held_out["apps"]],
        "Spam: ViSpamReviews, kinds 0 and 2": [e for e in spam if e.spam is False],
        "Spam: ViSpamReviews, kind 3": [e for e in spam if e.spam],
    }.items():
        results = analyzer.analyze_many(example.text for example in examples)
        flags = [(result.spam_probability or 0) >= SPAM_THRESHOLD for result in results]
        yield name, len(flags), 100 * float(np.mean(flags))
    by_domain = {
        domain: [n for n in WITH_ASPECTS if SOURCES[n].domain == domain]
        for domain in analyzer.domains
    }
    for domain, names in (by_domain | {GENERAL: ["film"]}).items():
        texts = [review.example.text for name in names for review in held_out[name]]
        results = analyzer.analyze_many(text for text in texts if len(text.split()) >= 20)
        yield (
            f"Domain: {domain}",
            len(results),
            100 * np.mean([r.domain == domain for r in results]),
        )


def _with_passages(review: Review) -> Example:
    """Requests are left out, as the measures of complaints do not count them."""
    marks = [mark for mark in review.remarks or () if KINDS[mark.kind] != "request"]
    passages = tuple(Passage(m.start, m.end, "", SIDES[KINDS[m.kind]]) for m in marks)
    return Example(review.example.text, None, tuple(p[2:] for p in passages), passages)


def _balanced(examples: Sequence[Example]) -> list[Example]:
    """As many low-starred reviews as high-starred ones, labelled by their stars."""
    labelled = [replace(example, polarity=overall_polarity(example)) for example in examples]
    low, high = ([e for e in labelled if e.polarity == side] for side in ("negative", "positive"))
    return low + high[:: max(1, len(high) // len(low))][: len(low)]


def _rows(analyzer: Analyzer, check: Check) -> Iterator[tuple[str, ...]]:
    typed, bare = (
        list(
            zip(
                gold,
                analyzer.analyze_many([e.text for e in gold], domain=check.domain),
                strict=True,
            )
        )
        for gold in (check.examples, list(map(without_accents, check.examples)))
    )
    for headline in map(HEADLINES.__getitem__, check.figures):
        statistic = headline.statistic(typed)
        numbers = (
            statistic.value(),
            *statistic.interval(RESAMPLES, 0),
            headline.statistic(bare).value(),
        )
        value, low, high, stripped = (f"{n:.{3 if headline.is_error else 1}f}" for n in numbers)
        yield headline.title, value, f"{low}–{high}", stripped


if __name__ == "__main__":
    main()

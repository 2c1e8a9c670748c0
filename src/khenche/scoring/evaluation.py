"""Every score that gold labels and a system's results allow, and a ranking of several systems."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from khenche import __version__
from khenche.domains import fitting_domains
from khenche.errors import KhencheError
from khenche.labelled.example import Example
from khenche.schema import Result
from khenche.scoring.aspects import AspectScores, score_aspects
from khenche.scoring.gold import aspects_of
from khenche.scoring.headlines import HEADLINES, RANKINGS, Task, is_spam, pairs_of
from khenche.scoring.measures import require_same_length
from khenche.scoring.polarity import PolarityScores, score_polarity
from khenche.scoring.remarks import Marks, kind_of_marks
from khenche.scoring.resampling import Statistic, holm, paired_p_value
from khenche.tables.labels import NO_ASPECT
from khenche.text import is_blank

RESAMPLES = 1000


@dataclass(frozen=True)
class Figure:
    """A headline figure with its 95% interval."""

    value: float
    low: float
    high: float
    statistic: Statistic = field(repr=False, compare=False)


@dataclass(frozen=True)
class Scores:
    reviews: int
    figures: dict[str, Figure]
    """Those of `HEADLINES` that could be scored."""
    polarity: PolarityScores | None
    aspects: AspectScores | None
    signature: str

    def to_dict(self) -> dict[str, Any]:
        """What `khenche evaluate --json` prints."""
        values, intervals = {}, {}
        for name, figure in self.figures.items():
            digits = HEADLINES[name].digits
            values[name] = round(figure.value, digits)
            intervals[name] = [round(figure.low, digits), round(figure.high, digits)]
        details: dict[str, Any] = {}
        for part in (self.polarity, self.aspects):
            details |= asdict(part, dict_factory=_rounded) if part else {}
        run = {"reviews": self.reviews, "signature": self.signature}
        return values | details | {"intervals": intervals} | run


class Placing(NamedTuple):
    rank: int
    name: str
    scores: Scores
    p_value: float | None
    """Of the gap to the first system."""


class Ranking(NamedTuple):
    figure: str
    placings: list[Placing]

    def to_dict(self) -> dict[str, Any]:
        systems = [
            {"rank": rank, "file": name, "p_value": p_value and round(p_value, 5)}
            | scores.to_dict()
            for rank, name, scores, p_value in self.placings
        ]
        return {"ranked_by": self.figure, "systems": systems}


def evaluate(
    examples: Sequence[Example],
    results: Sequence[Result],
    *,
    aspects: bool = True,
    marks: Marks | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    settings: Mapping[str, str] | None = None,
) -> Scores:
    """Score a result for each example. Each figure counts the reviews that have its label.

    Pass `aspects=False` for a system that does not look for them, which its results cannot show.
    `marks` says what the examples' passages are, which their length tells otherwise.
    `settings` are added to the signature.
    """
    if resamples < 1 or seed < 0:
        raise KhencheError("resamples must be 1 or more, and the seed 0 or more.")
    tasks = shared_tasks(examples, results, aspects=aspects, marks=marks)
    figures = {
        name: Figure(statistic.value(), *statistic.interval(resamples, seed), statistic)
        for name, statistic in _statistics(tasks)
    }
    run = {"khenche": __version__, **(settings or {}), "resamples": resamples, "seed": seed}
    return Scores(
        reviews=len({position for reviews in tasks.values() for position in reviews}),
        figures=figures,
        polarity=_polarity(tasks["polarity"]) if "polarity" in tasks else None,
        aspects=_aspects(tasks["opinions"]) if "opinions" in tasks else None,
        signature="|".join(f"{name}:{value}" for name, value in run.items()),
    )


def rank(systems: Mapping[str, Scores], *, resamples: int = RESAMPLES, seed: int = 0) -> Ranking:
    """Order systems that were scored on the same examples, and test each against the first."""
    shared = [name for name in RANKINGS if all(name in one.figures for one in systems.values())]
    if not shared:
        raise KhencheError("The systems predict different kinds of label. Score each on its own.")
    figures = {name: scores.figures[shared[0]] for name, scores in systems.items()}
    sign = 1 if HEADLINES[shared[0]].is_error else -1
    costs = {name: round(sign * figure.value, 9) for name, figure in figures.items()}
    order = sorted(systems, key=costs.__getitem__)
    best, *others = (figures[name].statistic for name in order)
    p_values = holm([paired_p_value(best, other, resamples, seed) for other in others])
    placings = [
        Placing(1 + sum(cost < costs[name] for cost in costs.values()), name, systems[name], p)
        for name, p in zip(order, [None, *p_values], strict=True)
    ]
    return Ranking(shared[0], placings)


Reviews = dict[int, tuple[Example, Result]]


def shared_tasks(
    examples: Sequence[Example],
    results: Sequence[Result],
    *,
    aspects: bool = True,
    marks: Marks | None = None,
) -> dict[Task, Reviews]:
    """For each kind of label that both sides give, the reviews that have it, by position."""
    require_same_length(examples, results)
    written = {
        position: (example, result)
        for position, (example, result) in enumerate(zip(examples, results, strict=True))
        if not is_blank(example.text)
    }

    def having(*labels: str) -> Reviews:
        return {
            position: (example, result)
            for position, (example, result) in written.items()
            if any(getattr(example, label) is not None for label in labels)
        }

    answered: dict[Task, bool] = {
        "polarity": any(result.polarity for result in results),
        "opinions": aspects,
        "spam": any(is_spam(result) is not None for result in results),
        "rating": any(result.predicted_rating is not None for result in results),
    }
    labelled = {task: having(task) for task in answered}
    tasks = {task: reviews for task, reviews in labelled.items() if reviews and answered[task]}
    if "opinions" in tasks:
        tasks["opinions"] = _without_others(tasks["opinions"])
    if any(result.remarks for result in results):
        if judged := having("opinions", "polarity"):
            tasks["complaints"] = judged
        if marked := kind_of_marks(examples):
            tasks[marks or marked] = having("opinions")
    if not tasks:
        raise KhencheError(
            f"Nothing can be scored: the gold labels give {_kinds(labelled)}, "
            f"and the predictions give {_kinds(answered)}."
        )
    return tasks


def _without_others(reviews: Reviews) -> Reviews:
    """Beside a built-in domain's aspects, `OTHERS` is an opinion on none of them."""
    gold = aspects_of(example for example, _ in reviews.values())
    predicted = {one.aspect for _, result in reviews.values() for one in result.opinions}
    if NO_ASPECT not in gold - predicted or not fitting_domains(gold - {NO_ASPECT}):
        return reviews
    return {
        position: (
            replace(one, opinions=tuple(p for p in one.opinions or () if p[0] != NO_ASPECT)),
            result,
        )
        for position, (one, result) in reviews.items()
    }


def _statistics(tasks: Mapping[Task, Reviews]) -> Iterator[tuple[str, Statistic]]:
    for name, headline in HEADLINES.items():
        if headline.task in tasks:
            statistic = headline.statistic(tasks[headline.task].values())
            # A mean of nothing: there is no evidence, say, or no confidence.
            if not math.isnan(statistic.value()):
                yield name, statistic


def _polarity(reviews: Reviews) -> PolarityScores:
    gold = [example.polarity for example, _ in reviews.values() if example.polarity]
    return score_polarity(gold, [result.polarity for _, result in reviews.values()])


def _aspects(reviews: Reviews) -> AspectScores:
    gold = [example.opinions or () for example, _ in reviews.values()]
    return score_aspects(gold, [pairs_of(result) for _, result in reviews.values()])


def _kinds(tasks: Mapping[Task, object]) -> str:
    names = ["aspects" if task == "opinions" else task for task in tasks if tasks[task]]
    return " and ".join(names) or "none"


def _rounded(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: round(value, 2) if isinstance(value, float) else value for name, value in fields}

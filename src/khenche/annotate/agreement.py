"""How far annotators agree, beyond chance. NLTK computes the coefficients."""

import sqlite3
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from nltk.metrics.agreement import AnnotationTask

from khenche.annotate.database import Settings
from khenche.annotate.label import USELESS, decode
from khenche.annotate.procedure import Answer

# Aspects multiply the work. Reviews are in shuffled order, so the first ones are a fair sample.
ASPECT_SAMPLE = 2000

# For each thing that was judged, each annotator's choice.
Choices = Sequence[Mapping[str, Hashable]]


@dataclass(frozen=True)
class Kappa:
    annotators: tuple[str, str]
    kappa: float | None


@dataclass(frozen=True)
class Figures:
    """A coefficient is `None` where it is undefined: everybody always made the same one choice."""

    reviews: int
    """For an aspect, those in which somebody marked it."""
    alpha: float | None
    pairs: list[Kappa]


@dataclass(frozen=True)
class Agreement:
    polarity: Figures
    all_aspects: Figures | None
    aspects: dict[str, Figures]


def read_independent(db: sqlite3.Connection) -> list[list[Answer]]:
    """For each review that has two or more, the labels made with no suggestion or other in view."""
    rows = db.execute(
        """SELECT tasks.review, answer, name, role, label FROM tasks
        JOIN people ON people.id = tasks.person JOIN history ON history.id = answer
        WHERE role = 'annotator' AND history.suggestion IS NULL ORDER BY tasks.review"""
    )
    reviews = defaultdict(list)
    for review, entry, name, role, label in rows:
        reviews[review].append(Answer(entry, name, role, decode(label)))
    return [answers for answers in reviews.values() if len(answers) > 1]


def measure(
    reviews: Sequence[Sequence[Answer]], annotators: Sequence[str], settings: Settings
) -> Agreement:
    """An aspect has four values: its three polarities, and not mentioned."""
    polarities = [{one.name: one.label.polarity for one in answers} for answers in reviews]
    # Whoever finds a review useless says nothing about its aspects.
    useful = ([one for one in answers if one.label.polarity != USELESS] for answers in reviews)
    sample = [answers for answers in useful if len(answers) > 1][:ASPECT_SAMPLE]
    choices: dict[str, list[dict[str, str]]] = {aspect: [] for aspect in settings.aspects}
    for answers in sample:
        marks: dict[str, dict[str, str]] = defaultdict(dict)
        for one in answers:
            for aspect in settings.aspects_at(one.entry):
                marks[aspect][one.name] = one.label.aspects.get(aspect, "")
        for aspect, made in marks.items():
            if len(made) > 1:
                choices[aspect].append(made)
    pooled = [one for of_aspect in choices.values() for one in of_aspect]
    return Agreement(
        polarity=_figures(polarities, annotators, len(reviews)),
        all_aspects=_figures(pooled, annotators, len(sample)) if choices else None,
        aspects={
            aspect: _figures(made, annotators, sum(any(one.values()) for one in made))
            for aspect, made in choices.items()
        },
    )


def _figures(choices: Choices, annotators: Sequence[str], reviews: int) -> Figures:
    pairs = []
    for first, second in combinations(annotators, 2):
        both = [one for one in choices if first in one and second in one]
        task = _task([{first: one[first], second: one[second]} for one in both])
        pairs.append(Kappa((first, second), task and task.kappa_pairwise(first, second)))
    task = _task(choices)
    return Figures(reviews, task and task.alpha(), pairs)


def _task(choices: Choices) -> AnnotationTask | None:
    triples = [(name, item, one[name]) for item, one in enumerate(choices) for name in one]
    return AnnotationTask(triples) if len({choice for *_, choice in triples}) > 1 else None

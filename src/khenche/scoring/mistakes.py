"""The reviews that a system got wrong."""

from collections.abc import Sequence
from typing import NamedTuple

from khenche.labelled.example import Example
from khenche.schema import Result
from khenche.scoring.evaluation import shared_tasks
from khenche.scoring.headlines import Task, is_spam, pairs_of
from khenche.scoring.remarks import is_blamed, words_of
from khenche.tables.labels import format_pairs


class Mistake(NamedTuple):
    """For opinions, `gold` holds only the missed pairs, and `predicted` only the wrong ones.

    For marks, they hold the negative ones that are not blamed, and the positive ones that are.
    """

    record: int
    task: Task
    gold: str
    predicted: str
    text: str


def list_mistakes(
    examples: Sequence[Example], results: Sequence[Result], *, aspects: bool = True
) -> list[Mistake]:
    """A mistake for each review and task, in order. A rating is wrong when a whole star off."""
    return sorted(
        Mistake(position + 1, task, *difference, example.text)
        for task, reviews in shared_tasks(examples, results, aspects=aspects).items()
        for position, (example, result) in reviews.items()
        if (difference := _difference(task, example, result))
    )


def _difference(task: Task, example: Example, result: Result) -> tuple[str, str] | None:
    gold: str
    predicted: str
    match task:
        case "polarity":
            gold, predicted = str(example.polarity), result.polarity or ""
        case "opinions":
            expected, given = set[tuple[str, str]](example.opinions or ()), pairs_of(result)
            gold = format_pairs(sorted(expected - given))
            predicted = format_pairs(sorted(given - expected))
        case "targets" | "passages":
            wrong = [
                mark
                for mark in example.passages
                if is_blamed(mark, result) != (mark.polarity == "negative")
            ]
            gold, predicted = (
                " | ".join(words_of(mark, example) for mark in wrong if mark.polarity == side)
                for side in ("negative", "positive")
            )
        case "complaints":
            return None
        case "spam":
            names = {True: "spam", False: "not spam", None: ""}
            gold, predicted = names[example.spam], names[is_spam(result)]
        case "rating":
            stars, guess = example.rating, result.predicted_rating
            if stars is None or guess is None or abs(stars - guess) < 1:
                return None
            gold, predicted = f"{stars:g}", f"{guess:.1f}"
    return None if gold == predicted else (gold, predicted)

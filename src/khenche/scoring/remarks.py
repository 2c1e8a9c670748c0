"""What one review adds to each figure of remarks. People mark either targets or whole passages."""

from collections.abc import Iterable
from statistics import median
from typing import Literal

from khenche.labelled.example import Example, Passage
from khenche.schema import SIDES, Polarity, Result
from khenche.scoring.measures import matches

Marks = Literal["targets", "passages"]

# Or else a whole sentence would name every target in it.
LONGEST_TARGET = 5
_USUAL_TARGET = 3


def kind_of_marks(examples: Iterable[Example]) -> Marks | None:
    """A target is the few words for the thing judged. A passage also has what is said of it."""
    lengths = [len(words_of(mark, one).split()) for one in examples for mark in one.passages]
    return ("targets" if median(lengths) <= _USUAL_TARGET else "passages") if lengths else None


def words_of(mark: Passage, example: Example) -> str:
    return example.text[mark.start : mark.end]


def is_blamed(mark: Passage, result: Result) -> bool:
    """Whether the mark's middle lies in a complaint or a request."""
    middle = (mark.start + mark.end) // 2
    return any(
        SIDES[remark.kind] == "negative" and remark.start <= middle < remark.end
        for remark in result.remarks
    )


def targets_blamed(side: Polarity, example: Example, result: Result) -> tuple[int, int]:
    marks = [mark for mark in example.passages if mark.polarity == side]
    return 100 * sum(is_blamed(mark, result) for mark in marks), len(marks)


def targets_named(example: Example, result: Result) -> tuple[int, int]:
    named = _characters(
        (remark.target_start or 0, remark.target_end or 0)
        for remark in result.remarks
        if remark.target and len(remark.target.split()) <= LONGEST_TARGET
    )
    found = sum(not named.isdisjoint(range(mark.start, mark.end)) for mark in example.passages)
    return 100 * found, len(example.passages)


def complaint_characters(example: Example, result: Result) -> tuple[int, int]:
    marked = ((mark.start, mark.end) for mark in example.passages if mark.polarity == "negative")
    found = ((remark.start, remark.end) for remark in result.remarks if remark.kind == "complaint")
    return matches(_characters(marked), _characters(found))


def complains(example: Example, result: Result) -> tuple[int, int]:
    gold = "negative" in (example.polarity, *(polarity for _, polarity in example.opinions or ()))
    predicted = any(remark.kind == "complaint" for remark in result.remarks)
    return gold and predicted, gold + predicted


def _characters(spans: Iterable[tuple[int, int]]) -> set[int]:
    return {offset for start, end in spans for offset in range(start, end)}

"""The measures of VLSP 2023's ComOM task. Every match is exact, and repeats count once."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from khenche.comparisons.comom import Record, positions_in, read_comom
from khenche.comparisons.finder import find_comparisons_many
from khenche.comparisons.records import ELEMENTS, LABELS, Comparison, Quintuple
from khenche.errors import KhencheError
from khenche.scoring.measures import Measures


@dataclass(frozen=True)
class ComparisonScores:
    sentences: int
    comparative_sentences: Measures
    elements: Measures
    quintuples: Measures
    quintuples_macro_f1: float
    """The campaign's ranking measure: the mean F1 of all eight labels."""
    by_element: dict[str, Measures]
    by_label: dict[str, Measures]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self, dict_factory=_rounded)

    def to_text(self) -> str:
        rows = {
            "Comparative sentences": self.comparative_sentences,
            "Elements, micro": self.elements,
            **{f"  {name}": one for name, one in self.by_element.items()},
            "Quintuples, micro": self.quintuples,
            **{f"  {name}": one for name, one in self.by_label.items()},
        }
        lines = [
            f"{f'{self.sentences:,} sentences':22}{'Precision':>10}{'Recall':>8}{'F1':>8}    Gold"
        ]
        lines += [
            f"{name:22}{one.precision:10.2f}{one.recall:8.2f}{one.f1:8.2f}{one.gold:8,}"
            for name, one in rows.items()
        ]
        return "\n".join([*lines, f"{'Quintuples, macro':40}{self.quintuples_macro_f1:8.2f}"])


def evaluate_files(gold: Path, predicted: Path | None = None) -> ComparisonScores:
    """Score a submission, or else the bundled finder."""
    records = read_comom(gold)
    if predicted is None:
        found = find_comparisons_many(record.text for record in records)
        answers = list(map(as_quintuples, records, found))
    else:
        answers = _submission(predicted, records)
    return score_comparisons([record.quintuples for record in records], answers)


def as_quintuples(record: Record, comparisons: Iterable[Comparison]) -> list[Quintuple]:
    """Comparisons in the record's own tokens."""

    def tokens(comparison: Comparison, name: str) -> tuple[int, ...]:
        span = getattr(comparison, name)
        return positions_in(record.tokens, span.start, span.end) if span else ()

    return [Quintuple(tuple(tokens(one, e) for e in ELEMENTS), one.label) for one in comparisons]


def score_comparisons(
    gold: Sequence[Iterable[Quintuple]], predicted: Sequence[Iterable[Quintuple]]
) -> ComparisonScores:
    """Each argument has the quintuples of each sentence."""
    sides = [
        {(row, one) for row, own in enumerate(side) for one in own} for side in (gold, predicted)
    ]
    elements = [
        {
            (name, row, tokens)
            for row, one in side
            for name, tokens in zip(ELEMENTS, one.elements, strict=True)
            if tokens
        }
        for side in sides
    ]
    by_label = {
        str(label): _measures({one for one in side if one[1].label == label} for side in sides)
        for label in LABELS
    }
    return ComparisonScores(
        len(gold),
        _measures({row for row, _ in side} for side in sides),
        _measures(elements),
        _measures(sides),
        fmean(one.f1 for one in by_label.values()),
        {e: _measures({one for one in side if one[0] == e} for side in elements) for e in ELEMENTS},
        by_label,
    )


def _submission(path: Path, gold: Sequence[Record]) -> list[list[Quintuple]]:
    """Quintuples count tokens, so they mean something only in the gold's own sentences."""
    records = read_comom(path)
    for own, expected in zip(records, gold, strict=False):
        if len(own.tokens) != len(expected.tokens):
            raise KhencheError(
                f"{path}, line {own.line}: this sentence has {len(own.tokens)} tokens, and the "
                f"gold's on line {expected.line} has {len(expected.tokens)}. Give the gold's "
                "sentences, with its tokens and in its order."
            )
    if len(records) != len(gold):
        raise KhencheError(
            f"{path} has {len(records):,} sentences, and the gold has {len(gold):,}. "
            "Give every sentence, also those that compare nothing."
        )
    return [record.quintuples for record in records]


def _measures(sides: Iterable[Set[object]]) -> Measures:
    gold, predicted = sides
    return Measures.of(gold=len(gold), predicted=len(predicted), right=len(gold & predicted))


def _rounded(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: round(one, 2) if isinstance(one, float) else one for name, one in fields}

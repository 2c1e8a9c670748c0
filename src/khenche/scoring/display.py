"""Scores and label counts as plain tables, for people to read."""

from collections.abc import Iterator, Mapping, Sequence

from khenche.display import printable
from khenche.labelled.statistics import Statistics
from khenche.schema import POLARITIES
from khenche.scoring.aspects import AspectScores
from khenche.scoring.evaluation import Figure, Ranking, Scores
from khenche.scoring.headlines import HEADLINES
from khenche.scoring.measures import Measures
from khenche.scoring.polarity import PolarityScores

_MEASURES = ("Precision", "Recall", "F1", "Gold", "Predicted", "Right")


def format_scores(scores: Scores) -> str:
    headlines = [
        (HEADLINES[name].title, *_figure(name, figure)) for name, figure in scores.figures.items()
    ]
    tables = [format_table((f"{scores.reviews:,} reviews", "Score", "95% interval"), headlines)]
    if scores.polarity:
        tables += _polarity_tables(scores.polarity)
    if scores.aspects:
        tables += _aspect_tables(scores.aspects)
    return "\n\n".join([*tables, f"Signature: {printable(scores.signature)}"])


def format_ranking(ranking: Ranking) -> str:
    systems = [placing.scores for placing in ranking.placings]
    others = [
        name
        for name in ("accuracy", "phase_a_f1")
        if all(name in scores.figures for scores in systems)
    ]
    header = ["System", HEADLINES[ranking.figure].title, "95% interval", "p against 1st"]
    rows = [
        (
            f"{rank}. {name}",
            *_figure(ranking.figure, scores.figures[ranking.figure]),
            "" if p_value is None else f"{p_value:.3f}",
            *(scores.figures[other].value for other in others),
        )
        for rank, name, scores, p_value in ranking.placings
    ]
    table = format_table([*header, *(HEADLINES[name].title for name in others)], rows)
    return f"{table}\n\nSignature: {printable(systems[0].signature)}"


def format_statistics(
    sets: Mapping[str, Statistics], overlap: Mapping[tuple[str, str], int]
) -> str:
    tables = []
    for name, counts in sets.items():
        rows: list[tuple[str, float]] = [
            ("Reviews", counts.reviews),
            ("Words in a review", counts.mean_words),
            ("Reviews without labels", counts.unlabelled),
            ("Duplicates", counts.duplicates),
            ("Texts whose copies disagree", counts.conflicts),
            *counts.polarity.items(),
            *((f"{stars} star", count) for stars, count in counts.stars.items()),
            *counts.spam.items(),
            *[("Opinions", counts.pairs)] * bool(counts.pairs),
            *[("Marked passages", counts.passages)] * bool(counts.passages),
        ]
        tables.append(printable(name) + format_table(("", ""), rows))
        if aspects := [(a, *n.values(), sum(n.values())) for a, n in counts.aspects.items()]:
            tables.append(format_table(("Aspect", *POLARITIES, "all"), aspects))
    if shared := [(f"{one} also in {other}", count) for (one, other), count in overlap.items()]:
        tables.append(format_table(("Overlap", "Reviews"), shared))
    return "\n\n".join(tables)


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns that are never wrapped or cut, so that they can be pasted and searched."""
    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, rest, widths)]).rstrip()
        for name, *rest in cells
    )


def _polarity_tables(scores: PolarityScores) -> Iterator[str]:
    rows = [(name, *_measures(measures)) for name, measures in scores.classes.items()]
    yield format_table(("Class", *_MEASURES), rows)
    confusion = [(name, *answers.values()) for name, answers in scores.confusion.items()]
    yield format_table(("Gold \\ predicted", *scores.confusion["positive"]), confusion)


def _aspect_tables(scores: AspectScores) -> Iterator[str]:
    phases = [("A: aspects", *_measures(scores.phase_a)), ("B: pairs", *_measures(scores.phase_b))]
    yield format_table(("Phase", *_MEASURES), phases)
    rows = [
        (name, one.phase_a.gold, *_measures(one.phase_a)[:3], *_measures(one.phase_b)[:3])
        for name, one in scores.aspects.items()
    ]
    columns = [f"{phase} {measure}" for phase in "AB" for measure in ("prec.", "recall", "F1")]
    yield format_table(("Aspect", "Gold", *columns), rows)


def _measures(one: Measures) -> tuple[float, ...]:
    return one.precision, one.recall, one.f1, one.gold, one.predicted, one.right


def _figure(name: str, figure: Figure) -> tuple[str, str]:
    digits = HEADLINES[name].digits
    return f"{figure.value:.{digits}f}", f"{figure.low:.{digits}f} to {figure.high:.{digits}f}"


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
    return printable(str(value))

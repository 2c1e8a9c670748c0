"""A model proposes labels, and the reviews that it is least sure of come first."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from khenche.analyzer import Analyzer
from khenche.annotate.database import Project, read_settings
from khenche.annotate.label import Label
from khenche.annotate.procedure import Stage
from khenche.domains import fitting_domains
from khenche.schema import Result

_CHUNK = 2000
# Never an agreement round.
_OPEN = f"stage = {Stage.OWN_PART:d} AND answer IS NULL"


@dataclass(frozen=True)
class Suggested:
    reviews: int
    unknown_aspects: list[str]
    """The project's aspects that the model cannot suggest."""


def suggest(
    project: Project,
    analyzer: Analyzer,
    *,
    least_sure_first: bool,
    watch: Callable[[int], AbstractContextManager[Callable[[float], None]]],
) -> Suggested:
    """Replace any earlier suggestions. People can go on labelling meanwhile."""
    with project.reading() as db:
        aspects = read_settings(db).aspects
        tasks = db.execute(
            f"SELECT review, text FROM tasks JOIN reviews ON id = review WHERE {_OPEN}"
        ).fetchall()
    domain = _best_domain(analyzer, aspects, [text for _, text in tasks[:_CHUNK]])
    rows = []
    with watch(len(tasks)) as advance:
        for start in range(0, len(tasks), _CHUNK):
            reviews, texts = zip(*tasks[start : start + _CHUNK], strict=True)
            results = analyzer.analyze_many(texts, domain=domain)
            for review, result in zip(reviews, results, strict=True):
                label, confidence = _proposal(result, aspects)
                rows.append((label.encode(), confidence if least_sure_first else None, review))
            advance(len(texts))
    with project.writing() as db:
        changed = db.executemany(
            f"UPDATE tasks SET suggestion = ?, confidence = ? WHERE review = ? AND {_OPEN}", rows
        ).rowcount
    return Suggested(changed, [name for name in aspects if name not in analyzer.domains[domain]])


def withdraw(project: Project) -> None:
    with project.writing() as db:
        db.execute(f"UPDATE tasks SET suggestion = NULL, confidence = NULL WHERE {_OPEN}")


def _best_domain(analyzer: Analyzer, aspects: Collection[str], texts: Sequence[str]) -> str:
    """The domain that fits the project's aspects, or else the one that fits the texts."""
    fitting = fitting_domains(aspects, analyzer.domains)
    return fitting[0] if len(fitting) == 1 else analyzer.detect_domain(texts)


def _proposal(result: Result, aspects: Collection[str]) -> tuple[Label, float]:
    """The label, and the confidence of its weakest part."""
    opinions = [opinion for opinion in result.opinions if opinion.aspect in aspects]
    confidences = [result.confidence, *(opinion.confidence for opinion in opinions)]
    label = Label(result.polarity, {opinion.aspect: opinion.polarity for opinion in opinions})
    return label, min((one for one in confidences if one is not None), default=1.0)

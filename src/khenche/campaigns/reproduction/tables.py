"""The tables, as cells of text that the page, Markdown and LaTeX all render."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from khenche.campaigns.reproduction.paper_findings import SIGNIFICANCE
from khenche.campaigns.reproduction.scores import OWN, Json, find_run
from khenche.campaigns.reproduction.sets import COMMENTS, DOMAINS

NOTHING = "–"
PHASES = {"phase_a": "Phase A", "phase_b": "Phase B"}


class Column(NamedTuple):
    title: str
    group: str = ""
    is_text: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    strong: Sequence[int] = field(default=())
    """The rows to set in bold."""


def build_tables(results: Json) -> dict[str, Table]:
    return {
        "data": _data(results),
        "2016": _campaign_2016(results),
        "variants": _variants(results),
        "2018-dev": _campaign_2018(results, "dev"),
        "2018-test": _campaign_2018(results, "test"),
        "findings": _findings(results),
        "best-aspects": _best_aspects(results),
    }


def _data(results: Json) -> Table:
    rows = []
    for name, splits in results["data"].items():
        for split, found in splits.items():
            printed = results["published"]["sizes"][name][split]
            counts = [found["polarity"], *found["aspects"].values()]
            numbers = [
                *(
                    printed["reviews"],
                    found["reviews"],
                    printed.get("pairs"),
                    found["pairs"] or None,
                ),
                *(sum(c.get(p, 0) for c in counts) for p in ("positive", "negative", "neutral")),
            ]
            cells = [NOTHING if number is None else f"{number:,}" for number in numbers]
            rows.append([name, split, *cells, f"{found['mean_words']:.0f}"])
    columns = [
        *_text("Set", "Split"),
        *_group("Reviews", "published", "counted"),
        *_group("Pairs", "published", "counted"),
        *_group("", "Positive", "Negative", "Neutral", "Mean length"),
    ]
    note = "Polarities count comments in 2016 and pairs in 2018. Length is in syllables."
    return Table("The data sets", note, columns, rows)


def _campaign_2016(results: Json) -> Table:
    rows = []
    published = results["published"]["scores"][COMMENTS]["test"]
    for name in [*published, OWN]:
        printed = published.get(name, {})
        run = find_run(results, name, COMMENTS, "test")
        scores = run["scores"] if run else {}
        row = [name]
        for polarity in ("positive", "negative"):
            measured = _triple(scores["classes"][polarity]) if run else []
            row += [_figures(printed.get(polarity, [])), _figures(measured)]
        averages = printed.get("average_f1"), scores.get("average_f1")
        rows.append([*row, *map(_figure, averages), _gap(*averages)])
    columns = [
        *_text("System"),
        *_group("Positive P/R/F1", "published", "measured"),
        *_group("Negative P/R/F1", "published", "measured"),
        *_group("Average F1", "published", "measured", "gap"),
    ]
    note = (
        "Each team's best variant in the paper, ranked there by the mean of the positive and the "
        "negative F1. Team sa8 published no method. The best later result we found is "
        f"{results['published']['later'][COMMENTS]}."
    )
    return Table("VLSP 2016, test set", note, columns, rows, [len(rows) - 1])


def _variants(results: Json) -> Table:
    runs = [run for run in results["runs"] if run["set"] == COMMENTS and run["name"] != OWN]
    rows = []
    for run in runs:
        cells = ["not run: needs the train extra", NOTHING, NOTHING]
        if scores := run["scores"]:
            interval = "–".join(f"{end:.1f}" for end in scores["intervals"]["average_f1"])
            cells = [_figure(scores["accuracy"]), _figure(scores["average_f1"]), interval]
        rows.append([run["system"], run["learner"], run["features"], *cells])
    columns = [
        *_text("System", "Learner", "Features"),
        *_group("", "Accuracy", "Average F1", "95% interval"),
    ]
    best = [number for number, run in enumerate(runs) if run["name"] == run["system"]]
    note = "The paper's best variant of each team is in bold. Intervals are bootstrapped."
    return Table("VLSP 2016, every variant", note, columns, rows, best)


def _campaign_2018(results: Json, split: str) -> Table:
    rows = []
    for domain in DOMAINS:
        published = results["published"]["scores"][domain][split]
        for name in [*published, OWN]:
            run = find_run(results, name, domain, split)
            row = [domain, name]
            for phase in PHASES:
                printed = published.get(name, {}).get(phase, [])
                measured = _triple(run["scores"][phase]) if run else []
                gap = _gap(printed[-1], measured[-1]) if printed and measured else NOTHING
                row += [_figures(printed), _figures(measured) if run else "trained on dev", gap]
            rows.append(row)
    columns = _text("Domain", "System")
    for phase in PHASES.values():
        columns += _group(phase, "published", "measured", "F1 gap")
    note = "Phase A scores aspects, and phase B (aspect, polarity) pairs, as P/R/F1. " + (
        "The systems train on the training set. khenche's model trains on most of the dev sets, "
        "so it has no dev score."
        if split == "dev"
        else "The systems train on the training and dev sets, as the teams could. The best "
        f"later results we found, in phase A/B, are {results['published']['later']['vlsp2018']}."
    )
    own = [number for number, row in enumerate(rows) if row[1] == OWN]
    return Table(f"VLSP 2018, {split} sets", note, columns, rows, own)


def _findings(results: Json) -> Table:
    rows = [
        [
            *(found["finding"], found["label"]),
            *(_figure(found["winner_f1"]), _figure(found["loser_f1"])),
            *(_gap(found["loser_f1"], found["winner_f1"]), f"{found['p_value']:.3f}"),
            found["verdict"],
        ]
        for found in results["findings"]
    ]
    columns = [
        *_text("Finding", "Comparison"),
        *_group("Measured F1", "paper's winner", "paper's loser", "gap"),
        Column("p"),
        *_text("Verdict"),
    ]
    note = (
        "On the test sets. p is from a paired randomisation test of each comparison on its own, "
        f"and a difference is clear below {SIGNIFICANCE}."
    )
    return Table("Do the paper's findings hold?", note, columns, rows)


def _best_aspects(results: Json) -> Table:
    rows, systems = [], []
    for domain, aspects in results["published"]["best_aspects"].items():
        for aspect, printed in aspects.items():
            row, systems = [domain, aspect], list(printed)
            for name in systems:
                phases = [aspect_f1(results, name, domain, phase) for phase in PHASES]
                measured = [found[aspect] for found in phases if aspect in found]
                place = 1 + sum(f1 > phases[-1].get(aspect, 0) for f1 in phases[-1].values())
                row += [str(printed[name]), _figures(measured), str(place)]
            rows.append(row)
    columns = _text("Domain", "Aspect")
    for name in systems:
        columns += _group(name, "published", "measured", "place")
    note = (
        "The paper finds that all teams do best on these. Measured is the test F1 in phase "
        "A/B, and place is the aspect's rank in phase B among that system's aspects."
    )
    return Table("The easiest aspects", note, columns, rows)


def aspect_f1(results: Json, name: str, domain: str, phase: str) -> dict[str, float]:
    """A system's F1 for each aspect of a test set."""
    run = find_run(results, name, domain, "test")
    aspects = run["scores"]["aspects"] if run else {}
    return {aspect: phases[phase]["f1"] for aspect, phases in aspects.items()}


def _text(*titles: str) -> list[Column]:
    return [Column(title, is_text=True) for title in titles]


def _group(group: str, *titles: str) -> list[Column]:
    return [Column(title, group) for title in titles]


def _triple(measures: Json) -> list[float]:
    return [measures["precision"], measures["recall"], measures["f1"]]


def _figure(value: float | None) -> str:
    """The paper rounds its 2018 figures to whole numbers, and they stay so."""
    if value is None:
        return NOTHING
    return str(value) if isinstance(value, int) else f"{value:.2f}"


def _figures(values: Sequence[float]) -> str:
    if len(values) == 1:
        return f"F1 {_figure(values[0])}"
    return "/".join(map(_figure, values)) or NOTHING


def _gap(before: float | None, after: float | None) -> str:
    if before is None or after is None:
        return NOTHING
    return f"{after - before:+z.1f}".replace("-", "−")

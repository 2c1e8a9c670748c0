"""Score the runs and the bundled model, and gather all that results.json holds."""

import tomllib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from khenche import Analyzer, __version__
from khenche.campaigns.reproduction.paper_findings import FINDINGS, Finding, verdict
from khenche.campaigns.reproduction.runs import RUNS, Outcome, Run
from khenche.campaigns.reproduction.sets import COMMENTS, Sets
from khenche.campaigns.saved import as_result
from khenche.labelled.statistics import describe
from khenche.scoring.evaluation import RESAMPLES, Scores, evaluate
from khenche.scoring.gold import choose_domain
from khenche.scoring.resampling import paired_p_value

Json = dict[str, Any]

FORMAT_VERSION = 1
OWN = "khenche"
PUBLISHED = tomllib.loads(Path(__file__).with_name("published.toml").read_text(encoding="utf-8"))


def gather_results(
    sets: Sets, outcomes: Mapping[Run, Outcome], analyzer: Analyzer, seed: int
) -> Json:
    """A run without an outcome is listed with no scores."""
    scores = {run: _score_run(run, outcome, sets, seed) for run, outcome in outcomes.items()}
    rows = [
        {
            "name": run.name,
            "system": run.system.name,
            "learner": run.variant.learner,
            "features": run.variant.features,
            "set": run.data,
            "split": run.split,
            "resources": outcomes[run].resources if run in outcomes else [],
            "scores": scores[run].to_dict() if run in scores else None,
        }
        for run in RUNS
    ]
    tested = {(run.name, run.data): one for run, one in scores.items() if run.split == "test"}
    return {
        "format_version": FORMAT_VERSION,
        "khenche_version": __version__,
        "seed": seed,
        "data": {
            name: {split: asdict(describe(examples)) for split, examples in splits.items()}
            for name, splits in sets.items()
        },
        "published": PUBLISHED,
        "runs": rows + [_own_row(analyzer, name, sets, seed) for name in sets],
        "findings": [_compare(finding, tested, seed) for finding in FINDINGS],
    }


def find_run(results: Json, name: str, data: str, split: str) -> Json | None:
    runs = results["runs"]
    return next((r for r in runs if (r["name"], r["set"], r["split"]) == (name, data, split)), None)


def _score_run(run: Run, outcome: Outcome, sets: Sets, seed: int) -> Scores:
    examples = sets[run.data][run.split]
    answered = zip(examples, outcome.answers, strict=True)
    results = [as_result(example.text, answer, run.data) for example, answer in answered]
    return evaluate(examples, results, aspects=run.system.finds_aspects, seed=seed)


def _own_row(analyzer: Analyzer, data: str, sets: Sets, seed: int) -> Json:
    """Test sets only: the bundled model trains on most of the dev sets."""
    examples = sets[data]["test"]
    domain = choose_domain(examples, analyzer.domains)  # as `khenche evaluate` does
    results = analyzer.analyze_many([example.text for example in examples], domain=domain)
    return {
        "name": OWN,
        "system": OWN,
        "model": analyzer.manifest.name,
        "set": data,
        "split": "test",
        "scores": evaluate(examples, results, aspects=data != COMMENTS, seed=seed).to_dict(),
    }


def _compare(finding: Finding, tested: Mapping[tuple[str, str], Scores], seed: int) -> Json:
    winner, loser = (
        tested[name, finding.data].figures[finding.figure]
        for name in (finding.winner, finding.loser)
    )
    p_value = paired_p_value(winner.statistic, loser.statistic, RESAMPLES, seed)
    return finding._asdict() | {
        "winner_f1": round(winner.value, 2),
        "loser_f1": round(loser.value, 2),
        "p_value": round(p_value, 4),
        "verdict": verdict(winner.value - loser.value, p_value),
    }

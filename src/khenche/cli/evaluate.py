"""`khenche evaluate`: score prediction files, or a model, against gold labels."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import click

from khenche.cli.options import PATH, reads_tables
from khenche.cli.terminal import note, progress
from khenche.errors import KhencheError
from khenche.files import refuse_overwriting
from khenche.schema import AUTO, Result
from khenche.tables.source import ReadOptions

if TYPE_CHECKING:
    from khenche.labelled.example import Example
    from khenche.labelled.reading import LabelledFile
    from khenche.scoring.evaluation import Scores

_REVIEWS_AT_ONCE = 5000


class _System(NamedTuple):
    results: Sequence[Result]
    has_aspects: bool
    settings: dict[str, str]


@click.command()
@click.argument("gold", type=PATH, help="A labelled file.")
@click.argument(
    "paths", type=PATH, nargs=-1, metavar="[PRED]...", help="Prediction files. Several are ranked."
)
@click.option("--model", type=PATH, metavar="DIR", help="Score this model, not the bundled one.")
@click.option("--domain", help="By default the gold file's aspects tell it, else auto.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
@click.option(
    "--errors", type=PATH, metavar="FILE", help="List the errors in this table, such as .csv."
)
@click.option("--strip-accents", is_flag=True, help="Give the model the texts without accents.")
@click.option(
    "--extra-aspect",
    multiple=True,
    metavar="NAME",
    help="Let predictions name an aspect that GOLD lacks.",
)
@click.option(
    "--marks",
    type=click.Choice(["targets", "passages"]),
    help="What GOLD's offsets mark. By default their length tells it.",
)
@click.option(
    "--resamples",
    type=click.IntRange(1, 100_000),
    default=1000,
    help="Samples for intervals and tests.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Seed of those samples.")
@reads_tables
def evaluate(
    gold: Path,
    reading: ReadOptions,
    paths: Sequence[Path],
    model: Path | None,
    domain: str | None,
    as_json: bool,
    errors: Path | None,
    strip_accents: bool,
    extra_aspect: Sequence[str],
    marks: Literal["targets", "passages"] | None,
    resamples: int,
    seed: int,
) -> None:
    """Score prediction files, or without any a model, against gold labels."""
    from khenche.comparisons.comom import is_comom
    from khenche.labelled.reading import open_labelled
    from khenche.scoring import evaluation
    from khenche.scoring.gold import without_accents

    if is_comom(gold):
        if model or domain or errors or strip_accents or marks or extra_aspect:
            raise KhencheError(f"{gold} holds comparisons. For those, give only --json.")
        _score_comparisons(gold, paths, as_json=as_json)
        return
    if paths and (model or strip_accents):
        option = "--model" if model else "--strip-accents"
        raise KhencheError(f"{option} is for scoring a model. Leave out it or {paths[0]}.")
    if errors:
        refuse_overwriting(errors, gold, *paths)
    file = open_labelled(gold, reading)
    examples = [row.example for row in file.rows]
    notes = file.notes
    if paths:
        systems = _read_files(paths, file, domain, extra_aspect, notes)
    else:
        examples = list(map(without_accents, examples)) if strip_accents else examples
        systems = _run_model(model, examples, domain, notes)
    accents = {"accents": "stripped"} if strip_accents else {}
    scores = {
        name: evaluation.evaluate(
            examples,
            system.results,
            aspects=system.has_aspects,
            marks=marks,
            resamples=resamples,
            seed=seed,
            settings=system.settings | accents,
        )
        for name, system in systems.items()
    }
    if errors:
        notes.append(_write_errors(errors, examples, systems))
    note(*notes)
    _print(scores, as_json=as_json, resamples=resamples, seed=seed)


def _score_comparisons(gold: Path, paths: Sequence[Path], *, as_json: bool) -> None:
    from khenche.comparisons.scoring import evaluate_files

    scores = {str(path): evaluate_files(gold, path) for path in paths} or {"": evaluate_files(gold)}
    if as_json:
        systems = [{"file": name} | one.to_dict() for name, one in scores.items()]
        fields = {"systems": systems} if paths[1:] else next(iter(scores.values())).to_dict()
        print(json.dumps(fields, ensure_ascii=False, indent=2))
    else:
        print(
            "\n\n".join(
                f"{name}\n" * bool(paths[1:]) + one.to_text() for name, one in scores.items()
            )
        )


def _read_files(
    paths: Sequence[Path],
    gold: "LabelledFile",
    domain: str | None,
    extra: Sequence[str],
    notes: list[str],
) -> dict[str, _System]:
    from khenche.scoring.gold import valid_aspects
    from khenche.scoring.predictions import read_predictions
    from khenche.tables.labels import parse_aspect

    aspects = valid_aspects(gold.examples, domain)
    if aspects:
        aspects.update(map(parse_aspect, extra))
    systems = {}
    for number, path in enumerate(paths, 1):
        read = read_predictions(path, gold, aspects)
        notes += read.notes
        name = f"{path} ({number})" if str(path) in systems else str(path)
        systems[name] = _System(read.results, read.has_aspects, {})
    return systems


def _run_model(
    folder: Path | None, examples: Sequence["Example"], domain: str | None, notes: list[str]
) -> dict[str, _System]:
    from khenche.analyzer import Analyzer
    from khenche.scoring.gold import aspects_of, choose_domain
    from khenche.tables.labels import NO_ASPECT

    analyzer = Analyzer.load(folder)
    used = analyzer.resolve_domain(domain or choose_domain(examples, analyzer.domains))
    known = {aspect for name in [used] if name for aspect in analyzer.domains[name]}
    known = known if used else set().union(*analyzer.domains.values())
    aspects = aspects_of(examples)
    has_aspects = bool(known & aspects if aspects else known)
    if aspects and not has_aspects:
        note(
            f"The model has none of the gold file's aspects{f' in {used!r}' if used else ''}, so "
            "they are not scored. Check --model and --domain, or use `khenche train`."
        )
    elif unknown := sorted(aspects - known - {NO_ASPECT}):
        notes.append(f"The model lacks {', '.join(unknown)}. Those opinions count as missed.")
    note(f"Scoring the model {analyzer.manifest.name}, domain {used or AUTO}.")
    results: list[Result] = []
    with progress("Reviews", len(examples)) as advance:
        for start in range(0, len(examples), _REVIEWS_AT_ONCE):
            texts = [example.text for example in examples[start : start + _REVIEWS_AT_ONCE]]
            results += analyzer.analyze_many(texts, domain=used or AUTO)
            advance(len(texts))
    settings = {"model": analyzer.manifest.name, "domain": used or AUTO}
    return {analyzer.manifest.name: _System(results, has_aspects, settings)}


def _write_errors(path: Path, examples: Sequence["Example"], systems: dict[str, _System]) -> str:
    import polars as pl

    from khenche.scoring.mistakes import Mistake, list_mistakes
    from khenche.tables.writing import write_table

    rows = [
        (name, *mistake)
        for name, system in systems.items()
        for mistake in list_mistakes(examples, system.results, aspects=system.has_aspects)
    ]
    schema = {name: int if name == "record" else str for name in ("system", *Mistake._fields)}
    write_table(pl.DataFrame(rows, schema, orient="row"), path)
    return f"Listed {len(rows):,} errors in {path}."


def _print(scores: dict[str, "Scores"], *, as_json: bool, resamples: int, seed: int) -> None:
    from khenche.scoring.display import format_ranking, format_scores
    from khenche.scoring.evaluation import rank

    if len(scores) == 1:
        [one] = scores.values()
        fields, text = one.to_dict(), format_scores(one)
    else:
        ranking = rank(scores, resamples=resamples, seed=seed)
        fields, text = ranking.to_dict(), format_ranking(ranking)
    print(json.dumps(fields, ensure_ascii=False, indent=2) if as_json else text)

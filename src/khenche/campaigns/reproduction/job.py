"""The whole reproduction, and the folder that it fills."""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from khenche import Analyzer
from khenche.campaigns.reproduction.rendering import render_files
from khenche.campaigns.reproduction.runs import RUNS, Outcome, Run, Runner
from khenche.campaigns.reproduction.scores import gather_results
from khenche.campaigns.reproduction.sets import Sets, read_sets
from khenche.campaigns.resources import Resources
from khenche.errors import KhencheError
from khenche.files import replacing
from khenche.tables.vlsp import format_block, format_comment

PAGE = "index.html"
_FOLDERS = ("runs", "models", "predictions", "charts")
_FILES = (PAGE, "tables.md", "tables.tex", "results.json")
# Says that the files beside it are an earlier reproduction's, and so may be replaced.
_MARKER = ".khenche-reproduction"


def reproduce_campaigns(
    data: Path,
    folder: Path,
    *,
    seed: int = 0,
    on_note: Callable[[str], None] = lambda note: None,
    on_runs: Callable[[int], None] = lambda finished: None,
) -> None:
    """Train what `folder` still lacks, score the bundled model anew, and write every output."""
    sets, resources, analyzer = read_sets(data), Resources(data), Analyzer.load()
    _claim(folder)
    if resources.missing:
        on_note(
            f"{data} lacks {', '.join(resources.missing)}. The built-in word lists stand in for "
            "a missing lexicon, and the training text for the corpus."
        )
    runner = Runner(sets, resources, folder, seed)
    outcomes = {run: outcome for run in RUNS if (outcome := runner.recall(run))}
    if outcomes:
        on_note(f"Resuming: {len(outcomes)} of {len(RUNS)} runs are already finished.")
        on_runs(len(outcomes))
    for run in [run for run in RUNS if run not in outcomes]:
        if run.needs_torch:
            on_note(f'Skipping {run.name}. To add it, run pip install ".[train]" and this again.')
        else:
            on_note(f"Training {run}")
            outcomes[run] = runner.train(run)
        on_runs(1)

    results = gather_results(sets, outcomes, analyzer, seed)
    files = dict(_predictions(sets, outcomes)) | render_files(results)
    files["results.json"] = json.dumps(results, ensure_ascii=False, indent=2) + "\n"
    for name, content in files.items():
        with replacing(folder / name) as draft:
            draft.write_text(content, encoding="utf-8", newline="\n")


def _claim(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise KhencheError(f"{folder} is a file, and the output is a folder. Choose another name.")
    taken = [name for name in (*_FILES, *_FOLDERS) if (folder / name).exists()]
    if taken and not (folder / _MARKER).exists():
        raise KhencheError(
            f"{folder} holds {taken[0]}, which this would replace. Choose a new or empty folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()
    for name in _FOLDERS:
        (folder / name).mkdir(exist_ok=True)


def _predictions(sets: Sets, outcomes: Mapping[Run, Outcome]) -> Iterator[tuple[str, str]]:
    """Each team's submission, in its campaign's layout."""
    for run in [run for run in outcomes if run.is_submission]:
        answered = zip(sets[run.data]["test"], outcomes[run].answers, strict=True)
        records = [
            format_comment(example.text, answer.polarity)
            if answer.polarity
            else format_block(number, example.text, answer.pairs)
            for number, (example, answer) in enumerate(answered, 1)
        ]
        yield f"predictions/{run.name}-{run.data}.txt", "".join(records)

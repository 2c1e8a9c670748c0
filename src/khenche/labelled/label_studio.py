"""Label Studio's full JSON export, as the table that its CSV export is."""

import json
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import polars as pl

from khenche.errors import KhencheError
from khenche.tables.cells import as_text
from khenche.tables.label_cells import Place, parse_column

_DATA = "data."

Answers = tuple[tuple[str, str], ...]  # a cell for each of the project's questions


class Tasks(NamedTuple):
    data: pl.DataFrame
    answers: pl.DataFrame
    unanswered: set[int]
    disputed: int


def read_tasks(frame: pl.DataFrame, place: Place) -> Tasks | None:
    """`None` for any other table. Predictions and drafts are no labels."""
    data = {one.name.removeprefix(_DATA): one for one in frame if one.name.startswith(_DATA)}
    if not data or "annotations" not in frame.columns:
        return None
    tasks = [one or Counter() for one in parse_column(frame["annotations"], _annotations, place)]
    chosen = [dict(task.most_common(1)[0][0]) if task else {} for task in tasks]
    questions = dict.fromkeys(name for answers in chosen for name in answers)
    answers = {name: [answers.get(name) for answers in chosen] for name in questions}
    ids = {"id": as_text(frame["id"])} if "id" in frame.columns else {}
    return Tasks(
        pl.DataFrame({name: one for name, one in (ids | data).items() if name not in answers}),
        pl.DataFrame(answers, dict.fromkeys(answers, pl.String)),
        {row for row, task in enumerate(tasks) if not task},
        sum(len(task) > 1 for task in tasks),
    )


def _annotations(cell: str) -> Counter[Answers]:
    """How many people gave each answer, the latest first. A ground truth overrules the others."""
    try:
        given = [one for one in reversed(json.loads(cell)) if not one.get("was_cancelled")]
        settled = [one for one in given if one.get("ground_truth")]
        return Counter(_answers(one["result"]) for one in settled or given)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise KhencheError("this is not as Label Studio exports it. Export it again.") from None


def _answers(results: list[dict[str, Any]]) -> Answers:
    cells: dict[str, str] = {}
    spans: dict[str, list[dict[str, Any]]] = defaultdict(list)
    values = [(one.get("from_name", ""), one.get("id"), one.get("value", {})) for one in results]
    # A passage may have its aspect as a label, and its polarity as a choice of its own.
    of_region = {region: v["choices"] for _, region, v in values if "start" in v and "choices" in v}
    for name, region, value in values:
        if "labels" in value:
            labels = ["#".join([label, *of_region.get(region, ())]) for label in value["labels"]]
            spans[name].append(
                {key: value.get(key) for key in ("start", "end", "text")} | {"labels": labels}
            )
        elif "rating" in value:
            cells[name] = str(value["rating"])
        elif "taxonomy" in value:
            cells[name] = "; ".join(sorted(map("#".join, value["taxonomy"])))
        elif "choices" in value and "start" not in value:
            cells[name] = "; ".join(sorted(value["choices"]))
    for name, own in spans.items():
        cells[name] = json.dumps(sorted(own, key=lambda span: span["start"]))
    return tuple(sorted(cells.items()))

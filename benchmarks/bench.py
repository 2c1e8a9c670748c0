"""The ways of taking one measurement, each of which prints its row of the table."""

import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.processes import Run, run
from khenche.tables.writing import write_table

KHENCHE = (sys.executable, "-m", "khenche")


@dataclass
class Bench:
    data: Path
    scratch: Path

    def __post_init__(self) -> None:
        print("| What | Input | Seconds | Reviews a second | Peak MB | Accuracy |")
        print("|---|---|--:|--:|--:|---|")

    def row(self, what: str, given: str, rows: int, measured: Run, accuracy: str) -> float:
        """Returns reviews a second."""
        speed = rows / measured.seconds
        seconds = (
            f"{measured.seconds:.3g}" if measured.seconds >= 1e-3 else f"{measured.seconds:.5f}"
        )
        cells = (
            what,
            given,
            seconds,
            f"{speed:,.{int(speed < 100)}f}",
            f"{measured.megabytes:,.0f}",
        )
        print("|", " | ".join([*cells, accuracy]), "|", flush=True)
        return speed

    def system(
        self, name: str, texts: list[str], how: str = "all", folder: Path | None = None
    ) -> tuple[Run, dict[str, float]]:
        """Time a loaded system from `benchmarks.systems`."""
        path = self.scratch / "texts.json"
        path.write_text(json.dumps(texts))
        done = run(sys.executable, "-m", "benchmarks.systems", name, how, path, folder or self.data)
        measures = json.loads(done.output.splitlines()[-1])
        return done._replace(seconds=measures["seconds"]), measures

    def file(self, texts: list[str], suffix: str = "csv") -> Path:
        path = self.scratch / f"reviews.{suffix}"
        frame = pl.DataFrame({"review": texts}).with_row_index("id")
        if suffix == "txt":
            path.write_text("\n".join(texts), "utf-8")
        elif suffix == "json":
            frame.write_json(path)
        else:
            write_table(frame, path)
        return path

    def analyze(
        self,
        source: Path,
        suffix: str = "jsonl",
        *options: object,
        cores: int | None = None,
    ) -> Run:
        """File to file, from the start of the process to its end, with the hotel's 34 aspects."""
        output = self.scratch / f"results.{suffix}"
        command = (*KHENCHE, "analyze", source, "--domain", "hotel", "-o", output, "--overwrite")
        return run(*command, *options, cores=cores)

    def score(self, gold: str, *options: object) -> dict[str, Any]:
        scores: dict[str, Any] = json.loads(
            run(*KHENCHE, "evaluate", self.data / gold, *options, "--json").output
        )
        return scores


def median(*command: object, times: int) -> Run:
    runs = [run(*command) for _ in range(times)]
    seconds = statistics.median(each.seconds for each in runs)
    return Run(seconds, max(each.megabytes for each in runs), "")

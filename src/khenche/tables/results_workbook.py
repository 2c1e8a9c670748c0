"""Until the pipeline calls `outputs.write_results`."""

from typing import Any

from khenche.tables.workbook import write_workbook


def write_results_workbook(frames: Any, file: Any, **_: Any) -> None:
    write_workbook(frames, file)

"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula.

Text that already has such an apostrophe gets one more, so `unguard` undoes `guard` exactly.
"""

import polars as pl

_FORMULA = r"[\t\r]*[=+\-@]"
_NUMBER = r"^'*[+-]([0-9]+([.,][0-9]+)*\.?|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def guard(cells: pl.Series) -> pl.Series:
    risky = _starting(cells, f"^'*{_FORMULA}")
    return ("'" + cells).zip_with(risky, cells).alias(cells.name) if risky.any() else cells


def unguard(cells: pl.Series) -> pl.Series:
    guarded = _starting(cells, f"^'+{_FORMULA}")
    return cells.str.slice(1).zip_with(guarded, cells) if guarded.any() else cells


def _starting(cells: pl.Series, pattern: str) -> pl.Series:
    found = cells.str.contains(pattern)
    return (found & ~cells.str.contains(_NUMBER)).fill_null(False) if found.any() else found

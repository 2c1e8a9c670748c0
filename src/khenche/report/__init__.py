"""The report: one self-contained HTML page that says what a file of reviews praises and blames.

Importing this package stays light, since the terminal and the workbook use its `names` too.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from khenche.report.options import Options

if TYPE_CHECKING:
    import polars as pl

    from khenche.tables.results import Results


def check_options(
    frame: "pl.DataFrame",
    *,
    group_by: str | None = None,
    date: str | None = None,
    stars: str | None = None,
    lang: str = "vi",
) -> None:
    """Refuse an unknown column or language before a long analysis. The first rows will do."""
    Options(group_by, date, stars, lang).checked(frame.columns)


def write_report(
    results: "Results",
    page: Path,
    *,
    group_by: str | None = None,
    date: str | None = None,
    stars: str | None = None,
    lang: str = "vi",
) -> list[str]:
    """Write the page, and return notes on the columns that it chose or had to leave out."""
    from khenche.report.page import write_page

    options = Options(group_by, date, stars, lang).checked(results.frame.columns)
    return write_page(results, Path(page), options)

"""Shows a file's findings: as a page, as JSON, in a workbook's summary and in the terminal."""

from pathlib import Path

from khenche.errors import KhencheError, Note
from khenche.files import replacing
from khenche.findings import Findings, Options, find
from khenche.report.figures import as_json
from khenche.report.language import check_language
from khenche.tables.results import Results

__all__ = ["check_language", "check_report_name", "write_findings", "write_report"]


def write_report(
    results: Results,
    page: Path,
    *,
    group_by: str | None = None,
    date: str | None = None,
    stars: str | None = None,
    lang: str = "vi",
) -> list[Note]:
    """Write the report, and return notes on the columns that it chose or had to leave out."""
    lang = check_language(lang)
    return write_findings(find(results, Options(group_by, date, stars)), Path(page), lang)


def write_findings(findings: Findings, path: Path, lang: str) -> list[Note]:
    """The figures for a name that ends in .json, and otherwise the page."""
    from khenche.report.page import as_page  # Jinja would slow every command's start.

    text = as_json(findings) if path.suffix.lower() == ".json" else as_page(findings, lang)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return findings.notes


def check_report_name(path: Path) -> None:
    """Under another suffix the page would not open, and could replace a user's table."""
    if path.suffix.lower() not in (".html", ".htm", ".json"):
        raise KhencheError(
            "The report is a web page, so end its name with .html, not {name!r}; .json gives its "
            "figures. For a PDF, print the page from a browser.",
            code="report_name",
            name=path.name,
        )

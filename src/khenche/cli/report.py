"""`khenche report`, and the report's options, which `khenche analyze` takes too."""

from pathlib import Path
from typing import Annotated

import typer

from khenche.cli.terminal import note
from khenche.errors import KhencheError
from khenche.files import refuse_overwriting

GroupBy = Annotated[
    str | None,
    typer.Option(
        "--group-by", metavar="COLUMN", help="Compare the hotels, branches or products in a column."
    ),
]
Date = Annotated[
    str | None,
    typer.Option(
        "--date", metavar="COLUMN", help="The column of dates, for the trend. Found if it is clear."
    ),
]
Stars = Annotated[
    str | None,
    typer.Option(
        "--stars",
        metavar="COLUMN",
        help="The column of stars out of 5 or 10. Found if it is clear.",
    ),
]
Lang = Annotated[str, typer.Option("--lang", metavar="vi|en", help="The report's language.")]


def check_page_name(page: Path) -> None:
    """Under another suffix the page would not open, and could replace a user's table."""
    if page.suffix.lower() not in (".html", ".htm"):
        raise KhencheError(
            f"The report is a web page, so end its name with .html, not {page.name!r}. "
            "For a PDF, print the page from a browser."
        )


def report(
    results: Annotated[Path, typer.Argument(help="A file written by `khenche analyze -o`.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PAGE.html", help="The page to write.")
    ],
    group_by: GroupBy = None,
    date: Date = None,
    stars: Stars = None,
    lang: Lang = "vi",
) -> None:
    """Make the report from earlier results: one HTML file that works offline."""
    from khenche.report import write_report
    from khenche.tables.results import read_results

    refuse_overwriting(output, results)
    check_page_name(output)
    notes = write_report(
        read_results(results), output, group_by=group_by, date=date, stars=stars, lang=lang
    )
    for line in [*notes, f"Wrote the report to {output}."]:
        note(line)

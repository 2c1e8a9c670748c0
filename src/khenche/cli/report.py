"""`khenche report`, and the report's options, which `khenche analyze` takes too."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from khenche.cli.options import PATH, together
from khenche.cli.terminal import note
from khenche.files import refuse_overwriting

if TYPE_CHECKING:
    from khenche.findings import Options


report_options = together(
    click.option(
        "--group-by", metavar="COLUMN", help="Compare the hotels, branches or products in a column."
    ),
    click.option(
        "--date", metavar="COLUMN", help="The column of dates, for the trend. Found if it is clear."
    ),
    click.option(
        "--stars",
        metavar="COLUMN",
        help="The column of stars out of 5 or 10. Found if it is clear.",
    ),
    click.option(
        "--topics",
        type=PATH,
        metavar="FILE",
        help="Your own topics, one on a line: `Giao hàng: ship, đóng gói`.",
    ),
    click.option(
        "--alerts",
        type=PATH,
        metavar="FILE",
        help="More things to alert on, written as for --topics.",
    ),
    click.option(
        "--save-topics",
        type=PATH,
        metavar="FILE",
        help="Save the topics found, to edit for --topics.",
    ),
)


def findings_options(
    group_by: str | None,
    date: str | None,
    stars: str | None,
    topics: Path | None,
    alerts: Path | None,
) -> "Options":
    from khenche.findings import Options
    from khenche.topics import read_topic_list

    lists = (read_topic_list(path) if path else None for path in (topics, alerts))
    return Options(group_by, date, stars, *lists)


@click.command()
@click.argument("results", type=PATH, help="A file written by `khenche analyze -o`.")
@click.option(
    "--output",
    "-o",
    type=PATH,
    required=True,
    metavar="PAGE.html",
    help="The page to write, or .json for its figures.",
)
@report_options
@click.option("--lang", default="vi", metavar="vi|en", help="The report's language.")
def report(
    results: Path,
    output: Path,
    group_by: str | None,
    date: str | None,
    stars: str | None,
    topics: Path | None,
    alerts: Path | None,
    save_topics: Path | None,
    lang: str,
) -> None:
    """Make the report from earlier results: one HTML file that works offline."""
    from khenche.findings import Collector
    from khenche.report import check_language, check_report_name, write_findings
    from khenche.tables.results import read_results_in_parts
    from khenche.topics import write_topic_list

    inputs = list(filter(None, (results, topics, alerts)))
    refuse_overwriting(output, *inputs)
    if save_topics:
        refuse_overwriting(save_topics, *inputs)
    check_report_name(output)
    lang = check_language(lang)
    options = findings_options(group_by, date, stars, topics, alerts)
    collector, notes = Collector(options), []
    for part in read_results_in_parts(results):
        collector.add(part)
        notes += part.notes
    findings = collector.findings()
    note(*notes, *write_findings(findings, output, lang), f"Wrote the report to {output}.")
    if save_topics:
        write_topic_list(findings.topics, save_topics)
        note(f"Wrote the topics to {save_topics}.")

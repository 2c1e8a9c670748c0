"""`khenche analyze`: files of reviews, or one review."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from khenche.analyzer import Analyzer
from khenche.cli.options import PATH, reads_tables
from khenche.cli.report import findings_options, report_options
from khenche.cli.terminal import note, progress
from khenche.errors import KhencheError
from khenche.files import refuse_overwriting
from khenche.schema import AUTO
from khenche.tables.source import ReadOptions

if TYPE_CHECKING:
    from khenche.pipeline import Advance, Plan


@click.command()
@click.argument(
    "files",
    type=PATH,
    nargs=-1,
    metavar="[FILE]...",
    help="CSV, TSV, Excel, JSON, JSON Lines, Parquet or text, or a folder of them; "
    "- reads standard input.",
)
@click.option("--text", metavar="REVIEW", help="Analyse one review, not a file.")
@click.option(
    "--output",
    "-o",
    type=PATH,
    metavar="OUT",
    help="The results: .xlsx, .csv, .tsv, .jsonl, .parquet or .txt (VLSP).",
)
@click.option(
    "--format",
    metavar="NAME",
    help="xlsx, csv, tsv, jsonl, parquet, vlsp2016 or vlsp2018, whatever the suffix.",
)
@click.option("--overwrite", is_flag=True, help="Replace results that someone has corrected.")
@click.option(
    "--domain",
    default=AUTO,
    metavar="DOMAIN",
    help="hotel, restaurant, phone, beauty, shop or general.",
)
@click.option("--model", type=PATH, metavar="DIR", help="A model from `khenche train`.")
@click.option("--comparisons", is_flag=True, help="Find what reviews compare, and with what.")
@click.option(
    "--report",
    type=PATH,
    metavar="PAGE.html",
    help="Also write the report, or .json for its figures.",
)
@report_options
@click.option(
    "--lang",
    metavar="vi|en",
    help="The report's language. vi also translates a workbook's headers.",
)
@reads_tables
def analyze(
    reading: ReadOptions,
    files: Sequence[Path],
    text: str | None,
    output: Path | None,
    format: str | None,
    overwrite: bool,
    domain: str,
    model: Path | None,
    comparisons: bool,
    report: Path | None,
    group_by: str | None,
    date: str | None,
    stars: str | None,
    topics: Path | None,
    alerts: Path | None,
    save_topics: Path | None,
    lang: str | None,
) -> None:
    """Say what each review praises and blames.

    Without -o, a terminal gets a summary and a pipe gets JSON Lines.
    """
    if text is not None:
        unused = (files, output, format, report, topics, alerts, save_topics, comparisons)
        if any(unused) or reading.columns:
            raise KhencheError("--text takes only --domain and --model. Put the review in a file.")
        _analyze_text(text, Analyzer.load(model), domain)
        return
    if not files:
        raise KhencheError('Name a file of reviews (- for standard input), or give --text "…".')
    if not report and (group_by or date or stars):
        raise KhencheError(
            "--group-by, --date and --stars shape the report. Add --report PAGE.html."
        )
    if output == Path("-"):
        output, format = None, format or "jsonl"
    piped = output is None and (format is not None or not sys.stdout.isatty())
    if piped and sys.stdout.isatty() and str(format).lower() in ("xlsx", "parquet"):
        raise KhencheError(f"A terminal cannot show {format}. Name a file with -o.")
    for written in filter(None, (output, report, save_topics)):
        refuse_overwriting(written, *filter(None, (topics, alerts)))

    from khenche.pipeline import Job, run_job
    from khenche.report.terminal import summary

    analyzer = Analyzer.load(model)

    @contextmanager
    def watch(plan: "Plan") -> Iterator["Advance"]:
        detected = "" if analyzer.resolve_domain(domain) else " (detected; --domain changes it)"
        note(*plan.notes, f"Domain: {plan.domain}{detected}")
        if plan.format.startswith("vlsp"):
            note(f"Format: {plan.format} (--format changes it)")
        with progress("Analysing", plan.rows) as advance:
            yield advance

    # Opened anew, because Python's own may be unbuffered, and then it can write less than all.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        job = Job(
            inputs=[sys.stdin.buffer if path == Path("-") else path for path in files],
            reading=reading,
            domain=domain,
            options=findings_options(group_by, date, stars, topics, alerts),
            comparisons=comparisons,
            output=stdout if piped else output,
            format=format,
            report=report,
            save_topics=save_topics,
            lang=lang,
            overwrite=overwrite,
        )
        plan, findings = run_job(job, analyzer, watch=watch)
    if output:
        note(f"Wrote {plan.rows:,} rows to {output}.")
    if report:
        note(*findings.notes, f"Wrote the report to {report}.")
    if save_topics:
        note(f"Wrote the topics to {save_topics}.")
    print(f"\n{summary(findings, plan.lang)}", file=sys.stderr if piped else sys.stdout)


def _analyze_text(text: str, analyzer: Analyzer, domain: str) -> None:
    result = analyzer.analyze(text, domain=domain)
    record = {"text": text, **result.to_dict()}
    print(result if sys.stdout.isatty() else json.dumps(record, ensure_ascii=False), flush=True)

"""`khenche analyze`: files of reviews, or one review."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from khenche.analyzer import Analyzer
from khenche.cli.options import option, reads_tables
from khenche.cli.report import Alerts, Date, GroupBy, SaveTopics, Stars, Topics, findings_options
from khenche.cli.terminal import note, progress
from khenche.errors import KhencheError
from khenche.files import refuse_overwriting
from khenche.schema import AUTO
from khenche.tables.source import ReadOptions

if TYPE_CHECKING:
    from khenche.pipeline import Advance, Plan

Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="FILE",
        help="CSV, TSV, Excel, JSON, JSON Lines, Parquet or text, or a folder of them; "
        "- reads standard input.",
    ),
]
Text = Annotated[str | None, option("--text", "REVIEW", "Analyse one review, not a file.")]
Output = Annotated[
    Path | None,
    option(
        "--output -o", "OUT", "The results: .xlsx, .csv, .tsv, .jsonl, .parquet or .txt (VLSP)."
    ),
]
Format = Annotated[
    str | None,
    option(
        "--format",
        "NAME",
        "xlsx, csv, tsv, jsonl, parquet, vlsp2016 or vlsp2018, whatever the suffix.",
    ),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace results that someone has corrected.")
]
Comparisons = Annotated[
    bool, typer.Option("--comparisons", help="Find what reviews compare, and with what.")
]
Domain = Annotated[
    str, option("--domain", "DOMAIN", "hotel, restaurant, phone, beauty, shop or general.")
]
Model = Annotated[Path | None, option("--model", "DIR", "A model from `khenche train`.")]
Report = Annotated[
    Path | None, option("--report", "PAGE.html", "Also write the report, or .json for its figures.")
]
Lang = Annotated[
    str | None,
    option("--lang", "vi|en", "The report's language. vi also translates a workbook's headers."),
]


@reads_tables
def analyze(
    reading: ReadOptions,
    files: Files = None,
    text: Text = None,
    output: Output = None,
    format: Format = None,
    overwrite: Overwrite = False,
    domain: Domain = AUTO,
    model: Model = None,
    comparisons: Comparisons = False,
    report: Report = None,
    group_by: GroupBy = None,
    date: Date = None,
    stars: Stars = None,
    topics: Topics = None,
    alerts: Alerts = None,
    save_topics: SaveTopics = None,
    lang: Lang = None,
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

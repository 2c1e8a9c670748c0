"""`khenche analyze`: a file of reviews, or one review."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from khenche.analyzer import Analyzer
from khenche.cli.options import option, reads_tables
from khenche.cli.report import Date, GroupBy, Lang, Stars, check_page_name
from khenche.cli.terminal import note, progress
from khenche.errors import KhencheError
from khenche.schema import AUTO
from khenche.tables.source import ReadOptions

if TYPE_CHECKING:
    from khenche.pipeline import Plan


@reads_tables
def analyze(
    reading: ReadOptions,
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE",
            help="CSV, TSV, Excel, JSON, JSON Lines, Parquet or text; - reads standard input.",
        ),
    ] = None,
    text: Annotated[
        str | None, option("--text", "REVIEW", "Analyse one review, not a file.")
    ] = None,
    output: Annotated[
        Path | None,
        option(
            "--output -o", "OUT", "The results: .xlsx, .csv, .tsv, .jsonl, .parquet or .txt (VLSP)."
        ),
    ] = None,
    format: Annotated[
        str | None,
        option(
            "--format",
            "NAME",
            "xlsx, csv, tsv, jsonl, parquet, vlsp2016 or vlsp2018, whatever the suffix.",
        ),
    ] = None,
    domain: Annotated[
        str, option("--domain", "DOMAIN", "hotel, restaurant, phone, beauty, shop or general.")
    ] = AUTO,
    model: Annotated[Path | None, option("--model", "DIR", "A model from `khenche train`.")] = None,
    report: Annotated[
        Path | None, option("--report", "PAGE.html", "Also write the report.")
    ] = None,
    group_by: GroupBy = None,
    date: Date = None,
    stars: Stars = None,
    lang: Lang = "vi",
) -> None:
    """Say what each review praises and blames.

    Without -o, a terminal gets a summary and a pipe gets JSON Lines.
    """
    if text is not None:
        if file or output or report or format or reading != ReadOptions():
            raise KhencheError("--text takes only --domain and --model. Put the review in a file.")
        _analyze_text(text, Analyzer.load(model), domain)
        return
    if file is None:
        raise KhencheError('Name a file of reviews (- for standard input), or give --text "…".')

    from khenche.cli.summary import findings, plan_lines
    from khenche.pipeline import analyze_file, check_output
    from khenche.report import check_options, write_report

    source = sys.stdin.buffer if file == "-" else Path(file)
    if output == Path("-"):
        output, format = None, format or "jsonl"
    if report:
        check_output(report, source)
        _check_report_path(report, output)
        check_page_name(report)
    elif group_by or date or stars:
        raise KhencheError(
            "--group-by, --date and --stars shape the report. Add --report PAGE.html."
        )
    piped = output is None and (format is not None or not sys.stdout.isatty())
    if piped and sys.stdout.isatty() and str(format).lower() in ("xlsx", "parquet"):
        raise KhencheError(f"A terminal cannot show {format}. Name a file with -o.")
    lang = lang.strip().lower()
    analyzer = Analyzer.load(model)

    @contextmanager
    def watch(plan: "Plan") -> Iterator[Callable[[int], None]]:
        check_options(plan.sample, group_by=group_by, date=date, stars=stars, lang=lang)
        given = analyzer.resolve_domain(domain) is not None
        for line in plan_lines(plan, domain_given=given):
            note(line)
        with progress("Analysing", plan.rows) as advance:
            yield advance

    # Opened anew, because Python's own may be unbuffered, and then it can write less than all.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        outcome = analyze_file(
            source,
            stdout if piped else output,
            analyzer=analyzer,
            domain=domain,
            reading=reading,
            format=format,
            lang=lang,
            keep_results=report is not None,
            watch=watch,
        )
    if output:
        note(f"Wrote {outcome.tally.rows:,} rows to {output}.")
    if report and outcome.results:
        notes = write_report(
            outcome.results, report, group_by=group_by, date=date, stars=stars, lang=lang
        )
        note("\n".join([*notes, f"Wrote the report to {report}."]))
    summary = findings(outcome.tally, outcome.plan.domain, lang)
    if piped:
        note(f"\n{summary}")
    else:
        print(f"\n{summary}")


def _analyze_text(text: str, analyzer: Analyzer, domain: str) -> None:
    result = analyzer.analyze(text, domain=domain)
    if sys.stdout.isatty():
        print(str(result))
    else:
        record = json.dumps({"text": text, **result.to_dict()}, ensure_ascii=False)
        sys.stdout.buffer.write(f"{record}\n".encode(errors="backslashreplace"))
        sys.stdout.flush()


def _check_report_path(report: Path, output: Path | None) -> None:
    if output and report.resolve() == output.resolve():
        raise KhencheError("-o and --report name the same file. Give each its own name.")
    if not report.resolve().parent.is_dir():
        raise KhencheError(f"The folder {report.parent} does not exist. Create it first.")

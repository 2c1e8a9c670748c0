"""The one job from files of reviews to results and a report, for the command line and the service.

It goes chunk by chunk, so that memory holds only what the findings need.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from khenche.analyzer import MAX_CHARACTERS, Analyzer
from khenche.columns import analyze_to_columns
from khenche.errors import KhencheError, Note
from khenche.files import check_writable, refuse_overwriting, replacing
from khenche.findings import Collector, Findings, Options
from khenche.report import check_report_name, write_findings
from khenche.report.language import check_language
from khenche.report.sheet import write_summary
from khenche.schema import AUTO
from khenche.tables import outputs
from khenche.tables.cells import is_empty
from khenche.tables.layout import Layout, topic_column
from khenche.tables.outputs import Analysed
from khenche.tables.reading import Input, load_table
from khenche.tables.results import Results, is_corrected
from khenche.tables.review_text import ReviewText, find_reviews
from khenche.tables.source import ReadOptions
from khenche.tables.spool import Spool
from khenche.tables.table import Chunk, Part, Table
from khenche.tables.workbook import check_cells, check_size
from khenche.threads import map_ahead
from khenche.topics import write_topic_list

_DOMAIN_SAMPLE = 500
_CHUNKS_AT_ONCE = 2  # One fills the cores while the other waits for the interpreter.
_CAMPAIGN_DOMAINS = ("hotel", "restaurant")
# Above this many rows, topics and alerts are found only where an output shows them.
_ALWAYS_DETAILED = 10_000


@dataclass(frozen=True, kw_only=True)
class Job:
    inputs: list[Input]
    reading: ReadOptions = field(default_factory=ReadOptions)
    domain: str = AUTO
    options: Options = field(default_factory=Options)
    comparisons: bool = False
    output: Path | BinaryIO | None = None
    format: str | None = None
    """Overrides the output's suffix."""
    report: Path | None = None
    save_topics: Path | None = None
    lang: str | None = None
    """Without it, summaries are in Vietnamese and the results' headers stay codes."""
    overwrite: bool = False
    """Replace the output even if it holds corrected results."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What is settled once the files have been read, before the analysis starts."""

    rows: int
    parts: list[Part]
    columns: list[str]
    text: ReviewText
    domain: str
    format: str
    lang: str
    notes: list[Note]


class Outcome(NamedTuple):
    plan: Plan
    findings: Findings


Advance = Callable[[int], object]
# Entered around the analysis. It yields what counts the rows done.
Watch = Callable[[Plan], AbstractContextManager[Advance]]


def run_job(
    job: Job,
    analyzer: Analyzer,
    *,
    watch: Watch = lambda _: nullcontext(lambda _: None),
    keep: Callable[[pl.DataFrame], object] = lambda _: None,
    earlier: pl.DataFrame | None = None,
) -> Outcome:
    """Analyse every row. What can be refused is refused first, and each output appears whole.

    `keep` gets each chunk's results. Given back as `earlier`, they spare a later job the analysis.
    """
    lang, domain = check_language(job.lang or "vi"), analyzer.resolve_domain(job.domain)
    format = outputs.choose_format(job.output if isinstance(job.output, Path) else None, job.format)
    _check_outputs(job)
    table = load_table(job.inputs, job.reading)
    _check_no_work_is_lost(job, table)
    plan = _plan(job, table, analyzer, domain, format, lang)
    shown = job.report or job.save_topics or job.options.topics or plan.format == "xlsx"
    collector = Collector(job.options, detailed=bool(shown) or plan.rows <= _ALWAYS_DETAILED)
    names = dict(analyzer.manifest.aspect_names)

    def analyse(chunk: Chunk) -> tuple[Chunk, pl.Series, pl.DataFrame | None]:
        texts = plan.text.of(chunk.frame)
        found = analyze_to_columns(analyzer, texts, plan.domain) if earlier is None else None
        return chunk, texts, found

    def analysed(advance: Advance) -> Iterator[Analysed]:
        done = 0
        for chunk, texts, results in map_ahead(analyse, table.chunks(), _CHUNKS_AT_ONCE):
            if results is None:
                assert earlier is not None
                results = earlier.slice(done, len(texts))
            keep(results)
            frame = chunk.frame.with_columns(texts.alias(plan.text.column))
            compared = _comparisons(texts) if job.comparisons else None
            collector.add(
                Results(frame, plan.text.column, results, aspect_names=names, comparisons=compared)
            )
            if compared is not None:
                results = results.with_columns(compared)
            done += len(texts)
            advance(len(texts))
            yield Analysed(chunk, texts, plan.text.added_columns(texts), results)

    with watch(plan) as advance:
        parts = analysed(advance)
        if job.output is None:
            deque(parts, maxlen=0)
        else:
            if job.options.topics:
                parts = _with_topics(parts, table, plan, collector)
            aspects, topics = analyzer.domains[plan.domain], tuple(job.options.topics or ())
            layout = Layout(plan.domain, aspects, names, topics, job.lang and lang)
            _write(parts, job.output, table, plan, layout, collector)
    findings = collector.findings()
    if job.report:
        write_findings(findings, job.report, lang)
    if job.save_topics:
        write_topic_list(findings.topics, job.save_topics)
    return Outcome(plan, findings)


def _output_paths(job: Job) -> list[Path]:
    return [one for one in (job.output, job.report, job.save_topics) if isinstance(one, Path)]


def _check_outputs(job: Job) -> None:
    paths = _output_paths(job)
    inputs = [Path("/dev/stdin") if one is sys.stdin.buffer else one for one in job.inputs]
    for index, path in enumerate(paths):
        refuse_overwriting(path, *(one for one in inputs if isinstance(one, Path)))
        check_writable(path)
        if path.is_dir():
            raise KhencheError(f"{path} is a folder. Name a file to write.")
        if path.resolve() in map(Path.resolve, paths[:index]):
            raise KhencheError(f"Two outputs name the same file, {path}. Give each its own name.")
    if job.report:
        check_report_name(job.report)


def _check_no_work_is_lost(job: Job, table: Table) -> None:
    for path in _output_paths(job):  # A folder's files are known only now.
        refuse_overwriting(path, *(part.source.path for part in table.parts))
        replaced = path.exists() and path != job.report
        if replaced and not job.overwrite and is_corrected(path, table.schema.names()):
            raise KhencheError(
                f"{path} holds results that someone may have corrected. "
                "Choose another name for the output, or add --overwrite to replace them."
            )


def _plan(
    job: Job, table: Table, analyzer: Analyzer, domain: str | None, format: str, lang: str
) -> Plan:
    text = find_reviews(table, job.reading.columns)
    job.options.checked(table.schema.names())
    if domain is None:
        texts = text.of(table.sample()).str.head(2000)
        written = texts.filter(~is_empty(texts))
        domain = analyzer.detect_domain(written.sample(min(len(written), _DOMAIN_SAMPLE), seed=0))
    if format == outputs.VLSP:
        own_aspects = domain in _CAMPAIGN_DOMAINS or len(analyzer.domains) == 1
        by_aspect = own_aspects and analyzer.domains[domain]
        format = table.parts[0].source.vlsp_format or ("vlsp2018" if by_aspect else "vlsp2016")
    if format == "xlsx" or text.longest > MAX_CHARACTERS:
        _check_limits(table, text, format)
    return Plan(
        rows=table.height,
        parts=table.parts,
        columns=table.schema.names(),
        text=text,
        domain=domain,
        format=format,
        lang=lang,
        notes=table.notes + text.notes,
    )


def _check_limits(table: Table, text: ReviewText, format: str) -> None:
    """Refuse now what would otherwise stop the run at its last row."""
    rows = 0
    for frame, _ in table.chunks():
        texts = text.of(frame)
        lengths = texts.str.len_chars()
        for index in (lengths > MAX_CHARACTERS).arg_true().head(1):
            raise KhencheError(
                "Review {row:,} has {length:,} characters, and the limit is {limit:,}. "
                "Split it into its reviews.",
                code="review_too_long",
                row=rows + index + 1,
                length=lengths[index],
                limit=MAX_CHARACTERS,
            )
        if format == "xlsx":
            check_size(table.height, frame.width)
            check_cells(frame.with_columns(texts.alias(text.column)), rows)
        rows += frame.height


def _comparisons(texts: pl.Series) -> pl.Series:
    from khenche.comparisons.column import comparison_column  # Most runs can start without it.

    return comparison_column(texts.to_list())


def _with_topics(
    parts: Iterable[Analysed], table: Table, plan: Plan, collector: Collector
) -> Iterator[Analysed]:
    """Named topics learn from the whole file, so the results wait until all of them exist."""
    spool = Spool()
    waiting = [spool.put(part.results) for part in parts]
    topics, done = _topic_cells(collector.findings()), 0
    for chunk, place in zip(table.chunks(), waiting, strict=True):
        texts = plan.text.of(chunk.frame)
        results = spool.get(place).with_columns(topics.slice(done, len(texts)))
        done += len(texts)
        yield Analysed(chunk, texts, plan.text.added_columns(texts), results)


def _topic_cells(findings: Findings) -> pl.Series:
    """A duplicate is in no topic, but its cells are those of the row that it repeats."""
    named = (topic for topic in findings.topics if topic.named)
    sides = ((row, topic.name, topic.polarity) for topic in named for row in topic.rows.tolist())
    rows = findings.reviews.rows
    return topic_column(sides, len(rows)).gather(rows["repeats"].fill_null(rows["row"]))


def _write(
    parts: Iterable[Analysed],
    output: Path | BinaryIO,
    table: Table,
    plan: Plan,
    layout: Layout,
    collector: Collector,
) -> None:
    with ExitStack() as stack:
        if isinstance(output, Path):
            output = stack.enter_context(stack.enter_context(replacing(output)).open("wb"))
        outputs.write_results(
            parts,
            output,
            plan.format,
            layout,
            summary=lambda book, sheet: write_summary(book, sheet, collector.findings(), plan.lang),
            number_formats=table.number_formats,
        )

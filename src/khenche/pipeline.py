"""The whole job from file to file, in chunks, so that memory does not grow with the file."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import polars as pl

from khenche.analyzer import MAX_CHARACTERS, Analyzer
from khenche.columns import result_columns
from khenche.errors import KhencheError, Note
from khenche.files import refuse_overwriting, replacing
from khenche.schema import AUTO
from khenche.tables import outputs
from khenche.tables.outputs import Analysed
from khenche.tables.reading import open_table
from khenche.tables.results import Results, with_empty_as_null
from khenche.tables.review_text import ReviewText, find_reviews
from khenche.tables.source import ReadOptions
from khenche.tables.table import Table, is_empty
from khenche.tables.tally import Tally
from khenche.tables.writing import WRITERS
from khenche.text import is_blank

_DOMAIN_SAMPLE = 500
_CAMPAIGN_DOMAINS = ("hotel", "restaurant")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What is settled once the file has been read, before the analysis starts."""

    rows: int
    text: ReviewText
    domain: str
    format: str
    sample: pl.DataFrame
    notes: list[Note]
    skipped: list[tuple[int, str]]


@dataclass(frozen=True)
class Outcome:
    plan: Plan
    tally: Tally
    results: Results | None


Advance = Callable[[int], object]
# Entered around the analysis. It may refuse the plan, and it yields what counts the rows done.
Watch = Callable[[Plan], AbstractContextManager[Advance]]


def analyze_file(
    source: Path | BinaryIO,
    output: Path | BinaryIO | None,
    *,
    analyzer: Analyzer,
    domain: str = AUTO,
    reading: ReadOptions | None = None,
    format: str | None = None,
    lang: str = "vi",
    keep_results: bool = False,
    watch: Watch = lambda _: nullcontext(lambda _: None),
) -> Outcome:
    """Analyse every row of `source`. An output file appears whole or not at all.

    `format` overrides the output's suffix, `lang` is that of a workbook's summary, and
    `keep_results` also gathers the results in memory, as a report needs.
    """
    known = analyzer.resolve_domain(domain)
    format = outputs.choose_format(output if isinstance(output, Path) else None, format)
    with ExitStack() as stack:
        if isinstance(output, Path):
            check_output(output, source)
            output = stack.enter_context(stack.enter_context(replacing(output)).open("wb"))
        table = stack.enter_context(open_table([source], reading or ReadOptions()))
        plan = _plan(table, analyzer, known, format)
        _check_limits(table, plan)
        tally = Tally()
        kept: list[Analysed] = []

        def counted(advance: Advance) -> Iterator[Analysed]:
            for part, blank in _analysed(table, plan, analyzer):
                tally.add(part.results, blank=blank)
                if keep_results:
                    kept.append(part._replace(chunk=part.chunk._replace(records=None)))
                advance(part.results.height)
                yield part

        with watch(plan) as advance:
            _write(counted(advance), output, plan, analyzer.domains[plan.domain], tally, lang)
    return Outcome(plan, tally, _gathered(kept, plan.text) if keep_results else None)


def check_output(output: Path, source: Path | BinaryIO) -> None:
    if output.is_dir():
        raise KhencheError(f"{output} is a folder. Name a file to write.")
    if isinstance(source, Path):
        refuse_overwriting(output, source)
    elif output.exists() and source is sys.stdin.buffer:
        refuse_overwriting(output, Path("/dev/stdin"))


def _plan(table: Table, analyzer: Analyzer, domain: str | None, format: str) -> Plan:
    sample = table.sample()
    text = find_reviews(table, table.parts[0].source.options.columns)
    if domain is None:
        texts = text.of(sample).str.head(2000)
        written = texts.filter(~is_empty(texts))
        domain = analyzer.detect_domain(written.sample(min(len(written), _DOMAIN_SAMPLE), seed=0))
    has_aspects = bool(analyzer.domains[domain])
    if format == outputs.VLSP:
        by_aspect = has_aspects and (domain in _CAMPAIGN_DOMAINS or len(analyzer.domains) == 1)
        format = table.parts[0].source.vlsp_format or ("vlsp2018" if by_aspect else "vlsp2016")
    return Plan(
        rows=table.height,
        text=text,
        domain=domain,
        format=format,
        sample=sample.hstack(text.added_columns(text.of(sample)).get_columns()),
        notes=table.notes + text.notes,
        skipped=[
            (n.values["line"], n.values["fault"]) for n in table.notes if n.code == "skipped_row"
        ],
    )


def _check_limits(table: Table, plan: Plan) -> None:
    """Refuse now what would otherwise stop the run at its last row."""
    rows = 0
    for frame, _ in table.chunks():
        lengths = plan.text.of(frame).str.len_chars()
        for index in (lengths > MAX_CHARACTERS).arg_true().head(1):
            raise KhencheError(
                f"Review {rows + index + 1:,} has {lengths[index]:,} characters, and the limit is "
                f"{MAX_CHARACTERS:,}. Split it into its reviews."
            )
        if plan.format == "xlsx":
            from khenche.tables.workbook import check_cells, check_size

            check_size(table.height, frame.width)
            check_cells(frame, rows)
        rows += frame.height


def _analysed(table: Table, plan: Plan, analyzer: Analyzer) -> Iterator[tuple[Analysed, int]]:
    """Each chunk with its results, and how many of its reviews are blank."""
    for chunk in table.chunks():
        texts = plan.text.of(chunk.frame)
        results = analyzer.analyze_many(texts.to_list(), domain=plan.domain)
        blank = sum(is_blank(result.text) for result in results if result.polarity is None)
        yield Analysed(chunk, texts, plan.text.added_columns(texts), result_columns(results)), blank


def _write(
    parts: Iterable[Analysed],
    file: BinaryIO | None,
    plan: Plan,
    aspects: tuple[str, ...],
    tally: Tally,
    lang: str,
) -> None:
    layout = aspects if plan.format in outputs.SPREADSHEETS else None
    frames = (outputs.side_by_side(part, layout) for part in parts)
    if file is None:
        deque(parts, maxlen=0)
    elif plan.format == "jsonl":
        outputs.write_records(parts, file)
    elif plan.format == "vlsp2018":
        outputs.write_blocks(parts, file)
    elif plan.format == "vlsp2016":
        outputs.write_comments(parts, file)
    elif plan.format == "xlsx":
        from khenche.tables.results_workbook import write_results_workbook

        write_results_workbook(frames, file, tally=tally, domain=plan.domain, lang=lang)
    else:
        WRITERS[plan.format](frames, file)


def _gathered(parts: list[Analysed], text: ReviewText) -> Results:
    frame = pl.concat(part.chunk.frame for part in parts)
    frame = frame.with_columns(pl.concat(part.texts for part in parts).alias(text.column))
    return Results(with_empty_as_null(frame), text.column, pl.concat(p.results for p in parts))

"""The process that turns one upload into a report and a workbook. `uploads` starts it.

It takes a model's folder as its argument and `FileOptions` on standard input, finds the file in its
working folder, and writes the outcome on standard output.
"""

import base64
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import fastexcel

from khenche.analyzer import Analyzer
from khenche.errors import KhencheError
from khenche.findings import Options
from khenche.pipeline import Job, run_job
from khenche.service.schemas import FileOptions, FileRefusal, FileReport
from khenche.service.uploads import MAX_GIGABYTES, THREADS
from khenche.tables.reading import load_table
from khenche.tables.source import ReadOptions
from khenche.web.guards import describe_fault


def main() -> None:
    _limit_resources()
    # So that the server clears everything away, however this process ends.
    tempfile.tempdir = os.fspath(Path.cwd())
    options = FileOptions.model_validate_json(sys.stdin.buffer.read())
    outcome: FileReport | FileRefusal
    try:
        outcome = _report(options, Analyzer.load(sys.argv[1], threads=THREADS))
    except KhencheError as error:
        outcome = FileRefusal(detail=str(error), columns=_columns(options))
    outcome.sheets = _sheets(options)
    sys.stdout.buffer.write(outcome.model_dump_json().encode())


def _report(options: FileOptions, analyzer: Analyzer) -> FileReport:
    outputs = Path(tempfile.mkdtemp())
    workbook, page = outputs / "results.xlsx", outputs / "report.html"
    job = Job(
        inputs=[Path(options.name)],
        reading=_reading(options),
        domain=options.domain,
        options=Options(options.group_by, options.date, options.stars),
        output=workbook,
        report=page,
        lang=options.lang,
    )
    plan, findings = run_job(job, analyzer)
    return FileReport(
        rows=plan.rows,
        columns=plan.columns,
        column=plan.text.sources[0],
        domain=plan.domain,
        skipped_lines=[one.values["line"] for one in plan.notes if one.code == "skipped_row"],
        notes=[*plan.notes, *findings.notes],
        report=page.read_text(encoding="utf-8"),
        workbook=base64.b64encode(workbook.read_bytes()).decode(),
    )


def _reading(options: FileOptions) -> ReadOptions:
    return ReadOptions(
        columns=() if options.column is None else (options.column,),
        sheets=() if options.sheet is None else (options.sheet,),
        **options.model_dump(include={"header_row", "encoding", "skip_bad_rows"}),
    )


def _columns(options: FileOptions) -> list[str]:
    with suppress(KhencheError):
        return load_table(Path(options.name), _reading(options)).schema.names()
    return []


def _sheets(options: FileOptions) -> list[str]:
    with suppress(fastexcel.FastExcelError):
        return fastexcel.read_excel(Path(options.name).read_bytes()).sheet_names
    return []


def _limit_resources() -> None:
    if sys.platform != "linux":
        return
    import resource

    most = MAX_GIGABYTES * 10**9
    # A core dump would keep the upload.
    limits = {resource.RLIMIT_DATA: most, resource.RLIMIT_FSIZE: most, resource.RLIMIT_CORE: 0}
    for kind, limit in limits.items():
        with suppress(ValueError):  # A stricter limit is already in force.
            resource.setrlimit(kind, (limit, limit))


if __name__ == "__main__":
    try:
        main()
    except Exception as fault:
        print(describe_fault(fault))
        sys.exit(1)

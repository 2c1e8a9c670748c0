"""The process that runs the pipeline on an upload. `uploads` starts it, and names its folder.

It leaves a report or a refusal there, and writes its progress on standard output.
"""

import base64
import hashlib
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import fastexcel
import polars as pl

from khenche import __version__
from khenche.analyzer import Analyzer
from khenche.errors import KhencheError, Note
from khenche.findings import Options
from khenche.model.manifest import MANIFEST
from khenche.pipeline import Advance, Job, Plan, run_job
from khenche.service import schemas, uploads
from khenche.service.uploads import Order
from khenche.tables.reading import load_table
from khenche.tables.source import ReadOptions
from khenche.topics import parse_topic_list
from khenche.web.guards import describe_fault

_BEAT_SECONDS = 0.25


class Heartbeat:
    """Tells the server of the progress. If the server is gone, nobody else will clear up."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._progress = schemas.Progress(stage="reading")
        self._beating = threading.Lock()
        threading.Thread(target=self._keep_beating, daemon=True).start()

    @contextmanager
    def watch(self, plan: Plan) -> Iterator[Advance]:
        def advance(rows: int) -> None:
            done = self._progress.done + rows
            self._progress = schemas.Progress(
                stage="analysing" if done < plan.rows else "writing", done=done, total=plan.rows
            )

        advance(0)
        yield advance

    def beat(self) -> None:
        with self._beating:  # Or the job could end the process in the middle of the clearing.
            try:
                os.write(sys.stdout.fileno(), f"{self._progress.model_dump_json()}\n".encode())
            except OSError:
                for _ in range(3):  # The job may add a file meanwhile.
                    shutil.rmtree(self._folder, ignore_errors=True)
                os._exit(1)

    def _keep_beating(self) -> None:
        while True:
            self.beat()
            time.sleep(_BEAT_SECONDS)


def main(folder: Path) -> None:
    _limit_resources()
    heartbeat = Heartbeat(folder)
    try:
        _answer(folder, heartbeat)
    except Exception as fault:
        (folder / uploads.FAULT).write_text(describe_fault(fault), "utf-8")
        sys.exit(1)
    finally:
        heartbeat.beat()


def _answer(folder: Path, heartbeat: Heartbeat) -> None:
    # So that everything is cleared away with the folder, however this process ends.
    tempfile.tempdir = os.fspath(folder)
    # So that messages call the files by their own names.
    os.chdir(folder / uploads.INPUTS)
    order = Order.model_validate_json((folder / uploads.ORDER).read_bytes())
    try:
        report = _report(order, folder, heartbeat)
        (folder / uploads.REPORT).write_text(report.model_dump_json(), "utf-8")
    except KhencheError as error:
        refusal = schemas.FileRefusal(
            **dict(_message(error)), sheets=_sheets(), columns=_columns(order)
        )
        (folder / uploads.REFUSAL).write_text(refusal.model_dump_json(), "utf-8")


def _report(order: Order, folder: Path, heartbeat: Heartbeat) -> schemas.FileReport:
    options = order.options
    topics = parse_topic_list(order.topics) if order.topics.strip() else None
    workbook, page, topic_list = (folder / name for name in ("out.xlsx", "out.html", "out.txt"))
    job = Job(
        inputs=[*order.inputs],
        reading=_reading(options),
        domain=options.domain,
        options=Options(options.group_by, options.date, options.stars, topics),
        output=workbook,
        report=page,
        save_topics=topic_list,
        lang=options.lang,
    )
    origin = {"origin": _digest(order)}
    results: list[pl.DataFrame] = []
    plan, findings = run_job(
        job,
        Analyzer.load(order.model, threads=uploads.THREADS),
        watch=heartbeat.watch,
        keep=results.append,
        earlier=_earlier(folder / uploads.EARLIER, origin),
    )
    pl.concat(results).write_parquet(kept := folder / "out.parquet", metadata=origin)
    notes = [*plan.notes, *findings.notes]
    return schemas.FileReport(
        rows=plan.rows,
        read=[
            schemas.PartRead(
                file=part.source.name,
                sheet=part.source.sheet,
                rows=part.height,
                columns=plan.text.by_part[part.label],
            )
            for part in plan.parts
        ],
        sheets=_sheets(),
        columns=plan.columns,
        column=plan.text.sources[0],
        domain=plan.domain,
        skipped_lines=[one.values["line"] for one in notes if one.code == "skipped_row"],
        notes=[*notes],
        messages=list(map(_message, notes)),
        topics=[
            schemas.TopicCount(name=one.name, kind=one.kind, reviews=len(one.rows), named=one.named)
            for one in findings.topics
        ],
        topic_list=topic_list.read_text("utf-8").partition("\n")[2],  # Without its heading.
        report=page.read_text("utf-8"),
        workbook=base64.b64encode(workbook.read_bytes()).decode(),
        results=base64.b64encode(kept.read_bytes()).decode(),
    )


def _message(told: KhencheError | Note) -> schemas.Message:
    return schemas.Message(detail=str(told), code=told.code, values=told.values)


def _reading(options: schemas.FileOptions) -> ReadOptions:
    return ReadOptions(
        columns=tuple(options.column),
        sheets=tuple(options.sheet),
        **options.model_dump(include={"header_row", "encoding", "skip_bad_rows"}),
    )


def _files() -> list[Path]:
    return sorted(path for path in Path().rglob("*") if path.is_file())


def _digest(order: Order) -> str:
    """Of all that the results depend on."""
    choices = [__version__, order.inputs, _reading(order.options), order.options.domain]
    digest = hashlib.sha256(repr(choices).encode())
    for path in (order.model / MANIFEST, *_files()):
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _earlier(path: Path, origin: dict[str, str]) -> pl.DataFrame | None:
    """The results that the client sent back. Those of any other job are thrown away."""
    with suppress(OSError, pl.exceptions.PolarsError):
        if origin.items() <= pl.read_parquet_metadata(path).items():
            return pl.read_parquet(path)
    path.unlink(missing_ok=True)
    return None


def _columns(order: Order) -> list[str]:
    with suppress(KhencheError):
        return load_table([*order.inputs], _reading(order.options)).schema.names()
    return []


def _sheets() -> list[str]:
    names: dict[str, None] = {}
    for path in _files():
        with suppress(fastexcel.FastExcelError):
            names |= dict.fromkeys(fastexcel.read_excel(path.read_bytes()).sheet_names)
    return list(names)


def _limit_resources() -> None:
    if sys.platform != "linux":
        return
    import resource

    most = uploads.MAX_GIGABYTES * 10**9
    # A core dump would keep the upload.
    limits = {resource.RLIMIT_DATA: most, resource.RLIMIT_FSIZE: most, resource.RLIMIT_CORE: 0}
    for kind, limit in limits.items():
        with suppress(ValueError):  # A stricter limit is already in force.
            resource.setrlimit(kind, (limit, limit))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

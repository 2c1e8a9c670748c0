"""Uploaded files are analysed by a process of their own, in a folder that is then removed.

A few kilobytes of workbook or Parquet can unpack to more than any machine holds, and the readers
then abort their process. So that process is not the server, and has limits of time and memory.
"""

import asyncio
import logging
import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import BinaryIO, NamedTuple

from pydantic import BaseModel

from khenche.service.schemas import FileOptions, FileRefusal, Progress
from khenche.service.scratch import upload_folder

MAX_SECONDS = 600
MAX_GIGABYTES = 4
# Each thread's reserve counts against the memory limit.
THREADS = min(os.cpu_count() or 1, 4)

# In a job's folder:
ORDER, INPUTS, EARLIER = "order.json", "inputs", "earlier.parquet"
REPORT, REFUSAL, FAULT = "report.json", "refusal.json", "fault.txt"

_CURE = "Save the reviews as CSV, split the file, or use `khenche analyze`."

logger = logging.getLogger("khenche.service")


@dataclass(frozen=True)
class Upload:
    options: FileOptions
    files: Sequence[tuple[str, BinaryIO]]
    topics: str = ""
    results: BinaryIO | None = None


class Order(BaseModel):
    """What the process is told."""

    model: Path
    options: FileOptions
    inputs: list[Path]
    topics: str


class Reply(NamedTuple):
    status: int
    json: bytes
    analysed: int = 0


async def report_on(
    upload: Upload, model: Path, tell: Callable[[Progress], Awaitable[None]]
) -> Reply:
    """Cancelling this stops the process, and removes the folder."""
    with upload_folder() as folder:
        inputs = _store(upload, folder)
        order = Order(model=model, options=upload.options, inputs=inputs, topics=upload.topics)
        (folder / ORDER).write_text(order.model_dump_json(), "utf-8")
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "khenche.service.file_job", folder),
            env=os.environ | {"POLARS_MAX_THREADS": str(THREADS), "OPENBLAS_NUM_THREADS": "1"},
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=DEVNULL,  # A native library's last words could quote a review.
            start_new_session=True,  # Ctrl+C is for the server, which waits for this job.
        )
        assert process.stdout is not None
        progress = Progress(stage="reading")
        try:
            async with asyncio.timeout(MAX_SECONDS):
                async for line in process.stdout:
                    await tell(progress := Progress.model_validate_json(line))
                await process.wait()
        except TimeoutError:
            detail = f"The file takes over {MAX_SECONDS // 60} minutes. {_CURE}"
            return _refusal(detail, code="too_slow", minutes=MAX_SECONDS // 60)
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        if process.returncode:
            fault = (folder / FAULT).read_text("utf-8") if (folder / FAULT).exists() else ""
            logger.warning("An upload's process ended with %d. %s", process.returncode, fault)
            detail = f"The file may be damaged, or need over {MAX_GIGABYTES} GB of memory. {_CURE}"
            return _refusal(detail, code="job_failed", gigabytes=MAX_GIGABYTES)
        if (folder / REFUSAL).exists():
            return Reply(422, (folder / REFUSAL).read_bytes())
        analysed = 0 if (folder / EARLIER).exists() else progress.done
        return Reply(200, (folder / REPORT).read_bytes(), analysed)


def _refusal(detail: str, *, code: str, **values: int) -> Reply:
    refusal = FileRefusal(detail=detail, code=code, values=values)
    return Reply(422, refusal.model_dump_json().encode())


def _store(upload: Upload, folder: Path) -> list[Path]:
    """Write the files, and give what to read: each file, or the folder that it came in."""
    inputs: list[Path] = []
    folders: dict[str, Path] = {}
    copies = [(upload.results, folder / EARLIER)] if upload.results else []
    taken: set[str] = set()
    for name, content in upload.files:
        parent, slash, own = name.rpartition("/")
        if slash and upload.options.name is None:
            if parent not in folders:
                folders[parent] = _free_path(Path(), parent, taken)
                inputs.append(folders[parent])
            path = _free_path(folders[parent], own, taken)
        else:
            inputs.append(path := _free_path(Path(), name, taken))
        copies.append((content, folder / INPUTS / path))
    for content, path in copies:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
    return inputs


def _free_path(parent: Path, name: str, taken: set[str]) -> Path:
    """A name that stays in its folder on any system, and that messages can still call it by."""
    plain = re.sub(r'[\x00-\x1f\\/:*?"<>|]+', "_", unicodedata.normalize("NFC", name))
    plain = re.sub(r"(?i)^(?=(con|prn|aux|nul|(com|lpt)\d) *(\.|$))", "_", plain[-60:].rstrip(". "))
    first = parent / (plain or "reviews")
    paths = (first.with_stem(f"{first.stem} ({n})") if n > 1 else first for n in count(1))
    path = next(one for one in paths if str(one).casefold() not in taken)
    taken.add(str(path).casefold())
    return path

"""An uploaded file is analysed by a process of its own, in a folder that is then removed.

A few kilobytes of workbook or Parquet can unpack to more than any machine holds, and the readers
then abort their process. So that process is not the server, and has limits of time and memory.
"""

import logging
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from pydantic import TypeAdapter

from khenche.service.schemas import FileOptions, FileRefusal, FileReport

MAX_SECONDS = 600
MAX_GIGABYTES = 4
# Each thread's reserve counts against the memory limit.
THREADS = min(os.cpu_count() or 1, 4)

_OUTCOME: TypeAdapter[FileReport | FileRefusal] = TypeAdapter(FileReport | FileRefusal)
_CURE = "Save the reviews as CSV, split the file, or use `khenche analyze`."

logger = logging.getLogger("khenche.service")


def report_on(content: bytearray, options: FileOptions, model: Path) -> FileReport | FileRefusal:
    options = options.model_copy(update={"name": _plain_name(options.name)})
    with tempfile.TemporaryDirectory(prefix="khenche-upload-") as folder:
        Path(folder, options.name).write_bytes(content)
        try:
            job = subprocess.run(
                [sys.executable, "-P", "-m", "khenche.service.file_job", model],
                cwd=folder,
                env=os.environ | {"POLARS_MAX_THREADS": str(THREADS), "OPENBLAS_NUM_THREADS": "1"},
                input=options.model_dump_json().encode(),
                stdout=subprocess.PIPE,
                # A native library's last words could quote a review.
                stderr=subprocess.DEVNULL,
                timeout=MAX_SECONDS,
                # Ctrl+C is for the server, which waits for this job.
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            return FileRefusal(detail=f"The file takes over {MAX_SECONDS // 60} minutes. {_CURE}")
    if job.returncode:
        fault = job.stdout.decode(errors="replace")
        logger.warning("An upload's process ended with status %d. %s", job.returncode, fault)
        return FileRefusal(
            detail=f"The file may be damaged, or need over {MAX_GIGABYTES} GB of memory. {_CURE}"
        )
    return _OUTCOME.validate_json(job.stdout)


def _plain_name(name: str) -> str:
    """A name that stays in its folder on any system, and that messages can still call it by."""
    return re.sub(r"[^\w .-]+", "_", name)[-60:].strip(". ") or "reviews"

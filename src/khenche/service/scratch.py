"""Private folders for uploads, which outlive neither their job nor, after a crash, a restart."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "khenche-upload-"
# The system frees this lock however its holder ends.
_LOCK = "in-use"


@contextmanager
def upload_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as folder, FileLock(Path(folder, _LOCK)):
        yield Path(folder)


def remove_leftovers() -> None:
    """Remove what killed servers left. Running ones, and other users', keep their folders."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        if not folder.is_symlink():
            with suppress(OSError):  # A lock's timeout is one too.
                with FileLock(folder / _LOCK, blocking=False):
                    pass
                shutil.rmtree(folder)

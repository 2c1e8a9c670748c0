"""Outputs that appear whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from khenche.errors import KhencheError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path for a new file or folder. It takes `target`'s place if the block succeeds."""
    target = target.resolve()
    if not target.parent.is_dir():
        raise KhencheError(f"The folder {target.parent} does not exist. Create it first.")
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise KhencheError(f"{target} is a device or a pipe. Name an ordinary file.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".khenche-") as scratch:
        draft = Path(scratch, target.name)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        if not (draft.is_dir() and target.is_dir()):
            draft.replace(target)
            return
        # A full folder cannot be replaced in one step, so the old one waits aside.
        earlier = target.rename(Path(scratch, f"{target.name}.earlier"))
        try:
            draft.rename(target)
        except BaseException:
            earlier.rename(target)
            raise


def refuse_overwriting(output: Path, *inputs: Path) -> None:
    """Refuse an output that is one of the inputs, under any of its names."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise KhencheError(f"{output} is also the input. Choose another name for the output.")

"""Outputs that appear whole or not at all."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from khenche.errors import KhencheError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path for a new file or folder. It takes `target`'s place if the block succeeds."""
    check_writable(target)
    place = target.resolve()
    scratch = place.with_name(f".khenche-{os.urandom(8).hex()}")
    try:
        # On Windows, what is made in an owner-only folder stays owner-only when it moves out.
        scratch.mkdir(0o777 if os.name == "nt" else 0o700)
    except PermissionError:
        raise KhencheError(
            "Nothing may be written in the folder {file}.",
            code="folder_read_only",
            file=str(place.parent),
        ) from None
    try:
        yield (draft := scratch / place.name)
        if place.exists():
            shutil.copymode(place, draft)
        try:
            _move(draft, place)
        except PermissionError:
            raise _in_use(target) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def check_writable(target: Path) -> None:
    """Refuse an output that cannot or should not be replaced, before any work is spent on it."""
    if not (folder := target.resolve().parent).is_dir():
        raise KhencheError(
            "The folder {file} does not exist. Create it first.", code="no_folder", file=str(folder)
        )
    if not target.exists() or target.is_dir():
        return
    if not target.is_file():
        raise KhencheError(
            "{file} is a device or a pipe. Name an ordinary file.", code="device", file=str(target)
        )
    if not target.stat().st_mode & stat.S_IWUSR:
        raise KhencheError(
            "{file} is read-only. Choose another name for the output.",
            code="read_only",
            file=str(target),
        )
    try:
        target.open("r+b").close()  # Windows refuses this while Excel has the file open.
    except PermissionError:
        raise _in_use(target) from None


def refuse_overwriting(output: Path, *inputs: Path) -> None:
    """Refuse an output that is one of the inputs, under any of its names."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise KhencheError(
            "{file} is also the input. Choose another name for the output.",
            code="output_is_input",
            file=str(output),
        )


def _move(draft: Path, place: Path) -> None:
    if not (draft.is_dir() and place.is_dir()):
        draft.replace(place)
        return
    # A full folder cannot be replaced in one step, so the old one waits aside.
    earlier = place.rename(draft.with_name(f"{place.name}.earlier"))
    try:
        draft.rename(place)
    except BaseException:
        earlier.rename(place)
        raise


def _in_use(target: Path) -> KhencheError:
    return KhencheError(
        "{file} is open in another program, such as Excel, or is someone else's. "
        "Close it, or choose another name for the output.",
        code="in_use",
        file=str(target),
    )

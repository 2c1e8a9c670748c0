"""The manifest that makes a folder a model: its format, label schemas and provenance."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from khenche.errors import KhencheError
from khenche.files import replacing
from khenche.schema import Schemas

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
BUNDLED = Path(__file__).parent.parent / "bundled"
_LEFT_BY_DESKTOPS = {".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Manifest:
    kind: Literal["network", "baseline"]
    name: str
    domains: Schemas
    trained_on: tuple[str, ...]
    settings: dict[str, Any] = field(default_factory=dict)
    aspect_names: dict[str, str] = field(default_factory=dict)  # as a team typed them


def read_manifest(folder: Path) -> Manifest:
    """Read a model's manifest, and check that the files it lists are whole."""
    if not (folder / MANIFEST).is_file():
        cause = f"has no {MANIFEST}" if folder.exists() else "does not exist"
        raise KhencheError(
            f"{folder} is not a model folder: it {cause}. "
            "Name a folder made by `khenche train`, or none for the bundled model."
        )
    with reporting_damage(folder, MANIFEST):
        stored = json.loads((folder / MANIFEST).read_bytes())
        version = int(stored["format_version"])
        if version > FORMAT_VERSION:
            raise KhencheError(
                f"The model in {folder} has format version {version}, and this khenche reads up "
                f"to {FORMAT_VERSION}. Upgrade khenche."
            )
        if stored["kind"] not in ("network", "baseline") or not (
            stored["domains"] and stored["crc32"]
        ):
            raise ValueError
        manifest = Manifest(
            kind=stored["kind"],
            name=stored["name"],
            domains={domain: tuple(aspects) for domain, aspects in stored["domains"].items()},
            trained_on=tuple(stored["trained_on"]),
            settings=dict(stored["settings"]),
            aspect_names=dict(stored.get("aspect_names", {})),
        )
        checksums = {Path(name).name: checksum for name, checksum in stored["crc32"].items()}
    if folder == BUNDLED:  # It came whole with the code, and checking would slow every start.
        return manifest
    for name, checksum in checksums.items():
        with reporting_damage(folder, name):
            if _checksum(folder / name) != checksum:
                raise ValueError
    return manifest


@contextmanager
def reporting_damage(folder: Path, name: str) -> Iterator[None]:
    """Turn a failure to make sense of one of a model's files into a message for the user."""
    try:
        yield
    except KhencheError:
        raise
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise KhencheError(
            f"The model in {folder} is damaged: {name} is missing or was changed. "
            "Copy the folder again, or train it again."
        ) from error


@contextmanager
def saving_model(folder: Path, manifest: Manifest) -> Iterator[Path]:
    """Yield an empty folder for a model's files. It replaces `folder` once they are all written."""
    check_replaceable(folder)
    with replacing(folder) as draft:
        draft.mkdir()
        yield draft
        checksums = {path.name: _checksum(path) for path in sorted(draft.iterdir())}
        stored = {"format_version": FORMAT_VERSION, **asdict(manifest), "crc32": checksums}
        text = json.dumps(stored, ensure_ascii=False, indent=2)
        (draft / MANIFEST).write_text(text + "\n", encoding="utf-8")


def check_replaceable(folder: Path) -> None:
    """Refuse to put a model where that would delete anything but an earlier model."""
    if not folder.resolve().parent.is_dir():
        raise KhencheError(f"The folder {folder.parent} does not exist. Create it first.")
    if not folder.exists():
        return
    if not folder.is_dir():
        raise KhencheError(f"{folder} is a file, and a model is a folder. Choose another name.")
    try:
        own = {MANIFEST, *json.loads((folder / MANIFEST).read_bytes())["crc32"]}
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        own = set()
    if others := sorted({path.name for path in folder.iterdir()} - own - _LEFT_BY_DESKTOPS):
        raise KhencheError(
            f"{folder} holds {others[0]}, which is no part of a model. Choose a new folder."
        )


def _checksum(path: Path) -> int:
    """Git on Windows changes a text file's line ends, which does a model no harm."""
    content = path.read_bytes()
    return zlib.crc32(content.replace(b"\r\n", b"\n") if path.suffix == ".txt" else content)

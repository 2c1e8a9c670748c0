"""A project is one SQLite file."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

from khenche.errors import KhencheError

SCHEMA_VERSION = 1
APPLICATION_ID = int.from_bytes(b"khen")
DEFAULT_PORT = 8001
_BUSY_SECONDS = 10


class Aspect(TypedDict):
    """How the page shows an aspect: its name in each language, and the team's note on it."""

    names: dict[str, str]
    note: str
    typed: NotRequired[str]
    """The team's own spelling, which exports pass on to a model."""
    added_after: NotRequired[int]
    """The last line of the history when it was added. Labels up to there say nothing about it."""


@dataclass(frozen=True)
class Settings:
    aspects: dict[str, Aspect]
    guideline: str = ""
    lang: str = "vi"
    url: str = f"http://127.0.0.1:{DEFAULT_PORT}"
    """Where the project was last served."""

    @property
    def last_addition(self) -> int:
        """Labels up to this line of the history lack an aspect."""
        return max((one.get("added_after", 0) for one in self.aspects.values()), default=0)

    def aspects_at(self, entry: int) -> list[str]:
        """The aspects that were on the page for a line of the history."""
        return [name for name, one in self.aspects.items() if one.get("added_after", 0) < entry]


class Project:
    """An open project. Threads can share it, and other processes can open the same file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._turn = threading.Lock()
        with self._reporting():
            # A plain path, since SQLite refuses the URI of a Windows network share.
            self._db = sqlite3.connect(
                path.resolve(), timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        self._db.row_factory = sqlite3.Row

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """When the block ends, all of its changes are on the disk, or none is."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._turn, self._reporting(), self._db:
            # There is no write-ahead log: after a crash it would hold saved labels in a second
            # file, which a copy of the project would miss.
            self._db.execute("PRAGMA synchronous = EXTRA")
            self._db.execute("PRAGMA foreign_keys = ON")
            self._db.execute(begin)
            yield self._db

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorname", "SQLITE_ERROR").split("_")[1]
            if code == "NOTADB":
                raise _foreign(self.path) from None
            if code not in _TROUBLES:
                raise
            raise StorageError(f"{self.path.name} {_TROUBLES[code]}.") from None


class StorageError(KhencheError):
    """The project's file cannot be read or written just now."""


_TROUBLES = {
    "BUSY": "is locked by another program. Close that program, and try again",
    "CANTOPEN": "cannot be opened. Check its permissions and its folder's",
    "CORRUPT": "is damaged. Restore a copy of it",
    "FULL": "cannot grow, because the disk is full. Free some space",
    "IOERR": "cannot be read or written. Check its disk",
    "READONLY": "is read-only or was moved. Make it writable in its place",
}


@contextmanager
def open_project(path: Path) -> Iterator[Project]:
    if not path.exists():
        raise KhencheError(f"{path} does not exist. Make it with `khenche annotate create`.")
    if not path.is_file():
        raise _foreign(path)
    with closing(Project(path)) as project:
        with project.reading() as db:
            (application,) = db.execute("PRAGMA application_id").fetchone()
            (version,) = db.execute("PRAGMA user_version").fetchone()
        if application != APPLICATION_ID:
            raise _foreign(path)
        if version > SCHEMA_VERSION:
            raise KhencheError(
                f"{path} has schema version {version}, and this khenche reads up to "
                f"{SCHEMA_VERSION}. Upgrade khenche."
            )
        yield project


@contextmanager
def new_project(path: Path, settings: Settings) -> Iterator[sqlite3.Connection]:
    """Yield an empty project to fill. If the block fails, no file is left."""
    path.touch(0o600, exist_ok=False)  # It holds everyone's links.
    try:
        with closing(Project(path)) as project, project.writing() as db:
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
            # executescript() would end the transaction.
            for statement in Path(__file__).with_name("schema.sql").read_text("utf-8").split(";"):
                db.execute(statement)
            write_settings(db, **asdict(settings))
            yield db
    except BaseException:
        path.unlink()
        raise


def read_settings(db: sqlite3.Connection) -> Settings:
    rows = db.execute("SELECT name, value FROM settings")
    return Settings(**{name: json.loads(value) for name, value in rows})


def write_settings(db: sqlite3.Connection, **values: object) -> None:
    rows = [(name, json.dumps(value)) for name, value in values.items()]
    db.executemany("REPLACE INTO settings VALUES (?, ?)", rows)


def _foreign(path: Path) -> KhencheError:
    return KhencheError(
        f"{path} is not a labelling project. Name a file made by `khenche annotate create`."
    )

"""The library's front door: load a model, and analyse texts with it."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import lru_cache
from importlib import import_module
from itertools import chain, count
from pathlib import Path
from typing import Protocol, TypeVar

from khenche.errors import KhencheError, needs_extra
from khenche.model.manifest import BUNDLED, MANIFEST, Manifest, read_manifest
from khenche.records import Records
from khenche.schema import AUTO, Result, Schemas
from khenche.text import is_blank

Part = TypeVar("Part")

MAX_CHARACTERS = 1_000_000
# What loads each kind of model folder. Each is imported only when it is needed.
_LOADERS = {
    "network": ("khenche.model.network", "Network"),
    "baseline": ("khenche.campaigns.saved", "load_baseline"),
}


class Model(Protocol):
    """What an `Analyzer` needs of a network or a campaign system."""

    def predict(self, texts: Sequence[str], domain: str | None) -> Iterable[Records]:
        """A result for each text, in any order. With no domain, detect each text's own.

        The texts differ from each other, and none is blank.
        """

    def detect_domain(self, texts: Sequence[str]) -> str:
        """The one domain that fits the texts best. A model with one domain is never asked."""


class Analyzer:
    """A loaded model. It is safe to share between threads and to send to worker processes."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise KhencheError(f"threads must be 1 or more, not {threads}.")
        self.manifest: Manifest = read_manifest(folder)
        self.folder = folder.resolve()
        self._threads = threads
        self._written = (folder / MANIFEST).stat().st_mtime_ns
        module, loader = _LOADERS[self.manifest.kind]
        with needs_extra("baselines") if self.manifest.kind == "baseline" else nullcontext():
            load = getattr(import_module(module), loader)
        self._model: Model = load(folder, self.manifest, threads)

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str] | None = None, *, threads: int | None = None
    ) -> "Analyzer":
        """Load a model folder, or the bundled model. It uses every core unless `threads` is set."""
        return cls(BUNDLED if folder is None else Path(folder), threads)

    @property
    def domains(self) -> Schemas:
        """Each domain that the model knows, with its aspects."""
        return dict(self.manifest.domains)

    def analyze(self, text: str | None, *, domain: str = AUTO) -> Result:
        return self.analyze_many([text], domain=domain)[0]

    def analyze_many(self, texts: Iterable[str | None], *, domain: str = AUTO) -> list[Result]:
        """A result for each text, in order. With `domain="auto"` each text gets its own domain."""
        parts, places = self.analyze_into(list, texts, domain)
        return list(map(list(chain.from_iterable(parts)).__getitem__, places))

    def analyze_into(
        self, convert: Callable[[Records], Part], texts: Iterable[str | None], domain: str
    ) -> tuple[list[Part], list[int]]:
        """The results in converted parts, and where each text's result stands among them all."""
        known, reviews = self.resolve_domain(domain), checked_texts(texts)
        written, blank = [], []
        for text in dict.fromkeys(reviews):  # Exports repeat many short texts.
            if text is None or is_blank(text):
                blank.append(Result(text, None, None, known or self._last_domain))
            else:
                written.append(text)
        found = self._model.predict(written, known) if written else ()
        parts, order = [], list[str | None]()
        for part in chain(found, [Records.of(Result, blank)] if blank or not written else ()):
            parts.append(convert(part))
            order += part.columns[0]
        return parts, list(map(dict(zip(order, count())).__getitem__, reviews))

    def detect_domain(self, texts: Iterable[str | None]) -> str:
        """The one domain that fits a collection of reviews, such as a sample of a file."""
        written = [text for text in checked_texts(texts) if text and not is_blank(text)]
        if len(self.manifest.domains) == 1 or not written:
            return self._last_domain
        return self._model.detect_domain(written)

    def resolve_domain(self, domain: str) -> str | None:
        """The model's name for a domain, or `None` if it must be detected from the texts."""
        names = {name.casefold(): name for name in self.manifest.domains}
        wanted = str(domain).strip().casefold()
        if wanted == AUTO:
            return self._last_domain if len(names) == 1 else None
        if wanted not in names:
            choices = ", ".join([AUTO, *names.values()])
            raise KhencheError(f"Unknown domain {domain!r}. Choose from: {choices}.")
        return names[wanted]

    @property
    def _last_domain(self) -> str:
        """Where nothing can be detected: `general`, or the one domain of a user's model."""
        return next(reversed(self.manifest.domains))

    def __reduce__(self) -> tuple[object, ...]:
        if self.folder == BUNDLED.resolve():  # Another machine keeps it elsewhere.
            return _load_once, (None, self._threads)
        return _load_once, (self.folder, self._threads, self._written)

    def __repr__(self) -> str:
        return f"<Analyzer {self.manifest.name}: {', '.join(self.manifest.domains)}>"


def analyze(text: str | None, *, domain: str = AUTO) -> Result:
    """Analyse one review with the bundled model."""
    return _load_once(None, None).analyze(text, domain=domain)


@lru_cache(maxsize=8)
def _load_once(folder: Path | None, threads: int | None, written: int = 0) -> Analyzer:
    """`written` tells a folder from the one that training later put in its place."""
    return Analyzer.load(folder, threads=threads)


def checked_texts(texts: Iterable[object]) -> list[str | None]:
    if isinstance(texts, str | bytes):
        raise TypeError("Expected a collection of reviews, not one string. Use analyze() for one.")
    if hasattr(type(texts), "columns"):  # A frame would yield its columns, or their names.
        raise TypeError(
            "Expected a collection of reviews, not a whole frame. "
            'Pass one column, or use khenche.analyze_frame(frame, "column").'
        )
    reviews: list[str | None] = []
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            # NumPy and pandas write a missing value as NaN or NA.
            if text is not None and str(text) not in ("nan", "<NA>"):
                raise TypeError(f"Review {number} is {type(text).__name__}, not text.")
            text = None
        elif len(text) > MAX_CHARACTERS:
            raise KhencheError(
                f"Review {number} has {len(text):,} characters, and the limit is "
                f"{MAX_CHARACTERS:,}. Split it into its reviews."
            )
        reviews.append(text)
    return reviews

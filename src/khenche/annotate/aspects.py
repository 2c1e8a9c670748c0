"""What a team labels: its aspects and its guideline, as people write them down."""

import os
import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import chain
from pathlib import Path

from khenche.annotate.database import Aspect
from khenche.domains import BUILT_IN, DOMAINS, aspect_name
from khenche.errors import KhencheError
from khenche.labelled.label_columns import can_head_column
from khenche.schema import LANGUAGES
from khenche.tables.labels import parse_aspect
from khenche.tables.source import ReadOptions, Source
from khenche.text import fold

MAX_ASPECTS = 200
MAX_TEXT_BYTES = 200_000
# An export has a column for each aspect, beside these.
EXPORTED_COLUMNS = ("review_no", "state", "suggested", "suggestion_kept")


def split_names(values: Sequence[str]) -> list[str]:
    """Names from a repeated option, a list with commas, or both."""
    parts = chain.from_iterable(re.split("[,;\n]", value) for value in values)
    return [unicodedata.normalize("NFC", " ".join(part.split())) for part in parts if part.strip()]


def read_aspects(given: Sequence[str]) -> dict[str, Aspect]:
    """From a list of names, the name of a domain, or a file with a `name: note` on each line."""
    only = given[0].strip() if len(given) == 1 else ""
    if (domain := only.lower()) in DOMAINS:
        return {name: Aspect(names=_names(name, domain), note="") for name in DOMAINS[domain]}
    # Path.is_file() raises on a list that is longer than a file's name can be.
    if os.path.isfile(only) or re.fullmatch(r"[^,;]*\.(txt|md|csv|tsv|xlsx|json)", only, re.I):  # noqa: PTH113
        lines = read_text(Path(only)).splitlines()
    else:
        _refuse_mistyped_domain(only)
        lines = split_names(given)
    entries = [entry for line in lines for entry in _entries(line)]
    if given and not entries:
        raise KhencheError("--aspects names no aspect. Give their names, or leave it out.")
    check_count(len(entries))
    aspects: dict[str, Aspect] = {}
    for name, note in entries:
        if (aspect := parse_aspect(name)) in aspects:
            raise KhencheError(f"The aspect {aspect} is listed twice. Keep one.")
        # Find out now, and not after the labelling, whether `train` would misread the column.
        if aspect.lower() in ("", "polarity", *EXPORTED_COLUMNS) or not can_head_column(aspect):
            raise KhencheError(
                f"An exported column called {aspect!r} would not be read as an aspect. "
                "Give the aspect a fuller name."
            )
        shown = dict.fromkeys(LANGUAGES, name[0].upper() + name[1:])
        names = _names(aspect) if "#" in aspect else shown
        aspects[aspect] = Aspect(names=names, note=note, typed=name)
    return aspects


def check_count(aspects: int) -> None:
    if aspects > MAX_ASPECTS:
        raise KhencheError(f"That makes {aspects:,} aspects, and the limit is {MAX_ASPECTS}.")


def read_text(path: Path) -> str:
    if not path.is_file():
        raise KhencheError(f"The file {path} does not exist. Check its name and folder.")
    if path.stat().st_size > MAX_TEXT_BYTES or path.read_bytes().startswith((b"PK\3\4", b"%PDF")):
        raise KhencheError(f"{path} is not a short text. Save a few pages at most, as plain text.")
    lines = Source(path, str(path), ReadOptions()).lines()
    return "\n".join(line.rstrip() for line in lines).strip()


def _refuse_mistyped_domain(only: str) -> None:
    """A lone name that resembles a domain's is a slip: it would make a project of one aspect."""
    domains = {
        fold(name): domain
        for domain, known in BUILT_IN.items()
        for name in (domain, *known.name.values())
        if known.aspects
    }
    if not re.search("[,;:\n]", only) and (
        close := get_close_matches(fold(only), domains, cutoff=0.8)
    ):
        raise KhencheError(
            f"No domain is called {only!r}. Did you mean --aspects {domains[close[0]]}? "
            f"For one aspect of that name, end it with a comma."
        )


def _names(aspect: str, domain: str | None = None) -> dict[str, str]:
    return {lang: aspect_name(aspect, lang, domain) for lang in LANGUAGES}


def _entries(line: str) -> list[tuple[str, str]]:
    names, _, note = (
        re.sub(r"^\s*([-*•]|\d+[.)])\s+", "", line).replace("\t", ":", 1).partition(":")
    )
    return [(name, note.strip()) for name in split_names([names])]

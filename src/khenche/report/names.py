"""Aspects in plain words, in Vietnamese and English."""

import tomllib
from functools import cache
from pathlib import Path

LANGUAGES = ("vi", "en")


def aspect_name(aspect: str, lang: str, domain: str | None = None) -> str:
    """What a manager would call an aspect. One of a user's own is only tidied."""
    if known := _known("aspects", aspect, lang, domain):
        return known
    entity, _, attribute = aspect.partition("#")
    if not (entity and attribute):
        return _tidied(aspect)
    quality = _known("attributes", attribute, lang) or _tidied(attribute).lower()
    return f"{entity_name(entity, lang)}: {quality}"


def entity_name(entity: str, lang: str) -> str:
    """The thing that an `ENTITY#ATTRIBUTE` aspect is about."""
    return _known("entities", entity, lang) or _tidied(entity)


def _known(table: str, key: str, lang: str, domain: str | None = None) -> str | None:
    names = _tables()[table]
    pair = names.get(f"{domain}/{key}") or names.get(key)
    return pair[LANGUAGES.index(lang)] if pair else None


def _tidied(name: str) -> str:
    spaced = " ".join(name.replace("_", " ").replace("&", " & ").split())
    return (spaced.capitalize() if spaced.isupper() else spaced) or name


@cache
def _tables() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

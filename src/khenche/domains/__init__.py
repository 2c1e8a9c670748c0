"""The built-in domains. Each is one file here, with its aspects and their names."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from khenche.schema import GENERAL, Schemas

Names = dict[str, str]  # by language


@dataclass(frozen=True)
class Domain:
    name: Names
    aspects: dict[str, Names] = field(default_factory=dict)
    entities: dict[str, Names] = field(default_factory=dict)  # of ENTITY#ATTRIBUTE aspects
    catch_alls: list[str] = field(default_factory=list)  # aspects that name nothing to act on


_FILES = sorted(Path(__file__).parent.glob("*.toml"), key=lambda p: (p.stem == GENERAL, p.stem))
BUILT_IN = {path.stem: Domain(**tomllib.loads(path.read_text("utf-8"))) for path in _FILES}
DOMAINS: Schemas = {name: tuple(domain.aspects) for name, domain in BUILT_IN.items()}


def fitting_domains(aspects: Iterable[str], domains: Schemas = DOMAINS) -> list[str]:
    """The domains that have the most of these aspects, if that is more than half of them."""
    given = set(aspects)
    shared = {domain: len(given.intersection(known)) for domain, known in domains.items()}
    return [domain for domain in domains if shared[domain] == max(shared.values()) > len(given) / 2]


def domain_for(aspects: set[str]) -> str:
    """What to call the domain of a model trained on these aspects."""
    fitting = fitting_domains(aspects)
    return fitting[0] if len(fitting) == 1 and aspects <= set(DOMAINS[fitting[0]]) else "custom"


def aspect_name(
    aspect: str, lang: str, domain: str | None = None, typed: Mapping[str, str] | None = None
) -> str:
    """What a manager would call an aspect. `typed` is a user's model's `manifest.aspect_names`."""
    if typed and aspect in typed:
        return typed[aspect]
    for known in (BUILT_IN.get(domain or GENERAL), *BUILT_IN.values()):
        if known and aspect in known.aspects:
            return known.aspects[aspect][lang]
    entity, _, attribute = aspect.partition("#")
    if entity and attribute:
        return f"{entity_name(entity, lang)}: {_tidied(attribute).lower()}"
    return _tidied(aspect)


def entity_name(entity: str, lang: str) -> str:
    """The thing that an `ENTITY#ATTRIBUTE` aspect is about."""
    names = (known.entities[entity] for known in BUILT_IN.values() if entity in known.entities)
    return next(names, {}).get(lang) or _tidied(entity)


def is_catch_all(aspect: str) -> bool:
    return any(aspect in known.catch_alls for known in BUILT_IN.values())


def _tidied(name: str) -> str:
    spaced = " ".join(name.replace("_", " ").replace("&", " & ").split())
    return (spaced.capitalize() if spaced.isupper() else spaced) or name

"""Praise and blame by aspect, and what to fix first."""

from collections import defaultdict
from dataclasses import dataclass, field

from khenche.domains import aspect_name, entity_name, is_catch_all
from khenche.report.reviews import Reviews
from khenche.report.tally import FEW, Tally, tallies
from khenche.report.voices import Voice, voices, word_shares

FINDINGS = 3
FEW_COMPLAINTS = 5
# Praised twice as often as blamed.
_STRONG_NET = 1 / 3
_LONG_LIST = 12
# Nobody can act on "the hotel overall", so these have bars but are never findings.


@dataclass(frozen=True)
class Topic:
    """A row of bars: an aspect with its voices, or an entity with its aspects as parts."""

    key: str
    name: str
    tally: Tally
    voices: dict[str, Voice] = field(default_factory=dict)
    parts: tuple["Topic", ...] = ()


def aspect_topics(reviews: Reviews, lang: str) -> list[Topic]:
    said = reviews.opinions.partition_by("aspect", as_dict=True)
    usual = word_shares(reviews.opinions)
    topics = [
        Topic(key, aspect_name(key, lang, reviews.domain), tally, voices(said[key,], usual))
        for key, tally in tallies(reviews.opinions, "aspect").items()
    ]
    return _by_mentions(topics)


def rolled_up(aspects: list[Topic], domain: str | None, lang: str) -> list[Topic]:
    """A hotel's aspects, or any long list of them, under their entities."""
    if domain != "hotel" and len(aspects) <= _LONG_LIST:
        return aspects
    entities = defaultdict(list)
    for aspect in aspects:
        entities[aspect.key.partition("#")[0]].append(aspect)
    return _by_mentions([_entity(entity, parts, lang) for entity, parts in entities.items()])


def _entity(entity: str, parts: list[Topic], lang: str) -> Topic:
    if [part.key for part in parts] in ([entity], [f"{entity}#GENERAL"]):
        return parts[0]
    tally = sum((part.tally for part in parts), Tally())
    return Topic(f"{entity}#", entity_name(entity, lang), tally, parts=tuple(parts))


def findings(aspects: list[Topic]) -> tuple[list[Topic], list[Topic]]:
    """The things to fix first, and the strengths.

    The most discussed aspect often leads both counts, so complaints only make a thing to fix where
    the aspect also does worse than the rest.
    """
    usual = max(sum((aspect.tally for aspect in aspects), Tally()).net or 0, _STRONG_NET)
    ranked = [a for a in aspects if is_specific(a.key) and not a.tally.uncertain]
    weak = [a for a in ranked if (a.tally.net or 0) < usual and a.tally.negative >= FEW_COMPLAINTS]
    to_fix = sorted(weak, key=lambda a: (-a.tally.negative, a.tally.positive))[:FINDINGS]
    strong = [a for a in ranked if (a.tally.net or 0) >= _STRONG_NET and a not in to_fix]
    return to_fix, sorted(strong, key=lambda a: (-a.tally.positive, a.tally.negative))[:FINDINGS]


def blamed_yet_praised(aspects: list[Topic]) -> Topic | None:
    """The aspect with the most complaints, if praise outweighs them: that needs a word."""
    blamed = [a for a in aspects if is_specific(a.key) and a.tally.negative >= FEW]
    most = max(blamed, key=lambda aspect: aspect.tally.negative, default=None)
    return most if most and (most.tally.net or 0) >= _STRONG_NET else None


def is_specific(aspect: str) -> bool:
    return not is_catch_all(aspect)


def _by_mentions(topics: list[Topic]) -> list[Topic]:
    return sorted(
        topics, key=lambda topic: (-topic.tally.positive - topic.tally.negative, topic.key)
    )

"""Lists of topics or alerts as a user types them: `Name: phrase, phrase`, one on a line."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from khenche.errors import KhencheError
from khenche.files import replacing
from khenche.text import fold
from khenche.topics.records import TopicList

MOST_NAMES = 500
_EXAMPLE = "Giao hàng: ship, vận chuyển, đóng gói"


class Listable(Protocol):
    """What a list keeps of a topic."""

    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def phrases(self) -> tuple[str, ...]: ...
    @property
    def named(self) -> bool: ...


def read_topic_list(path: str | Path) -> TopicList:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise KhencheError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except OSError as error:
        raise KhencheError(f"Cannot read {path}: {error.strerror}.") from error
    return parse_topic_list(text, source=str(path))


def parse_topic_list(text: str, source: str = "The list") -> TopicList:
    """A name alone is its own phrase, and lines with one name add up."""
    listed: TopicList = {}
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        name, *rest = (part.strip() for part in re.split("[:：\t]", line.strip(" "), maxsplit=1))
        if not fold(name) or (not rest and "," in name):
            lacking = "colon after the name" if fold(name) else "name"
            message = f"{{source}}, line {{line}}, has no {lacking}. Write it as `{_EXAMPLE}`."
            raise KhencheError(
                message, code="topics_line", source=source, line=number, example=_EXAMPLE
            )
        phrases = [one.strip() for one in re.split("[,;，\t]", "".join(rest)) if fold(one)]
        listed[name] = tuple(dict.fromkeys([*listed.get(name, ()), *(phrases or [name])]))
    if not listed:
        message = f"{{source}} names nothing. Write one on each line, as `{_EXAMPLE}`."
        raise KhencheError(message, code="topics_empty", source=source)
    if len(listed) > MOST_NAMES:
        message = "{source} has too many names: the limit is {limit}."
        raise KhencheError(message, code="topics_too_many", source=source, limit=MOST_NAMES)
    return listed


def write_topic_list(topics: Iterable[Listable], path: str | Path) -> None:
    """Save topics as a list that finds them again. Praise and blame of one thing share a line."""
    lines: dict[str, str] = {}
    saved: set[str] = set()
    for topic in sorted(topics, key=lambda topic: (not topic.named, topic.kind != "complaint")):
        if topic.named or saved.isdisjoint(topic.phrases):
            lines.setdefault(topic.name, f"{topic.name}: {', '.join(topic.phrases)}\n")
            saved.update(topic.phrases)
    with replacing(Path(path)) as draft:
        heading = "# Name: phrase, phrase. Rename, merge or delete lines, then use with --topics.\n"
        draft.write_text(heading + "".join([*lines.values()][:MOST_NAMES]), encoding="utf-8")

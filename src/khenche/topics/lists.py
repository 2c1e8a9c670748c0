"""Lists of topics or alerts as a user types them: `Name: phrase, phrase`, one on a line."""

import re
from collections.abc import Iterable
from pathlib import Path

from khenche.errors import KhencheError
from khenche.files import replacing
from khenche.text import fold
from khenche.topics.records import Topic, TopicList

MOST_NAMES = 500
_EXAMPLE = "Giao hàng: ship, vận chuyển, đóng gói"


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
        if not fold(name):
            raise KhencheError(f"{source}, line {number}, has no name. Write it as `{_EXAMPLE}`.")
        if not rest and "," in name:
            raise KhencheError(
                f"{source}, line {number}, has no colon after the name. Write it as `{_EXAMPLE}`."
            )
        phrases = [one.strip() for one in re.split("[,;，\t]", "".join(rest)) if fold(one)]
        listed[name] = tuple(dict.fromkeys([*listed.get(name, ()), *(phrases or [name])]))
    if not listed:
        raise KhencheError(f"{source} names nothing. Write one on each line, as `{_EXAMPLE}`.")
    if len(listed) > MOST_NAMES:
        raise KhencheError(f"{source} has {len(listed):,} names, and the limit is {MOST_NAMES}.")
    return listed


def write_topic_list(topics: Iterable[Topic], path: str | Path) -> None:
    """Save topics as a list that finds them again. Praise and blame of one thing share a line."""
    lines: dict[str, str] = {}
    for topic in sorted(topics, key=lambda topic: (not topic.named, topic.kind != "complaint")):
        line = f"{topic.name}: {', '.join(topic.phrases)}\n"
        lines.setdefault(topic.name if topic.named else topic.phrases[0], line)
    with replacing(Path(path)) as draft:
        heading = "# Name: phrase, phrase. Rename, merge or delete lines, then use with --topics.\n"
        draft.write_text(heading + "".join([*lines.values()][:MOST_NAMES]), encoding="utf-8")

"""What reviewers compare the reviewed thing with, on what, and who wins."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

from khenche.text import fold, strip_accents, words

# How the reviewed thing comes out.
Outcome = Literal["better", "same", "different", "worse"]
Fields = Mapping[str, Any]  # of a `Comparison`

_OUTCOMES: dict[str, tuple[Outcome, Outcome]] = {  # as the subject, and as the object
    "COM+": ("better", "worse"),
    "SUP+": ("better", "worse"),
    "COM-": ("worse", "better"),
    "SUP-": ("worse", "better"),
    "EQL": ("same", "same"),
}
# Rivals that go by many wordings. The first kind that fits is taken.
_KINDS = {
    "expected": "mong đợi|mong chờ|mong muốn|kỳ vọng|kì vọng|tưởng|nghĩ|dự kiến|dự tính|hình dung"
    "|^ý$|ý muốn",
    "advertised": "(?<!màn )(?<!cấu )hình|(?<!máy )ảnh|mô tả|miêu tả|quảng cáo|qc|giới thiệu"
    "|^mẫu$|menu(?! cũ)|^(?:trong |trên )?(?:clip|video)",
    "elsewhere": "khác|mặt bằng|thị trường|khu vực|quanh|xq|^(?:ở |bên |mua |mua ở )?ngoài$"
    "|cùng (?:phân khúc|tầm|hạng|loại)|nhiều (?:nơi|chỗ)",
    "earlier": "(?<!bãi )(?<!mặt )(?<!camera )(?<!phía )(?:trước|trc)|xưa|cũ|ngoái|các lần"
    "|mọi (?:khi|lần|bữa|hôm|ngày|năm)|(?:lần|ban|lúc|hồi|ngày) (?:đầu|1|mới)",
}
_NEARBY = "bên|^trên|^trong|đối diện|kia|gần nhà|ngoài|ở nhà|tự nấu|vỉa hè|hàng chợ"
_REVIEWED = "(?<!khu )này|(?<!quanh )(?<!gần )(?<!trước )đây|bây giờ|thực tế|^nó$"
_REVIEWED += "|(?<!hiện )(?<!đến )nay|^hiện tại$"
_REVIEWED += "|^(?:quán|nhà hàng|khách sạn|ks|shop|sản phẩm|sp)$"
# "Rẻ so với chất lượng" weighs one side of the reviewed thing against another.
_OWN_SIDES = "^(?:giá|tầm giá|mức giá|số tiền|chất lượng|vị trí|quy mô)"
_LEADING = re.compile(
    r"(?:(?:ở|bên|của|cả|con|mua|ăn|tại|trên|với)\s+(?!cạnh|kia|ngoài|trong$|nhà))*", re.I
)
_MOST_ASPECTS = 4


class Quote(NamedTuple):
    row: int
    start: int
    end: int
    outcome: Outcome


@dataclass(frozen=True)
class Rival:
    name: str
    """Its commonest wording."""
    kind: str | None
    """`elsewhere`, `earlier`, `advertised` or `expected`, unless it has a name of its own."""
    rows: tuple[int, ...]
    # Reviews. One that wins on price and loses on service is in two of them.
    better: int
    same: int
    different: int
    worse: int
    aspects: tuple[str, ...]
    quotes: tuple[Quote, ...]
    """The first show each outcome, the commonest first."""


class _Side(NamedTuple):
    name: str
    kind: str | None
    distance: int  # -1 for the reviewed thing, 1 for another, and 0 if the words do not say


class _Mention(NamedTuple):
    rival: _Side
    aspect: str
    quote: Quote


def group_by_rival(reviews: Iterable[tuple[int, Sequence[Fields]]]) -> tuple[Rival, ...]:
    """From each review's row and comparisons. The most mentioned rival comes first."""
    compared = [(row, one) for row, comparisons in reviews for one in comparisons]
    sides = [(_side(one, "subject"), _side(one, "object")) for _, one in compared]
    names = _names_of_rivals(sides)
    groups: defaultdict[tuple[str | None, str], list[_Mention]] = defaultdict(list)
    for (row, comparison), (subject, object_) in zip(compared, sides, strict=True):
        # The rival is the object, unless the words say otherwise: "quán bên cạnh rẻ hơn". In
        # "Highlands ngon hơn" they do not, but other reviews may have Highlands as their object.
        known = not object_.name and not subject.kind and fold(subject.name) in names
        turned = known or subject.distance > object_.distance
        rival = subject if turned else object_
        if fold(rival.name) and rival.distance >= 0 and subject.name != object_.name:
            outcome = _OUTCOMES.get(comparison["label"], ("different", "different"))[turned]
            quote = Quote(row, comparison["start"], comparison["end"], outcome)
            mention = _Mention(rival, _text(comparison, "aspect").lower(), quote)
            groups[rival.kind, "" if rival.kind else fold(rival.name)].append(mention)
    rivals = map(_rival, groups.values())
    return tuple(sorted(rivals, key=lambda one: (-len(one.rows), -one.better - one.worse)))


def _names_of_rivals(sides: Sequence[tuple[_Side, _Side]]) -> set[str]:
    """In a large file, any noun is an object somewhere, and so is the reviewed thing's own name."""
    subjects = Counter(fold(subject.name) for subject, _ in sides)
    objects = Counter(fold(object_.name) for _, object_ in sides)
    proper = {fold(object_.name) for _, object_ in sides if object_.name != object_.name.lower()}
    return {name for name in proper if objects[name] >= subjects[name]}


def _side(comparison: Fields, element: str) -> _Side:
    text = _text(comparison, element)
    phrase, unaccented = " ".join(words(text)), comparison["evidence"].isascii()

    def says(pattern: str) -> bool:
        return re.search(_whole_words(pattern, unaccented), phrase) is not None

    kind = next((kind for kind, pattern in _KINDS.items() if says(pattern)), None)
    # As a subject, "hình ảnh" is what a camera takes.
    if kind in ("elsewhere", "earlier") or (kind and element == "object"):
        distance = 1
    else:
        distance = -1 if says(_REVIEWED) else 1 if says(_NEARBY) else -int(says(_OWN_SIDES))
    return _Side(_LEADING.sub("", text, 1), kind, distance)


@cache
def _whole_words(pattern: str, unaccented: bool) -> str:
    return rf"\b(?:{strip_accents(pattern) if unaccented else pattern})\b"


def _text(comparison: Fields, element: str) -> str:
    text = comparison[element]["text"] if comparison[element] else ""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _rival(mentions: list[_Mention]) -> Rival:
    quotes = {(one.quote.row, one.quote.outcome): one.quote for one in reversed(mentions)}
    counts = Counter(outcome for _, outcome in quotes)
    # A sentence of some sixty characters is quick to read, and still says why.
    ranked = sorted(quotes.values(), key=lambda quote: (abs(quote.end - quote.start - 60), quote))
    leading = [next(q for q in ranked if q.outcome == one) for one, _ in counts.most_common()]
    aspects = Counter(one.aspect for one in mentions if one.aspect)
    return Rival(
        Counter(sorted((one.rival.name for one in mentions), key=len)).most_common(1)[0][0],
        mentions[0].rival.kind,
        tuple(sorted({row for row, _ in quotes})),
        counts["better"],
        counts["same"],
        counts["different"],
        counts["worse"],
        tuple(aspect for aspect, _ in aspects.most_common(_MOST_ASPECTS)),
        tuple({quote[:3]: quote for quote in [*leading, *ranked]}.values()),
    )

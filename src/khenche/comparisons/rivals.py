"""What reviewers compare the reviewed thing with, on what, and who wins."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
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
    "expected": "mong đợi|mong chờ|kỳ vọng|kì vọng|tưởng|nghĩ|dự kiến|dự tính|hình dung",
    "advertised": "(?<!màn )(?<!cấu )hình|ảnh|mô tả|miêu tả|quảng cáo|qc|giới thiệu|^mẫu$|review",
    "elsewhere": "khác|mặt bằng|thị trường|khu vực|quanh|xq|^(?:ở |bên |mua |mua ở )?ngoài$",
    "earlier": "trước|trc|xưa|cũ|ngoái|mọi khi|mọi lần|các lần|(?:lần|ban|lúc|hồi) (?:đầu|1|mới)",
}
_NEARBY = "bên cạnh|kế bên|đối diện|kia|gần nhà|ngoài|ở nhà|tự nấu|vỉa hè|hàng chợ"
_REVIEWED = "(?<!khu )này|(?<!quanh )(?<!gần )(?<!trước )đây|nay|bây giờ|hiện tại|thực tế|^nó$"
_LEADING = re.compile(r"(?:(?:ở|bên|của|cả|con|mua|ăn|tại|trên|với)\s+(?!cạnh|kia|ngoài))*", re.I)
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


class _Mention(NamedTuple):
    name: str
    kind: str | None
    aspect: str | None
    quote: Quote


def group_by_rival(reviews: Iterable[tuple[int, Sequence[Fields]]]) -> tuple[Rival, ...]:
    """From each review's row and comparisons. The most mentioned rival comes first."""
    groups: defaultdict[tuple[str | None, str], list[_Mention]] = defaultdict(list)
    for row, comparisons in reviews:
        for comparison in comparisons:
            if mention := _mention(row, comparison):
                groups[mention.kind, "" if mention.kind else fold(mention.name)].append(mention)
    return tuple(sorted(map(_rival, groups.values()), key=lambda rival: -len(rival.rows)))


def _mention(row: int, comparison: Fields) -> _Mention | None:
    """The rival is the object, unless the words say otherwise: "quán bên cạnh rẻ hơn"."""
    subject, object_, aspect = (
        " ".join(comparison[name]["text"].split()) if comparison[name] else ""
        for name in ("subject", "object", "aspect")
    )
    bare = comparison["evidence"].isascii()

    def says(pattern: str, phrase: str) -> bool:
        pattern = strip_accents(pattern) if bare else pattern
        return re.search(rf"\b(?:{pattern})\b", " ".join(words(phrase))) is not None

    def kind_of(phrase: str) -> str | None:
        return next((kind for kind, pattern in _KINDS.items() if says(pattern, phrase)), None)

    def otherness(phrase: str) -> int:
        # "Hình ảnh" as a subject is a camera's, and only "trên ảnh" is the advert's.
        if kind_of(phrase) in ("elsewhere", "earlier") or says(f"{_NEARBY}|^trên|^trong", phrase):
            return 1
        return -1 if says(_REVIEWED, phrase) else int(phrase is object_ and bool(kind_of(phrase)))

    turned = otherness(subject) > otherness(object_)
    other = subject if turned else object_
    name = _LEADING.sub("", other, 1)
    if not fold(name) or subject == object_ or otherness(other) < 0:
        return None
    outcome = _OUTCOMES.get(comparison["label"], ("different", "different"))[turned]
    quote = Quote(row, comparison["start"], comparison["end"], outcome)
    return _Mention(name, kind_of(other), aspect.lower() or None, quote)


def _rival(mentions: list[_Mention]) -> Rival:
    quotes = {(one.quote.row, one.quote.outcome): one.quote for one in reversed(mentions)}
    counts = Counter(outcome for _, outcome in quotes)
    # A sentence of some sixty characters is quick to read, and still says why.
    ranked = sorted(quotes.values(), key=lambda quote: (abs(quote.end - quote.start - 60), quote))
    leading = [next(q for q in ranked if q.outcome == one) for one, _ in counts.most_common()]
    aspects = Counter(one.aspect for one in mentions if one.aspect)
    return Rival(
        Counter(one.name for one in mentions).most_common(1)[0][0],
        mentions[0].kind,
        tuple(sorted({row for row, _ in quotes})),
        counts["better"],
        counts["same"],
        counts["different"],
        counts["worse"],
        tuple(aspect for aspect, _ in aspects.most_common(_MOST_ASPECTS)),
        tuple({quote[:3]: quote for quote in [*leading, *ranked]}.values()),
    )

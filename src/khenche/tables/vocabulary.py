"""What people call their columns, in English and in Vietnamese without its accents."""

import re

from khenche.text import strip_accents

_REVIEW = (
    "reviews?|comments?|texts?|contents?|body|feedbacks?|message|sentences?|cmt|"
    "noi ?dung|binh ?luan|nhan ?xet|danh ?gia|phan ?hoi|y ?kien|gop y|cam nhan|van ban|loi nhan"
)
_BESIDE_REVIEW = (
    "id|url|link|date|time|timestamp|title|name|user|username|author|address|description|"
    "reply|replies|response|answer|translated|translation|stars?|rating|score|count|"
    "stt|ma|ngay|gio|thoi gian|tieu de|ten|nguoi|dia chi|mo ta|tra loi|sao|diem|"
    "phan hoi (cua|tu) (?!khach hang|khach$).+|(shop|nguoi ban|khach san) phan hoi"
)
_OTHER = (
    "data|label|class|polarity|sentiment|hotel|product|branch|customer|city|source|notes?|"
    "khach san|nha hang|san pham|chi nhanh|khach hang|khach|ghi chu|nhan|nguon"
)


def folded(name: str) -> str:
    """A name's words, without case, accents and separators: `reviewText` is `review text`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", strip_accents(name[:200]))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def names_review(name: str) -> bool:
    """Whether the name says "review" and nothing else, as `Nội dung bình luận` does."""
    return re.fullmatch(rf"({_REVIEW})( ({_REVIEW}))*", folded(name)) is not None


def mentions_review(name: str) -> bool:
    return re.search(rf"\b({_REVIEW})\b", folded(name)) is not None


def names_something_else(name: str) -> bool:
    """Whether the name is that of a review's neighbour: its title, its author, the shop's reply."""
    words = folded(name)
    return len(words.split()) <= 6 and re.search(rf"\b({_BESIDE_REVIEW})\b", words) is not None


def is_column_name(cell: str) -> bool:
    """Whether a cell is made of nothing but the words that headers use."""
    word = f"({_REVIEW}|{_BESIDE_REVIEW}|{_OTHER})"
    return len(cell) < 60 and re.fullmatch(rf"{word}( (cua )?{word})*", folded(cell)) is not None

"""What people call their columns, in English and in Vietnamese without its accents."""

import re
from collections.abc import Sequence
from functools import lru_cache

from khenche.errors import KhencheError
from khenche.text import fold

_TEXT = "texts?|contents?|body|message|sentences?|noi ?dung|van ban"
_OPINION = (
    "reviews?|comments?|feedbacks?|cmt|binh ?luan|nhan ?xet|danh ?gia|phan ?hoi|y ?kien|gop y|"
    "cam nhan|loi nhan"
)
_REVIEW = f"{_TEXT}|{_OPINION}"
_BLAME = (
    "negatives?|cons|dislike[ds]?|(not|didn t|don t) like|disadvantages|(nhuoc|khuyet) diem|"
    "diem (tru|yeu|xau)|che$|han che|(diem )?(chua|khong) (hai long|thich|tot)|tieu cuc"
)
_PRAISE_OR_BLAME = (
    f"{_BLAME}|positives?|pros|liked?|advantages|suggestions?|complaints?|uu diem|diem (cong|manh)|"
    "(diem )?(hai long|tot|(yeu )?(?<!giai )(?<!chu )(?<!so )thich)|khen|tich cuc|gop y|de xuat|"
    "de nghi|kien nghi|mong muon|phan nan|khieu nai|improve(ments?)?|(diem )?(can )?cai thien"
)
_OPEN_QUESTION = (
    "why|think|experience|anything|good|bad|(vi|tai|ra) sao|ly do|the nao|nghi gi|chia se|"
    r"trai nghiem|cam thay|an tuong|dieu (gi|ban|anh chi|can)|mat duoc|ton tai|(mo ta )?van de|"
    r"cau tra loi|answer \d+"
)
_TO_THE_CUSTOMER = r"^(\d+ )?(ban|anh chi)|(cua|lam|khien|sao) ban|quy khach|chung toi|your?"
_SELLER = "shop|store|seller|merchant|vendor|owner|host|manager|management|admin|developer"
_BUSINESS = (
    f"{_SELLER}|property|hotel|restaurant|business|staff|nguoi ban|(cua|gian|nha|ngan) hang|"
    "khach san|cho nghi|chu|quan(?! khach)|tiem|nhan vien|cskh|doanh nghiep|cong ty|"
    "nha (phat trien|ban)"
)
_RESPONSE = "response|answer|phan hoi|tra loi"
_REPLY = (
    f"reply|replies|({_BUSINESS}) ({_RESPONSE})|({_SELLER}) (comment|message)|"
    "xu ly|noi bo|internal|"
    f"({_RESPONSE}|binh luan|nhan xet|y kien|ghi chu|tin nhan) (from|cua|tu) ({_BUSINESS})"
)
_BESIDE_REVIEW = (
    "id|url|link|date|time|timestamp|title|headline|summary|name|user|username|author|address|"
    "description|response|answer|translated|translation|en|english|stars?|rating|score|count|"
    "type|status|category|tags?|stt|ma|ngay|gio|thoi gian|tieu de|tom tat|ten|nguoi|dia chi|"
    "mo ta|tra loi|ban dich|tieng anh|sao|diem|luot|loai|trang thai|chu de|muc do|"
    "post|question|bai viet|bai dang|cau hoi|gioi thieu|quang cao"
)
_OTHER = (
    "data|label|class|polarity|sentiment|hotel|product|branch|customer|city|source|notes?|"
    "khach san|nha hang|san pham|chi nhanh|khach hang|khach|ghi chu|nhan|nguon|ho ten|so sao|"
    "nguoi mua|(positive|negative) review|pros|cons|(dis)?liked|(uu|nhuoc) diem|y kien khac|"
    "open ended response"
)
_CUSTOMER = "(cua|tu) nguoi (mua|dung|hoc)|user(?= (reviews?|comments?|feedback)$)"


def find_column(asked: str, names: Sequence[str], *, option: str = "--column") -> str:
    """The column that a user means: by its name, however typed, or by its number from 1."""
    if (found := match_name(asked, names)) is None:
        raise KhencheError(
            "There is no column {column!r} for {option}. Choose from: {choices}.",
            code="no_column",
            column=asked,
            option=option,
            choices=list(names),
        )
    return found


def match_name(asked: str, names: Sequence[str]) -> str | None:
    if asked in names:
        return asked
    similar = [name for name in names if fold(name) == fold(asked)]
    if len(similar) == 1:
        return similar[0]
    return names[int(asked) - 1] if asked.isdecimal() and 1 <= int(asked) <= len(names) else None


def names_review(name: str) -> bool:
    """Whether the name says "review" and nothing else, as `Nội dung bình luận` does."""
    return re.fullmatch(rf"({_REVIEW})( ({_REVIEW}))*", _words(name)) is not None


def mentions_review(name: str) -> bool:
    return _has(_REVIEW, _words(name))


def names_praise_or_blame(name: str) -> bool:
    """As `Negative review` and `Bạn thích điều gì?` do."""
    return _has(_PRAISE_OR_BLAME, _words(name))


def names_blame(name: str) -> bool:
    """Whether the name asks for what was wrong, and for nothing else."""
    words = _words(name)
    return _has(_BLAME, words) and not _has("va|hay|hoac|and|or", words)


def asks_opinion(name: str) -> bool:
    """Whether the name is that of something which a customer writes."""
    asks = _has(f"{_REVIEW}|{_PRAISE_OR_BLAME}|{_OPEN_QUESTION}", _words(name))
    return (asks or is_question(name)) and not names_something_else(name)


def is_question(name: str) -> bool:
    return name.rstrip("* ").endswith("?")


def names_original(name: str) -> bool:
    """As `originalText` does, beside a translation that is called `text`."""
    return _has("original|goc", _words(name))


def names_reply(name: str) -> bool:
    words = _words(name)
    return len(words.split()) <= 7 and _has(_REPLY, words) and not _has(f"({_OPINION}) ve", words)


def may_name_reply(name: str) -> bool:
    """`Phản hồi` is the customer's feedback in one file, and the shop's reply in another."""
    return _has(f"{_RESPONSE}|feedback|message", _words(name))


def is_vague(name: str) -> bool:
    """Whether the name, as `hotel_text` or `Phản hồi`, is the review's only if no other is."""
    words = _words(name)
    says_more = _has(f"{_OPINION}|{_PRAISE_OR_BLAME}|{_OPEN_QUESTION}", words) or is_question(name)
    return words in ("phan hoi", "noi dung phan hoi") or not (says_more or names_review(name))


def names_something_else(name: str) -> bool:
    """Whether the name is that of a review's neighbour: its title, its author, the shop's reply."""
    words = _words(name)
    subject = rf"({_OPINION}) (ve|about|on) .+"  # as in `Góp ý về loại phòng`
    rest = re.sub(rf"\b({subject}|{_PRAISE_OR_BLAME}|{_OPEN_QUESTION}|{_CUSTOMER})\b", "", words)
    return names_reply(name) or (len(words.split()) <= 6 and _has(_BESIDE_REVIEW, rest))


def is_column_name(cell: str) -> bool:
    """Whether a cell is a survey's question, or nothing but the words that headers use."""
    if is_question(cell) and _has(_TO_THE_CUSTOMER, _words(cell)):
        return True
    word = f"({_REVIEW}|{_REPLY}|{_BESIDE_REVIEW}|{_OTHER})"
    return len(cell) < 60 and re.fullmatch(rf"{word}( (cua )?{word})*", fold(cell)) is not None


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    return fold(name[:300])


def _has(pattern: str, words: str) -> bool:
    return re.search(rf"\b({pattern})\b", words) is not None

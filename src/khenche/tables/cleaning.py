"""A cell as its writer meant it, without what the site or the export has put into it."""

import html
import re
from unicodedata import normalize

import polars as pl

from khenche.tables.review_column import JUDGING

_MISSING = r"UNKNOWN|NULL|null|None|NaN|nan|undefined|#?N/A|n/a|#[A-Z/0]+[!?]"
# What people type to get past a required question. "-_-" is a face.
_FILLER = r"[.,…/\p{Pd}][.,…/\p{Pd}\s]*|_+"
# What a site prints for a score with no words. A model would read it as a complaint of a lack.
_COMMENT = "(lời |bài |nội dung )?(bình luận|bình|nhận xét|đánh giá)( nào)?"
_NO_COMMENT = (
    f"(khách( hàng)?|người (dùng|mua))( này)?( đã)? (không|chưa) (để lại|viết) {_COMMENT}"
    r"(,? (mà|và) chỉ để lại [\w ]{1,25})?|"
    f"không có ({_COMMENT} cho (bài )?đánh giá này|nội dung (đánh giá|nhận xét|bình luận))|"
    "there are no comments available for this review|"
    "(this|the) (guest|user) (didn.t|did not) (leave|write) a (comment|review)"
    "(,? and has left just a rating)?"
)
_NOTICE = rf"(?i)\(?({_NO_COMMENT}|{normalize('NFD', _NO_COMMENT)})[.)]*"
_PLACEHOLDER = rf"^\s*({_MISSING}|{_FILLER}|{_NOTICE})\s*$"
_MARKUP = (
    r"&(#[0-9]+|#[xX][0-9a-fA-F]+|[A-Za-z][A-Za-z0-9]+);|"
    r"(?i:</?(br|p|div|b|i|a|em|strong|span)( [a-z-]+=[^<>]*)? ?/?>)"
)
_TRANSLATED = r"\((Translated by Google|[\pL ]{0,10}[Dd]ịch (bởi|của) Google|Do Google dịch)\)"
_ORIGINAL = r"\((Original|Bản gốc|Gốc|Nguyên văn|Nguyên bản)\)"
# Google puts its translation before the original, or after it.
_TRANSLATION = rf"(?s)^\s*{_TRANSLATED}(.*?{_ORIGINAL})?\s*|\s*{_TRANSLATED}.*"
_NO_ANSWER = (
    r"(?i)^\W*((không|khong|ko|k|chưa|no|none|nothing)( (có|co|gì|gi|ý kiến|góp ý|cả|hết|ạ))*)?\W*$"
)
_FEW_WORDS = r"^\s*\pL+([\s,]+\pL+){0,4}[\s.]*$"
_SATISFIED = r"\b(k|gì|cả|hết|đều|mọi|hảo|hài lòng|ưng|oke?|okay|xuất sắc|all|no|nothing|perfect)\b"


def cleaned(texts: pl.Series) -> pl.Series:
    texts = texts.set(texts.str.contains(_PLACEHOLDER).fill_null(False), None)
    if (marked := texts.str.contains(_MARKUP).arg_true()).len():
        plain = [re.sub(_MARKUP, _character, text) for text in texts.gather(marked)]
        texts = texts.clone().scatter(marked, plain)
    if texts.str.contains("Google", literal=True).any():
        texts = texts.str.replace(_TRANSLATION, "")
    return texts


def answered(texts: pl.Series) -> pl.Series:
    """Beside other answers, `Không có` only says that this question has none."""
    worded = texts.str.normalize("NFC")
    empty = worded.str.contains(_NO_ANSWER) & ~worded.str.contains(r"\p{So}")
    return texts.set(empty.fill_null(False), None)


def as_blame(texts: pl.Series) -> pl.Series:
    """Under "disliked", a bare `Bữa sáng` is a complaint, which it would not be alone."""
    lower = texts.str.normalize("NFC").str.to_lowercase()
    bare = lower.str.contains(_FEW_WORDS) & ~lower.str.contains(f"{JUDGING}|{_SATISFIED}")
    return ("Không thích " + lower.str.strip_chars()).zip_with(bare.fill_null(False), texts)


def _character(markup: re.Match[str]) -> str:
    if markup[0].startswith("&"):
        return html.unescape(markup[0]) if len(markup[0]) < 40 else markup[0]
    return "\n" if re.match(r"(?i)</?(br|p|div)", markup[0]) else ""

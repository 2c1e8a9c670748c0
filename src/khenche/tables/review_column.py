"""Which columns hold what the customer wrote."""

import re
from itertools import pairwise
from statistics import mean

import polars as pl

from khenche.errors import KhencheError
from khenche.tables.cells import as_text, is_empty
from khenche.tables.column_names import (
    asks_opinion,
    is_vague,
    may_name_reply,
    names_original,
    names_praise_or_blame,
    names_reply,
    names_review,
    names_something_else,
)
from khenche.tables.layout import quoting_columns
from khenche.tables.table import SAMPLE_ROWS
from khenche.text import fold

_CLEAR_LEAD = 2
_NOT_PROSE = re.compile(r'^\s*(\{|\[[{"\d\]]).*|(?<!\S)\S*(://|www\.|\w@\w)\S*', re.DOTALL)
_WORD = re.compile(r"(?<![^\W_])(?:[^\W\d_]|[\u0300-\u036f])++(?!\d)")
# Words that few reviews do without, and that names, addresses and categories lack.
JUDGING = (
    r"\b(rất|quá|lắm|hơi|khá|không|ko|chưa|nhưng|được|nên|cần|mong|bị|tốt|đẹp|sạch|ngon|ổn|ok|tệ|"
    r"kém|yếu|bẩn|ồn|đắt|nhanh|chậm|tuyệt|thích|thân thiện|nhiệt tình|"
    r"rat|khong|tot|dep|duoc|very|not|good|bad|was)\b"
)
# The choices of a closed question.
_SCALE = (
    r"^\W*(\d\W*)?((rất|khá|hơi|không|chưa|hoàn toàn|cực k[ìỳ]|very) ?)*(hài lòng|đồng ý|tốt|tệ|"
    r"kém|khá|ổn|tạm( được)?|tuyệt vời|xuất sắc|bình thường|trung (bình|lập|tính)|t(ích|iêu) cực|"
    r"đạt|có( thể)?|không|sao|stars?|yes|no|true|false|good|bad|positive|negative|neutral)\W*$"
)
_SELLER_SAYS = (
    r"quý khách|^\W*dạ\b|\bbên (em|mình)\b|rất tiếc (vì|về|khi)|hẹn gặp lại (bạn|anh|chị)|"
    r"(c[ảá]m ơn|xin lỗi|chào|chúc|mong) (bạn|anh|chị|mình|đánh giá|góp ý|phản hồi)\b|"
    r"(c[ảá]m ơn|xin lỗi|chào) khách($|\W\W| [^s])|"
    r"thank you for (your|choosing|staying)|dear (guest|customer)|we (are sorry|apologi)|"
    r"(shop|chúng tôi|khách sạn|nhà hàng|quán) (rất |xin |đã |chân thành )*"
    r"(xin lỗi|c[ảá]m ơn|tiếc|ghi nhận)"
)


def choose_review_columns(frame: pl.DataFrame, file: str = "the file") -> list[str]:
    """The columns of the customer's own prose, in order. If that is unclear, the error asks."""
    frame = frame.sample(min(frame.height, SAMPLE_ROWS), seed=0)
    scores = review_scores(frame)
    if frame.width > 1:
        opinions = sum(holds_opinions(frame[name]) for name in scores)
        scores = {name: scores[name] for name in scores if not _is_reply(frame[name], opinions > 1)}
    if not scores:
        raise KhencheError(
            "No column of {file} looks like reviews. Name one with --column: {choices}.",
            code="no_review_column",
            file=file,
            choices=frame.columns,
        )
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    answers = _answers([frame[name] for name in ranked])
    chosen: list[str] = []
    for name in answers or ranked[:1]:
        if not any(_is_copy(frame[name], frame[other]) for other in chosen):
            chosen.append(name)

    def is_rival(name: str) -> bool:
        close = scores[name] * _CLEAR_LEAD > scores[chosen[0]]
        judges = _weight(name) == 1 and _share(frame[name], JUDGING) > 0.5
        # Unless a column is plainly the review, a second one of opinions is not left out unasked.
        missed = judges and _is_open(frame[name]) and not any(map(names_review, answers))
        unclear = missed or (close and (judges or not answers))
        return unclear and not (answers and _is_copy(frame[name], frame[chosen[0]]))

    if sum(bool(re.search(r"/\d+/", name)) for name in chosen) > 1:
        raise KhencheError(
            f"{file} has several reviews in a row, as in {chosen[0]!r}. "
            "Export it as JSON, or with a row for each review."
        )
    if rivals := [name for name in ranked if name not in chosen and is_rival(name)]:
        raise KhencheError(
            "Several columns of {file} could be the reviews: {choices}. "
            "Name one with --column, or repeat --column to join them.",
            code="unclear_review_column",
            file=file,
            choices=[name for name in frame.columns if name in chosen + rivals],
        )
    return [name for name in frame.columns if name in chosen]


def review_scores(frame: pl.DataFrame) -> dict[str, float]:
    """How much varied prose each likely column holds, weighted by what its header says."""
    sample = frame.sample(min(frame.height, SAMPLE_ROWS), seed=0)
    columns = [column for column in sample if column.dtype in (pl.String, pl.Categorical, pl.Enum)]
    quoting = quoting_columns(frame.columns)
    columns = [column for column in columns if column.name not in quoting]
    measured = {column.name: _prose(column) for column in columns}
    worded = [name for name, (variety, _) in measured.items() if variety]
    scores = {}
    for name, (variety, length) in measured.items():
        weight = _weight(name)
        alone = frame.width == 1 or (worded == [name] and weight >= 1 and length > 1)
        likely = weight >= 1 or _share(sample[name], JUDGING) > 0.5
        if alone or length >= (2 if likely else 6) or (weight > 1 and variety):
            scores[name] = (variety + 1) * weight
    # Reviews can all be blank, or be only emoji.
    plain = (one.name for one in columns if not as_text(one).str.contains(r"^[\[{]").any())
    return scores or dict.fromkeys(filter(names_review, plain), 1)


def holds_opinions(column: pl.Series) -> bool:
    """Whether a column that is not read could be missed."""
    is_text = column.dtype == pl.String and _prose(column)[1] >= 2
    return is_text and _is_open(column) and _share(column, f"{JUDGING}|{_SELLER_SAYS}") > 0.25


def _weight(name: str) -> float:
    if names_review(name):
        return 6
    if names_something_else(name):
        return 0.3
    return 3 if asks_opinion(name) else 1


def _is_reply(column: pl.Series, beside_opinions: bool) -> bool:
    suspect = beside_opinions and may_name_reply(column.name)
    return names_reply(column.name) or _share(column, _SELLER_SAYS) > (0.25 if suspect else 0.5)


def _answers(columns: list[pl.Series]) -> list[str]:
    filled = {one.name: int((~is_empty(as_text(one))).sum()) for one in columns if _is_answer(one)}
    originals = list(filter(names_original, filled))
    # Some sites give an original only for the few reviews that they have translated.
    if whole := [name for name in originals if filled[name] >= 0.9 * max(filled.values())]:
        sides = [] if any(map(names_praise_or_blame, whole)) else filled
        return whole + list(filter(names_praise_or_blame, sides))
    answers = [name for name in filled if name not in originals]
    return [name for name in answers if not is_vague(name)] or answers


def _is_answer(column: pl.Series) -> bool:
    """Whether both the header and the cells say that customers wrote their opinions here."""
    name = column.name
    plainly = names_review(name) or names_praise_or_blame(name)
    judges = _share(column, JUDGING) > 0.25 and _prose(column)[1] >= 2
    return asks_opinion(name) and _is_open(column) and (plainly or judges)


def _is_open(column: pl.Series) -> bool:
    return _share(column, _SCALE) < 0.6


def _is_copy(column: pl.Series, other: pl.Series) -> bool:
    """Whether two columns say the same, as a review and its cleaned form do."""
    pairs = [(a, b) for a, b in zip(column.head(300), other.head(300), strict=True) if a and b]
    words = [[set(fold(cell[:400]).split()) for cell in pair] for pair in pairs]
    shared = [len(a & b) / min(len(a), len(b)) for a, b in words if a and b]
    return bool(shared) and mean(shared) > 0.7


def _share(column: pl.Series, pattern: str) -> float:
    """The share of the different cells that match."""
    cells = _cells(column).str.normalize("NFC").str.to_lowercase()
    return int(cells.str.contains(pattern).sum()) / max(len(cells), 1)


def _cells(column: pl.Series) -> pl.Series:
    cells = column.cast(pl.String).str.head(400).unique()
    return cells.filter(cells != "")


def _prose(column: pl.Series) -> tuple[int, float]:
    """The number of different words and word pairs, and the mean words in a cell that is filled.

    Pairs tell prose from a long text that repeats, such as a product's name or a template.
    """
    cells = _cells(column)
    seen: set[object] = set()
    total = 0
    for cell in cells:
        if " " in cell and cell.istitle():  # The name of a person or a place.
            continue
        words = _WORD.findall(_NOT_PROSE.sub("", cell).lower())
        seen.update(words, pairwise(words))
        total += len(words)
    return len(seen), total / max(len(cells), 1)

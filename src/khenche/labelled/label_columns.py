"""Which column of a table holds which label, told from its header and its values."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from khenche.errors import KhencheError
from khenche.labelled.lists import parse_list
from khenche.tables.cells import as_text
from khenche.tables.column_names import is_column_name
from khenche.tables.labels import (
    KNOWN_ASPECTS,
    POLARITY_NAMES,
    is_nothing,
    is_polarity,
    parse_aspect,
    quoted,
    resembles_polarity,
    spelling,
)
from khenche.text import fold

_POLARITY_WORDS = r"polarity|sentiment|cam xuc|sac thai|thai do|phan cuc"
# Teams also call aspects so.
_AMBIGUOUS_WORDS = r"thai do|ket qua|(danh gia )?(tong the|chung)"
_VAGUE_WORDS = rf"labels?|class|cats|nhan|target|gold|overall|{_AMBIGUOUS_WORDS}"
_PREDICTION_WORDS = r"predictions?|predicted|pred|du doan"
_HEADERS = {
    "polarity or aspect": _AMBIGUOUS_WORDS,
    "polarity": rf"((overall|nhan|gold) )?({_POLARITY_WORDS})( (label|chung|tong the))?",
    "perhaps polarity": rf"({_VAGUE_WORDS})( ({_VAGUE_WORDS}))?",
    "prediction": rf"({_PREDICTION_WORDS})( ({_POLARITY_WORDS}|{_VAGUE_WORDS}))?",
    "opinions": r"opinions|passages|spans|entities",
    "aspect": r"aspects?( category)?|topic|khia canh|chu de",
    "stars": r"(n |so )?(stars?|sao|ratings?)",
    "spam": r"(is )?spam",
    "count": r"(.* )?(id|no|stt|index|count|likes?|votes?|verified|annotator|so luong)",
}
_SPAM_NAMES = {
    **dict.fromkeys(("1", "true", "yes", "co", "spam"), True),
    **dict.fromkeys(("0", "false", "no", "khong", "ham", "not spam"), False),
}
_EXPORTED_LIST = re.compile(
    r'(?i)^(\[|\{"choices").*[#"](pos|neg|neu|t[iír\\]|khen|ch)|#(posi|nega|neutr)\w+$'
)
_NUMBERED = re.compile(rf"({_POLARITY_WORDS}|{_VAGUE_WORDS}|annotator|rater|nguoi) ?\d+")
_OUT_OF_TEN = re.compile(r"([6-9]|10)([.,]\d+)?")
_SAMPLE = 200


@dataclass(frozen=True)
class LabelColumns:
    polarity: str | None = None
    aspect: str | None = None
    """Names the aspect that the row's polarity is about."""
    stars: str | None = None
    spam: str | None = None
    lists: tuple[str, ...] = ()
    """Hold lists of opinions or of marked passages."""
    aspects: tuple[str, ...] = ()
    """Are named after an aspect, and hold its polarity."""

    @property
    def names(self) -> list[str]:
        single = self.polarity, self.aspect, self.stars, self.spam
        return [name for name in (*single, *self.lists, *self.aspects) if name]


class _Column:
    def __init__(self, name: str, column: pl.Series) -> None:
        cells = as_text(column).to_list()
        self.name = name
        self.values = Counter(cell for cell in cells if cell)
        self.cells = cells
        self._sample = [one for one in self.values.most_common(_SAMPLE) if not is_nothing(one[0])]
        self.filled = sum(count for _, count in self._sample) / len(cells)
        self.spellings = {spelling(value[:200]) for value, _ in self._sample}
        header = fold(name[:200])
        self.header = next((k for k, form in _HEADERS.items() if re.fullmatch(form, header)), None)
        # A low bar, so that a column with many slips is refused rather than passed over.
        self.in_words = self.share(resembles_polarity) >= 0.3
        self.is_labels = self.in_words or self.share(is_polarity) >= 0.6
        self.in_numbers = self.is_labels and not self.in_words

    def meanings(self) -> list[str | None]:
        return [POLARITY_NAMES.get(spelling(cell or "")) for cell in self.cells]

    def share(self, test: Callable[[str], object]) -> float:
        """How many of the column's commonest values pass a test."""
        passed = sum(count for value, count in self._sample if test(value))
        return passed and passed / sum(count for _, count in self._sample)

    def share_read_by(self, parse: Callable[[str], object]) -> float:
        def reads(value: str) -> bool:
            try:
                parse(value)
            except KhencheError:
                return False
            return True

        return self.share(reads)


def parse_stars(label: str) -> float | None:
    """1 to 5 stars. Shops write 0 where the writer gave none."""
    label = re.sub(r'^\[\{"rating": ?(\d+)\}\]$', r"\1", label)  # from Label Studio
    number = re.fullmatch(r"\s*(\d(?:[.,]\d+)?)\s*(?:/ ?5|sao|stars?|[*★⭐])?\s*", label.lower())
    if number and (1 <= (stars := float(number[1].replace(",", "."))) <= 5 or stars == 0):
        return stars or None
    raise KhencheError(f"{quoted(label)} is no rating. Give 1 to 5 stars.")


def parse_spam(label: str) -> bool:
    if (spam := _SPAM_NAMES.get(spelling(label))) is None:
        raise KhencheError(f"unknown spam label {quoted(label)}. Choose from: 1 (spam), 0.")
    return spam


def can_head_column(aspect: str) -> bool:
    """Whether a column of this name would be read back as that aspect."""
    cells = pl.Series(["positive", "negative"]), pl.Series(["negative", None])
    try:
        found = find_label_columns(dict(zip(("polarity", aspect), cells, strict=True)))
    except KhencheError:
        return False
    return found.aspects == (aspect,) and fold(aspect) not in ("text", "stars", "spam", "opinions")


def find_label_columns(
    table: Mapping[str, pl.Series], *, predictions: bool = False
) -> LabelColumns:
    columns = {name: _Column(name, column) for name, column in table.items()}

    def take(test: Callable[[_Column], object]) -> list[_Column]:
        return [columns.pop(name) for name in list(columns) if test(columns[name])]

    # ViSpamReviews calls its spam column `Label`, and the kind of spam `SpamLabel`.
    has_kinds = take(lambda column: spelling(column.name) == "spamlabel")
    spam = take(
        lambda column: (
            (column.header == "spam" or (has_kinds and spelling(column.name) == "label"))
            and not column.in_words
            and column.share_read_by(parse_spam) >= 0.5
        )
    )
    stars = take(_is_stars)
    lists = take(_lists_opinions)
    aspect = take(_names_aspects)
    named = take(lambda column: _is_polarity(column, predictions))
    if not named:
        sure = [column for column in columns.values() if _is_aspect(column)]
        named = take(lambda column: _sums_up(column, sure))
    aspects = _aspect_columns(list(columns.values()), alone=not (named or lists))
    if not (named or lists):
        named = [column for column in aspects if _is_unnamed_polarity(column, aspects, aspect)]
        aspects = [column for column in aspects if column not in named]
    if not (named or lists or aspects or spam):
        # With nothing else to go by, let the rows say what is wrong with a `label` column.
        named = take(lambda column: column.header == "perhaps polarity" and column.values)
    polarity = _one_polarity(named, predictions)
    if not predictions:
        _refuse_unclear_zeros(polarity, aspects)
    if predictions and polarity and polarity.header == "prediction":
        aspects = []  # They were copied from the gold file.
    _refuse_nameless(aspects)
    return LabelColumns(
        polarity=polarity.name if polarity else None,
        aspect=aspect[0].name if aspect and polarity and not (lists or aspects) else None,
        stars=stars[0].name if stars else None,
        spam=spam[0].name if spam else None,
        lists=tuple(column.name for column in lists),
        aspects=tuple(column.name for column in aspects),
    )


def _is_stars(column: _Column) -> bool:
    """Scores out of 10 are no stars, however low some of them are."""
    if column.header != "stars" or column.share(_OUT_OF_TEN.fullmatch) > 0.1:
        return False
    return column.share_read_by(parse_stars) >= 0.5


def _lists_opinions(column: _Column) -> bool:
    if column.header == "opinions" and not column.spellings:
        return True
    if column.header in ("opinions", "aspect", "perhaps polarity", "polarity", "prediction"):
        joined = column.share(lambda value: "#" in value and _is_list(value))
        return column.share(_is_list) + (joined and column.share(is_polarity)) >= 0.5
    # A labelling tool lets a team call the column anything.
    exported = column.share(_EXPORTED_LIST.search)
    return exported >= 0.3 and column.share_read_by(parse_list) >= 0.5


def _is_list(value: str) -> bool:
    *before, last = re.split("[#:,]", value.rstrip("; "))
    return value.startswith(("[", "{")) or (bool(before) and resembles_polarity(last))


def _sums_up(column: _Column, aspects: Sequence[_Column]) -> bool:
    """Whether a column that may be an aspect has a label wherever another has one."""
    if column.header != "polarity or aspect" or not column.is_labels:
        return False
    rows = zip(column.cells, *(one.cells for one in aspects), strict=True)
    return all(own or not any(others) for own, *others in rows)


def _names_aspects(column: _Column) -> bool:
    name = spelling(column.name)
    if name == "category":  # More often the kind of product.
        return column.share(lambda value: parse_aspect(value) in KNOWN_ASPECTS) > 0.5
    # A forum's topics are titles, which seldom repeat.
    repeats = len(column.values) <= max(50, column.values.total() / 10) or "aspect" in name
    return column.header == "aspect" and bool(column.spellings) and not column.in_words and repeats


def _is_polarity(column: _Column, predictions: bool) -> bool:
    if column.header == "polarity":
        return bool(column.spellings)
    if spelling(column.name) == "danh gia":  # Also a name for the review, and for its stars.
        return column.in_words
    vague = ("perhaps polarity", "prediction") if predictions else ("perhaps polarity",)
    return column.header in vague and column.is_labels


def _aspect_columns(columns: Sequence[_Column], *, alone: bool) -> list[_Column]:
    columns = [column for column in columns if column.header != "prediction"]
    sure = [index for index, column in enumerate(columns) if _is_aspect(column)]
    in_numbers = any(columns[index].in_numbers for index in sure) or (alone and not sure)
    dense = bool(sure) and all(columns[index].filled == 1 for index in sure)

    def belongs(index: int, column: _Column) -> bool:
        """Whether a column that its own values do not give away is like its neighbours."""
        if (
            column.header not in (None, "polarity or aspect")
            or not column.spellings
            or is_column_name(column.name)
        ):
            return False
        # Only 0 and 1: an aspect that nobody blamed, or a flag such as a verified purchase.
        if column.in_numbers and in_numbers:
            return dense or column.filled < 1
        # A rare aspect whose few labels are all mistyped.
        among = bool(sure) and (sure[0] < index < sure[-1] or column.name in KNOWN_ASPECTS)
        return among and column.filled < 0.5 and max(map(len, column.values)) < 15

    found = [one for index, one in enumerate(columns) if index in sure or belongs(index, one)]
    # The public lipstick set marks a review that has no aspect as neutral under `others`.
    return [one for one in found if (one.name, one.spellings) != ("others", {"neutral"})]


def _is_aspect(column: _Column) -> bool:
    aspect = parse_aspect(column.name)
    if column.in_words or (aspect in KNOWN_ASPECTS and "#" in aspect):
        return True
    signed = "-1" in column.spellings or aspect in KNOWN_ASPECTS
    return column.in_numbers and signed and column.header != "count"


def _is_unnamed_polarity(
    column: _Column, aspects: Sequence[_Column], aspect: Sequence[_Column]
) -> bool:
    """A table's only label column is the polarity if it is filled in, whatever it is called."""
    is_known = (
        column.header == "polarity or aspect"
        or parse_aspect(column.name) in KNOWN_ASPECTS
        or "#" in column.name
    )
    return len(aspects) == 1 and not is_known and (column.filled > 0.9 or bool(aspect))


def _one_polarity(columns: Sequence[_Column], predictions: bool) -> _Column | None:
    def rank(column: _Column) -> tuple[bool, bool, bool]:
        is_flag = column.header != "polarity" and column.spellings <= {"0", "1"}
        return predictions and column.header == "prediction", column.is_labels, not is_flag

    best = [column for column in columns if rank(column) == max(map(rank, columns))]
    if any(column.meanings() != best[0].meanings() for column in best[1:]):
        names = " and ".join(repr(column.name) for column in best)
        raise KhencheError(f"the columns {names} could each be the polarity. Keep only one.")
    return best[0] if best else None


def _refuse_nameless(aspects: Sequence[_Column]) -> None:
    for column in aspects:
        if re.fullmatch(r"(column \d+)?", fold(column.name)):
            raise KhencheError(
                f"column {column.name!r} holds labels and has no header. "
                "Name it `polarity`, or after its aspect."
            )
        # Several people's labels, or a first and a second opinion, would pass for aspects.
        if _NUMBERED.fullmatch(spelling(column.name)):
            raise KhencheError(
                f"column {column.name!r} holds labels and is not named after an aspect. Keep one "
                "`polarity` column, and give each aspect a column or each opinion a row."
            )


def _refuse_unclear_zeros(polarity: _Column | None, aspects: Sequence[_Column]) -> None:
    """0 is neutral here, but many sets mean something else by it."""
    if polarity and polarity.spellings == {"0", "1"} and polarity.values.total() >= 10:
        raise KhencheError(
            f"column {polarity.name!r} has only 0 and 1, so 0 may mean negative or neutral. "
            "Write -1 for negative, or write the labels as words."
        )
    zeros = [
        column.filled * column.share(lambda value: spelling(value) == "0") for column in aspects
    ]
    if len(zeros) > 1 and min(one.filled for one in aspects) == 1 and 2 * sum(zeros) > len(zeros):
        raise KhencheError(
            "most aspect cells are 0 and none is empty, so 0 may mean neutral or not mentioned. "
            "Leave a cell empty where its aspect is not mentioned."
        )

"""Labels as people spell them. Anything else is refused with the valid choices."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import lru_cache

from khenche.domains import DOMAINS
from khenche.errors import KhencheError
from khenche.schema import Polarity
from khenche.text import strip_accents

Pair = tuple[str, Polarity]

_SPELLINGS: dict[Polarity, tuple[str, ...]] = {
    "positive": ("positive", "pos", "1", "+1", "tich cuc", "khen"),
    "negative": ("negative", "neg", "-1", "tieu cuc", "che"),
    "neutral": ("neutral", "neu", "0", "trung tinh", "trung lap"),
}
POLARITY_NAMES = {name: polarity for polarity, names in _SPELLINGS.items() for name in names}
POLARITY_CHOICES = (
    "positive, negative or neutral (also POS, NEG, NEU; 1, -1, 0; tích cực, tiêu cực, trung tính)"
)
_SPAM_NAMES = {
    **dict.fromkeys(("1", "true", "yes", "co", "spam"), True),
    **dict.fromkeys(("0", "false", "no", "khong", "ham", "not spam"), False),
}
# Public sets give this mark to a review that has none of their aspects.
NO_ASPECT = "OTHERS"
KNOWN_ASPECTS = frozenset().union(*DOMAINS.values())

# What people type in a cell that has no label.
_NOTHING = {"", "-", "--", "–", "—", "none", "null", "nan", "na", "n/a", "khong co", "khong de cap"}
# Not accepted, since each set means its own thing by them, but they give a label column away.
_JUDGEMENTS = {"good", "bad", "mixed", "conflict", "tot", "xau", "te", "kem", "useless"}

_BRACED = re.compile(r"\{([^{}]*)\}")
_PAIR = re.compile(r"(.*[^\s,#:])\s*[,#:]([^,#:]*)", re.DOTALL)
_LISTED = re.compile(r"[;\n]")


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where a mistake inside the block was found."""
    try:
        yield
    except KhencheError as error:
        raise KhencheError(f"{place}: {error}") from None


@lru_cache(maxsize=4096)
def plain(label: str) -> str:
    """A label or a header without its case, accents, spacing and a spreadsheet's `.0`."""
    words = re.findall(r"[^\s_\u200b\ufeff]+", strip_accents(label).lower().replace("−", "-"))
    return re.sub(r"(?<=\d)[.,]0+$", "", " ".join(words))


def is_nothing(label: object) -> bool:
    return label is None or (isinstance(label, str) and plain(label) in _NOTHING)


def resembles_polarity(label: str) -> bool:
    """Whether this is a polarity in words, or looks like a try at one."""
    word = plain(label.partition(";")[0]) if len(label) < 30 else ""
    if word in POLARITY_NAMES or word in _JUDGEMENTS:
        return word[0].isalpha()
    return len(word) > 4 and bool(get_close_matches(word, POLARITY_NAMES, cutoff=0.8))


def quoted(value: object) -> str:
    text = str(value).strip()
    return repr(text if len(text) <= 40 else f"{text[:40]}…")


def parse_polarity(label: object) -> Polarity:
    if polarity := POLARITY_NAMES.get(plain(str(label))):
        return polarity
    cause = "a polarity is missing" if label in (None, "") else f"unknown label {quoted(label)}"
    raise KhencheError(f"{cause}. Choose from: {POLARITY_CHOICES}.")


@lru_cache(maxsize=4096)
def parse_aspect(name: str) -> str:
    """An aspect's name, in capitals."""
    spaced = " ".join(name.replace("\ufeff", "").upper().split())
    return unicodedata.normalize("NFC", re.sub(" ?# ?", "#", spaced))


def parse_pair(label: str) -> Pair:
    """`ASPECT, polarity`, `ASPECT#polarity` or `ASPECT: polarity`."""
    match = _PAIR.fullmatch(label.strip())
    # Without this, `ROOMS#PRICES` alone would be blamed for its unknown polarity `PRICES`.
    if not match or parse_aspect(label) in KNOWN_ASPECTS:
        raise KhencheError(f"{quoted(label)} is no opinion. Write it as {{ASPECT, polarity}}.")
    return parse_aspect(match[1]), parse_polarity(match[2])


def parse_opinions(labels: str) -> tuple[Pair, ...]:
    """A list of pairs, each in braces or with semicolons between them."""
    if "{" not in labels:
        items = split_list(labels)
    elif rest := _BRACED.sub("", labels).strip(",; \t\r\n"):
        raise KhencheError(f"{quoted(rest)} is no opinion. Write it as {{ASPECT, polarity}}.")
    else:
        items = _BRACED.findall(labels)
    return distinct(parse_pair(item) for item in items if parse_aspect(item) not in ("", NO_ASPECT))


def split_list(labels: str) -> list[str]:
    return [item for item in _LISTED.split(labels) if not is_nothing(item)]


def distinct(opinions: Iterable[Pair]) -> tuple[Pair, ...]:
    return tuple(dict.fromkeys(opinions))


def format_opinions(opinions: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{{{aspect}, {polarity}}}" for aspect, polarity in opinions)


def parse_stars(label: object) -> float | None:
    """1 to 5 stars. Shops write 0 where the writer gave none."""
    number = re.fullmatch(r"(\d(?:[.,]\d+)?) ?(?:/ ?5|sao|stars?|[*★⭐])?", plain(str(label)))
    if number and (1 <= (stars := float(number[1].replace(",", "."))) <= 5 or stars == 0):
        return stars or None
    raise KhencheError(f"{quoted(label)} is no rating. Give 1 to 5 stars.")


def parse_spam(label: object) -> bool:
    if (spam := _SPAM_NAMES.get(plain(str(label)))) is None:
        raise KhencheError(f"unknown spam label {quoted(label)}. Choose from: 1 (spam), 0.")
    return spam

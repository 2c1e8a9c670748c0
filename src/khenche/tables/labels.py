"""Labels as people spell them. Anything else is refused with the valid choices."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from functools import lru_cache

from khenche.domains import DOMAINS
from khenche.errors import KhencheError
from khenche.schema import Polarity
from khenche.text import fold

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
# What labelled sets call whatever is none of their aspects.
NO_ASPECT = "OTHERS"
KNOWN_ASPECTS = frozenset().union(*DOMAINS.values())

# What people type in a cell that has no label.
_NOTHING = {"", "-", "--", "–", "—", "none", "null", "nan", "na", "n a", "khong co", "khong de cap"}
# Not accepted, since each set means its own thing by them, but they give a label column away.
_JUDGEMENTS = {"good", "bad", "mixed", "conflict", "tot", "xau", "te", "kem", "useless"}

_BRACED = re.compile(r"\{([^{}]*)\}")
_PAIR = re.compile(r"(.*[^\s,#:])\s*[,#:]([^,#:]*)", re.DOTALL)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where a mistake inside the block was found."""
    try:
        yield
    except KhencheError as error:
        raise KhencheError(f"{place}: {error}") from None


@lru_cache(maxsize=4096)
def spelling(label: str) -> str:
    """Words are folded. A number keeps its sign, and loses a spreadsheet's `.0`."""
    if re.search(r"[^\W\d_]", label):
        return fold(label.lower())
    return re.sub(r"[\s\u200b\ufeff]|(?<=\d)[.,]0+\s*$", "", label.replace("−", "-"))


def is_nothing(label: object) -> bool:
    return label is None or (isinstance(label, str) and spelling(label) in _NOTHING)


def is_polarity(label: str) -> bool:
    return len(label) < 30 and spelling(label) in POLARITY_NAMES


def resembles_polarity(label: str) -> bool:
    """Whether this is a polarity in words, or looks like a try at one."""
    word = spelling(label.partition(";")[0]) if len(label) < 30 else ""
    if word in POLARITY_NAMES or word in _JUDGEMENTS:
        return word[0].isalpha()
    return len(word) > 4 and bool(get_close_matches(word, POLARITY_NAMES, cutoff=0.8))


def quoted(value: object) -> str:
    text = str(value).strip()
    return repr(text if len(text) <= 40 else f"{text[:40]}…")


def parse_polarity(label: object) -> Polarity:
    if polarity := POLARITY_NAMES.get(spelling(str(label))):
        return polarity
    cause = "a polarity is missing" if label in (None, "") else f"unknown label {quoted(label)}"
    raise KhencheError(f"{cause}. Choose from: {POLARITY_CHOICES}.")


def parse_sides(cell: str) -> list[Polarity]:
    """An aspect's cell, such as `positive; negative`."""
    return [parse_polarity(label) for label in split_list(re.sub(r",(?!0)", ";", cell))]


@lru_cache(maxsize=4096)
def parse_aspect(name: str) -> str:
    """An aspect's id: its name in capitals."""
    return unicodedata.normalize("NFC", _tidied(name).upper())


def typed_names(names: Iterable[str]) -> dict[str, str]:
    """Aspects as a team typed them, by id. A bare id in capitals tells nothing, unless like OTP."""
    found: dict[str, str] = {}
    for name in map(_tidied, names):
        aspect = parse_aspect(name)
        is_code = aspect in KNOWN_ASPECTS and ("#" in name or name == aspect)
        if not is_code and (name != aspect or re.fullmatch("[A-Z0-9]{2,4}", name)):
            found.setdefault(aspect, name)
    return found


def _tidied(name: str) -> str:
    spaced = " ".join(name.replace("\ufeff", "").split())
    return unicodedata.normalize("NFC", re.sub(" ?# ?", "#", spaced))


def parse_pair(label: str) -> Pair:
    """`Aspect, polarity`, `Aspect#polarity` or `Aspect: polarity`, with the aspect as typed."""
    match = _PAIR.fullmatch(label.strip())
    # Without this, `ROOMS#PRICES` alone would be blamed for its unknown polarity `PRICES`.
    if not match or parse_aspect(label) in KNOWN_ASPECTS:
        raise KhencheError(f"{quoted(label)} is no opinion. Write it as {{ASPECT, polarity}}.")
    return match[1], parse_polarity(match[2])


def parse_pairs(labels: str) -> list[Pair]:
    """A list of pairs, each in braces or with semicolons between them."""
    if "{" not in labels:
        items = split_list(labels)
    elif rest := _BRACED.sub("", labels).strip(",; \t\r\n"):
        raise KhencheError(f"{quoted(rest)} is no opinion. Write it as {{ASPECT, polarity}}.")
    else:
        items = _BRACED.findall(labels)
    return [parse_pair(item) for item in items if parse_aspect(item) not in ("", NO_ASPECT)]


def split_list(labels: str) -> list[str]:
    return [item for item in re.split("[;\n]", labels) if not is_nothing(item)]


def format_pairs(opinions: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{{{aspect}, {polarity}}}" for aspect, polarity in opinions)


def parse_number(value: object, name: str, low: float, high: float) -> float | None:
    if is_nothing(value):
        return None
    # Excel saves decimal commas where the language has them.
    with suppress(ValueError):
        if low <= (number := float(str(value).replace(",", "."))) <= high:
            return number
    raise KhencheError(f"{name} {quoted(value)} is no number from {low:,} to {high:,}.")

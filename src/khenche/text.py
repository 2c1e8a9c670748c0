"""The one text pipeline: training and inference both read reviews through it.

A text is first cut into *pieces*, each a token with the gap that follows it, exactly as typed. So
offsets are sums of lengths, and no normalisation can move them. Each piece then becomes a *word*.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeVar

_INVISIBLE = "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
# An underscore is a gap: word segmenters and hashtags put it between syllables.
_GAP = rf"[\s_\x00-\x1f\x7f-\x9f\ud800-\udfff{_INVISIBLE}]"
_ACCENTS = "\u0300-\u036f"
_EMOJI = "[\u2190-\u2bff\U0001f000-\U0001faff]"
_EMOJI_STYLES = "\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"
_LETTER = r"[^\W\d_]"
_TOKEN = rf"""(?:
    {_LETTER}++ (?: [{_ACCENTS}]++ {_LETTER}*+ | [{_INVISIBLE}]++ {_LETTER}++ )*+
  | \d++ (?: [.,]\d++ )*+ [{_EMOJI_STYLES}]*+
  | [:;=] ['-]? (?: \)++ | \(++ | \]++ | [dDpPvV3]++ (?![\w{_ACCENTS}]) ) | <3 (?!\d)  # emoticons
  | \.++ | !++ | \?++ | ,++ | -++ | \^++ | \)++ | \*++ | ~++
  | [\U0001f1e6-\U0001f1ff]{{2}}  # a flag
  | . (?: [{_EMOJI_STYLES}{_ACCENTS}] | \u200d{_EMOJI} )*+
)"""
_PIECE = re.compile(rf"{_TOKEN}{_GAP}*+", re.VERBOSE)
_LEADING_GAP = re.compile(rf"{_GAP}*+")
_TRAILING_GAP = re.compile(rf"(?<!{_GAP}){_GAP}*+\Z")

_UNSEEN = re.compile(f"[{_INVISIBLE}{_EMOJI_STYLES}]")
_ACCENT = re.compile(f"[{_ACCENTS}]")
_TONE = re.compile("[\u0300\u0301\u0303\u0309\u0323]")
# In decomposed form. "ưu" is a real rhyme, not a stretched "ư".
_STRETCHED_LETTER = re.compile("(?!u\u031bu)([a-zđ])([\u0302\u0306\u031b]?)(?:\\1\\2?)+")
_STRETCHED_MARK = re.compile(r"(\D)\1{2,}")
_TONE_BEARER = re.compile(
    r".*[âăêôơư]|(?:qu|gi)?[^aeiouy]*+(?:[aeiouy]++(?=.)|[aeiouy]+(?=[aeiouy])|[aeiouy])"
)


_LONGEST_WORD = 200

Value = TypeVar("Value")


class PieceCache(dict[str, Value]):
    """Remembers a function of pieces, in bounded memory. A hit runs no Python code."""

    def __init__(self, compute: Callable[[str], Value]) -> None:
        self._compute = compute

    def __missing__(self, piece: str) -> Value:
        value = self._compute(piece)
        if len(self) >= 200_000:
            self.clear()
        if len(piece) <= _LONGEST_WORD:
            self[piece] = value
        return value


def words(text: str) -> list[str]:
    """The normalised syllables, numbers, punctuation and emoji of a text."""
    return list(map(_WORDS.__getitem__, split(text)[1]))


def split(text: str) -> tuple[int, list[str]]:
    """Where the first token starts, and the pieces that make up the text from there on."""
    gap = _LEADING_GAP.match(text)
    assert gap is not None
    return gap.end(), _PIECE.findall(text, gap.end())


def is_blank(text: str | None) -> bool:
    return text is None or _LEADING_GAP.fullmatch(text) is not None


def token_length(piece: str) -> int:
    gap = _TRAILING_GAP.search(piece)
    assert gap is not None
    return gap.start()


def normalise(piece: str) -> str:
    """One spelling for a token, whatever its Unicode form, case, stretching or tone placement."""
    token = _UNSEEN.sub("", piece[: min(token_length(piece), _LONGEST_WORD)])
    word = "".join(unicodedata.normalize("NFKD", token).lower().split()).replace("ð", "đ")
    # A lone repeated letter is laughter: "kkk" must not become the negation "k".
    if not word[:1].isalpha() or len(set(word)) == 1:
        return _STRETCHED_MARK.sub(r"\1\1", word) or "\ufffd"
    tones = _TONE.findall(word)
    word = unicodedata.normalize("NFC", _STRETCHED_LETTER.sub(r"\1\2", _TONE.sub("", word)))
    if tones and (bearer := _TONE_BEARER.match(word)):
        word = unicodedata.normalize("NFC", bearer[0] + tones[0] + word[bearer.end() :])
    return word


def strip_accents(text: str) -> str:
    """The text as it is typed without a Vietnamese keyboard."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return bare.replace("đ", "d").replace("Đ", "D")


def fold(name: str) -> str:
    """A name as people compare it: `hotelName`, `Hotel_name` and `hotel name` are one."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", strip_accents(name))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


_WORDS = PieceCache(normalise)

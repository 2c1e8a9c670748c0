"""Standard syllables, from chat spelling and from text typed without accents."""

import re
from functools import cache
from itertools import pairwise

from khenche.text import PieceCache, normalise, split, strip_accents
from khenche.topics.phrases import data_lines, expand
from khenche.topics.vocabulary import load_vocabulary

_UNITS = {"k": "nghìn", "tr": "triệu", "kg": "ký", "m": "mét", "t": "tuổi"}
_AMOUNT = re.compile(r"[0-9][kmtKMT]")
_UNKNOWN = (1 << 30, [""])


def syllables(text: str) -> list[str]:
    return " ".join(respell(split(text)[1])).split()


def respell(pieces: list[str]) -> list[str]:
    """The standard spelling of each piece, which may have several syllables."""
    spelled = expand_chat(pieces)
    # One stray accent, as a phone's keyboard adds, does not make a text accented.
    if 6 * sum(map(str.isascii, pieces)) > 5 * len(pieces):
        return _with_accents(spelled)
    return spelled


def expand_chat(pieces: list[str]) -> list[str]:
    spelled = list(map(_STANDARD.__getitem__, pieces))
    if _AMOUNT.search("".join(pieces)):  # The "k" of "50k" is no negation.
        for place, (number, unit) in enumerate(pairwise(pieces), 1):
            if number[-1].isdigit():
                spelled[place] = _UNITS.get(normalise(unit), spelled[place])
    return spelled


def _with_accents(spelled: list[str]) -> list[str]:
    """Each syllable reads as in the commoner of its two pairs, or else as it does alone."""
    accented = load_vocabulary().accented
    bare = list(map(_BARE.__getitem__, spelled))
    pairs = [_UNKNOWN, *(accented.get(f"{a} {b}", _UNKNOWN) for a, b in pairwise(bare)), _UNKNOWN]
    restored = []
    for word, (left, right) in zip(spelled, pairwise(pairs), strict=False):
        paired = left[1][-1] if left[0] < right[0] else right[1][0]
        restored.append(paired or accented.get(word, _UNKNOWN)[1][0] if word.isascii() else "")
    return [new or old for new, old in zip(restored, spelled, strict=True)]


@cache
def _chat_spellings() -> dict[str, str]:
    lines = data_lines("spellings.txt")
    return {normalise(one): expand(standard)[0] for _, standard, typed in lines for one in typed}


def _standard(piece: str) -> str:
    word = normalise(piece)
    return _chat_spellings().get(word, word)


_STANDARD = PieceCache(_standard)
_BARE = PieceCache(strip_accents)

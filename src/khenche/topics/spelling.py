"""Standard syllables, from chat spelling and from text typed without accents."""

import re
from functools import cache
from itertools import pairwise

import numpy as np
import polars as pl

from khenche.text import PieceCache, normalise, split, strip_accents
from khenche.topics.phrases import data_lines, expand
from khenche.topics.tokens import Mask, Tokens
from khenche.topics.vocabulary import load_vocabulary

_UNITS = {"k": "nghìn", "tr": "triệu", "kg": "ký", "m": "mét", "t": "tuổi"}
_STRETCH = 7  # words
_TONELESS = re.compile("[a-zđ]*[aăâeêioôơuưy](?:[cpt]|ch)")
_LOANS = frozenset(["ap", "chat", "chip", "hot", "net", "set", "top", "up", "vat"])


def syllables(texts: pl.Series) -> Tokens:
    """No token has a space in it, so what lies between spaces is spelled once for all the texts."""
    runs = Tokens.of(texts.str.split(" "))
    runs = runs[runs.values(bool)]
    spelled = runs.expand(_SYLLABLES.__getitem__)
    bare = _unaccented(runs).repeat(runs.values(lambda run: len(_SYLLABLES[run]), np.intp))
    doubtful = np.where(bare, spelled.values(str.isascii), spelled.values(_SLIPS.__getitem__))
    near = np.flatnonzero(doubtful | np.roll(doubtful, 1) | np.roll(doubtful, -1))
    restored, ids = _with_accents(spelled[near], bare[near]), spelled.ids.copy()
    ids[doubtful] = restored.ids[doubtful[near]] + len(spelled.words)
    return spelled.renamed(spelled.words + restored.words, ids, spelled.owners)


def expand_chat(pieces: list[str]) -> list[str]:
    """The standard spelling of each piece, which may have several syllables."""
    spelled = list(map(_STANDARD.__getitem__, pieces))
    for place, (number, unit) in enumerate(pairwise(pieces), 1):
        if number[-1].isdigit():  # The "k" of "50k" is no negation.
            spelled[place] = _UNITS.get(normalise(unit), spelled[place])
    return spelled


def _unaccented(runs: Tokens) -> Mask:
    """Those in a text, or in a long stretch of one, that was typed without accents."""
    plain = runs.values(str.isascii)
    # One stray accent, as a phone's keyboard adds, does not make a text accented.
    bare = (5 * runs[plain].per_text() > 4 * runs.per_text())[runs.owners]
    places = np.flatnonzero(plain)
    first, last = places[: 1 - _STRETCH], places[_STRETCH - 1 :]
    first = first[(last - first == _STRETCH - 1) & (runs.owners[first] == runs.owners[last])]
    bare[first[:, None] + np.arange(_STRETCH)] = True
    return bare


def _is_slip(word: str) -> bool:
    """Whether it lacks the tone that its ending needs, as "nhâp" and "rut" do."""
    return word not in _LOANS and _TONELESS.fullmatch(word) is not None


def _with_accents(spelled: Tokens, alone: Mask) -> Tokens:
    """Each syllable reads as in the commoner of its two pairs, or else, if it may, as `alone`."""
    spelled = spelled.renamed(spelled.words, spelled.ids, spelled.owners)
    vocabulary, words, ids = load_vocabulary(), spelled.words, spelled.ids
    accented, ranked, unknown = vocabulary.readings, vocabulary.ranks, len(vocabulary.readings)
    bare = [*map(_BARE.__getitem__, words), ""]
    following = np.where(np.diff(spelled.owners, append=-1), len(words), np.roll(ids, -1))
    keys, right = np.unique(ids * len(bare) + following, return_inverse=True)
    sides = (side.tolist() for side in np.divmod(keys, len(bare)))
    pairs = [ranked.get(f"{bare[a]} {bare[b]}", unknown) for a, b in zip(*sides, strict=True)]
    # A text's first syllable follows a last one, whose pair is unknown.
    ranks, left = np.array(pairs, np.intp), np.roll(right, 1)
    readings = [accented[ranked[word]] if word in ranked else word for word in words]
    readings += [one for at in pairs for one in (accented[at].split() if at < unknown else "--")]
    paired = len(words) + np.where(ranks[left] < ranks[right], 2 * left + 1, 2 * right)
    known = np.minimum(ranks[left], ranks[right]) < unknown
    chosen = np.select([known, alone], [paired, ids], ids + len(readings))
    return spelled.renamed(readings + words, chosen, spelled.owners)


@cache
def _chat_spellings() -> dict[str, str]:
    lines = data_lines("spellings.txt")
    return {normalise(one): expand(standard)[0] for _, standard, typed in lines for one in typed}


def _standard(piece: str) -> str:
    word = normalise(piece)
    return _chat_spellings().get(word, word)


_STANDARD = PieceCache(_standard)
_SYLLABLES = PieceCache(lambda run: tuple(" ".join(expand_chat(split(run)[1])).split()))
_SLIPS = PieceCache(_is_slip)
_BARE = PieceCache(strip_accents)

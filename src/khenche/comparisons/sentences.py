"""The sentences that may compare: those with a cue, such as "hơn" or "giống"."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from khenche.text import PieceCache, split, strip_accents, token_length, words

LONGEST = 100  # tokens
SHAPES = 10

_CUES = """
hơn, nhất, như, giống, bằng, khác, kém, thua, vượt, trội, nhỉnh, đều, cùng, ngang, so, sánh, đọ,
gấp, chênh, hệt, thắng, top, tăng, giảm, tương đương, tương tự, tương đồng, y chang, y trang, na
ná, xấp xỉ, nâng cấp, cải tiến, cải thiện, thay đổi, giữ nguyên, thừa hưởng, lợi thế, ưu thế, yếu
thế, áp đảo, đánh bại, bỏ xa, ăn đứt, trên kèo, hàng đầu, dẫn đầu, đứng đầu, vô địch, số 1, số một,
cả hai, kế thừa, tiệm cận, lột xác, sấp sỉ
"""
# Words of which a cue is only a syllable.
_LOOK_ALIKES = """
duy nhất, thứ nhất, nhất định, vô cùng, cuối cùng, hình như, dường như, như vậy, như thế, mặt bằng,
cân bằng, mặt khác, giảm giá
"""
_ACCENTED = {tuple(words(cue)) for cue in _CUES.split(",")}
_BARE = {tuple(map(strip_accents, cue)) for cue in _ACCENTED}
_NO_CUES = {tuple(words(phrase)) for phrase in _LOOK_ALIKES.split(",")}
_FIRST_WORDS = {cue[0] for cue in _ACCENTED | _BARE}


@dataclass(frozen=True)
class Sentence:
    """Each list but `cues` has an item for each token. Offsets refer to the whole text."""

    words: list[str]
    shapes: list[int]
    starts: list[int]
    ends: list[int]
    cues: list[int]


def sentences_with_cues(text: str) -> Iterator[Sentence]:
    tokens = words(text)
    if _FIRST_WORDS.isdisjoint(tokens):
        return
    offset, pieces = split(text)
    starts = list(accumulate(map(len, pieces), initial=offset))
    for first, last in pairwise([0, *_sentence_ends(tokens, pieces)]):
        own = tokens[first:last]
        if cues := _find_cues(own):
            lengths, shapes = zip(*map(_FORMS.__getitem__, pieces[first:last]), strict=True)
            ends = [
                start + length for start, length in zip(starts[first:last], lengths, strict=True)
            ]
            yield Sentence(own, list(shapes), starts[first:last], ends, cues)


def _find_cues(tokens: list[str]) -> list[int]:
    # "kem" is "kém" only in a sentence that was typed without accents.
    bare = sum(token.isalpha() and not token.isascii() for token in tokens) <= len(tokens) // 6
    cues = _ACCENTED | _BARE if bare else _ACCENTED
    pairs = list(pairwise([*tokens, ""]))
    return [
        place
        for place, pair in enumerate(pairs)
        if pair[0] in _FIRST_WORDS
        and (pair in cues or pair[:1] in cues)
        and _NO_CUES.isdisjoint((pairs[place - 1], pair))
    ]


def _sentence_ends(tokens: list[str], pieces: list[str]) -> Iterator[int]:
    """An overlong sentence is cut at its last comma."""
    start = comma = 0
    for end, (token, piece) in enumerate(zip(tokens, pieces, strict=True), 1):
        stops = token[0] in ".!?" and piece[-1].isspace()
        if stops or "\n" in piece or "\r" in piece or end == len(tokens):
            yield (start := end)
        elif end - start == LONGEST:
            yield (start := comma if comma > start else end)
        elif token in ",;.":
            comma = end


def _form(piece: str) -> tuple[int, int]:
    """A token's length, and what its word hides: its capitals, and whether a gap follows."""
    token = piece[: token_length(piece)]
    case = [token.islower(), token.istitle(), token.isupper(), token.isalpha(), True].index(True)
    return len(token), 2 * case + (len(token) == len(piece))


_FORMS = PieceCache(_form)

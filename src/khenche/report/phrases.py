"""The phrases that passages have in common."""

from collections import Counter

import polars as pl

PHRASES = 5
_SAMPLE = 600
_LENGTHS = range(2, 6)
# A phrase is a fragment if this share of its uses go on with the same syllable.
_FRAGMENT = 0.6

# "không sạch" is tied into one unit, so that a complaint is never shown as "sạch".
_NEGATION = (
    r" (không|khong|ko|k|kg|hông|hok|chưa|chẳng|chả|kém|thiếu|hết)"
    r"(?: (được|đc|dc|có|hề|quá|mấy|thấy|bị))? ([^ |])"
)
_NEVER_AT_AN_EDGE = (
    "và thì là mà nhưng của với có cũng nên vì cho ở các những này đó mình tôi em thấy "
    "còn đã được đc bị nữa luôn nha nhé ạ lắm vẫn khi để như tuy va thi la"
)
_GLUE = frozenset(_NEVER_AT_AN_EDGE.split())
_NEVER_FIRST = _GLUE | {"lại"}
_NEVER_LAST = _GLUE | {"rất", "rat", "khá", "hơi", "quá", "siêu", "cực", "đều", "không", "ko"}
_SAYS_NOTHING = {("khách", "sạn"), ("sản", "phẩm"), ("nói", "chung"), ("nhìn", "chung")}

Phrase = tuple[str, ...]


def common_phrases(passages: pl.Series) -> list[tuple[str, int]]:
    """Phrases as they were typed, each with the number of passages that have it."""
    spaced = _spaced(passages.drop_nulls())
    distinct = spaced.unique(maintain_order=True)
    # Phrases are found in a sample, and then counted in every passage.
    sample = distinct.gather_every(len(distinct) // _SAMPLE + 1)
    uses = Counter(phrase for passage in sample for phrase in _phrases(passage[:400]))
    counted = [
        (" ".join(phrase), int(spaced.str.contains(f" {' '.join(phrase)} ", literal=True).sum()))
        for phrase in _best(uses)
    ]
    return [(text.replace("_", " "), n) for text, n in sorted(counted, key=lambda pair: -pair[1])]


def _spaced(passages: pl.Series) -> pl.Series:
    """Lower-case words with one space on each side, and a bar for any punctuation."""
    text = passages.str.normalize("NFC").str.to_lowercase()
    text = " " + text.str.replace_all(r"[^\p{L}\p{N} _]+", " | ") + " "
    tied = text.str.replace_all("[ _]+", " ").str.replace_all(_NEGATION, " ${1}_${2}_${3}")
    return tied.str.replace_all("__", "_", literal=True)


def _phrases(passage: str) -> set[Phrase]:
    clauses = [clause.split() for clause in passage.split("|")]
    return {
        tuple(clause[start : start + length])
        for clause in clauses
        for length in range(1, _LENGTHS.stop + 1)
        for start in range(len(clause) - length + 1)
    }


def _best(uses: Counter[Phrase]) -> list[Phrase]:
    repeated = {phrase: count for phrase, count in uses.items() if count > 1}
    fragments = set()
    for phrase, count in repeated.items():
        if phrase[-1] not in _NEVER_LAST and count > _FRAGMENT * uses[phrase[:-1]]:
            fragments.add(phrase[:-1])
        if phrase[0] not in _NEVER_FIRST and count > _FRAGMENT * uses[phrase[1:]]:
            fragments.add(phrase[1:])
    whole = [
        phrase
        for phrase in repeated.keys() - fragments - _SAYS_NOTHING
        if len(_syllables(phrase)) in _LENGTHS
        and phrase[0] not in _NEVER_FIRST
        and phrase[-1] not in _NEVER_LAST
    ]
    chosen: list[Phrase] = []
    for phrase in sorted(whole, key=lambda p: (-uses[p] * min(len(_syllables(p)) - 1, 2), p)):
        if not any(_repeats(phrase, other) for other in chosen):
            chosen.append(phrase)
        if len(chosen) == PHRASES:
            break
    return chosen


def _syllables(phrase: Phrase) -> list[str]:
    return "_".join(phrase).split("_")


def _repeats(phrase: Phrase, earlier: Phrase) -> bool:
    """Whether it adds little: "phòng rất sạch" after "phòng sạch", for one."""
    syllables = set(_syllables(phrase))
    return len(syllables & set(_syllables(earlier))) >= min(len(syllables) * 2 / 3, 3)

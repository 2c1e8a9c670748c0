"""Names a topic with what its remarks state, and picks its typical remarks."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise

from khenche.schema import Kind
from khenche.text import normalise, split, token_length
from khenche.topics.statements import Parser, Reading, Statement
from khenche.topics.thesaurus import Thesaurus
from khenche.topics.vocabulary import load_vocabulary

_LEAST_SHARE = 0.12  # of the remarks, for a statement or a word to name them all
_FEW = 0.09  # the share that must state a fault, for it to be in the name
_SOLE = 0.25  # likewise, for one of a thing's several faults to be the only one in the name
_MAJORITY = 0.4  # the share that a statement needs to stand without the runner-up
_MANY_SENSES = 5
_REACH = 7  # terms, from a thing to a word that describes it
_LACKING = ("không có", "thiếu")


class Namer:
    def __init__(
        self,
        thesaurus: Thesaurus,
        kind: Kind,
        readings: Sequence[Reading],
        is_anchor: Callable[[str], bool],
    ) -> None:
        """`readings` are a topic's remarks, and an anchor is a term that made them so."""
        self._known, self._readings, self._role = thesaurus, readings, thesaurus.bare_roles.get
        self._parser = parser = Parser(thesaurus, kind)
        self._asks, self._blames = kind == "request", kind == "complaint"
        self._counts = Counter(term for one in readings for term in dict.fromkeys(one.terms))
        self.anchors = [term for term, _ in self._counts.most_common() if is_anchor(term)]
        sure = {term for term in self.anchors if term in thesaurus.cues or term in thesaurus.broad}
        # A hint, such as the "gọi" of a hotline, would make a poor name.
        enough = sum(self._counts[term] for term in sure) >= len(readings) / 4
        anchors = sure if enough else set(self.anchors)
        self._statements = [one for own in readings if (one := parser.statement(own, anchors))]
        pools: dict[tuple[str, str, str], list[Statement]] = {}
        for one in self._statements:
            # With nothing around it, an anchor pools only with itself: "ồn" is not "cách âm".
            pools.setdefault((*one.gist, "" if any(one.gist) else one.anchor), []).append(one)
        self._pools = sorted(pools.values(), key=self._weight, reverse=True)

    def is_scrap(self) -> bool:
        """Whether its word is a syllable of many, as "nước" is, that is seldom a target by itself
        and of which the remarks say nothing in common."""
        total, senses = len(self._readings), load_vocabulary().senses
        usual = [one for one in self.anchors if self._counts[one] >= total / 2] or self.anchors[:1]
        alone = sum(one.target == tuple(usual[:1]) for one in self._readings)
        said = max((len(pool) for pool in self._pools if pool[0].after), default=0)
        vague = all(senses[one] >= _MANY_SENSES for one in usual)
        return vague and alone < total / 2 and said < max(2, _LEAST_SHARE * total)

    def is_idle(self, name: str) -> bool:
        """Whether its best name is a quality of nothing, or a word of which nothing is asked."""
        if name in self._known.cues or name not in self.anchors:
            return False
        return self._asks or (name in self._known.qualities and " " not in name)

    def names(self, ready_made: Sequence[str]) -> list[str]:
        """The best first: what most remarks state, a ready-made name that their words bear out,
        what some of them state, the thing with the words that describe it, and the thing alone."""
        ranked, total = self._pools, len(self._readings)
        most = [pool for pool in ranked if self._weight(pool) >= max(2, _MAJORITY * total)]
        some = [pool for pool in ranked if len(pool) >= _FEW * total / 2]  # Two may share a name.
        # A bare thing is no statement, however many name it.
        stated = [one for one in some if any(one[0].gist) or self._parser.is_state(one[0].anchor)]
        support = self._support(ready_made)
        needed = max(2, _LEAST_SHARE * total, 0.6 * max(support.values(), default=0))
        things = [self._thing(self._statements)] if self._statements else []
        names = [
            *map(self._name, most),
            *(name for name, count in support.items() if count >= needed),
            *filter(None, (self._stated_by_some(one) for one in stated if not self._is_rare(one))),
            *(name for name, count in support.items() if count >= max(1.5, _FEW * total * 0.7)),
            *filter(None, (self._stated_by_some(one) for one in stated if self._is_rare(one))),
            *(name for thing in things for name in self._described(thing)),
            *(name for name, count in support.items() if count >= _LEAST_SHARE * total),
            *map(self._alone, things),
        ]
        return [*sorted(names, key=lambda name: " " not in name), *map(self._alone, self.anchors)]

    def _support(self, names: Sequence[str]) -> dict[str, float]:
        """How many remarks have each name's words. One that has synonyms instead counts half."""
        known, support = self._known, {}
        used = [Counter(" ".join(one.terms).split()) for one in self._readings] if names else []
        things = [f" {term} " for term in self.anchors if not self._parser.is_state(term)]
        for name in names:
            # "Tủ lạnh không lạnh" needs its "lạnh" twice.
            needed = Counter(name.split())
            if exact := sum(needed.keys() <= words.keys() and needed <= words for words in used):
                thing = next((one for one in things if one in f" {name} "), " ")
                rest = f" {name} ".replace(thing, " ").split() or name.split()
                quality = known.qualities.get(rest[-1], "")
                alike = sum(
                    words.keys() >= {*rest[:-1]}
                    and (rest[-1] in words or quality in map(known.qualities.get, one.terms))
                    for words, one in zip(used, self._readings, strict=True)
                )
                count = (exact + alike) / 2
                if name not in known.narrow_names or count >= _SOLE * len(used):
                    support[name] = count
        return support

    def _alone(self, thing: str) -> str:
        return f"không {thing}" if thing in self._parser.unfitting else thing

    def _described(self, thing: str) -> list[str]:
        """With the faults or merits that most often follow it, even at some distance, or with the
        verb of its requests."""
        known, parser, total = self._known, self._parser, len(self._readings)
        if parser.is_state(thing) or thing in parser.unfitting or thing.startswith("không "):
            return []
        said, anchors = Counter[str](), set(self.anchors)
        for reading in self._readings:
            terms = [term for term in reading.terms if self._role(term) != "filler"]
            start = next((at for at, term in enumerate(terms) if term in anchors), len(terms))
            if self._asks and start < len(terms):
                said.update(one for one in terms[:start][-2:] if one in known.remedies)
            for before, term in pairwise(terms[start : start + _REACH]):
                denied = self._role(before) == "negation"
                fits = term in (parser.unfitting if denied else parser.fitting)
                if fits and term not in thing and self._role(term) != "feeling":
                    said[f"không {term}" if denied else term] += 1
        if self._asks:
            return [f"{verb} {thing}" for verb, n in said.most_common(1) if n >= 2 * _FEW * total]
        vague = [one for one, _ in said.most_common() if one.removeprefix("không ") in known.vague]
        usual = [one for one, count in said.most_common() if count > 1 and one not in vague][:2]
        share = _SOLE if self._blames and len(usual) == 1 else _FEW
        if sum(map(said.__getitem__, usual)) >= share * total:
            return [f"{thing} {', '.join(usual)}"]
        # A verdict is true of every remark, however few spell it out.
        verdicts = sorted(vague, key=lambda one: one not in known.general)
        return [f"{thing} {one}" for one in verdicts if one in known.general or said[one] > 1][:1]

    def _is_rare(self, pool: list[Statement]) -> bool:
        """Whether it is one fault of a thing that most remarks blame for others."""
        first = pool[0]
        if (
            first.gist[1] == "verdict"
            or first.before == "bị"
            or self._parser.is_state(first.anchor)
        ):
            return False
        stating = max(len(pool), self._counts[first.after])
        return self._blames and stating < _SOLE * len(self._readings)

    def _stated_by_some(self, pool: list[Statement]) -> str | None:
        """Its name, with a second fault if one alone would claim too much: "hồ bơi bẩn, nhỏ"."""
        first, total, is_rare = pool[0], len(self._readings), self._is_rare(pool)
        rarer = (own for own in self._pools if len(own) <= len(pool))
        second = next((own for own in rarer if _may_follow(own[0], first)), [])
        if len(second) < max(2, 0 if is_rare else len(pool) / 2):
            second = []
        least = max(1 if total <= 3 else 1.3, _FEW * total)
        if self._weight(pool) + is_rare * len(second) < least or (is_rare and not second):
            return None
        if not second:
            return self._name(pool)
        if first.before or second[0].before:
            return f"{self._name(second if first.before else pool)} hoặc không có"
        return f"{self._name(pool)}, {_commonest(one.after for one in second)}"

    def phrases(self, quality: str) -> list[str]:
        """What a list of topics needs, to find the remarks on the thing, or on its `quality`."""
        known, anchors = self._known, self.anchors
        # A wide thing alone, the "giao hàng" of "giao hàng chậm", would find too much.
        sure = [term for term in anchors if term in known.cues] or anchors
        said = [term for term in self._counts if known.qualities.get(term) == quality]
        if said:
            return [f"{term} {max(said, key=self._counts.__getitem__)}" for term in sure[:4]]
        return sure[:8]

    def said(self) -> list[str]:
        """What more than one remark says of the thing, the commonest first."""
        pools: dict[tuple[str, str], list[str]] = {}
        for one in self._statements:
            words = one.after or (one.before and f"{one.before} {one.anchor}")
            if words and one.gist[1] not in ("verdict", "được") and one.before != "bị":
                pools.setdefault(one.gist, []).append(words)
        ranked = sorted(pools.values(), key=len, reverse=True)
        return [*dict.fromkeys(_commonest(pool) for pool in ranked if len(pool) > 1)]

    def typicality(self, reading: Reading, text: str) -> float:
        """Highest for a remark of a line or so, with accents, in the topic's commonest words."""
        content = {term for term in reading.terms if term[0].isalpha() and self._names(term)}
        length = len(text.split())
        fit = min(length / 7, 1, 16 / max(length, 1)) * (0.5 if text.isascii() else 1)
        return fit * sum(sorted(self._counts[term] for term in content)[-3:])

    def _weight(self, pool: list[Statement]) -> float:
        """A fault tells more than a verdict, and a verdict more than the bare word."""
        first = pool[0]
        if first.gist[1] == "verdict":
            return 0.7 * len(pool)
        if any(first.gist) or self._parser.is_state(first.anchor):
            return len(pool)
        return 0.15 * len(pool)

    def _name(self, pool: list[Statement]) -> str:
        targets = Counter(one.target for one in pool if one.target).most_common(1)
        afters = Counter(one.after for one in pool)
        after, count = afters.most_common(1)[0]
        if pool[0].gist[1] == "verdict" and count <= len(pool) / 2:
            # Actors who are bad in six ways are "tệ", even if "xấu" is the commonest word.
            after = max(afters, key=lambda one: (one in self._known.general, afters[one]))
        words = f"{pool[0].before} {self._thing(pool)} {after}".split()
        # One syllable is no name, so it takes even a rarer target.
        least = max(2, len(pool) / (4 if len(words) > 1 else 8), len(self._readings) / 20)
        return " ".join([*(target for target, count in targets if count >= least), *words])

    def _thing(self, pool: list[Statement]) -> str:
        """The usual anchor, as the whole target where that is usual: "kem chống nắng"."""
        usual = Counter(one.anchor for one in pool)
        # "Giao hàng" is clearer than "giao", even if it is rarer.
        anchor = max(
            usual, key=lambda one: (usual[one] + self._counts[one] / 4) * (1 + (" " in one))
        )
        targets = [one.target for one in self._readings if anchor in one.target]
        for target, count in Counter(targets).most_common(1):
            if count > max(1, self._counts[anchor] / 2) and not pool[0].after.startswith(
                target[-1]
            ):
                return " ".join(target)
        return anchor

    def _names(self, term: str) -> bool:
        return self._role(term) in (None, "verdict", "negation")


def _may_follow(second: Statement, first: Statement) -> bool:
    """Whether it is another fault, and one that a name can list beside the first."""
    listed = all(
        one.before in _LACKING or (one.after and not one.before) for one in (first, second)
    )
    apart = set(first.after.split()).isdisjoint(second.after.split()) and first.gist != second.gist
    return listed and apart and second.gist[1] != "verdict" and bool(first.after or second.after)


def as_typed(name: str, texts: Iterable[str]) -> str:
    """Gives foreign words their own letters back: "bufet" is "buffet", and "otp" is "OTP"."""
    typed = {word: Counter[str]() for word in name.replace(",", "").split() if word.isascii()}
    for text in islice(texts, 12 if typed else 0):
        for piece in split(text)[1]:
            if piece.isascii() and (word := normalise(piece)) in typed:
                token = re.sub(r"(.)\1\1+", r"\1", piece[: token_length(piece)])
                typed[word][token if token.isupper() and not text.isupper() else token.lower()] += 1
    usual = {word: own.most_common(1)[0][0] for word, own in typed.items() if own}
    return ", ".join(
        " ".join(usual.get(word, word) for word in part.split()) for part in name.split(", ")
    )


def _commonest(values: Iterable[str]) -> str:
    return Counter(values).most_common(1)[0][0]

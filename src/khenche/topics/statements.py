"""Cuts a remark down to a statement around the word that put it in a topic, such as
"không nhận được | mã OTP |" or "| tivi | hỏng".
"""

from collections.abc import Iterable
from typing import NamedTuple

from khenche.schema import Kind
from khenche.topics.thesaurus import Thesaurus

_COMPLETE_NEGATIONS = ("có", "được", "thấy", "thể", "cho")
_WAITING = ("chờ", "đợi")  # They are no fault without "lâu".
_NO_VERBS = ("whole", "feeling")  # roles


class Reading(NamedTuple):
    """A remark's terms, and its target's."""

    terms: tuple[str, ...]
    target: tuple[str, ...]


class Statement(NamedTuple):
    target: str
    """Where the anchor is not the target itself: the "phòng" of "phòng ồn"."""
    before: str
    anchor: str
    after: str
    gist: tuple[str, str]
    """What comes before and after, with synonyms as one."""


class Parser:
    """For the remarks of one kind."""

    def __init__(self, thesaurus: Thesaurus, kind: Kind) -> None:
        self._known, self._role, self._asks = thesaurus, thesaurus.bare_roles.get, kind == "request"
        sides = {
            "complaint": (thesaurus.bad, thesaurus.good),
            "praise": (thesaurus.good, thesaurus.bad),
        }
        # The words that suit this kind, and those that do only when they are negated.
        self.fitting, self.unfitting = sides.get(kind, (frozenset(), frozenset()))

    def is_state(self, term: str) -> bool:
        known = self._known
        listed = term in known.states or term in known.qualities or term in self.fitting
        return listed and term not in known.scales

    def statement(self, reading: Reading, anchors: set[str]) -> Statement | None:
        terms = [term for term in reading.terms if self._role(term) != "filler" or term == "bị"]
        place = next((place for place, term in enumerate(terms) if term in anchors), None)
        if place is None:
            return None
        anchor, left = terms[place], self._clause(reversed(terms[:place]))[::-1]
        right = self._clause(terms[place + 1 :])
        before, (after, gist) = self._before(left), self._after(right)
        # "chậm, trễ" says it once, and "lâu" is no thing that can be "mỏng".
        if anchor in self._known.qualities and gist in self._known.qualities.values():
            after = gist = ""
        if negated := any(self._role(term) == "negation" for term in before):
            after = gist = ""
            if right and (right[0] == "được" or right[0] in self._known.good):
                after = gist = right[0]
            elif right and len(before) == 1 and not before[0].endswith(_COMPLETE_NEGATIONS):
                return None  # The negation is of something longer.
        elif after:
            before = []
        # A request's verdict is on what would follow: "thêm quạt thì tuyệt".
        if self._asks and gist == "verdict" and after != "tốt hơn":
            before, after, gist = self._before(left), "", ""
        if self._asks and right[:1] == ["hơn"] and self.is_state(anchor):
            before, after, gist = [], "hơn", "hơn"
        if after.split()[:1] == anchor.split()[:1]:  # as in "đúng hình, đúng mô tả"
            after = gist = ""
        if not negated and not self.unfitting.isdisjoint((after, anchor)):
            return None
        target = [term for term in reading.target if self._role(term) != "filler"]
        apart = target and set(target) <= set(left) and not set(target) & set(before)
        said = " ".join(before)
        return Statement(" ".join(target) if apart else "", said, anchor, after, (said, gist))

    def _clause(self, terms: Iterable[str]) -> list[str]:
        """The terms up to the first mark or linking word."""
        clause = []
        for term in terms:
            if not term[0].isalnum() or self._role(term) == "link":
                break
            clause.append(term)
        return clause

    def _before(self, left: list[str]) -> list[str]:
        """A negation with its verb, as in "không nhận được", or a word such as "thiếu"."""
        for length in (1, 2, 3):
            run = left[-length:]
            if run and self._role(run[0]) == "negation" and len(" ".join(run).split()) <= 3:
                return run
        return left[-1:] if left and left[-1] in self._known.leaders else []

    def _after(self, right: list[str]) -> tuple[str, str]:
        """What is said of the anchor, and its gist."""
        known, negation = self._known, ""
        for place, term in enumerate(right[:4]):
            following = right[place + 1 : place + 2]
            if (term == "hay" and following) or term in known.scales:  # "hay" is "often" here.
                continue
            if self._role(term) == "negation":
                negation = term
                if not following:
                    return (term, term) if " " in term else ("", "")
            elif self._role(term) == "verdict" and following not in ([], ["hơn"]) and not negation:
                break  # It starts something longer, as the "khó" of "khó mở" does.
            elif term in known.qualities or self._role(term) == "verdict" or self._tells(term):
                words = [negation, term, "hơn" if following == ["hơn"] else ""]
                words += ["lâu"] * (term in _WAITING and not negation)
                vague = "verdict" if term in known.vague else term
                return " ".join(filter(None, words)), known.qualities.get(term, vague)
            elif term[0].isdigit() and negation:
                break
            elif negation and self._role(term) not in _NO_VERBS and term not in ("cho", "bị"):
                words = [negation, term, "được" if following == ["được"] else ""]
                said = " ".join(filter(None, words))
                return (said, said) if following in ([], ["được"]) else ("", "")
            elif term in known.cues or term in known.broad:
                break
        return "", ""

    def _tells(self, term: str) -> bool:
        """Whether it is a problem, as "ồn" is, and not another thing."""
        known = self._known
        return (term in known.cues or term in known.rules.hints) and term in known.states

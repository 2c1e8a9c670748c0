"""The model-labelled thesaurus: which words name the same thing, and which name nothing."""

from dataclasses import dataclass
from functools import cache, cached_property

from khenche.topics.phrases import Rules, data_lines, expand


@dataclass(frozen=True)
class Thesaurus:
    rules: Rules
    subjects: frozenset[str]
    """The lines that make a topic by themselves, such as the lift or a mouldy smell."""
    broad: dict[str, str]
    """Each phrase's wide thing, such as the staff."""
    qualities: dict[str, str]
    """Each phrase's quality, such as speed."""
    roles: dict[str, str]
    """For the words that name nothing: their line in words.txt, such as verdict or filler."""
    cues: frozenset[str]
    """The phrases that stand for a subject by themselves."""
    fillers: frozenset[str]
    leaders: frozenset[str]
    remedies: frozenset[str]
    scales: frozenset[str]
    vague: frozenset[str]
    general: frozenset[str]
    states: frozenset[str]
    good: frozenset[str]
    bad: frozenset[str]
    names: dict[str, list[str]]
    """Well-made names for the complaints on a subject."""
    narrow_names: frozenset[str]
    """Those of them that tell only one of their subject's faults."""
    places: dict[str, list[str]]
    """The qualities that, said of a wide thing, are said of the whole place."""
    families: dict[str, list[str]]
    """The other lines that a user's topic takes in when it names this one."""
    members: dict[str, str]
    """For a word such as "phở", the line that takes it in likewise."""

    @cached_property
    def bare_roles(self) -> dict[str, str]:
        """The roles of the words that are no cue or quality besides."""
        telling = {*self.cues, *self.qualities}
        return {term: role for term, role in self.roles.items() if term not in telling}

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Every phrase. Where two overlap, a cue wins, and any wins over a word of the corpus."""
        listed = [*self.rules.sure, *self.rules.hints, *self.roles, *self.states, *self.members]
        return dict.fromkeys(listed, 1) | dict.fromkeys(self.cues, 2)


@cache
def load_thesaurus(subjects: bool = True) -> Thesaurus:
    """Without `subjects`, it shows what a field that the thesaurus does not know gets."""
    rules, names, naming = Rules(), set(), {}
    related: dict[str, dict[str, list[str]]] = {"places": {}, "families": {}}
    sections: dict[str, dict[str, str]] = {"broad": {}, "quality": {}, "other": {}, "members": {}}
    for _, name, items in data_lines("subjects.txt") if subjects else ():
        rules.add(name, items)
        names.add(name)
    cues = frozenset(phrase for phrase, own in rules.sure.items() if names.intersection(own))
    for section, name, items in data_lines("words.txt"):
        if section in related:
            related[section][name] = items
            continue
        phrases = [phrase for item in items for phrase in expand(item)]
        if section == "naming":
            naming[name] = frozenset(phrases)
        else:
            sections[section] |= dict.fromkeys(phrases, name)
        if section in ("broad", "quality"):
            rules.add(name, items)
    listed = {key: own for _, key, own in data_lines("names.txt")}
    made = {key: [expand(one.lstrip("~"))[0] for one in own] for key, own in listed.items()}
    narrow = (expand(one[1:])[0] for own in listed.values() for one in own if one[0] == "~")
    broad, qualities, roles, members = sections.values()
    fillers = frozenset(phrase for phrase, role in roles.items() if role == "filler")
    return Thesaurus(
        rules,
        frozenset(names),
        broad,
        qualities,
        roles,
        cues,
        fillers,
        names=made,
        narrow_names=frozenset(narrow),
        places=related["places"],
        families=related["families"],
        members=members,
        **naming,
    )

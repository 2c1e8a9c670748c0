"""The findings in words, the same for the page, the workbook and the terminal."""

from khenche.domains import aspect_name, entity_name
from khenche.findings import Findings
from khenche.findings.claims import Claim
from khenche.findings.tally import FEW
from khenche.report.wording import Wording

_LEADING_CLAIMS = 4
_CAUSES = 2


class Sentences:
    def __init__(self, findings: Findings, wording: Wording, names_in: str | None = None) -> None:
        self.findings, self.wording = findings, wording
        lang, domain = names_in or wording.lang, findings.reviews.domain
        self.names = {
            aspect.key: aspect_name(aspect.key, lang, domain, findings.reviews.aspect_names)
            for aspect in findings.aspects
        }
        entities = {key.partition("#")[0] for key in self.names}
        self.names |= {f"{entity}#": entity_name(entity, lang) for entity in sorted(entities)}
        for topic in findings.topics:
            self.names[topic.key] = topic.name if topic.named else _capitalised(topic.name)
        for kind, rest in findings.leftovers.items():
            self.names[rest.key] = wording.say(f"topics.other.{kind}")
        for alert in findings.alerts:
            self.names[alert.key] = _capitalised(alert.label_en if lang == "en" else alert.name)

        for one in findings.rivals or ():
            rival = one.rival
            self.names[one.key] = wording.say(f"rivals.{rival.kind}") if rival.kind else rival.name

    def headline(self) -> str:
        mood, net = self.findings.mood, self.findings.mood.net or 0
        # The whole file's mood must not reassure where the latest reviews are another story.
        change = self.change(None, None)
        cases = {
            "nothing": not mood.total,
            "few": mood.total < FEW,
            "worse": change and change.kind == "worse" and change.share - change.usual >= 0.15,
            "neutral": mood.share("neutral") > 0.5,
            "pleased": mood.share("positive") >= 0.75,
            "good": net >= 0.2,
            "bad": net <= -0.2,
        }
        return self.wording.say("headline." + next((key for key in cases if cases[key]), "split"))

    def change(self, group: str | None, subject: str | None) -> Claim | None:
        own = (one for one in self.findings.claims if (one.group, one.subject) == (group, subject))
        return next((claim for claim in own if claim.since), None)

    def clearest_change(self, field: str, value: str) -> Claim | None:
        """Of any `subject` in a `group`, or of a `subject` in any `group`."""
        own = (claim for claim in self.findings.claims if getattr(claim, field) == value)
        return next((claim for claim in own if claim.since), None)

    def standing_out(self, subject: str) -> Claim | None:
        own = (claim for claim in self.findings.claims if claim.subject == subject)
        return next((claim for claim in own if not claim.since), None)

    def causes(self, mood: Claim) -> list[Claim]:
        """The complaints that moved with the mood."""
        same = (mood.kind, mood.group, mood.since)
        return [
            claim
            for claim in self.findings.claims
            if claim.subject and not mood.subject and (claim.kind, claim.group, claim.since) == same
        ]

    def stories(self) -> list[tuple[Claim, list[Claim]]]:
        """Every claim once: each mood's with its causes. Things that got worse come first."""
        stories = [(claim, self.causes(claim)) for claim in self.findings.claims]
        causes = {cause for _, own in stories for cause in own}
        return sorted(
            (story for story in stories if story[0] not in causes),
            key=lambda story: (bool(story[0].subject), story[0].kind != "worse"),
        )

    def leading_stories(self) -> list[tuple[Claim, list[Claim]]]:
        return [(claim, causes[:_CAUSES]) for claim, causes in self.stories()[:_LEADING_CLAIMS]]

    def claim(self, claim: Claim, form: str | None = None) -> str:
        """A whole sentence, or with a `form` a part of one, for beside its group or its subject."""
        wording = self.wording
        whole = ("group" if claim.group else "file") + ("_subject" if claim.subject else "")
        sentence = wording.say(
            f"claims.{claim.kind}.{form or whole}",
            group=claim.group,
            subject=self.names[claim.subject]
            if claim.subject
            else wording.say("polarity.negative"),
            since=claim.since and wording.period(claim.since),
            share=wording.percent(claim.share),
            usual=wording.percent(claim.usual),
        )
        return (
            f"{sentence} {wording.say('claims.like_for_like')}" if claim.like_for_like else sentence
        )


def _capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]

"""The findings in a few lines of English, with the aspects' names in the report's language."""

from khenche.display import printable
from khenche.findings import Findings
from khenche.findings.quotes import excerpt
from khenche.report.sentences import Sentences
from khenche.report.wording import Wording
from khenche.schema import POLARITIES

_SHOWN = 5
_BAR_WIDTH = 16
_SET_ASIDE = {
    "blank": "blank",
    "duplicate": "exported twice",
    "foreign": "in another language",
    "spam": "likely spam",
}


def summary(findings: Findings, lang: str) -> str:
    sentences = Sentences(findings, Wording("en"), names_in=lang)
    names = sentences.names
    lines = [_counts(findings)]
    for claim, causes in sentences.leading_stories():
        lines += [sentences.claim(claim), *(f"  {sentences.claim(c, 'cause')}" for c in causes)]
    rankings = {
        "Alerts": [
            (alert.count, f"{names[alert.key]}: “{excerpt(alert.quotes[0].evidence, 100)}”")
            for alert in findings.alerts
        ],
        "Fix first": [(one.count, names[one.key]) for one in findings.topics_of("complaint")],
        "Asked for": [(one.count, names[one.key]) for one in findings.topics_of("request")],
    }
    for title, side in (("Praised most", "positive"), ("Blamed most", "negative")):
        aspects = [(one.tally[side], f"{names[one.key]} ({one.key})") for one in findings.aspects]
        topics = [(one.count, names[one.key]) for one in findings.topics_of("praise")]
        rankings[title] = sorted(aspects, key=lambda pair: -pair[0]) or topics * (
            side == "positive"
        )
    most = max((count for ranking in rankings.values() for count, _ in ranking), default=0)
    for title, ranking in rankings.items():
        shown = [pair for pair in ranking[: None if title == "Alerts" else _SHOWN] if pair[0]]
        lines += ["", title] if shown else []
        for count, name in shown:
            bar = "█" * max(1, round(_BAR_WIDTH * count / most))
            lines.append(f"  {count:>{len(f'{most:,}')},} {bar:<{_BAR_WIDTH}} {name}")
    if not findings.reviews.detailed:
        lines += ["", "For the topics and alerts of a file this large, add --report PAGE.html."]
    return "\n".join(map(printable, lines))


def _counts(findings: Findings) -> str:
    mood, counts, percent = findings.mood, findings.counts._asdict(), Wording("en").percent
    parts = [f"{mood[side]:,} {side} ({percent(mood.share(side))})" for side in POLARITIES]
    parts = parts if mood.total else []
    parts += [
        f"{counts[status]:,} {words}" for status, words in _SET_ASIDE.items() if counts[status]
    ]
    total = f"{counts['total']:,} review{'s' * (counts['total'] != 1)}"
    return f"{total}: {', '.join(parts)}" if parts else total

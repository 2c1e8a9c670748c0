"""What `khenche analyze` says about a file: its plan before, and the findings after."""

from typing import TYPE_CHECKING

from khenche.display import printable
from khenche.domains import aspect_name
from khenche.schema import POLARITIES, Polarity

if TYPE_CHECKING:
    from khenche.pipeline import Plan
    from khenche.tables.tally import Tally

_ASPECTS_SHOWN = 5
_BAR_WIDTH = 16


def plan_lines(plan: "Plan", *, domain_given: bool) -> list[str]:
    lines: list[str] = [*plan.notes]
    lines.append(
        f"Domain: {plan.domain}" + ("" if domain_given else " (detected; --domain changes it)")
    )
    if plan.format.startswith("vlsp"):
        lines.append(f"Format: {plan.format} (--format changes it)")
    return lines


def findings(tally: "Tally", domain: str, lang: str) -> str:
    judged = tally.polarities.total()
    shares = [
        f"{tally.polarities[name]:,} {name} ({tally.polarities[name] / judged:.0%})"
        for name in POLARITIES
        if judged
    ]
    if tally.blank:
        shares.append(f"{tally.blank:,} blank")
    total = f"{tally.rows:,} review{'s' * (tally.rows != 1)}"
    lines = [f"{total}: {', '.join(shares)}" if shares else total]
    lines += _ranking("Praised most", "positive", tally, domain, lang)
    lines += _ranking("Blamed most", "negative", tally, domain, lang)
    return "\n".join(map(printable, lines))


def _ranking(title: str, polarity: Polarity, tally: "Tally", domain: str, lang: str) -> list[str]:
    top = [
        (aspect, counts[polarity]) for aspect, counts in tally.most(polarity) if counts[polarity]
    ]
    if not (top := top[:_ASPECTS_SHOWN]):
        return []
    most = max(max(counts["positive"], counts["negative"]) for counts in tally.aspects.values())
    lines = ["", title]
    for aspect, count in top:
        bar = "█" * max(1, round(_BAR_WIDTH * count / most))
        name = aspect_name(aspect, lang, domain)
        lines.append(f"  {count:>{len(f'{most:,}')},} {bar:<{_BAR_WIDTH}} {name} ({aspect})")
    return lines

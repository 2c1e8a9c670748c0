"""The findings as one HTML file."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from khenche import __version__
from khenche.findings import Findings
from khenche.findings.aspects import under_entities
from khenche.findings.tally import FEW
from khenche.findings.trend import Trend
from khenche.report.listing import listed_reviews
from khenche.report.sentences import Sentences
from khenche.report.wording import Wording
from khenche.schema import POLARITIES, SPAM_THRESHOLD

_HERE = Path(__file__).parent
_SPARKS = 12


def as_page(findings: Findings, lang: str) -> str:
    wording = Wording(lang)
    sentences = Sentences(findings, wording)
    reviews, counts = findings.reviews, findings.counts
    names = sentences.names | {
        one.key: wording.say(f"checks.{one.stars}") for one in findings.contradictions
    }
    listed = listed_reviews(findings, list(names), wording)
    written = counts.total - counts.blank - counts.duplicate
    dates = reviews.counted["date"]
    data = {
        "locale": wording.table["format"]["locale"],
        "words": {part: wording.table[part] for part in ("script", "polarity", "side", "status")},
        "subjects": list(names.items()),
        "groups": reviews.groups,
        "starScale": reviews.star_scale,
        "sampled": len(listed) < written,
        "trend": findings.trend and _chart(findings.trend, list(names), reviews.groups, wording),
        "reviews": listed,
    }
    return (
        _environment(wording)
        .get_template("page.html")
        .render(
            findings=findings,
            sentences=sentences,
            names=names,
            group_numbers={name: place for place, name in enumerate(reviews.groups)},
            aspect_keys={aspect.key for aspect in findings.aspects},
            entities=under_entities(reviews, findings.aspects),
            dates=(dates.min(), dates.max()) if dates.count() else None,
            written=written,
            listed=len(listed),
            data=data,
        )
    )


def _chart(
    trend: Trend, subjects: list[str], groups: list[str], wording: Wording
) -> dict[str, Any]:
    def place(column: str, known: list[str]) -> pl.Expr:
        old = pl.Series(known, dtype=pl.String)
        return pl.col(column).replace_strict(old, range(len(old)), default=None).cast(pl.String)

    key = pl.concat_str(
        place("group", groups).fill_null(""),
        place("subject", subjects).fill_null(""),
        separator="/",
    )
    cells = pl.concat_list("period", *POLARITIES).explode()
    return {
        "names": [wording.period(start, trend.unit) for start in trend.starts],
        "ticks": [wording.period(start, f"{trend.unit}_tick") for start in trend.starts],
        "few": FEW,
        "inFull": [groups.index(name) for name in trend.in_full],
        # By "group/subject": a period and its three counts, again and again.
        "counts": dict(trend.counts.group_by(key, maintain_order=True).agg(cells).iter_rows()),
    }


def _sparkline(trend: Trend, subject: str) -> list[float]:
    """The share of reviews that complain of it over time, in a few bars. The tallest is 1."""
    totals, hits = np.array(trend.over_time(None)), np.array(trend.over_time(subject, "negative"))
    # Each bar has about as many reviews, so that a thin period makes no spike.
    bars = (totals.cumsum() - totals) * min(_SPARKS, totals.sum() // (3 * FEW)) // totals.sum()
    sizes = np.bincount(bars, totals)
    shares = np.bincount(bars, hits)[sizes > 0] / sizes[sizes > 0]
    return (shares / shares.max()).round(2).tolist() if len(shares) > 2 and shares.any() else []


def _environment(wording: Wording) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters.update(
        number=wording.number, percent=wording.percent, net=wording.net, period=wording.period
    )
    environment.globals.update(
        say=wording.say,
        wording=wording,
        sparkline=_sparkline,
        embed=lambda name: Markup((_HERE / "static" / name).read_text(encoding="utf-8")),
        version=__version__,
        few=FEW,
        spam_threshold=SPAM_THRESHOLD,
    )
    return environment

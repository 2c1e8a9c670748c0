"""Puts the sections together as one HTML file."""

from pathlib import Path
from typing import Any

import polars as pl
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from khenche import __version__
from khenche.files import replacing
from khenche.report.aspects import (
    FEW_COMPLAINTS,
    aspect_topics,
    blamed_yet_praised,
    findings,
    rolled_up,
)
from khenche.report.groups import compare_groups
from khenche.report.listing import listed_reviews, script_json
from khenche.report.options import Options
from khenche.report.reviews import LIKELY_SPAM, SURE_POLARITY, Reviews, gather_reviews
from khenche.report.tally import FEW, Tally, interval
from khenche.report.trend import Trend, find_trend
from khenche.report.voices import excerpt, overall_voices
from khenche.report.wording import Wording
from khenche.tables.results import Results

_HERE = Path(__file__).parent
_MISMATCHES_SHOWN = 3


def write_page(results: Results, page: Path, options: Options) -> list[str]:
    reviews = gather_reviews(results, options)
    wording = Wording(options.lang)
    html = (
        _environment(wording).get_template("page.html").render(_sections(reviews, options, wording))
    )
    with replacing(page) as draft:
        draft.write_text(html, encoding="utf-8")
    english = Wording("en")
    return [english.say(f"notes.{note.key}", **note.details) for note in reviews.notes]


def _sections(reviews: Reviews, options: Options, wording: Wording) -> dict[str, Any]:
    aspects = aspect_topics(reviews, options.lang)
    topics = rolled_up(aspects, reviews.domain, options.lang)
    to_fix, strengths = findings(aspects)
    trend = find_trend(reviews, aspects)
    comparison = compare_groups(reviews, aspects)
    groups = [g.name for g in comparison.ranked + comparison.uncertain] if comparison else []
    statuses = dict(reviews.rows["status"].value_counts().iter_rows())
    listed = listed_reviews(reviews, groups, wording)
    mood = Tally.of(reviews.counted)
    written = len(reviews.rows) - statuses.get("blank", 0)
    dates = reviews.rows["date"]
    return {
        "reviews": reviews,
        "dates": (dates.min(), dates.max()) if dates.count() else None,
        "mood": mood,
        "headline": _headline(mood),
        "to_fix": to_fix,
        "strengths": strengths,
        "blamed_yet_praised": blamed_yet_praised(aspects),
        "aspects": aspects,
        "topics": topics,
        "voices": {} if aspects else overall_voices(reviews.counted),
        "trend": trend,
        "group_by": options.group_by,
        "comparison": comparison,
        "groups": groups,
        "mismatches": _mismatches(reviews),
        "set_aside": {status: statuses.get(status, 0) for status in reviews.set_aside},
        "has_evidence": reviews.opinions["start"].count() > 0,
        "written": written,
        "listed": len(listed),
        "data": {
            "locale": wording.table["format"]["locale"],
            "words": wording.table["script"] | wording.table["polarity"],
            "names": [(aspect.key, aspect.name) for aspect in aspects],
            "groups": groups,
            "starScale": reviews.star_scale,
            "sampled": len(listed) < written,
            "trend": trend and _chart(trend, wording),
            "reviews": listed,
        },
    }


def _headline(mood: Tally) -> str:
    if not mood.total:
        return "nothing"
    if mood.total < FEW:
        return "few"
    if mood.share("neutral") > 0.5:
        return "neutral"
    if mood.share("positive") >= 0.75:
        return "pleased"
    net = mood.net or 0
    return "good" if net >= 0.2 else "bad" if net <= -0.2 else "split"


def _mismatches(reviews: Reviews) -> dict[str, tuple[int, list[dict[str, Any]]]]:
    """For each kind, how many there are and the clearest examples."""
    if not reviews.counted["stars"].count():
        return {}
    found = {}
    for kind in ("high", "low"):
        rows = reviews.counted.filter(mismatch=kind)
        clearest = rows.sort("confidence", descending=True, maintain_order=True)
        distinct = clearest.filter(pl.col("text").is_first_distinct())
        found[kind] = len(rows), distinct.head(_MISMATCHES_SHOWN).to_dicts()
    return found


def _chart(trend: Trend, wording: Wording) -> dict[str, Any]:
    totals = [tally.total for tally in trend.periods.values()]

    def lines(counts: list[Tally]) -> dict[str, Any]:
        bounds = [
            [round(bound, 4) for bound in interval(tally.negative, total)] if total else None
            for tally, total in zip(counts, totals, strict=True)
        ]
        return {
            "positive": [tally.positive for tally in counts],
            "negative": [tally.negative for tally in counts],
            "interval": bounds,
        }

    return {
        "names": [wording.period(start, trend.unit) for start in trend.periods],
        "ticks": [wording.period(start, f"{trend.unit}_tick") for start in trend.periods],
        "totals": totals,
        "few": FEW,
        "overall": lines(list(trend.periods.values())),
        "aspects": [(aspect, lines(counts)) for aspect, counts in trend.by_aspect.items()],
    }


def _environment(wording: Wording) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=wording.number,
        percent=wording.percent,
        net=wording.net,
        period=wording.period,
        excerpt=excerpt,
        script_json=script_json,
    )
    environment.globals.update(
        say=wording.say,
        wording=wording,
        embed=lambda name: Markup((_HERE / "static" / name).read_text(encoding="utf-8")),
        version=__version__,
        few=FEW,
        few_complaints=FEW_COMPLAINTS,
        likely_spam=LIKELY_SPAM,
        sure_polarity=SURE_POLARITY,
    )
    return environment

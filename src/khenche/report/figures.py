"""The findings as JSON. Rows count from 0, in the results' order."""

import json
from dataclasses import asdict
from typing import Any

from khenche.findings import Findings
from khenche.findings.groups import Group


def as_json(findings: Findings) -> str:
    names = {topic.key: topic.name for topic in findings.topics}
    groups = findings.groups.ranked + findings.groups.uncertain if findings.groups else []

    def group_figures(group: Group) -> dict[str, Any]:
        complaints = [{"subject": names.get(key, key), "count": n} for key, n in group.complaints]
        stars = group.stars and round(group.stars, 2)
        return {"name": group.name, **asdict(group.tally), "stars": stars, "complaints": complaints}

    figures = {
        "reviews": findings.counts._asdict(),
        "polarity": asdict(findings.mood),
        "topics": [
            {"name": topic.name, "kind": topic.kind, "rows": topic.rows.tolist()}
            for topic in findings.topics
        ],
        "alerts": [
            {"name": alert.name, "rows": alert.passages["row"].to_list()}
            for alert in findings.alerts
        ],
        "claims": [
            {
                "kind": claim.kind,
                "group": claim.group,
                "subject": claim.subject and names.get(claim.subject, claim.subject),
                "since": claim.since and claim.since.isoformat(),
                "share": round(claim.share, 4),
                "usual": round(claim.usual, 4),
            }
            for claim in findings.claims
        ],
        "aspects": [{"name": aspect.key, **asdict(aspect.tally)} for aspect in findings.aspects],
        "groups": list(map(group_figures, groups)),
        "contradictions": {
            one.stars: sorted(one.remarks["row"]) for one in findings.contradictions
        },
        "notes": findings.notes,
    }
    if findings.rivals is not None:
        figures["comparisons"] = [
            {name: value for name, value in vars(one.rival).items() if name != "quotes"}
            for one in findings.rivals
        ]
    return json.dumps(figures, ensure_ascii=False) + "\n"

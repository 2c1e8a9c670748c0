"""The findings as a workbook's summary sheet."""

from collections.abc import Sequence
from typing import Any

from khenche.findings import Findings
from khenche.findings.quotes import Quote
from khenche.findings.tally import Tally
from khenche.report.sentences import Sentences
from khenche.report.wording import Wording
from khenche.schema import POLARITIES, Kind
from khenche.tables.workbook import HEADER, text_writer

Cells = Sequence[str | float | None]
_KINDS: tuple[Kind, ...] = ("complaint", "request", "praise")


def write_summary(workbook: Any, sheet: Any, findings: Findings, lang: str) -> None:
    wording = Wording(lang)
    sentences, say = Sentences(findings, wording), wording.say
    names, counts, mood = sentences.names, findings.counts._asdict(), findings.mood
    blocks = _Blocks(workbook, sheet)

    def share(count: int) -> float | None:
        return count / mood.total if mood.total else None

    def sides(tally: Tally) -> Cells:
        return [*(tally[side] for side in POLARITIES), tally.net]

    blocks.add(
        [say("sheet.total"), counts["total"], say("sheet.share")],
        [[say(f"polarity.{side}"), mood[side], share(mood[side])] for side in POLARITIES]
        + [[say(f"status.{status}"), counts[status]] for status in list(counts)[2:]],
    )
    blocks.add([say("sheet.claims")], [[sentences.claim(claim)] for claim in findings.claims])
    columns = [say(f"sheet.{name}") for name in ("reviews", "share", "quote")]
    blocks.add(
        [say("alerts.title"), *columns],
        [[names[one.key], one.count, None, _first(one.quotes)] for one in findings.alerts],
    )
    for kind in _KINDS:
        blocks.add(
            [say(f"topics.kind.{kind}"), *columns],
            [
                [names[topic.key], topic.count, share(topic.count), _first(topic.quotes)]
                for topic in findings.topics_of(kind)
            ],
            bars=[(1, "positive" if kind == "praise" else "negative")],
        )
    both = list(enumerate(POLARITIES[:2], 1))
    verdicts = [*(say(f"side.{side}") for side in POLARITIES), say("aspects.net")]
    most_blamed = sorted(findings.aspects, key=lambda aspect: -aspect.tally.negative)
    blocks.add(
        [say("aspects.aspect"), *verdicts, say("sheet.code")],
        [[names[aspect.key], *sides(aspect.tally), aspect.key] for aspect in most_blamed],
        bars=both,
    )
    if groups := findings.groups:
        blocks.add(
            [groups.column, *(say(f"polarity.{side}") for side in POLARITIES), say("aspects.net")],
            [
                [group.name or say("groups.unnamed"), *sides(group.tally)]
                for group in groups.ranked + groups.uncertain
            ],
            bars=both,
        )


def _first(quotes: list[Quote]) -> str | None:
    return " ".join(quotes[0].evidence.split()) if quotes else None


class _Blocks:
    """Small tables, one under another. A fraction is shown as a percentage."""

    def __init__(self, workbook: Any, sheet: Any) -> None:
        self._sheet, self._row, self._write_text = sheet, 0, text_writer(sheet)
        self._header = workbook.add_format(HEADER)
        self._percent = workbook.add_format({"num_format": "0%"})
        sheet.set_column(0, 0, 44)
        sheet.set_column(1, 5, 14)

    def add(
        self, header: Cells, rows: Sequence[Cells], bars: Sequence[tuple[int, str]] = ()
    ) -> None:
        if not rows:
            return
        self._write(header, self._header)
        first = self._row
        for cells in rows:
            self._write(cells, None)
        for column, side in bars:
            colour = "#7FB2DD" if side == "positive" else "#F2A66C"
            bar = {"type": "data_bar", "bar_color": colour, "bar_solid": True}
            self._sheet.conditional_format(first, column, self._row - 1, column, bar)
        self._row += 1

    def _write(self, cells: Cells, style: Any) -> None:
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                self._write_text(self._row, column, cell, style)
            elif cell is not None:
                own = self._percent if isinstance(cell, float) else style
                self._sheet.write_number(self._row, column, cell, own)
        self._row += 1

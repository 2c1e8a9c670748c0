"""Make results say what a person's corrections say. Only the rows that differ meet Python."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import polars as pl

from khenche.errors import KhencheError
from khenche.schema import KINDS, POLARITIES, SIDES, Kind, Opinion, Remark, Result
from khenche.tables.label_cells import Place, pairs_by_row
from khenche.tables.labels import Pair, located, quoted
from khenche.tables.layout import aspect_sides, each
from khenche.tables.results.fields import as_frame, as_results
from khenche.tables.results.spreadsheet import quotes


def follow_corrections(
    results: pl.DataFrame,
    texts: pl.Series,
    sides: tuple[pl.DataFrame, pl.DataFrame],
    quoting: Mapping[Kind, pl.Series],
    place: Place,
) -> tuple[pl.DataFrame, bool]:
    """The results, and whether any was corrected.

    `sides` are the aspects' cells as they were and as they are, each as (row, aspect, polarity).
    `quoting` are the cells that quote complaints and requests.
    """
    cells = {kind: (quotes(results, kind), now) for kind, now in quoting.items()}
    requoted = [_bare(was).ne(_bare(now)).arg_true() for was, now in cells.values()]
    corrected = pl.concat([differing_rows(*sides), *requoted])
    moved = [_moved(each(results, field), texts) for field in ("opinions", "remarks")]
    rows = pl.concat([corrected, *moved]).unique().sort()
    if rows.is_empty():
        return results, False
    before, stated = (
        pairs_by_row(one.filter(pl.col("row").is_in(rows.implode()))) for one in sides
    )

    def follow(row: int, result: Result) -> Result:
        result = _with_sides(_relocated(result), before[row], stated[row])
        own = {kind: (was[row] or "", now[row] or "") for kind, (was, now) in cells.items()}
        with located(place(row)):
            return _with_every_side(_with_quotes(result, own, stated[row]), stated[row])

    new = as_frame(map(follow, rows, as_results(results[rows], texts.gather(rows))))
    order = pl.int_range(results.height, eager=True)
    order.scatter(rows, pl.int_range(new.height, eager=True) + results.height)
    return pl.concat([results, new])[order], not corrected.is_empty()


def edited_sides(results: pl.DataFrame, edited: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """As cells before and after, where people edit the list of opinions itself."""
    chosen = pl.col("row").is_in(edited.implode())
    results = results.clear() if edited.is_empty() else results
    remarked = aspect_sides(results.with_columns(pl.col("opinions").list.head(0))).filter(chosen)
    stated = each(results, "opinions").select(remarked.columns).filter(chosen)
    # One verdict cannot speak against remarks on both sides.
    both = remarked.filter(pl.len().over("row", "aspect") > 1)
    return remarked, pl.concat([stated, both.join(stated, on=["row", "aspect"], how="semi")])


def differing_rows(one: pl.DataFrame, other: pl.DataFrame) -> pl.Series:
    return pl.concat([one.unique(), other.unique()]).unique(keep="none")["row"]


def _bare(cells: pl.Series) -> pl.Series:
    return cells.fill_null("").str.replace_all(r"\s", "")


def _moved(items: pl.DataFrame, texts: pl.Series) -> pl.Series:
    cut = texts.gather(items["row"]).fill_null("")
    cut = cut.str.slice(items["start"], (items["end"] - items["start"]).clip(0))
    return items["row"].filter(cut != items["evidence"])


def _with_sides(result: Result, before: Collection[Pair], stated: Collection[Pair]) -> Result:
    """Follow the aspects' cells, which held `before`."""
    added = [pair for pair in stated if pair not in before]
    changed = {aspect for aspect, _ in {*before} ^ {*stated}}

    def stands(pair: Pair) -> bool:
        return pair[0] not in changed or pair in stated

    def opinion(one: Opinion) -> Opinion | None:
        if stands((one.aspect, one.polarity)):
            return one
        sides = [side for aspect, side in added if aspect == one.aspect]
        return replace(one, polarity=sides[0], confidence=None) if sides else None

    def remark(one: Remark) -> Remark | None:
        side = SIDES[one.kind]
        kept = tuple(aspect for aspect in one.aspects if stands((aspect, side)))
        if kept or not one.aspects:
            return replace(one, aspects=kept)
        # The model misread its side, or its aspect, or else it is no remark at all.
        if turned := [pair for pair in added if pair[0] in one.aspects]:
            side = turned[0][1]
            one = replace(one, kind=KINDS[POLARITIES.index(side)], confidence=1.0)
        aspects = tuple(aspect for aspect, own in turned or added if own == side)
        return replace(one, aspects=aspects) if aspects else None

    opinions, remarks = map(opinion, result.opinions), map(remark, result.remarks)
    return replace(result, opinions=(*filter(None, opinions),), remarks=(*filter(None, remarks),))


def _with_quotes(
    result: Result, cells: Mapping[Kind, tuple[str, str]], stated: Collection[Pair]
) -> Result:
    """Follow the cells that quote complaints and requests, each as it was and as it is."""
    remarks, text = list(result.remarks), result.text or ""
    for kind, (was, now) in cells.items():
        before, after = _passages(was), _passages(now)
        gone = before.keys() - after.keys()
        remarks = [r for r in remarks if r.kind != kind or gone.isdisjoint(_passages(r.evidence))]
        for words in (after[key] for key in after if key not in before):
            if not (span := find_span(text, words, 0)):
                raise KhencheError(
                    f"the {kind} {quoted(words)} is not in the review. "
                    "Copy the review's own words, with | between two passages."
                )
            remarks = [one for one in remarks if not _overlaps(one, *span)]
            old = [one for one in result.remarks if _overlaps(one, *span)]
            aspects = {a: None for one in old for a in one.aspects if (a, "negative") in stated}
            new = Remark(kind, (*aspects,), 1.0, *span, text[slice(*span)])
            target = next((one.target for one in old), None)
            remarks.append(_with_target(new, text, target, span[0]))
    return replace(result, remarks=tuple(sorted(remarks, key=lambda one: one.start)))


def _with_every_side(result: Result, stated: Iterable[Pair]) -> Result:
    """A side that no passage bears out is an opinion without evidence."""
    found = {(one.aspect, one.polarity) for one in result.opinions}
    judged = {aspect for aspect, _ in found}
    found |= {(a, SIDES[one.kind]) for one in result.remarks for a in one.aspects if a in judged}
    missing = (Opinion(*pair) for pair in stated if pair not in found)
    return replace(result, opinions=(*result.opinions, *missing))


def _relocated(result: Result) -> Result:
    """Find the evidence again in a review that was edited, or whose line ends were changed."""
    text, opinions, remarks = result.text or "", [], list[Remark]()
    for one in result.opinions:
        if not one.evidence:
            opinions.append(one)
            continue
        start, end = find_span(text, one.evidence, one.start or 0) or (None, None)
        opinions.append(
            replace(one, start=start, end=end, evidence=text[start:end] if end else None)
        )
    for old in result.remarks:
        span = find_span(text, old.evidence, old.start)
        if span and not any(_overlaps(other, *span) for other in remarks):
            moved = replace(old, start=span[0], end=span[1], evidence=text[slice(*span)])
            near = (old.target_start or 0) + moved.start - old.start
            remarks.append(_with_target(moved, text, old.target, near))
    remarks.sort(key=lambda one: one.start)
    return replace(result, opinions=tuple(opinions), remarks=tuple(remarks))


def _with_target(remark: Remark, text: str, target: str | None, near: int) -> Remark:
    start, end = find_span(text, target or "", near) or (None, None)
    words = text[start:end] if end else None
    return replace(remark, target=words, target_start=start, target_end=end)


def find_span(text: str, words: str, near: int) -> tuple[int, int] | None:
    """Where the words stand, whatever their spacing and case. Of several places, the nearest."""
    if not words.strip():
        return None
    if text.startswith(words, near):
        return near, near + len(words)
    found = re.finditer(r"\s+".join(map(re.escape, words.split())), text, re.IGNORECASE)
    return min((one.span() for one in found), key=lambda span: abs(span[0] - near), default=None)


def _passages(cell: str) -> dict[str, str]:
    parts = (" ".join(part.split()) for part in cell.split("|"))
    return {part.lower(): part for part in parts if part}


def _overlaps(remark: Remark, start: int, end: int) -> bool:
    return remark.start < end and start < remark.end

"""The text to analyse: all that the customer wrote in a row, and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from khenche.errors import KhencheError, Note
from khenche.tables.cells import as_text, is_empty
from khenche.tables.cleaning import answered, as_blame, cleaned
from khenche.tables.column_names import find_column, match_name, names_blame
from khenche.tables.layout import JOINED, POINTER, find_name, our_names
from khenche.tables.legibility import damaged_words
from khenche.tables.review_column import choose_review_columns, holds_opinions
from khenche.tables.table import Chunk, Part, Table
from khenche.threads import map_ahead

# One odd word may be foreign or a slip. A file is refused where many reviews have one.
_GARBLED_WORDS = 3
_GARBLED_FILE = 0.2


@dataclass
class ReviewText:
    """`column` is the output column that offsets refer to, and the column `pointer` names it."""

    by_part: dict[str, list[str]]  # the columns that are read in each file or sheet
    source_column: str | None
    column: str = ""
    pointer: str = POINTER
    longest: int = 0  # in characters
    notes: list[Note] = field(default_factory=list)

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for names in self.by_part.values() for name in names))

    def of(self, frame: pl.DataFrame) -> pl.Series:
        texts = self.joined(frame)
        if self.column in self.sources:
            return texts
        return texts.set(damaged_words(texts) >= _GARBLED_WORDS, None)

    def joined(self, frame: pl.DataFrame) -> pl.Series:
        """A line break is a boundary that no remark crosses."""
        if self.column in self.sources:
            return as_text(frame[self.column])
        parts = []
        for name in self.sources:
            texts = cleaned(as_text(frame[name]))
            if any(name in names and len(names) > 1 for names in self.by_part.values()):
                texts = answered(texts)
            if names_blame(name):
                texts = as_blame(texts)
            unread = is_empty(texts)
            if self.source_column:
                reading = [label for label, names in self.by_part.items() if name in names]
                unread |= ~frame[self.source_column].is_in(reading)
            parts.append(pl.lit(texts.set(unread, None)))
        return pl.select(pl.concat_str(parts, separator="\n", ignore_nulls=True)).to_series()

    def added_columns(self, texts: pl.Series) -> pl.DataFrame:
        added = {} if self.column in self.sources else {self.column: texts}
        return pl.DataFrame(added | {self.pointer: pl.repeat(self.column, len(texts), eager=True)})


def find_reviews(table: Table, asked: Sequence[str] = ()) -> ReviewText:
    """Choose the columns, unless they are asked for, and refuse text that cannot be read."""
    for name in asked:
        find_column(name, table.schema.names())
    alike: dict[frozenset[str], list[Part]] = {}
    for part in table.parts:
        alike.setdefault(frozenset(part.columns), []).append(part)
    text = ReviewText({}, table.source_column)
    for parts in alike.values():
        columns = _columns(table, parts, asked, text.notes)
        text.by_part |= {part.label: columns for part in parts}
    names = our_names([JOINED, POINTER], table.schema)
    changed = _check_cells(table, text)
    text.column = names[JOINED] if changed or text.sources[1:] else text.sources[0]
    text.pointer = names[POINTER]
    if text.column not in text.sources:
        message = "The text that is analysed is in the added column {column!r}."
        text.notes.append(Note(message, code="text_column", column=text.column))
    return text


def _columns(table: Table, parts: list[Part], asked: Sequence[str], notes: list[Note]) -> list[str]:
    """The review columns of parts that have the same columns."""
    own, source = list(parts[0].columns), parts[0].source
    where = "" if len(parts) == len(table.parts) else f" in {parts[0].label}"
    if named := [name for one in asked if (name := match_name(one, own)) is not None]:
        return named
    sample = table.sample(parts)
    own = [name for name in own if parts[0].columns[name] not in source.parent_columns]
    sample = pl.DataFrame({name: sample[name] for name in own})
    pointer = find_name(POINTER, own)  # in earlier results
    if pointer and (pointed := as_text(sample[pointer])[0]) in own:
        chosen = [pointed]
    else:
        chosen = choose_review_columns(sample, str(source))
    message = f"Column{'s' * (len(chosen) > 1)}{{where}}: {{columns}} (chosen; --column changes it)"
    notes.append(Note(message, code="review_columns", where=where, columns=chosen))
    others = [name for name in own if name not in chosen and holds_opinions(sample[name])]
    if others and not find_name("opinions", own):
        message = "Not read as the customer's words: {columns}. Repeat --column to add any."
        notes.append(Note(message, code="columns_left_out", columns=others))
    return chosen


def _check_cells(table: Table, text: ReviewText) -> bool:
    """Refuse a garbled file. Return whether any text to analyse differs from its cell."""

    def inspect(chunk: Chunk) -> tuple[pl.Series, pl.Series, bool]:
        texts, cells = text.joined(chunk.frame), as_text(chunk.frame[text.sources[0]])
        return texts, damaged_words(texts), (texts.ne_missing(cells) & ~is_empty(cells)).any()

    changed, start = False, 0
    for part in table.parts:
        written = suspect = 0
        garbled: list[int] = []
        worst = (0, 0, "")
        for texts, damage, differs in map_ahead(inspect, table.chunks([part]), threads=2):
            changed |= differs
            text.longest = max([text.longest, *texts.str.len_chars().drop_nulls().top_k(1)])
            written += int((~is_empty(texts)).sum())
            suspect += int((damage > 0).sum())
            garbled += ((damage >= _GARBLED_WORDS).arg_true() + start).to_list()
            index = damage.arg_max() or 0
            worst = max(worst, (damage[index], -(start + index), texts[index] or ""))
            start += len(texts)
        if not suspect:
            continue
        shown = {
            "file": str(part.source),
            "place": table.place(-worst[1]),
            "example": worst[2][:80],
        }
        if suspect > _GARBLED_FILE * written and (garbled or 2 * suspect > written):
            raise KhencheError(
                "{place}: the reviews do not read as words, as in {example!r}. A wrong encoding or "
                "an old font (VNI, TCVN3) has damaged them. Export them again from where they came "
                "from, as .xlsx or 'CSV UTF-8'. UniKey's toolkit converts an old font to Unicode.",
                code="garbled",
                **shown,
            )
        if garbled:
            changed = True
            message = (
                "{count:,} review(s) do not read as words and are left blank, such as "
                "{example!r} ({place})."
            )
            text.notes.append(Note(message, code="garbled_rows", count=len(garbled), **shown))
    return changed

"""The report's sentences, numbers and dates in one language."""

import tomllib
from datetime import date
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from khenche.errors import Note


class Wording:
    def __init__(self, lang: str) -> None:
        source = Path(__file__).with_name("locales") / f"{lang}.toml"
        self.lang = lang
        self.table = tomllib.loads(source.read_text(encoding="utf-8"))
        self._separators = str.maketrans(",.-", self.table["format"]["separators"] + "−")

    def say(self, key: str, **values: Any) -> str:
        """The sentence at a dotted key. A pair of them is the singular and plural for `count`."""
        sentence: Any = reduce(getitem, key.split("."), self.table)
        if isinstance(sentence, list):
            sentence = sentence[values["count"] != 1]
        shown = {name: self.number(v) if isinstance(v, int) else v for name, v in values.items()}
        return str(sentence.format(**shown))

    def note(self, note: Note) -> str:
        """Notes are written in English, so only other languages have a table of them."""
        known = note.code in self.table.get("notes", ())
        return self.say(f"notes.{note.code}", **note.values) if known else str(note)

    def number(self, value: float, decimals: int = 0) -> str:
        return f"{value:,.{decimals}f}".translate(self._separators)

    def percent(self, share: float) -> str:
        """A whole percentage, never rounded to none or to all."""
        shown = f"{share:.0%}"
        return {"0%": "<1%", "100%": ">99%"}.get(shown, shown) if 0 < share < 1 else shown

    def net(self, net: float | None) -> str:
        if net is None:
            return "–"
        return format(net, "+.2f" if round(net, 2) else "z.2f").translate(self._separators)

    def period(self, start: date, unit: str = "day") -> str:
        """A period's name. A unit ending in `_tick` gives the short form for a chart's axis."""
        name = self.table["format"]["months"][start.month - 1]
        form: str = self.table["format"][unit]
        return form.format(date=start, month=name, quarter=(start.month + 2) // 3)

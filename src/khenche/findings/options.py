"""What the user says about a file, for its findings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from khenche.tables.column_names import find_column
from khenche.topics import TopicList


@dataclass(frozen=True)
class Options:
    group_by: str | None = None
    date: str | None = None
    stars: str | None = None
    topics: TopicList | None = None
    alerts: TopicList | None = None

    def checked(self, columns: Sequence[str]) -> "Options":
        """The same options, with each column spelled as the table spells it."""

        def column(asked: str | None, option: str) -> str | None:
            return None if asked is None else find_column(asked, columns, option=option)

        return replace(
            self,
            group_by=column(self.group_by, "--group-by"),
            date=column(self.date, "--date"),
            stars=column(self.stars, "--stars"),
        )

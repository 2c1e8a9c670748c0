"""The page, and the same tables in Markdown and LaTeX."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from khenche.campaigns.reproduction.charts import draw_charts
from khenche.campaigns.reproduction.scores import Json
from khenche.campaigns.reproduction.sets import DOMAINS
from khenche.campaigns.reproduction.tables import Column, Table, build_tables

_LATEX = str.maketrans({"–": "--", "−": "$-$", **{mark: f"\\{mark}" for mark in "#$%&_{}"}})


def render_files(results: Json) -> dict[str, str]:
    """Each file's name, with its content."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "latex": lambda text: text.translate(_LATEX),
        "spans": _spans,
        "sections": _sections,
    }
    charts = {name: svg for d in DOMAINS for name, svg in draw_charts(results, d).items()}
    context = {
        "results": results,
        "tables": build_tables(results),
        "charts": charts,
        "domains": DOMAINS,
        "resources": _resources(results),
    }
    files = {
        name: environment.get_template(name).render(context)
        for name in ("index.html", "tables.md", "tables.tex")
    }
    return files | {f"charts/{name}.svg": svg for name, svg in charts.items()}


def _spans(columns: Sequence[Column]) -> Iterator[tuple[str, int, int]]:
    """Each group of columns, with its first column, counted from 1, and its width."""
    for group, members in groupby(enumerate(columns, 1), lambda member: member[1].group):
        numbers = [number for number, _ in members]
        yield group, numbers[0], len(numbers)


def _sections(table: Table) -> Iterable[list[tuple[Sequence[str], bool]]]:
    """The rows that share their first cell, each with whether it is bold."""
    rows = [(row, number in table.strong) for number, row in enumerate(table.rows)]
    if len({row[0] for row in table.rows}) == len(rows):
        return [rows]
    return [list(section) for _, section in groupby(rows, lambda item: item[0][0])]


def _resources(results: Json) -> dict[str, list[str]]:
    """The systems that used each resource."""
    users: dict[str, set[str]] = {}
    for run in results["runs"]:
        for resource in run.get("resources", ()):
            users.setdefault(resource, set()).add(run["system"])
    return {resource: sorted(systems) for resource, systems in users.items()}

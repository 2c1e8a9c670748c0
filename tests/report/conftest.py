"""Invented reviews with their results written out, so that tests know every right number."""

import re

import polars as pl
import pytest

from khenche import Opinion, Remark, Result
from khenche.columns import result_columns
from khenche.findings import Options, find
from khenche.report import write_findings
from khenche.schema import SIDES
from khenche.tables.results import Results

KINDS = {"+": "praise", "-": "complaint", "=": "neutral", "?": "request"}
REMARK = re.compile(r"\[([-+=?])(\S*) (.*?)\]", re.DOTALL)


def result_of(marked, domain):
    """ "- Ôi [-ROOMS#CLEANLINESS phòng bẩn]" is a negative review with one complaint."""
    if isinstance(marked, Result):
        return marked
    if not marked or marked.isspace():
        return Result(marked, None, None, domain)
    remarks, opinions = [], {}
    for match in REMARK.finditer(marked, 2):
        sign, aspect, words = match.groups()
        start = len(REMARK.sub(r"\3", marked[2 : match.start()]))
        passage = (0.95, start, start + len(words), words)
        remarks.append(Remark(KINDS[sign], (aspect,) if aspect else (), *passage))
        if aspect and sign != "?":
            opinions.setdefault(aspect, Opinion(aspect, SIDES[KINDS[sign]], *passage))
    text, polarity = REMARK.sub(r"\3", marked[2:]), SIDES[KINDS[marked[0]]]
    rating = {"+": 4.8, "-": 1.5, "=": 3.0}[marked[0]]
    return Result(text, polarity, 0.95, domain, (*opinions.values(),), rating, 0.01, (*remarks,))


@pytest.fixture(scope="session")
def table():
    def table(reviews, columns=None, *, domain="hotel"):
        results = [result_of(review, domain) for review in reviews]
        texts = pl.Series([result.text for result in results], dtype=pl.String)
        frame = pl.DataFrame({"review": texts, **(columns or {})})
        return Results(frame, "review", result_columns(results))

    return table


@pytest.fixture(scope="session")
def found(table):
    def found(reviews, columns=None, *, domain="hotel", **options):
        return find(table(reviews, columns, domain=domain), Options(**options))

    return found


@pytest.fixture
def write(found, tmp_path):
    """Write a report, and give its path and notes."""

    def write(*arguments, lang="en", name="report.html", **options):
        return tmp_path / name, write_findings(found(*arguments, **options), tmp_path / name, lang)

    return write


@pytest.fixture
def visit(browser):
    """Open a page. A script error, a dialog or any request for another file fails the test."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(20_000)
    faults = []

    def visit(path):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda asked: asked.url.startswith(path.as_uri()) or faults.append(asked.url)
        )
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert not faults


@pytest.fixture
def show(write, visit):
    return lambda *arguments, **options: visit(write(*arguments, **options)[0])

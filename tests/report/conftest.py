"""Invented reviews with their results written out, so that tests know every right number."""

import re

import polars as pl
import pytest

from khenche import Opinion, Result
from khenche.columns import result_columns
from khenche.report import write_report
from khenche.tables.results import Results

SIGNS = {"+": "positive", "-": "negative", "=": "neutral"}
EVIDENCE = re.compile(r"\[([+=-])(\S+) (.*?)\]", re.DOTALL)


def result_of(marked, domain):
    """ "- Ôi [-ROOMS#CLEANLINESS phòng bẩn]" is a negative review with one opinion."""
    if isinstance(marked, Result):
        return marked
    if not marked or marked.isspace():
        return Result(marked, None, None, domain)
    opinions = []
    for match in EVIDENCE.finditer(marked, 2):
        sign, aspect, words = match.groups()
        start = len(EVIDENCE.sub(r"\3", marked[2 : match.start()]))
        opinions.append(Opinion(aspect, SIGNS[sign], 0.9, start, start + len(words), words))
    text = EVIDENCE.sub(r"\3", marked[2:])
    return Result(text, SIGNS[marked[0]], 0.9, domain, tuple(opinions), 3.0, 0.01)


@pytest.fixture
def write(tmp_path):
    """Write a report, and give its path and notes."""

    def write(reviews, columns=None, *, domain="hotel", lang="en", **options):
        results = [result_of(review, domain) for review in reviews]
        texts = pl.Series([result.text for result in results], dtype=pl.String)
        frame = pl.DataFrame({"review": texts, **(columns or {})})
        page = tmp_path / "report.html"
        table = Results(frame, "review", result_columns(results))
        return page, write_report(table, page, lang=lang, **options)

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
        page.on("request", lambda asked: asked.url == path.as_uri() or faults.append(asked.url))
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert not faults


@pytest.fixture
def show(write, visit):
    return lambda *arguments, **options: visit(write(*arguments, **options)[0])

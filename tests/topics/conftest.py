import re

import pytest

from khenche import Remark, Result
from khenche.topics import remark_frame

KINDS = {"+": "praise", "-": "complaint", "?": "request", "=": "neutral"}


@pytest.fixture
def marked():
    """Results from invented reviews, whose remarks are marked as `{-the [target] is bad}`."""

    def result(review):
        text, remarks = "", []
        for sign, inside, outside in re.findall(r"\{(.)(.*?)\}|([^{]+)", review):
            plain = re.sub(r"[\[\]]", "", inside)
            if sign:
                target = re.search(r"\[(.*)\]", inside)
                span = len(text), len(text) + len(plain)
                remarks.append(Remark(KINDS[sign], (), 1.0, *span, plain, target and target[1]))
            text += plain + outside
        return Result(text, None, None, "general", remarks=tuple(remarks))

    return lambda reviews: [result(review) for review in reviews]


@pytest.fixture
def remarks(marked):
    """The frame of remarks. A review with no marks is one complaint."""
    return lambda reviews: remark_frame(
        marked(review if "{" in review else f"{{-{review}}}" for review in reviews)
    )

from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from khenche import Opinion, Remark, Result
from khenche.display import printable
from khenche.schema import passages_as_remarks


def result_with(text, *spans):
    opinions = tuple(
        Opinion(f"ASPECT{number}", polarity, 0.9, start, end, text[start:end])
        for number, (polarity, start, end) in enumerate(spans)
    )
    return Result(
        text, "negative", 0.71, "hotel", opinions, 2.94, 0.01, passages_as_remarks(opinions)
    )


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.open, self.tags, self.review, self.marked = [], set(), "", []
        self.feed(result._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.open.append(dict(attributes))
        self.tags.add(tag)

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        if any("lang" in attributes for attributes in self.open):
            self.review += data
        if title := self.open[-1].get("title"):
            self.marked.append((data, title))


def test_a_result_prints_as_a_verdict_its_opinions_and_its_remarks():
    result = result_with("Phòng sạch, lễ tân cáu", ("positive", 0, 10), ("negative", 12, 22))
    assert str(result).splitlines() == [
        "negative 71% · domain hotel · predicted rating 2.9 · spam 1%",
        '  ASPECT0  positive   90%  "Phòng sạch"',
        '  ASPECT1  negative   90%  "lễ tân cáu"',
        "remarks",
        '           praise     90%  "Phòng sạch"',
        '           complaint  90%  "lễ tân cáu"',
    ]


def test_what_a_result_lacks_is_left_out():
    assert str(Result(None, None, None, "general")) == "blank review · domain general"
    baseline = Result("Pin yếu", None, None, "phone", (Opinion("BATTERY", "negative"),))
    assert str(baseline) == "no overall polarity · domain phone\n  BATTERY  negative"
    assert Page(baseline).review == "Pin yếu"


def test_a_review_cannot_steer_the_terminal():
    shown = str(result_with("tốt\x1b[2J\r\n\u202e\ud800!", ("positive", 0, 12)))
    assert shown.splitlines()[1].endswith('"tốt [2J    !"')


def test_a_remark_is_marked_and_listed_with_its_target():
    remark = Remark("request", ("SHIPPING",), 0.8, 5, 18, "mong giao sớm", "giao", 10, 14)
    result = Result("Shop mong giao sớm!", "negative", 0.7, "shop", remarks=(remark,))
    assert Page(result).marked == [("mong giao sớm", "request, SHIPPING")]
    assert str(result).splitlines()[-1] == '  giao  request    80%  "mong giao sớm"'


@given(st.data(), st.lists(st.sampled_from(["<script>", "&lt;", '"', "tốt ", "😀", "\x1b"])))
def test_the_notebook_shows_the_whole_review_as_text(data, pieces):
    text = "".join(pieces)
    offset = st.integers(0, len(text))
    cuts = sorted(data.draw(st.lists(offset, max_size=8)))
    spans = zip(cuts[::2], cuts[1::2], strict=False)
    page = Page(result_with(text, *[("positive", *span) for span in spans]))
    assert page.review == printable(text)
    assert page.tags <= {"div", "p", "mark", "strong", "table", "tr", "td", "span"}

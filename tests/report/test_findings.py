"""What is counted, and that the JSON, the terminal and the workbook say the same."""

import json
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

import khenche
from khenche import Opinion, Result
from khenche.findings import Collector, Options, find
from khenche.report.sheet import write_summary
from khenche.report.terminal import summary
from khenche.tables.results import Results
from khenche.tables.workbook import new_workbook

DIRTY = "- [-ROOMS#CLEANLINESS Phòng bẩn quá]"
KIND = "+ [+SERVICE#GENERAL Lễ tân dễ thương]"
GOOD = "+ [+ Tốt]"
LONG = [f"+ Ở đây {n} đêm, [+ phòng rộng rãi và bữa sáng ngon lắm]" for n in range(12)]
NAMED = {"Vệ sinh": ("bẩn",), "Thang máy": ("thang máy",)}


@pytest.mark.parametrize(
    ("reviews", "columns", "duplicates"),
    [
        ([LONG[0]] * 2, {}, 1),
        ([LONG[0]] * 2, {"id": [1, 2]}, 0),
        ([LONG[0]] * 2, {"date": ["2024-01-15", "2024-01-16"]}, 0),
        ([GOOD] * 2, {}, 0),
        ([GOOD] * 3, {"stars": [5, 5, 4]}, 0),
        ([GOOD] * 3, {"review_id": [7, 7, 8]}, 1),
        ([GOOD] * 13, {"date": [f"{day}/01/2024" for day in [1, *range(1, 13)]]}, 0),
        ([GOOD] * 13, {"at": [f"2024-01-15 09:{minute}" for minute in [10, *range(10, 22)]]}, 1),
        ([GOOD] * 13, {"who": list("AABCDEFGHIJKL")}, 1),
        ([*LONG, GOOD, GOOD], {"liked": [one[2:6] + one[6:11] for one in LONG] + ["Tốt"] * 2}, 0),
        ([*LONG, GOOD, GOOD] * 2, {}, 14),
        ([LONG[0]] * 2, {"source": ["jan.csv", "all.csv"]}, 1),
        ([None, None, GOOD], {"id": [1, 1, 2]}, 1),
        ([None] * 2, {}, 0),
        ([GOOD] * 2, {"stay": [timedelta(1)] * 2}, 0),
    ],
)
def test_a_review_exported_twice_counts_once(found, reviews, columns, duplicates):
    assert found(reviews, columns).counts.duplicate == duplicates


def test_files_that_are_compared_keep_their_own_copies(found):
    findings = found([LONG[0]] * 2, {"source": ["a.csv", "b.csv"]}, group_by="source")
    assert findings.counts.duplicate == 0


def test_an_aspects_bar_counts_reviews_and_a_request_is_blame(found):
    both = (
        "= [+SERVICE#GENERAL Lễ tân vui] [-SERVICE#GENERAL bảo vệ cộc] [-SERVICE#GENERAL bếp chậm]"
    )
    (aspect,) = found([both, KIND, "= [?SERVICE#GENERAL Mong dọn phòng sớm hơn]"]).aspects
    assert (aspect.tally.positive, aspect.tally.negative) == (2, 2)


def test_only_plain_one_sided_words_contradict_their_stars(found):
    reviews = [
        KIND,
        KIND + " nhưng đợi hai tiếng",
        KIND + ", [-ROOMS#CLEANLINESS phòng dơ]",
        DIRTY,
        DIRTY + ", [+SERVICE#GENERAL lễ tân vui]",
        "- Không có",
    ]
    high, low = found(reviews, {"stars": [1, 1, 1, 5, 5, 5]}).contradictions
    assert [(quote.row, quote.evidence) for quote in low.quotes] == [(0, "Lễ tân dễ thương")]
    assert high.remarks["row"].to_list() == [3]


def test_a_topic_has_its_stars_and_its_worst_group(found):
    columns = {"stars": [2] * 5 + [5] * 15, "hotel": ["Sen"] * 4 + ["Mai"] * 12 + ["Sen"] * 4}
    findings = found([DIRTY] * 5 + [KIND] * 15, columns, topics=NAMED, group_by="hotel")
    (topic,) = findings.topics_of("complaint")
    assert (topic.name, topic.stars) == ("Vệ sinh", (2, 5))
    assert (topic.most_in.group, topic.most_in.count, topic.most_in.total) == ("Sen", 4, 8)


def test_corrected_cells_decide_a_named_topics_reviews(table):
    cells = pl.DataFrame({"row": [1, 2], "name": "Vệ sinh", "polarity": "negative"})
    results = replace(table([DIRTY, DIRTY, KIND]), topics=cells)
    for named in (None, NAMED):
        topic = find(results, Options(topics=named)).topics[0]
        assert (topic.name, topic.kind, topic.rows.tolist()) == ("Vệ sinh", "complaint", [1, 2])
        assert [quote.row for quote in topic.quotes] == [1]


def test_a_named_topic_that_is_read_back_is_not_discovered_again(table):
    cells = pl.DataFrame({"row": range(10), "name": "Vệ sinh", "polarity": "negative"})
    results = table([DIRTY] * 9 + ["= [? Mong phòng đỡ bẩn]"])
    topics = find(replace(results, topics=cells)).topics
    assert [(one.name, one.kind, one.count) for one in topics] == [
        ("Vệ sinh", "complaint", 9),
        ("Vệ sinh", "request", 1),
    ]


def test_a_system_without_polarity_takes_the_side_of_most_opinions(found):
    result = Result("Đăng nhập mãi", None, None, "bank", (Opinion("LOG_IN", "negative"),))
    findings = found([result, Result("Xin chào", None, None, "bank"), " "])
    assert (findings.mood.negative, findings.mood.neutral, findings.counts.blank) == (1, 1, 1)


SPAM = Result("Nhận xu nhé", "negative", 0.9, "hotel", (), 3.0, 0.5)
MIXED = [
    *[DIRTY] * 3,
    None,
    SPAM,
    "- [-ROOMS#CLEANLINESS The room was dirty]",
    *[LONG[0]] * 2,
    "= [? Mong có thêm thang máy]",
    "- [- Ăn sáng xong cả nhà bị ngộ độc]",
    *[KIND] * 15,
]


def test_the_json_has_the_figures(write):
    path, _ = write(MIXED, name="report.json", topics=NAMED)
    figures = json.loads(path.read_text(encoding="utf-8"))
    counts = {"total": 25, "counted": 21, "blank": 1, "spam": 1, "foreign": 1, "duplicate": 1}
    assert figures["reviews"] == counts
    assert figures["polarity"] == {"positive": 16, "negative": 4, "neutral": 1}
    assert figures["topics"][:2] == [
        {"name": "Vệ sinh", "kind": "complaint", "rows": [0, 1, 2]},
        {"name": "Thang máy", "kind": "request", "rows": [8]},
    ]
    assert figures["alerts"] == [{"name": "ngộ độc", "rows": [9]}]
    assert figures["claims"] == []


def test_the_terminal_and_the_workbook_say_the_same(found, tmp_path):
    findings = found(MIXED, topics=NAMED)
    lines = [
        " ".join(line.replace("█", "").split()) for line in summary(findings, "en").split("\n")
    ]
    assert lines[0] == (
        "25 reviews: 16 positive (76%), 4 negative (19%), 1 neutral (5%), 1 blank, "
        "1 exported twice, 1 in another language, 1 likely spam"
    )
    assert {"3 Vệ sinh", "1 Thang máy", "3 Room cleanliness (ROOMS#CLEANLINESS)"} <= set(lines)
    with (tmp_path / "a.xlsx").open("wb") as file, new_workbook(file) as workbook:
        write_summary(workbook, workbook.add_worksheet(), findings, "en")
    cells = dict(pl.read_excel(tmp_path / "a.xlsx", has_header=False)[:, :2].iter_rows())
    names = ("Positive", "Exported twice", "Poisoning", "Vệ sinh", "Staff and service")
    assert [cells[name] for name in names] == ["16", "1", "1", "3", "15"]


@pytest.mark.parametrize("detailed", [True, False])
def test_chunks_give_the_counts_of_the_whole(table, detailed):
    whole = table(MIXED)
    collector = Collector(Options(), detailed=detailed)
    for start in range(0, len(MIXED), 7):
        collector.add(Results(whole.frame[start : start + 7], "review", whole.results[start:][:7]))
    chunked, direct = collector.findings(), find(whole)
    assert (chunked.counts, chunked.mood) == (direct.counts, direct.mood)
    assert [one.tally for one in chunked.aspects] == [one.tally for one in direct.aspects]
    rows = [[topic.rows.tolist() for topic in one.topics] for one in (chunked, direct)]
    assert rows[0] == (rows[1] if detailed else [])


def test_python_finds_the_reports_topics(analyzer):
    texts = [None, "The room was dirty", *["Phòng rất bẩn."] * 3]
    topics = khenche.find_topics(analyzer.analyze_many(texts, domain="hotel"), NAMED)
    assert [(topic.name, topic.rows) for topic in topics] == [("Vệ sinh", (2, 3, 4))]


def test_a_topic_is_quoted_first_where_its_name_is_borne_out(found):
    scattered = "- [- không gì để chê mà cứ trưa là dọn phòng một lần]"
    reviews = [scattered, "- [- cả tuần không dọn phòng]", "- [- không dọn phòng]"]
    [topic] = found(reviews).topics
    assert (topic.name, topic.quotes[0].evidence) == ("không dọn phòng", "cả tuần không dọn phòng")


def test_an_account_of_an_incident_is_quoted_before_a_bare_accusation(found):
    [alert] = found(["- Lừa đảo à?", "- Tôi bị lừa mất 5 triệu tiền cọc", "- Đồ lừa đảo"]).alerts
    assert [quote.row for quote in alert.quotes] == [1, 2, 0]

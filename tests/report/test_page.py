"""The page as a reader meets it, in a real browser."""

import unicodedata
from dataclasses import replace

import polars as pl
import pytest

from khenche import Opinion, Remark, Result
from khenche.comparisons import Comparison, Span
from khenche.comparisons.column import COMPARISONS_TYPE
from khenche.report import write_report
from khenche.tables.cells import as_json

DIRTY = "- [-ROOMS#CLEANLINESS Phòng bẩn quá]"
NOISY = "- [-ROOMS#COMFORT Phòng ồn cả đêm]"
CLEAN = "+ [+ROOMS#CLEANLINESS Phòng sạch sẽ]"
KIND = "+ [+SERVICE#GENERAL Lễ tân dễ thương]"
RUDE = "- [-SERVICE#GENERAL Lễ tân khó chịu]"
DEAR = "- [-HOTEL#PRICES Giá quá đắt]"
LIFT = "= [?FACILITIES#DESIGN&FEATURES Mong có thêm thang máy]"
NAMED = {"Dirt": ("bẩn",), "Reception": ("lễ tân",), "Lift": ("thang máy",)}


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def row(aspect):
    return f'[data-aspect="{aspect}"] > .row'


def collapse():
    """Sen's rooms turn dirty in June. Mai always has some rude staff."""
    sen = [KIND] * 105 + [DIRTY] * 15
    mai = ([KIND] * 15 + [RUDE] * 5) * 6
    dates = [f"15/{month}/2024" for month in range(1, 7) for _ in range(20)]
    return sen + mai, {"ngày": dates * 2, "hotel": ["Sen"] * 120 + ["Mai"] * 120}


def test_leads_with_alerts_and_with_topics_even_those_also_praised(show):
    poisoned = "- Ăn sáng xong [- cả nhà bị ngộ độc]"
    reviews = [DIRTY] * 12 + [KIND] * 71 + [RUDE] * 13 + [LIFT] * 3 + [poisoned]
    page = show(reviews, {"stars": [2] * 12 + [5] * 88}, topics=NAMED)
    assert texts(page, "#alerts :is(h3, blockquote)") == [
        "Poisoning 1",
        "Ăn sáng xong cả nhà bị ngộ độc",
    ]
    assert texts(page, "#to_fix li > div > a")[:2] == [
        "Reception 13 reviews · 13%",
        "Dirt 12 reviews · 12%",
    ]
    assert texts(page, "#to_fix .facts")[1] == "★ 2.0 in these reviews, 5.0 in the others"
    assert texts(page, "#requests li :is(h3, q)") == ["Lift", "Mong có thêm thang máy"]
    assert texts(page, "#strengths h3") == ["Reception"]
    assert "1 review has a complaint that fits no topic." in texts(page, "#topics .footnote")


def test_an_entity_counts_a_review_once_and_an_aspect_opens_into_its_topics(show):
    page = show([DIRTY, DIRTY + ". " + NOISY[2:], NOISY] + [CLEAN] * 9, topics=NAMED)
    assert texts(page, f"{row('ROOMS#')} :is(.bar, .net)") == ["3", "9", "+0.50"]
    assert not page.is_visible(row("ROOMS#CLEANLINESS"))
    page.click(f"{row('ROOMS#')} button")
    page.click(f"{row('ROOMS#CLEANLINESS')} button")
    page.click("#aspects .chips a:has-text('Dirt 2')")
    assert texts(page, "#list mark") == ["Phòng bẩn quá"] * 2


def test_quotes_leave_out_near_duplicates(show):
    same = ["Phòng rất bẩn và hôi", "phong rat ban va hoi", "Phòng rất bẩn và hôi lắm!"]
    page = show([f"- [-ROOMS#CLEANLINESS {words}]" for words in [*same, "Sàn đầy tóc"]])
    quotes = texts(page, "#aspects blockquote")
    assert len(quotes) == 2
    assert "Sàn đầy tóc" in quotes


def test_search_matches_whole_words_and_the_accents_that_were_typed(show):
    decomposed = unicodedata.normalize("NFD", "ỒN")
    page = show([NOISY, f"- 😡 {decomposed} quá", "+ Phòng ổn, còn lại ngon", "- Điều hoà hỏng"])
    for typed, hits in {
        "ồn": ["ồn", decomposed],
        "on": ["ồn", decomposed, "ổn"],
        "CA DEM": ["cả đêm"],
        "điều hòa": ["Điều hoà"],
        "😡": ["😡"],
        "phò": [],
    }.items():
        page.fill("[name=search]", typed)
        assert texts(page, "#list .hit") == hits
        assert page.inner_text("#found") == f"Reviews found: {len(hits)}"


def test_a_filter_survives_a_reload_and_focus_stays_in_view(show):
    page = show([DIRTY] * 25 + [KIND], topics=NAMED)
    page.click(f"{row('ROOMS#')} .bar.negative")
    page.fill("[name=search]", "bẩn")
    page.click("nav a >> nth=0")
    page.reload()
    assert texts(page, "#active li") == ["“bẩn”", "Rooms", "Negative"]
    assert page.inner_text("#found") == "Reviews found: 25"
    for button, focused in (("#more", "#list li:nth-child(21)"), ("#clear", "#clear")):
        page.press(button, "Enter")
        box = page.locator(f"{focused}:focus-visible").bounding_box()
        assert 0 <= box["y"] < page.viewport_size["height"]
    assert page.reload() and page.inner_text("#found") == "Reviews found: 26"


def test_evidence_is_marked_after_emoji_and_combining_accents(show):
    page = show(
        ["- 😡😡 O\u0302i 👨‍👩‍👧\r\n[-ROOMS#CLEANLINESS phòng bẩn] 🤢 [+SERVICE#GENERAL vui vẻ]."]
    )
    assert texts(page, "#list mark.negative") == ["phòng bẩn"]
    assert texts(page, "#list mark.positive") == ["vui vẻ"]


def test_what_is_set_aside_is_counted_apart(show):
    blamed = (Opinion("SERVICE#GENERAL", "negative"),)
    spam = Result("Nhận xu nhé", "negative", 0.9, "hotel", blamed, 3.0, 0.5)
    brief = Result("Giao nhanh", "positive", 0.9, "hotel", (), 5.0, 0.49)
    english = "- [-SERVICE#GENERAL The staff were very rude]"
    reviews = [KIND, KIND, None, " ", english, spam, brief, "+ 👍", "+ phong dep lam"]
    page = show(reviews, {"id": [0, *range(8)]})
    assert texts(page, ".tiles b") == ["1", "2", "1", "1"]
    assert "Not counted: 1 exported twice, 2 blank" in texts(page, "#mood .aside")[0]
    assert texts(page, "#mood b") == ["0", "0", "4"]
    assert texts(page, f"{row('SERVICE#GENERAL')} .bar") == ["0", "1"]
    page.click("#foreign")
    assert texts(page, "#list .text") == ["The staff were very rude"]


@pytest.mark.parametrize("stars", [[5, 4, 3, 2, 5], ["10", "8,0", "7", "4", "9"]])
def test_stars_that_contradict_the_text(show, stars):
    page = show([DIRTY, NOISY, RUDE, KIND, CLEAN], {"rating": stars})
    assert texts(page, "#contradictions h3 b") == ["2", "1"]
    assert texts(page, "#stars-low mark") == ["Lễ tân dễ thương"]
    page.click("#stars-low a")
    assert texts(page, "#list .text") == ["Lễ tân dễ thương"]


def test_a_collapse_is_named_ranked_first_and_charted(show):
    page = show(*collapse(), group_by="hotel", topics=NAMED)
    first = texts(page, ".summary li")[0]
    assert "“Sen” is getting worse: since 1 Jun 2024, 75% of its reviews are negative" in first
    assert "“Room cleanliness” rose from 0% to 75%" in first
    assert texts(page, "#groups tbody :is(th, .change, .complaints)") == [
        *("Sen", "▲ Negative: 0% to 75% since 1 Jun 2024", "Dirt 15"),
        *("Mai", "No clear change", "Reception 30"),
    ]
    page.click("#groups .change.negative a")
    assert texts(page, "#numbers tbody tr:last-child > *") == ["Jun 2024", "20", "15", "0", "5"]
    page.select_option("#chart-choice [name=subject]", "SERVICE#GENERAL")
    assert texts(page, "#numbers tbody tr:last-child > *") == ["Jun 2024", "20", "0", "0", "5"]
    page.hover("#chart .u-over", position={"x": 20, "y": 20})
    page.wait_for_selector(".tooltip")
    assert texts(page, ".tooltip") == ["Jan 2024 Reviews: 20 Blame: 0 (0%) Praise: 20 (100%)"]


@pytest.mark.parametrize("read_back", [False, True])
def test_rivals_are_listed_with_who_wins(table, tmp_path, visit, read_back):
    text = "Hoa Mai rẻ hơn"
    subject, predicate = Span(0, 7, "Hoa Mai"), Span(8, 14, "rẻ hơn")
    compared = Comparison(None, subject, None, predicate, "COM-", 0, 14, text).to_dict()
    column = pl.Series("comparisons", [[], [compared], [compared]], COMPARISONS_TYPE)
    results = table([KIND, f"- {text}", f"- {text}"])
    results = replace(results, comparisons=as_json(column) if read_back else column)
    write_report(results, tmp_path / "a.html", lang="en")
    page = visit(tmp_path / "a.html")
    assert texts(page, "#rivals .row") == ["Hoa Mai Worse 2 2 reviews"]
    page.click("#rivals a")
    assert texts(page, "#list mark") == [text] * 2


def test_the_main_path_in_firefox(write, firefox):
    firefox.navigate(write(*collapse(), group_by="hotel", topics=NAMED)[0].as_uri())
    assert firefox.find("#chart canvas")
    firefox.find("#to_fix a h3", "Dirt").click()
    firefox.find("[name=search]").send_keys("ban")
    firefox.refresh()
    assert firefox.find("#found").text == "Reviews found: 15"
    assert firefox.find("#list .hit").text == "bẩn"


def test_a_few_dated_reviews_prove_no_trend(show):
    page = show([KIND] * 4 + [DIRTY] * 4, {"date": ["2024-01-15"] * 4 + ["2024-06-15"] * 4})
    assert page.inner_text("#trend .lead") == "There are too few dated reviews to tell."


def test_a_stray_year_does_not_flatten_the_trend(show):
    dates = [f"2024-{month}-{day}" for month in range(1, 13) for day in range(1, 29, 2)]
    page = show([KIND] * 169, {"date": [*dates, "2002-04-01"]})
    assert texts(page, "#trend tbody th")[:3] == ["Apr 2002", "Jan 2024", "Feb 2024"]


def test_small_groups_are_shown_but_not_ranked(show):
    hotels = ["Sen"] * 19 + [" sen "] + ["Mai"] * 12 + ["Cúc"] * 3 + [None]
    page = show([KIND] * 20 + [DIRTY] * 15 + [KIND], {"hotel": hotels}, group_by="hotel")
    assert texts(page, "#groups > table tbody :is(th, .count)") == ["Mai", "12", "Sen", "20"]
    assert texts(page, "#groups details tbody th") == ["(not given)", "Cúc"]
    assert "“Mai” stands out" in page.inner_text(".summary")
    page.click("#groups a:text-is('Cúc')")
    assert page.inner_text("#found") == "Reviews found: 3"


def test_nothing_from_the_file_becomes_markup(show):
    markup = """</script><!--<img src=x onerror=alert(1)>"'><b id=made>{{7*7}} {count} &amp;"""
    words = f"Phòng ở đây rất tệ {markup} thật sự tệ lắm ạ"
    remark = Remark("complaint", (markup,), 0.9, 0, len(words), words)
    page = show(
        [Result(words, "negative", 0.9, markup, remarks=(remark,))] * 12,
        {
            "id": range(12),
            markup: [markup] * 12,
            f"date{markup}": [markup] + ["2024-01-15"] * 5 + ["2024-02-15"] * 6,
            f"stars{markup}": ["5"] * 12,
        },
        group_by=markup,
        topics={markup: ("phòng",)},
        alerts={markup: ("rất tệ",)},
    )
    page.click(".bar.negative")
    assert page.locator("#made, img").count() == 0
    assert texts(page, "#list .text") == [words] * 12
    assert texts(page, "#groups tbody th") == texts(page, "#to_fix h3") == [markup]


def test_complaints_that_form_no_topic_are_still_quoted(show):
    page = show(["- [- Ứng dụng hay bị lỗi đăng nhập]", "+ Tốt"], domain="general")
    assert texts(page, "#to_fix q") == ["Ứng dụng hay bị lỗi đăng nhập"]
    assert page.locator("#aspects").count() == 0


def test_a_system_with_its_own_aspects_and_no_evidence_or_polarity(show):
    result = Result("Đăng nhập mãi", None, None, "bank", (Opinion("LOG_IN", "negative"),))
    page = show([result] * 10)
    assert texts(page, "#to_fix h3") == ["Log in"]
    assert texts(page, "#mood b") == ["10", "0", "0"]
    assert page.locator("#list li").count() == 10


@pytest.mark.parametrize(
    ("reviews", "headline"),
    [
        ([], "Không có đánh giá nào để phân tích"),
        ([None, ""], "Không có đánh giá nào để phân tích"),
        ([DIRTY], "Chưa đủ đánh giá để kết luận"),
        (["= [=ROOMS#GENERAL Phòng tạm]"] * 10, "Phần lớn đánh giá không khen, không chê"),
        ([KIND] * 10, "Phần lớn khách hàng hài lòng"),
    ],
)
def test_the_headline_fits_even_the_barest_file(show, reviews, headline):
    cells = {"date": "2024-01-15", "stars": "5", "hotel": "Sen"}
    columns = {name: [cell] * len(reviews) for name, cell in cells.items()}
    assert show(reviews, columns, lang="vi", group_by="hotel").inner_text("h1") == headline


def test_fits_a_phone_goes_dark_and_prints_every_group(show):
    hotels = [f"{'Khách sạn rất dài ' * 6}{'x' * 80} {number}" for number in range(30)]
    columns = {"date": ["2024-01-15", "2024-06-15"] * 150, "hotel": hotels * 10, "id": range(300)}
    page = show([DIRTY, "+ " + "đẹp" * 200] * 150, columns, group_by="hotel", lang="vi")
    page.set_viewport_size({"width": 340, "height": 700})
    page.click("#groups tbody th a")
    page.wait_for_function("document.documentElement.scrollWidth <= 340")
    assert texts(page, "#active li") == [hotels[0]]
    paper = "getComputedStyle(document.body).backgroundColor"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) == "rgb(18, 23, 30)"
    page.emulate_media(media="print")
    assert page.evaluate(paper) == "rgb(255, 255, 255)"
    assert sorted(texts(page, "#groups tbody th:visible")) == sorted(hotels)
    assert page.is_visible(row("ROOMS#CLEANLINESS"))
    assert not page.is_visible("#filters")


def test_a_large_file_counts_every_review_and_lists_a_sample(write, visit):
    long = KIND + ", phòng ở được" * 50
    path, _ = write([long] * 6_000 + [DEAR], {"id": range(6_001)})
    page = visit(path)
    assert path.stat().st_size < 10_000_000
    assert "of the 6,001 reviews" in page.inner_text("#sample")
    page.click(f"{row('SERVICE#GENERAL')} .bar.positive")
    assert page.inner_text("#found").startswith("Reviews found: 6,000, of which the sample holds")
    page.click(f"{row('HOTEL#')} .bar.negative")
    assert texts(page, "#list .text") == ["Giá quá đắt"]

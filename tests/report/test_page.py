"""The page as a reader meets it, in a real browser."""

import pytest

from khenche import Opinion, Result

DIRTY = "- [-ROOMS#CLEANLINESS Phòng bẩn quá]"
NOISY = "- [-ROOMS#COMFORT Phòng ồn cả đêm]"
CLEAN = "+ [+ROOMS#CLEANLINESS Phòng sạch sẽ]"
KIND = "+ [+SERVICE#GENERAL Lễ tân dễ thương]"
RUDE = "- [-SERVICE#GENERAL Lễ tân khó chịu]"
DEAR = "- [-HOTEL#PRICES Giá quá đắt]"
AWFUL = "- [-HOTEL#GENERAL Khách sạn tệ]"


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def row(aspect):
    return f'[data-aspect="{aspect}"] > .row'


def test_findings_rank_what_can_be_acted_on_and_trusted(show):
    page = show([DIRTY] * 12 + [NOISY] * 10 + [DEAR] * 9 + [AWFUL] * 20 + [KIND] * 90 + [RUDE] * 13)
    assert texts(page, "#to_fix li > a") == ["Room cleanliness", "Room comfort"]
    assert texts(page, "#strengths li > a") == ["Staff and service"]
    assert "Of 154 reviews analysed, 58% are positive and 42% negative" in page.inner_text(
        ".summary"
    )
    assert "most complaints (13), but far more praise (90)" in page.inner_text(".summary")
    assert "uncertain" in page.text_content(row("HOTEL#PRICES"))


def test_an_entity_sums_its_aspects_and_opens_on_a_click(show):
    page = show([DIRTY] * 2 + [NOISY] + [CLEAN] * 9)
    assert texts(page, f"{row('ROOMS#')} :is(.bar, .net)") == ["3", "9", "+0.50"]
    assert not page.is_visible(row("ROOMS#COMFORT"))
    page.click(f"{row('ROOMS#')} button")
    page.click(f"{row('ROOMS#COMFORT')} button")
    assert page.locator("blockquote:visible").all_inner_texts() == ["Phòng ồn cả đêm"]


def test_quotes_leave_out_near_duplicates(show):
    same = ["Phòng rất bẩn và hôi", "phong rat ban va hoi", "Phòng rất bẩn và hôi lắm!"]
    page = show([f"- [-ROOMS#CLEANLINESS {words}]" for words in [*same, "Sàn đầy tóc"]])
    quotes = texts(page, "#aspects blockquote")
    assert len(quotes) == 2
    assert "Sàn đầy tóc" in quotes


def test_a_bar_filters_the_reviews_and_search_ignores_accents(show):
    page = show([DIRTY, NOISY, CLEAN, KIND])
    page.click(f"{row('ROOMS#')} .bar.negative")
    assert texts(page, "#list .text") == ["Phòng bẩn quá", "Phòng ồn cả đêm"]
    page.fill("[name=search]", "CA DEM")
    assert texts(page, "#list .text") == ["Phòng ồn cả đêm"]
    page.click("#clear")
    assert page.inner_text("#found") == "Reviews found: 4"


def test_evidence_is_marked_after_emoji_and_combining_accents(show):
    page = show(
        ["- 😡😡 O\u0302i 👨‍👩‍👧\r\n[-ROOMS#CLEANLINESS phòng bẩn] 🤢 [+SERVICE#GENERAL vui vẻ]."]
    )
    assert texts(page, "#list mark.negative") == ["phòng bẩn"]
    assert texts(page, "#list mark.positive") == ["vui vẻ"]


def test_overlapping_evidence_loses_no_text(show):
    text = "Phòng rộng mà bẩn"
    wide = Opinion("ROOMS#DESIGN&FEATURES", "positive", 0.9, 0, 10, text[:10])
    dirty = Opinion("ROOMS#CLEANLINESS", "negative", 0.9, 0, 17, text)
    page = show([Result(text, "negative", 0.9, "hotel", (dirty, wide))])
    assert texts(page, "#list .text") == [text]
    assert texts(page, "#list mark") == ["Phòng rộng", "mà bẩn"]


def test_blank_foreign_and_spam_are_counted_apart(show):
    blamed = (Opinion("SERVICE#GENERAL", "negative"),)
    spam = Result("Nhận xu nhé", "negative", 0.9, "hotel", blamed, 3.0, 0.9)
    brief = Result("Giao nhanh", "positive", 0.9, "hotel", (), 5.0, 0.89)
    english = "- [-SERVICE#GENERAL The staff were very rude]"
    page = show([KIND, None, " ", english, spam, brief, "+ 👍", "+ phong dep lam"])
    assert texts(page, ".tiles b") == ["2", "1", "1"]
    assert texts(page, "#mood b") == ["0", "0", "4"]
    assert texts(page, f"{row('SERVICE#GENERAL')} .bar") == ["0", "1"]
    page.click("#foreign")
    assert texts(page, "#list .text") == ["The staff were very rude"]


@pytest.mark.parametrize("stars", [[5, 4, 3, 2, 5], ["10", "8,0", "7", "4", "9"]])
def test_stars_that_contradict_the_text(show, stars):
    page = show([DIRTY, NOISY, RUDE, KIND, CLEAN], {"rating": stars})
    assert texts(page, "#mismatches h3 b") == ["2", "1"]
    page.click("#mismatch-low .read")
    assert texts(page, "#list .text") == ["Lễ tân dễ thương"]


def test_the_trend_says_that_it_is_getting_worse(show):
    dates = [f"15/{month}/2024" for month in (1, 2, 3) for _ in range(20)]
    page = show([KIND] * 38 + [DIRTY] * 17 + [KIND] * 5, {"ngày": dates})
    assert "since 1 Mar 2024, 75% of reviews are negative, up from 5%" in page.inner_text(
        ".summary"
    )
    assert "“Room cleanliness” rose from 5% to 75%" in page.inner_text(".summary")
    assert texts(page, "#trend tbody th") == ["Jan 2024", "Feb 2024", "Mar 2024"]
    assert texts(page, "#trend tbody .net") == ["+1.00", "+0.80", "−0.50"]
    page.select_option("#trend-aspect", "SERVICE#GENERAL")
    page.hover("#chart .u-over")
    page.wait_for_selector(".tooltip")
    assert texts(page, ".tooltip") == ["Feb 2024 Reviews: 20 Blame: 0 (0%) Praise: 18 (90%)"]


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
    opinion = Opinion(markup, "negative", 0.9, 0, len(words), words)
    page = show(
        [Result(words, "negative", 0.9, markup, (opinion,))] * 12,
        {
            markup: [markup] * 12,
            f"date{markup}": [markup] + ["2024-01-15"] * 5 + ["2024-02-15"] * 6,
            f"stars{markup}": ["5"] * 12,
        },
        group_by=markup,
    )
    page.click(".bar.negative")
    assert page.locator("#made, img").count() == 0
    assert texts(page, "#list .text") == [words] * 12
    assert texts(page, "#groups tbody th") == [markup]


def test_a_domain_without_aspects_still_has_voices(show):
    page = show(
        ["- Ứng dụng hay bị lỗi đăng nhập", "- Lại lỗi đăng nhập", "+ Tốt"], domain="general"
    )
    assert texts(page, "#voices .phrases a") == ["lỗi đăng nhập 2"]
    assert page.locator("#aspects, #to_fix").count() == 0


def test_a_system_with_its_own_aspects_and_no_evidence_or_polarity(show):
    result = Result(
        "Đăng nhập mãi không được", None, None, "bank", (Opinion("LOG_IN", "negative"),)
    )
    page = show([result] * 10)
    assert texts(page, "#to_fix li :is(a, q)") == ["Log in", "Đăng nhập mãi không được"]
    assert texts(page, ".tiles a") == ["0 Blank", "0 In another language"]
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


def test_fits_a_phone_and_prints_the_aspects_open(show):
    columns = {"date": ["2024-01-15", "2024-06-15"] * 10, "hotel": ["x" * 200] * 20}
    page = show([DIRTY, "+ " + "đẹp" * 200] * 10, columns, group_by="hotel", lang="vi")
    page.set_viewport_size({"width": 340, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 340")
    page.emulate_media(media="print")
    assert page.is_visible(row("ROOMS#CLEANLINESS"))
    assert not page.is_visible("#filters")


def test_a_large_file_counts_every_review_and_lists_a_sample(write, visit):
    long = KIND + ", phòng ở được" * 40
    path, _ = write([long] * 20_000 + [DEAR])
    page = visit(path)
    assert path.stat().st_size < 10_000_000
    assert texts(page, f"{row('SERVICE#GENERAL')} .bar") == ["0", "20,000"]
    assert "of the 20,001 reviews" in page.inner_text("#sample")
    assert page.locator("#list li").count() == 20
    page.click(f"{row('HOTEL#')} .bar.negative")
    assert texts(page, "#list .text") == ["Giá quá đắt"]

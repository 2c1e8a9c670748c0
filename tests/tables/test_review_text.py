"""The text that is analysed: all of the customer's words, and only if they can be read."""

import html
import json

import polars as pl
import pytest

from khenche import KhencheError
from khenche.tables.reading import load_table
from khenche.tables.review_text import find_reviews
from khenche.tables.source import ReadOptions

PRAISE = ["Phòng sạch sẽ, nhân viên thân thiện.", "Bữa sáng ngon, vị trí rất tiện.", "Hồ bơi đẹp"]
BLAME = ["Cách âm kém, ồn cả đêm", "Wifi yếu", "Giá hơi cao"]
REPLIES = [
    "Dạ cảm ơn anh chị đã tin tưởng và ủng hộ, chúc anh chị một ngày vui vẻ ạ.",
    "Khách sạn rất xin lỗi về trải nghiệm chưa tốt, mong được phục vụ lần sau.",
    "Cảm ơn quý khách đã dành thời gian đánh giá, chúng tôi sẽ cố gắng hơn nữa.",
]


def texts(path, **options):
    table = load_table(path, ReadOptions(**options))
    return find_reviews(table, options.get("columns", ())).of(table.frame).to_list()


def as_rows(columns):
    return [list(columns), *zip(*columns.values(), strict=True)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Positive review", "Negative review"),
        ("likedText", "dislikedText"),
        ("pros", "cons"),
        ("Ưu điểm", "Nhược điểm"),
        ("Đánh giá tích cực", "Đánh giá tiêu cực"),
        ("Bạn thích điều gì?", "Bạn góp ý gì?"),
        ("Điều gì làm bạn hài lòng nhất?", "Chúng tôi cần cải thiện điểm nào?"),
        ("Vì sao bạn cho điểm như vậy?", "Ý kiến khác"),
        ("What went well?", "What could be better?"),
        ("Nhận xét", "Kiến nghị"),
        ("Nhận xét về phòng", "Nhận xét về nhân viên"),
        ("Góp ý cho nhân viên", "Góp ý về loại phòng"),
        ("Điểm tốt", "Điểm xấu"),
        ("3. Điều bạn ấn tượng nhất", "4. Điều cần khắc phục"),
        ("Câu trả lời 1", "Câu trả lời 2"),
        ("Nhận xét chung", "Mô tả vấn đề gặp phải"),
    ],
)
def test_all_of_the_customers_columns_are_read(save, first, second):
    columns = {
        "Review title": ["Một kỳ nghỉ rất tốt", "Không có gì để chê", "Sẽ quay lại"],
        "Bạn có hài lòng không?": ["Rất hài lòng", "Hài lòng", "Không hài lòng"],
        "Bạn biết đến chúng tôi qua đâu?": ["Bạn bè giới thiệu", "Facebook", "Đi ngang qua"],
        "Bạn sẽ quay lại chứ?": ["Có", "Không", "Chưa biết"],
        "Nội dung bài viết": ["Khai trương, giảm giá rất sốc", "Món mới rất ngon", "Không bỏ lỡ"],
        first: PRAISE,
        second: [*BLAME[:2], ""],
        "Property reply": REPLIES,
    }
    expected = [f"{PRAISE[0]}\n{BLAME[0]}", f"{PRAISE[1]}\n{BLAME[1]}", PRAISE[2]]
    assert texts(save(as_rows(columns))) == expected


@pytest.mark.parametrize("review", ["Đánh giá của người mua", "caption", "Phản hồi của khách"])
@pytest.mark.parametrize("reply", ["Phản hồi", "Nội dung", "responseFromOwnerText", "extra"])
def test_a_sellers_reply_is_never_read(save, review, reply):
    assert texts(save(as_rows({reply: REPLIES, review: BLAME}))) == BLAME


@pytest.mark.parametrize(
    "reply", ["Phản hồi từ Tiki", "Bình luận của shop", "merchant_feedback", "Host comment"]
)
def test_a_reply_in_no_stock_words_is_never_read(save, reply):
    replies = ["Bên mình sẽ kiểm tra lại nhé", "Rất mong được thông cảm", "Sẽ đổi trả miễn phí"]
    assert texts(save(as_rows({reply: replies, "Nội dung đánh giá": BLAME}))) == BLAME


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("originalText", ["Very dirty room", "", ""]),
        ("hotel_text", ["Khách sạn rất đẹp, gần biển"] * 3),
        ("Đánh giá", ["5 sao", "1 sao", "2 sao"]),
        ("isLiked", ["true", "false", "true"]),
    ],
)
def test_a_neighbour_with_a_reviews_word_in_its_name_is_not_read(save, name, cells):
    assert texts(save(as_rows({name: cells, "review": BLAME}))) == BLAME


def test_one_side_is_not_read_alone_beside_unexplained_opinions(save):
    with pytest.raises(KhencheError, match="'Liked', 'Q2'"):
        texts(save(as_rows({"Liked": PRAISE, "Q2": BLAME})))


def test_a_places_reviews_in_one_row_are_not_one_review(save):
    with pytest.raises(KhencheError, match="several reviews in a row"):
        texts(save(as_rows({"id": "123", "reviews/0/text": PRAISE, "reviews/1/text": BLAME})))


def place(texts, key="reviews", about="description"):
    reviews = [{"text": text, "rating": 3} for text in texts]
    return {about: "Khách sạn rất đẹp, nằm gần biển và không xa chợ", key: reviews}


@pytest.mark.parametrize(
    "document",
    [
        {"Hoa Mai": place(PRAISE), "Sen": place(BLAME)},
        {"Hoa Mai": [{"text": one} for one in PRAISE], "Sen": [{"text": one} for one in BLAME]},
        {f"r{index}": {"text": text} for index, text in enumerate(PRAISE + BLAME)},
        {"hotels": [{"name": "Sen", "branches": [place(PRAISE), place(BLAME)]}]},
        {"data": {"reviews": {"edges": [{"node": {"text": one}} for one in PRAISE + BLAME]}}},
        [place(PRAISE, "opinions"), place(BLAME, "opinions")],
        [place(PRAISE, "comments", "content"), place(BLAME, "comments", "content")],
        [*[place([])] * 300, place(PRAISE + BLAME)],
        [{"review": {"pros": text}} for text in PRAISE + BLAME],
    ],
)
def test_reviews_are_found_however_they_are_nested(save, document):
    assert texts(save(json.dumps(document), "a.json")) == PRAISE + BLAME


def test_reviews_nested_in_parquet_are_rows(tmp_path):
    pl.DataFrame([place(PRAISE), place(BLAME)]).write_parquet(path := tmp_path / "a.parquet")
    assert texts(path) == PRAISE + BLAME


HEADER = ["STT", "Khách", "Nội dung", "Số sao"]
ROWS = [[number, "An", text, 4] for number, text in enumerate(PRAISE + BLAME, 1)]


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, ["", "", "Điểm TB", 4]],
        [*ROWS, ["TỔNG SỐ Ý KIẾN", "", 6], ["Ghi chú: số liệu lấy từ phiếu góp ý tại quầy"]],
        [*ROWS, ["", "", "Huế, 03/04/2025"], ["", "Kế toán", "Giám đốc"], ["", "Hoa", "Nam"]],
        [*ROWS[:3], ["", "", "Tổng chi nhánh 1", 3], *ROWS[3:]],
        [["No.", "Customer", "Review", "Stars"], *ROWS],
        [["", "", "Open-Ended Response", "Response"], *ROWS],
    ],
)
def test_totals_signatures_and_more_header_are_no_reviews(save_workbook, rows):
    assert texts(save_workbook(Sheet=[HEADER, *rows])) == PRAISE + BLAME


def test_a_review_that_starts_like_a_total_stays(save):
    rows = [HEADER, *ROWS, [7, "An", "Tổng số tiền bị tính sai", ""]]
    assert texts(save(rows))[-1] == rows[-1][2]


def test_praise_and_blame_under_one_header_are_both_read(save):
    rows = [["STT", "Ý kiến", "", "Sao"], ["", "Khen", "Chê", ""]]
    rows += [[n, PRAISE[n], BLAME[n], 5 - n] for n in range(3)]
    assert texts(save(rows)) == [f"{PRAISE[n]}\n{BLAME[n]}" for n in range(3)]


def test_a_sheet_may_call_its_reviews_otherwise(save_workbook):
    path = save_workbook(
        T1=[HEADER, *ROWS[:3]],
        T2=[["STT", "Khách", "Nhận xét", "Số sao"], *ROWS[3:5]],
        Agoda=[["Review", "Stars"], [BLAME[2], 3]],
        Plan=[["STT", "Nội dung"], [1, "Cần sửa thang máy"]],
    )
    assert texts(path) == PRAISE + BLAME


def test_a_disliked_thing_is_blamed_and_no_answer_is_left_out(save, analyzer):
    cells = ["Bữa sáng", "Không có", "Ko có gì ạ.", "Mọi thứ hoàn hảo", "Wifi yếu"]
    found = texts(save(as_rows({"Liked": [PRAISE[2]] * 5, "Disliked": cells})))
    disliked = [text.partition("\n")[2] for text in found]
    assert disliked == ["Không thích bữa sáng", "", "", *cells[3:]]
    assert analyzer.analyze(found[0], domain="hotel").mixed


def test_feedback_is_the_customers_unless_they_have_another_column(save):
    assert texts(save(as_rows({"id": "123", "Phản hồi": BLAME}))) == BLAME
    handled = ["Đã gọi lại cho khách", "Đã báo kỹ thuật", "Không liên lạc được"]
    assert texts(save(as_rows({"Nhận xét": BLAME, "Phản hồi": handled}))) == BLAME


def test_a_copy_of_the_review_is_not_read_twice(save):
    copies = [text.lower().replace(" ", "_", 1) for text in PRAISE]
    assert texts(save(as_rows({"review": PRAISE, "review_clean": copies}))) == PRAISE


def test_columns_that_no_header_explains_are_left_to_the_user(save):
    path = save(as_rows({"id": "123", "Q1": [text * 3 for text in PRAISE], "Q2": BLAME}))
    with pytest.raises(KhencheError) as refusal:
        texts(path)
    assert (refusal.value.code, refusal.value.values["choices"]) == (
        "unclear_review_column",
        ["Q1", "Q2"],
    )
    assert texts(path, columns=("q2",)) == BLAME


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_nested_reviews_are_rows_with_their_places_fields(save, name):
    places = [
        {"title": title, "description": "Khách sạn rất đẹp, gần biển", "user_reviews": reviews}
        for title, reviews in [
            ("Mới mở", []),
            ("Hoa Mai", [{"rating": 5}, *({"description": text} for text in PRAISE)]),
            ("Sen", [{"description": "UNKNOWN"}]),
        ]
    ]
    path = save(
        json.dumps(places) if name == "a.json" else "\n".join(map(json.dumps, places)), name
    )
    assert texts(path) == ["", *PRAISE, ""]
    assert load_table(path).frame["title"].to_list() == ["Hoa Mai"] * 4 + ["Sen"]


def test_the_comments_under_a_review_are_not_reviews(save):
    records = [{"content": text, "comments": [{"content": REPLIES[0]}]} for text in BLAME]
    assert texts(save(json.dumps(records), "a.json")) == BLAME


def test_label_studios_text_is_found(save):
    tasks = [{"file_upload": "a1-mau-danh-gia.csv", "data": {"text": text}} for text in BLAME]
    assert texts(save(json.dumps(tasks), "a.json")) == BLAME


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("(Translated by Google) Dirty room\n\n(Original)\nPhòng bẩn", "Phòng bẩn"),
        ("Phòng bẩn\n\n(Translated by Google)\nDirty room", "Phòng bẩn"),
        ("(Bản dịch của Google) Phòng bẩn (Bản gốc) Dirty room", "Dirty room"),
        ("Ph&ograve;ng b&#7849;n<br>&lt;3 B&B;", "Phòng bẩn\n<3 B&B;"),
        ("(Đã dịch bởi Google) Dirty room (Bản gốc) Phòng bẩn", "Phòng bẩn"),
        ('<span class="a">Phòng bẩn</span>', "Phòng bẩn"),
        ("#N/A", ""),
        *((filler, "") for filler in (".", "-", " . . .", "…", "—", "___", "./.")),
        ("-_-<br>", "-_-\n"),
        ("Khách này không để lại bình luận.", ""),
        ("Kha\u0301ch kho\u0302ng vie\u0302\u0301t nha\u0323\u0302n xe\u0301t", ""),
        ("(Không có lời bình nào cho đánh giá này)", ""),
        ("Người dùng này không viết bài đánh giá mà chỉ để lại điểm xếp hạng.", ""),
        ("This guest didn't leave a comment.", ""),
        (
            "Khách không để lại đánh giá thì bị gọi điện&nbsp;mãi",
            "Khách không để lại đánh giá thì bị gọi điện\xa0mãi",
        ),
    ],
)
def test_what_the_site_added_is_taken_out(save, cell, expected):
    table = load_table(save([["review"], [cell], ["Ồn"]]))
    text = find_reviews(table)
    assert (text.column, text.of(table.frame).to_list()) == ("text", [expected, "Ồn"])


@pytest.mark.parametrize(
    "garble",
    [
        lambda text: text.encode().decode("cp1252", "replace"),
        lambda text: text.encode().decode("mac_roman"),
        lambda text: text.encode().decode("cp437"),
        lambda text: text.encode("cp1258", "replace").decode("cp1258"),
        lambda text: text.encode("unicode_escape").decode(),
        lambda text: html.escape(text.encode("ascii", "xmlcharrefreplace").decode()),
        lambda _: "Phoøng baån, nhaân vieân thoâ loã, raát thaát voïng",
        lambda text: text.encode().decode("cp874", "replace"),
        lambda _: "PhoÌng saòch seÞ, nhân viên thân thiêòn",
        lambda _: "Phòng s<U+1EA1>ch s<U+1EBD>, thân thi<U+1EC7>n",
        lambda _: "Phßng bÈn, nh©n viªn th« lç",
    ],
)
def test_garbled_text_is_never_analysed(save, garble):
    with pytest.raises(KhencheError, match=r"row \d: the reviews do not read as words.*Export"):
        texts(save(as_rows({"review": map(garble, PRAISE)})))
    table = load_table(save(as_rows({"review": [*BLAME * 3, garble(PRAISE[0])]})))
    text = find_reviews(table)
    assert text.of(table.frame).to_list() == [*BLAME * 3, None]
    assert any("row 11" in note for note in text.notes)


def test_other_languages_and_odd_typing_are_not_garbled(save):
    reviews = [
        "Schönes Hotel, gutes Frühstück, sehr schön",
        "Çok güzel otel, çalışanlar güler yüzlü",
        "Très agréable séjour, ça plaît",
        "房间很干净，wifi很快",
        "Отличный отель",
        "Sao vậy?hàng lỗi??? phòng 20m² nóng 35°C",
    ]
    assert texts(save(as_rows({"review": reviews}))) == reviews

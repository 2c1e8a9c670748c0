import polars as pl
import pytest

from khenche import KhencheError
from khenche.tables.column_names import find_column
from khenche.tables.review_column import choose_review_columns


def test_varied_prose_beats_long_text_that_is_not(reviews):
    count = len(reviews)
    frame = pl.DataFrame(
        {
            "a": [f"https://example.com/khach-san-bien-xanh/phong-doi/{n}" for n in range(count)],
            "b": [
                f"Đơn {n} | Phân loại hàng: màu trắng, cỡ lớn, bản đặc biệt" for n in range(count)
            ],
            "c": reviews,
            "d": [f'{{"note": "{text}"}}' for text in reviews],
            "review": ["5"] * count,
        }
    )
    assert choose_review_columns(frame) == ["c"]


@pytest.mark.parametrize(
    "name", ["review", "reviewText", "NỘI DUNG", "noi_dung_binh_luan", "Ý kiến của khách"]
)
@pytest.mark.parametrize("other", ["extra", "review_title", "shop_reply", "Phản hồi của khách sạn"])
def test_a_familiar_header_breaks_a_tie(reviews, name, other):
    assert choose_review_columns(pl.DataFrame({other: reviews, name: reviews})) == [name]


def test_very_short_reviews_beat_names():
    frame = pl.DataFrame({"buyer": ["Lê Văn An", "Trần Thị Bích"], "comment": ["ok", "tốt"]})
    assert choose_review_columns(frame) == ["comment"]


def test_a_tie_is_left_to_the_user(reviews):
    with pytest.raises(KhencheError, match=r"'q1', 'q2'.*--column"):
        choose_review_columns(pl.DataFrame({"q1": reviews, "q2": reviews[::-1]}))


def test_a_table_without_reviews_is_refused():
    frame = pl.DataFrame({"id": ["1", "2"], "name": ["Lê Văn An", "Trần Thị Bích"]})
    with pytest.raises(KhencheError, match=r"--column: 'id', 'name'"):
        choose_review_columns(frame)


@pytest.mark.parametrize(
    "asked", ["Nội dung", "noi dung", " NỘI_DUNG", "No\u0323\u0302i dung", "2"]
)
def test_a_column_is_found_however_it_is_typed(asked):
    assert find_column(asked, ["id", "Nội dung"]) == "Nội dung"

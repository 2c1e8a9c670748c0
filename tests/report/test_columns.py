"""Finding and reading the columns of dates and stars."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from khenche.errors import KhencheError
from khenche.findings import Options
from khenche.findings.dates import read_dates
from khenche.findings.stars import read_stars

TWO = ["+ Tốt lắm", "- Tệ quá"]


@pytest.mark.parametrize(
    "cell",
    [
        "05/03/2024",
        "5/3/24",
        " 5-3-2024 ",
        "05.03.2024 17:43",
        "17:43 05/03/2024",
        "Thứ Ba, 05/03/2024",
        "2024-03-05",
        "2024/3/5",
        "2024-03-05T23:10:00+07:00",
        "2024-03-05 09:21 | Phân loại hàng: Đen",
        "20240305",
        "Ngày 5 tháng 3 năm 2024",
        "5 thg 3, 2024",
        "5 March 2024",
        "05-Mar-24",
        "Mar 5th, 2024",
        "1709607600",
        "1709607600.0",
        "1709607600000",
        "45356",
        "45356,99",
        45356,
        1709607600.0,
        1709575200,  # 01:00 in Vietnam, and still the 4th in Greenwich
        date(2024, 3, 5),
        datetime(2024, 3, 5, 23, 59),
        datetime(2024, 3, 4, 18, tzinfo=UTC),
        datetime(2024, 3, 4, 14, tzinfo=ZoneInfo("America/New_York")),
        "2024-03-04T18:00:00Z",
        "2024-03-04T18:00:00.000000+0000",
        "2024-03-04 23:00:00+05:30",
        "2024-03-04 12:00-05",
        "2024-03-04 18:00:00 UTC",
    ],
)
def test_reads_a_date_however_it_is_written(cell):
    assert read_dates(pl.Series([cell])).values.to_list() == [date(2024, 3, 5)]


@pytest.mark.parametrize("cell", ["2024-03", "03/2024", "Tháng 3/2024", "March 2024"])
def test_a_month_alone_is_its_first_day(cell):
    assert read_dates(pl.Series([cell])).values.to_list() == [date(2024, 3, 1)]


@pytest.mark.parametrize("cell", ["31/02/2024", "hôm qua", "17:43", "5", "0", "1970-01-01", "inf"])
def test_other_cells_are_no_dates(cell):
    assert read_dates(pl.Series([cell])).values.to_list() == [None]


@given(
    st.lists(st.dates(date(2000, 1, 1), date(2040, 1, 1)), max_size=10),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y %I:%M %p", "%Y-%m-%d"]),
)
def test_one_day_above_twelve_settles_the_order(days, spelling):
    days = [*days, date(2024, 3, 25)]
    assert read_dates(pl.Series([day.strftime(spelling) for day in days])).values.to_list() == days


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["03/25/2024", "04/02/2024"], "put the month first"),
        (["03/05/2024", "04/02/2024"], "read day first"),
        (["03/25/2024", "25/03/2024"], "both day-first and month-first"),
        (["2025-05-03 00:00:00", "25/03/2025"], "mixes date cells with text dates"),
    ],
)
def test_a_doubtful_order_is_never_silent(write, cells, said):
    page, notes = write(TWO, {"date": cells})
    assert said in " ".join(notes)
    assert said in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("cells", "stars", "scale"),
    [
        (["5", "4,5", "3.0", "5 sao", "1 Star", "★★☆☆☆", "⭐️⭐️⭐️"], [5, 4.5, 3, 5, 1, 2, 3], 5),
        (["4/5", "4,5 trên 5 sao", "0", "", "tốt", "45"], [4, 4.5, None, None, None, None], 5),
        (["8/10", "2 / 10", "4/5"], [8, 2, 8], 10),
        (["2/10", "4/10"], [2, 4], 10),
        ([9.2, 4.0], [9.2, 4], 10),
        ([5] * 30 + [7], [5] * 30 + [None], 5),
    ],
)
def test_reads_stars_as_people_write_them(cells, stars, scale):
    read = read_stars(pl.Series(cells))
    assert (read.values.to_list(), read.scale) == (stars, scale)


def test_finds_the_clear_columns_and_says_so(write):
    columns = {
        "order_id": ["1709607600", "1709607700"],
        "quantity": ["1", "2"],
        "hotel_stars": ["4", "4"],
        "purchased_at": ["1709507600", "1709507700"],
        "createdAt": ["1709607600", "1719607600"],
        "Số sao": ["5", "1"],
        "photos": [["a"], []],
    }
    assert write(TWO, columns)[1] == [
        "Dates come from the column “createdAt”.",
        "Stars come from the column “Số sao”, out of 5.",
    ]


def test_asks_where_two_columns_are_as_likely_and_obeys_the_option(write):
    columns = {"check in": ["2024-03-05", "2024-04-05"], "check out": ["2024-03-06", "2024-04-07"]}
    assert "Name one with --date" in write(TWO, columns)[1][0]
    assert write(TWO, columns, date="Check Out")[1] == ["Dates come from the column “check out”."]


def test_counts_the_cells_that_it_cannot_read(write):
    _, notes = write(TWO, {"when": ["2024-03-05", "hôm qua"]}, date="when")
    assert notes[1] == "Unreadable cells of “when” count as empty: 1, such as “hôm qua”."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"date": "who"}, "--date cannot read the column 'who': it holds 'An'"),
        ({"stars": "who"}, "--stars cannot read the column 'who'"),
        ({"date": "when"}, "both day-first and month-first"),
    ],
)
def test_refuses_a_named_column_that_it_cannot_read(write, tmp_path, options, message):
    with pytest.raises(KhencheError, match=message):
        write(TWO, {"who": ["An", "Bình"], "when": ["03/25/2024", "25/03/2024"]}, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("option", ["group_by", "date", "stars"])
def test_refuses_an_unknown_option_value_from_the_headers_alone(option):
    with pytest.raises(KhencheError, match=f"'nope'.*--{option.replace('_', '-')}"):
        Options(**{option: "nope"}).checked(["review", "hotel"])


@pytest.mark.parametrize(
    ("header", "scale"),
    [
        ("10. Bạn đánh giá mấy sao?", 5),
        ("Câu 10: số sao", 5),
        ("Q10_stars", 5),
        ("Số sao tháng 10", 5),
        ("Điểm (1-10)", 10),
        ("Điểm, thang 10", 10),
        ("Score out of 10", 10),
        ("rating/10", 10),
    ],
)
def test_only_a_scale_in_the_header_makes_low_stars_out_of_ten(header, scale):
    assert read_stars(pl.Series(header, [5, 4, 1])).scale == scale


def test_dates_that_excel_half_swapped_give_no_trend(found):
    cells = [f"2025-{day:02}-03 00:00:00" if day < 13 else f"{day}/03/2025" for day in range(1, 29)]
    assert found(TWO * 14, {"Ngày": cells}).trend is None
    cells[0] = "2025-03-14 00:00:00"
    assert found(TWO * 14, {"Ngày": cells}).trend is not None


def test_each_source_has_its_own_columns_order_and_scale(found):
    columns = {
        "source": ["booking"] * 3 + ["maps"] * 3,
        "date": ["03/25/2024", "04/02/2024", "04/03/2024", None, None, None],
        "Ngày đăng": [None, None, None, "25/03/2024", "02/04/2024", "03/04/2024"],
        "rating": ["10", "4", "8", "5", "2", "4"],
    }
    rows = found(TWO * 3, columns).reviews.rows
    assert rows["date"].to_list() == [date(2024, 3, 25), date(2024, 4, 2), date(2024, 4, 3)] * 2
    assert rows["stars"].to_list() == [5, 2, 4] * 2


def test_a_places_stars_give_way_to_the_reviews_own(found):
    columns = {"stars": ["4,7"] * 6 + ["4,2"] * 6, "rating": [5, 1, 4] * 4}
    assert found(TWO * 6, columns).notes == ["Stars come from the column “rating”, out of 5."]
    assert found(TWO * 6, {"stars": columns["stars"]}).notes == []

"""Finding and reading the columns of dates and stars."""

from datetime import UTC, date, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from khenche.errors import KhencheError
from khenche.report import check_options
from khenche.report.dates import read_dates
from khenche.report.stars import read_stars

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
    assert "1 cell of “when” could not be read (“hôm qua”)" in notes[1]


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


@pytest.mark.parametrize("option", ["group_by", "date", "stars", "lang"])
def test_refuses_an_unknown_option_value_from_the_headers_alone(option):
    with pytest.raises(KhencheError, match=f"'nope'.*--{option.replace('_', '-')}"):
        check_options(pl.DataFrame(schema=["review", "hotel"]), **{option: "nope"})

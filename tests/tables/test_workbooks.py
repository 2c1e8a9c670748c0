"""Sheets as people lay them out."""

import zipfile
from datetime import date, timedelta

import pytest
import xlsxwriter

from khenche import KhencheError
from khenche.tables.reading import load_table, read_table
from khenche.tables.workbook import new_workbook, write_rows


@pytest.fixture
def book(tmp_path):
    return xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yyyy"})


def loaded(book):
    book.close()
    return load_table(book.filename)


def test_merged_cells_count_in_each_row_but_a_merged_review_once(book):
    sheet = book.add_worksheet()
    sheet.write_row("C3", ["Chi nhánh", "Nội dung", "Món"])
    sheet.merge_range("C4:C6", "Quận 1")
    sheet.merge_range("D4:D5", "Phở ngon")
    sheet.write_column("D6", ["Hơi mặn", "Chờ lâu"])
    sheet.write_column("E4", ["phở", "quẩy", "bún", "cơm"])
    assert loaded(book).frame["Chi nhánh", "Nội dung"].rows() == [
        ("Quận 1", "Phở ngon"),
        ("Quận 1", None),
        ("Quận 1", "Hơi mặn"),
        (None, "Chờ lâu"),
    ]


def test_a_header_of_two_rows(save, save_workbook):
    rows = [
        ["STT", "Phòng", "", "Ăn uống", "", "Ngày"],
        ["", "Số sao", "Nhận xét", "Số sao", "Góp ý", ""],
        ["1", "5", "Sạch sẽ", "4", "Hơi ít món", "01/03/2025"],
    ]
    for path in (save(rows), save_workbook(Sheet=rows)):
        frame = read_table(path)
        assert frame.columns == [
            "STT",
            "Phòng Số sao",
            "Nhận xét",
            "Ăn uống Số sao",
            "Góp ý",
            "Ngày",
        ]
        assert frame.rows() == [tuple(rows[2])]


@pytest.mark.parametrize(
    "foot",
    [
        [["TỔNG CỘNG:", 4.5, "2 đánh giá"]],
        [["Trung bình", 4.5, ""]],
        [["", 4.5, "Tổng số: 2"]],
        [
            ["", "", "Hà Nội, ngày 3 tháng 4 năm 2025"],
            ["", "", "Người lập biểu"],
            ["", "", "Lê An"],
        ],
    ],
)
def test_totals_and_signatures_are_left_out_and_named(save, save_workbook, foot):
    body = [(1, 5, "Phòng sạch"), (2, 4, "Trung bình")]
    rows = [["STT", "Số sao", "Nội dung"], *body, [], *foot]
    assert read_table(save_workbook(Sheet=rows)).rows() == body
    table = load_table(save(rows))
    assert table.height == 2 and table.notes[0].values["rows"] == [5, 6, 7][: len(foot)]


@pytest.mark.parametrize("last", ["Trung bình", "Tổng thể rất tốt", "Người lập đơn rất chậm"])
def test_a_last_review_is_no_total(save, last):
    assert read_table(save([["review", "stars"], ["Phòng sạch", 5], [last, 3]])).height == 2


def test_a_row_that_numbers_the_columns_is_no_review(save):
    rows = [["Tên", "review"], ["(1)", "(2)"], ["An", "Ồn"], ["Tòng", "Tốt"]]
    assert read_table(save(rows)).rows() == [("An", "Ồn"), ("Tòng", "Tốt")]


def test_error_cells_are_empty_and_a_review_taken_for_a_formula_is_text(book):
    sheet = book.add_worksheet()
    sheet.write_column("A1", ["review", "Ồn"])
    sheet.write_column("B1", ["stars", 1, 2, 3])
    sheet.write_formula("A3", "=- Phòng sạch & đẹp", None, "#NAME?")
    sheet.write_formula("A4", "=NOSUCH(B4)", None, "#NAME?")
    sheet.write_formula("B2", "=1", None, "#REF!")
    book.close()
    with zipfile.ZipFile(book.filename) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(book.filename, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(b"#REF!", b"#SPILL!"))
    assert read_table(book.filename).rows() == [("Ồn", None), ("- Phòng sạch & đẹp", 2), (None, 3)]


def test_a_coloured_empty_cell_is_no_data(book):
    sheet = book.add_worksheet()
    sheet.write_column("A1", ["review", "Phòng sạch"])
    sheet.write_blank("XFD13000", None, book.add_format({"bg_color": "red"}))
    assert loaded(book).frame.rows() == [("Phòng sạch",)]


def test_cells_look_as_they_did(book, tmp_path):
    cells = {
        "SĐT": (901234568, "0000000000"),
        "Giảm": (0.25, "0%"),
        "Giá": (150000, '#,##0 "₫"'),
        "Ngày": (date(2025, 3, 1), "dd/mm/yyyy"),
        "Chờ": (timedelta(hours=30), "[h]:mm"),
        "review": ("Phòng sạch", "@"),
    }
    sheet = book.add_worksheet()
    for index, (name, (value, code)) in enumerate(cells.items()):
        sheet.write(0, index, name)
        sheet.write(1, index, value, book.add_format({"num_format": code}))
    table = loaded(book)
    with (copy := tmp_path / "b.xlsx").open("wb") as file, new_workbook(file) as workbook:
        write_rows(workbook, workbook.add_worksheet(), [table.frame], table.number_formats)
    back = load_table(copy)
    assert back.frame.row(0) == ("0901234568", *(value for value, _ in [*cells.values()][1:]))
    assert back.number_formats == {name: cells[name][1] for name in ("Giảm", "Giá", "Ngày", "Chờ")}


def test_an_archive_is_to_be_unpacked(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "review\nSạch\n")
    with pytest.raises(KhencheError, match="Unpack"):
        read_table(path)


def test_typed_words_and_leading_zeros_survive_among_other_cells(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Nội dung", "SĐT"])
        sheet.write_row(1, 0, ["Phòng sạch", "ẩn"])
        sheet.write_formula(2, 0, "=-phòng A1 ồn", None, "#NAME?")
        sheet.write(2, 1, 901234568, workbook.add_format({"num_format": "0" * 10}))
    assert load_table(path).frame.rows() == [("Phòng sạch", "ẩn"), ("-phòng A1 ồn", "0901234568")]

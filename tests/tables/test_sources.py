"""Several files, folders and sheets as one table."""

import json
from datetime import date

import pytest

from khenche import KhencheError
from khenche.tables.reading import load_table
from khenche.tables.review_text import find_reviews
from khenche.tables.source import ReadOptions


def test_files_from_different_sites_each_give_their_own_reviews(save, save_workbook):
    files = [
        save_workbook(Sheet=[["Ngày", "Nội dung"], [date(2025, 1, 2), "Phòng sạch và đẹp"]]),
        save("ngày ,title,comment\n13/02/2025,Hoa Mai,Lễ tân hơi chậm\n", "feb.csv"),
        save('{"review": "Ồn quá", "comment": 3, "tags": ["a"]}', "mar.jsonl"),
    ]
    table = load_table([*files, files[1]])
    texts = find_reviews(table).of(table.frame)
    record = list(table.chunks())[-1].records[0]
    assert texts.to_list() == ["Phòng sạch và đẹp", "Lễ tân hơi chậm", "Ồn quá"]
    assert table.frame["Ngày", "source"].rows() == [
        ("2025-01-02", "reviews.xlsx"),
        ("13/02/2025", "feb.csv"),
        (None, "mar.jsonl"),
    ]
    assert json.loads(record) == json.loads(files[2].read_bytes()) | {"source": "mar.jsonl"}
    places = [table.place(index).rpartition("/")[2] for index in range(3)]
    assert places == ["reviews.xlsx, row 2", "feb.csv, row 2", "mar.jsonl, line 1"]


def test_a_folder_gives_its_tables_in_order_and_names_the_rest(save, tmp_path):
    for name in ("thang10.csv", "thang2.csv", "~$thang2.csv", ".hidden.csv", "ghi-chu.txt"):
        save("review,source\nPhòng sạch,web\n", name)
    save("review,source\n", "thang3.csv")
    save("review,polarity,domain,opinions\nPhòng sạch,positive,hotel,[]\n", "results.csv")
    table = load_table(tmp_path)
    assert table.frame["khenche_source"].to_list() == ["thang2.csv", "thang10.csv"]
    for name in ("ghi-chu.txt", "thang3.csv", "results.csv"):
        assert any(name in note for note in table.notes)
    (empty := tmp_path / "empty").mkdir()
    with pytest.raises(KhencheError, match="no file of reviews"):
        load_table(empty)


def test_sheets_that_share_their_columns_are_all_read(save_workbook):
    header = ["STT", "Số sao", "Nội dung"]
    path = save_workbook(
        T1=[["Tháng 1"], header, [1, 5, "Phòng sạch và đẹp"]],
        Tong=[["STT", "Số sao", "Số lượng"], [1, 5, 1]],
        T2=[[*header[::-1], "Ghi chú"], ["Ồn quá", 2, 1, "đã gọi"]],
    )
    table = load_table(path)
    assert table.frame["Số sao", "Nội dung", "source"].rows() == [
        (5, "Phòng sạch và đẹp", "T1"),
        (2, "Ồn quá", "T2"),
    ]
    assert table.place(0).endswith("sheet 'T1', row 3")
    assert table.notes[0].values["others"] == ["Tong"]
    assert load_table(path, ReadOptions(sheets=("t2", "2"))).frame["source"].to_list() == [
        "T2",
        "Tong",
    ]

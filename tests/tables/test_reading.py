import io
import json
from datetime import date, datetime

import polars as pl
import pytest
import xlsxwriter

from khenche import KhencheError
from khenche.tables.reading import load_table, read_table
from khenche.tables.review_column import choose_review_columns
from khenche.tables.source import ReadOptions


def cells(frame):
    return [frame.columns, *map(list, frame.fill_null("").rows())]


def read(path, **options):
    table = load_table(path, ReadOptions(**options))
    return table.frame, table


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"delimiter": ";"},
        {"delimiter": "|"},
        {"delimiter": "\t", "name": "reviews.tsv"},
        {"delimiter": "\t", "name": "reviews.txt", "encoding": "utf-16"},
        {"delimiter": "\t", "name": "reviews.xls"},
        {"encoding": "utf-8-sig", "name": "REVIEWS.CSV"},
        {"lineterminator": "\n"},
        {"lineterminator": "\r", "quoting": 1},
        {"name": "reviews"},
    ],
    ids=str,
)
def test_a_csv_reads_the_same_however_it_was_saved(rows, save, how):
    assert cells(read_table(save(rows, **how))) == rows


@pytest.mark.parametrize(
    "above",
    [
        [[]],
        [["Báo cáo đánh giá"], []],
        [["Đánh giá"]],
        [["Báo cáo, tháng 3", "", "", ""], ["Ngày xuất:", "01/03/2025", "", ""], [""] * 4],
    ],
)
def test_titles_and_empty_rows_are_left_out(rows, save, save_workbook, above):
    messy = [*above, *rows[:3], [], [""] * 4, *rows[3:], [], []]
    assert cells(read_table(save(messy))) == rows
    assert cells(read_table(save_workbook(Sheet=messy))) == rows


def test_excels_separator_line(rows, save):
    text = save(rows, delimiter=";").read_bytes()
    assert cells(read_table(save(b"\xef\xbb\xbfsep=;\r\n" + text))) == rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "1,Tốt\n0,Phòng bẩn quá\n",
            [["column_1", "column_2"], ["1", "Tốt"], ["0", "Phòng bẩn quá"]],
        ),
        (
            "Phòng bẩn quá,1\nTốt,5\n",
            [["column_1", "column_2"], ["Phòng bẩn quá", "1"], ["Tốt", "5"]],
        ),
        ("Tốt\nPhòng bẩn quá\n", [["column_1"], ["Tốt"], ["Phòng bẩn quá"]]),
        ("Sạch, đẹp\nBẩn, ồn\n", [["column_1"], ["Sạch, đẹp"], ["Bẩn, ồn"]]),
        ("review\nSạch,đẹp\nBẩn, ồn\n", [["review"], ["Sạch,đẹp"], ["Bẩn, ồn"]]),
        ('review\nSạch\n\n""\nBẩn\n\n', [["review"], ["Sạch"], [""], [""], ["Bẩn"]]),
        ('review\nSạch\n""\n', [["review"], ["Sạch"], [""]]),
        ('id, review\n1, "Sạch, đẹp"\n', [["id", "review"], ["1", "Sạch, đẹp"]]),
        ("id,review\n1,Sạch,\n2,Bẩn,\n", [["id", "review"], ["1", "Sạch"], ["2", "Bẩn"]]),
        ("id,review,,\n1,Sạch,,\n", [["id", "review"], ["1", "Sạch"]]),
        (",review\n7,Sạch\n", [["", "review"], ["7", "Sạch"]]),
        (
            "a,a,a_2,,,review\n1,2,3,4,5,Sạch\n",
            [["a", "a_3", "a_2", "", "column_5", "review"], [*"12345", "Sạch"]],
        ),
        (
            "ai,nói gì\nAn,Phòng sạch và rất đẹp\n",
            [["ai", "nói gì"], ["An", "Phòng sạch và rất đẹp"]],
        ),
        (
            "kind,says\nreview,Sạch và đẹp\nreview,Ồn\n",
            [["kind", "says"], ["review", "Sạch và đẹp"], ["review", "Ồn"]],
        ),
        (
            "An,Phòng sạch\nBình,Nhân viên thân thiện\n",
            [["column_1", "column_2"], ["An", "Phòng sạch"], ["Bình", "Nhân viên thân thiện"]],
        ),
        (
            "id,review\n1,Sạch\n\ufeffid,review\n2,Ồn\n",
            [["id", "review"], ["1", "Sạch"], ["2", "Ồn"]],
        ),
        ("Ngày xuất,1/3/2025\nid,review\n1,Sạch\n", [["id", "review"], ["1", "Sạch"]]),
        (
            "Hihi,,,neutral\nSon lên màu chuẩn,,positive,\n",
            [
                ["column_1", "column_3", "column_4"],
                ["Hihi", "", "neutral"],
                ["Son lên màu chuẩn", "positive", ""],
            ],
        ),
        (
            "review,PRICE,SIZE\nRẻ,positive,\nỔn,,\n",
            [["review", "PRICE", "SIZE"], ["Rẻ", "positive", ""], ["Ổn", "", ""]],
        ),
    ],
)
def test_headers(save, text, expected):
    frame = read_table(save(text))
    assert [frame.columns, *map(list, frame.rows())] == expected


def test_the_header_row_can_be_named(save):
    path = save("review,stars\nbình luận,sao\nSạch,5\n")
    assert read(path, header_row=2)[0].columns == ["bình luận", "sao"]
    assert read(path, header_row=0)[0].height == 3


def test_quote_marks_in_tab_separated_text(save):
    texts = ['"Xịn" thật', '"mở mà không đóng', "bình thường", 'màn hình 5"', 'a "b" c']
    lines = "".join(f"{index % 3 - 1}\t{text}\n" for index, text in enumerate(texts))
    frame = read_table(save(f'Class\tData\n{lines}1\t"đúng ""chuẩn"" CSV"\n', "train.tsv"))
    assert frame["Data"].to_list() == [*texts, 'đúng "chuẩn" CSV']


@pytest.mark.parametrize("broken", ["3,Sạch,đẹp,5", '3,"Sạch,5', '3,"Sạch" lắm,5'])
def test_a_broken_row_stops_the_run_or_is_skipped_alone(save, broken):
    path = save(f'id,review,stars\n1,"Hai\ndòng",5\n{broken}\n4,Ổn,3\n5,"Bẩn, ồn",1\n')
    with pytest.raises(KhencheError, match=r"line 4: .*--skip-bad-rows"):
        read_table(path)
    frame, table = read(path, skip_bad_rows=True)
    assert frame["id"].to_list() == ["1", "4", "5"]
    assert [note.values["line"] for note in table.notes] == [4]


def test_cells_with_line_breaks_survive_the_seams_between_blocks(save):
    text = "Phòng sạch\n" * 40
    rows = [["id", "review"], *([str(index), text] for index in range(12_000)), [*"xyz"]]
    frame, table = read(save(rows), skip_bad_rows=True)
    assert cells(frame) == rows[:-1]
    assert table.notes[0].values["line"] == 2 + 12_000 * 41
    assert table.place(11_999).endswith(f"row 12001, line {2 + 11_999 * 41}")


def test_a_legacy_encoding_is_refused_until_it_is_named(save):
    path = save("review\nok\nphòng đep\n".replace("ò", "o\u0300"), encoding="cp1258")
    with pytest.raises(KhencheError, match=r"not UTF-8 text \(line 3\).*--encoding"):
        read_table(path)
    assert read(path, encoding="cp1258")[0]["review"][1] == "pho\u0300ng đep"
    with pytest.raises(KhencheError, match="--encoding"):
        read_table(save("review\nok\n", encoding="utf-16-le"))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "is empty"),
        ("", "a.xlsx", "is empty"),
        ("\ufeff \n\n", "a.jsonl", "is empty"),
        ("id,review\n", "a.csv", "is empty"),
        ("[]", "a.json", "is empty"),
        ("review\nSạch\n", "a.xlsx", "no Excel workbook"),
        (b"PK\x03\x04 cut short", "a.xlsx", "damaged"),
        (b"PAR1 cut short", "a.parquet", "damaged"),
        (b"%PDF-1.7", "a.pdf", "not a table"),
        ("<html><table>", "a.xls", "web page"),
        ('[\n{"review": "a"},\n{"review" "b"}\n]', "a.json", "line 3"),
        ('{"review": "a"}\n[1]\n', "a.jsonl", "line 2"),
        ('{"review": "a"}\n{"a":' + "[" * 100_000, "a.jsonl", "line 2.*nested"),
        ("[" * 100_000, "a.json", "nested"),
        ('{"a": [{"x": 1}], "b": [{"x": 2}]}', "a.json", "several lists"),
        ("x" * 19_000_000, "a.txt", "limit"),
        ("x," * 20_000, "a.csv", "16,384 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_get_a_message(save, content, name, message):
    with pytest.raises(KhencheError, match=message):
        read_table(save(content, name))


def test_json_in_its_usual_shapes(save):
    records = [{"id": 1, "review": "Phòng sạch"}, {"id": 2, "review": "Hơi ồn"}]
    lines = "".join(json.dumps(record) + "\r\n\n" for record in records)
    wrapped = json.dumps({"status": "all good", "data": {"items": records, "tags": []}})
    by_column = '{"id": [1, 2], "review": {"0": "Phòng sạch", "1": "Hơi ồn"}}'
    for content in (lines, json.dumps(records), json.dumps(records, indent=2), wrapped, by_column):
        for name in ("a.json", "a"):
            assert read_table(save(content, name))["id", "review"].to_dicts() == records
    assert read_table(save('["Sạch", "Ồn"]', "a.json"))["text"].to_list() == ["Sạch", "Ồn"]


def test_a_nested_review_is_found_and_nan_is_no_review(save):
    lines = '{"review": {"text": "Phòng sạch", "stars": 5}}\n{"review": {"text": NaN}}'
    frame = read_table(save(lines, "a.jsonl"))
    assert frame[choose_review_columns(frame)[0]].to_list() == ["Phòng sạch", None]


def test_json_columns_keep_their_values_when_types_change_late(save):
    first = {"text": "x" * 300, "whole": 1, "number": 1, "long": 2**60 + 1, "mixed": 1}
    last = {"whole": 2, "number": 1.5, "long": 0.5, "mixed": "007", "late": {"a": [2**70]}}
    lines = (json.dumps(first) + "\n") * 10_000 + json.dumps(last)
    frame = read_table(save(lines, "a.jsonl"))
    assert frame.row(0)[1:] == (1, 1.0, str(2**60 + 1), "1", None)
    assert frame.row(-1) == (None, 2, 1.5, "0.5", "007", f'{{"a": [{2**70}]}}')


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Sạch, đẹp\r\n\r\n"Ồn", bẩn\u2028lắm\r\n\r\n', ["Sạch, đẹp", "", '"Ồn", bẩn\u2028lắm']),
        ("Tốt\n\n" * 5, ["Tốt"] * 5),
        ('["Góp ý"] phòng ồn\n{hehe} tốt\n', ['["Góp ý"] phòng ồn', "{hehe} tốt"]),
        (
            "\ufeff#1\nSạch\n{ROOMS#CLEANLINESS, positive}\n\n#2\n#1\n\n\n#3\nỒn\n",
            ["Sạch", "#1", "Ồn"],
        ),
        ("Pin tốt\nPOS\nMáy nóng\nNEG\n", ["Pin tốt", "Máy nóng"]),
    ],
)
def test_plain_text(save, text, expected):
    assert read_table(save(text, "a.txt"))["text"].to_list() == expected
    assert read(io.BytesIO(text.encode()))[0]["text"].to_list() == expected


def test_a_review_that_starts_like_a_header_is_still_a_review(save):
    lines = ["Nhận xét, phòng sạch", "Ồn, bẩn", "review"]
    assert read_table(save("\n".join(lines), "a.txt"))["text"].to_list() == lines


def test_excel_keeps_numbers_dates_and_text(save_workbook):
    header = ["review", "order", "count", "price", "day", "moment", "mixed", "paid"]
    body = [
        (
            "Phòng sạch",
            "00123",
            123456789012,
            0.1234567890123,
            date(2025, 3, 1),
            datetime(2025, 3, 1, 8, 30),
            5,
            True,
        ),
        ("NULL", "7", 2, 2.0, date(2025, 3, 2), datetime(2025, 3, 2), "N/A", False),
    ]
    frame = read_table(save_workbook(Sheet=[["Báo cáo"], header, *body]))
    assert frame.rows() == [(*body[0][:6], "5", True), body[1]]
    assert frame["count"].dtype == pl.Int64


def test_the_sheet_with_reviews_is_found_and_another_can_be_named(rows, save_workbook):
    cover = [["Báo cáo đánh giá của khách trong tháng ba"]]
    path = save_workbook(Empty=[], Cover=cover, Data=rows, Other=[["review"], ["Ồn"]])
    assert cells(read_table(path)) == rows
    assert (
        read(path, sheets=("other",))[0].rows() == read(path, sheets=("4",))[0].rows() == [("Ồn",)]
    )
    with pytest.raises(KhencheError, match="'Cover', 'Data'"):
        read(path, sheets=("Reviews",))


def test_a_vast_grid_is_refused(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "review")
        sheet.write("XFD1048576", "x")
    with pytest.raises(KhencheError, match="XFD1048576"):
        read_table(path)


def test_missing_last_cells_are_empty_but_a_row_cut_in_two_is_broken(save):
    frame, table = read(save("id,review,stars\n1,Sạch,5\n2,Ồn\n3,Bẩn\n4,Ổn,3\n"))
    assert frame.row(1) == ("2", "Ồn", "") and table.notes[0].values["lines"] == [3, 4]
    with pytest.raises(KhencheError, match="line 4"):
        read_table(save("id,review,stars\n1,Sạch,5\n2,Ồn\nvà bẩn,1\n3,Bẩn,1\n4,Ổn,3\n"))
    with pytest.raises(KhencheError, match="line 3"):
        read_table(save("id,review\nA1,Sạch\nnhưng ồn\nA2,Bẩn\nA3,Ổn\n"))


def test_in_one_column_a_stray_quote_mark_is_the_reviews_own(save):
    reviews = ["Sạch, đẹp", '"Sang trọng" mà bẩn', '"Ồn quá', "Tốt"]
    assert read_table(save("\n".join(["review", *reviews])))["review"].to_list() == reviews


def test_a_first_row_with_a_label_is_data(save):
    assert read_table(save("Dịch vụ chán,negative\nPhòng sạch và đẹp lắm,negative\n")).height == 2


def test_a_json_record_cut_by_a_line_break_is_read_whole(save):
    frame, table = read(save('{"review": "Sạch\nvà đẹp"}\n\n{"review": "Ồn"}\n', "a.jsonl"))
    assert frame["review"].to_list() == ["Sạch\nvà đẹp", "Ồn"]
    assert table.place(1).endswith("line 4")


def test_parquet_types_that_polars_lacks(tmp_path):
    pd, pa = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    moment = pd.Timestamp("2025-03-01 08:00+05:30")
    columns = {"month": pd.period_range("2025-01", periods=1, freq="M"), "at": [moment]}
    columns["x"] = pd.arrays.ArrowExtensionArray(pa.array(["{}"], pa.json_()))
    pd.DataFrame(columns).to_parquet(path := tmp_path / "a.parquet")
    assert read_table(path).rows() == [("2025-01", moment, "{}")]

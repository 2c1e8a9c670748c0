import csv
import json
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khenche import KhencheError
from khenche.tables.reading import read_table
from khenche.tables.writing import write_table

FORMATS = ["csv", "tsv", "xlsx", "jsonl", "parquet"]
AWKWARD = [
    *"=+-@'\",;\t\r\n 01aồ👍\x01\\",
    "<r>",
    "</r>",
    "_x0041_",
    "NULL",
    "&amp;",
    "http://a.vn",
]
cell = st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join)


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=60)
@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=8))
def test_any_text_comes_back(tmp_path_factory, suffix, pairs):
    rows = [(f"0{index}", *pair) for index, pair in enumerate(pairs)]
    path = tmp_path_factory.getbasetemp() / f"table.{suffix}"
    write_table(pl.DataFrame(rows, ["id", "review", "=note"], orient="row"), path)
    back = read_table(path)
    assert back.columns == ["id", "review", "=note"]
    assert back.fill_null("").rows() == rows


def test_csv_opens_in_excel_and_runs_nothing(tmp_path):
    risky, safe = (
        ["=1+1", "+A1", "- phòng bẩn", "@SUM(1)", "\t=1"],
        ["-5", "+84901234567", "-1,5", "ổn"],
    )
    write_table(pl.DataFrame({"=a": risky + safe}), path := tmp_path / "a.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert [row[0] for row in csv.reader(file)] == [
            f"'{text}" for text in ["=a", *risky]
        ] + safe


def test_a_workbook_has_no_formula_and_no_link(tmp_path):
    frame = pl.DataFrame({"=a": ["=1+1", "{=A1}", "https://example.com", "<r><t>x</t></r>"]})
    write_table(frame, path := tmp_path / "a.xlsx")
    with zipfile.ZipFile(path) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml").decode()
    assert not any(tag in sheet for tag in ("<f>", "<f ", "<hyperlink", "<t>x</t>"))


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_parquet_type_can_be_written(tmp_path, suffix):
    row = {
        "review": "Phòng sạch",
        "long": 2**60 + 1,
        "price": Decimal("12345678901234567.89"),
        "day": date(1890, 1, 2),
        "moment": datetime(2025, 1, 2, 3, 4, 5, tzinfo=UTC),
        "hour": time(8, 30),
        "stay": timedelta(days=2),
        "photo": b"\xff\x00",
        "tags": ["a", "b"],
        "guest": {"name": "An", "born": date(1990, 1, 2), "photos": [b"\xff"]},
        "score": float("inf"),
        "nothing": None,
    }
    frame = pl.DataFrame([row]).with_columns(kind=pl.lit("a", pl.Categorical))
    write_table(frame, path := tmp_path / f"a.{suffix}")
    back = read_table(path).row(0, named=True)
    assert (str(back["long"]), str(back["price"])) == (str(row["long"]), str(row["price"]))
    assert (str(back["day"]), str(back["hour"])) == ("1890-01-02", "08:30:00")
    in_vietnam = datetime(2025, 1, 2, 10, 4, 5)
    assert datetime.fromisoformat(str(back["moment"])) in (row["moment"], in_vietnam)
    assert (back["tags"] if suffix == "parquet" else json.loads(back["tags"])) == ["a", "b"]


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame({"review": ["a" * 32_768]}),
        pl.DataFrame({"review": ["👍" * 16_384]}),
        pl.DataFrame({"review": pl.repeat("a", 1_048_576, eager=True)}),
    ],
)
def test_what_excel_cannot_hold_is_refused_and_the_earlier_file_stays(tmp_path, frame):
    (path := tmp_path / "a.xlsx").write_text("earlier")
    with pytest.raises(KhencheError, match=r"Write \.csv"):
        write_table(frame, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_name_that_looks_like_a_pattern_is_kept(save, tmp_path, suffix):
    frame = read_table(save("^giá$,*,review\n1,2,Sạch\n"))
    write_table(frame, path := tmp_path / f"a.{suffix}")
    assert read_table(path).equals(frame)
    if suffix == "csv":
        assert path.read_text("utf-8-sig").startswith("^giá$,*,review")


def test_what_is_no_number_is_an_empty_cell(tmp_path):
    frame = pl.DataFrame({"review": ["a", "b", "c"], "x": [float("nan"), float("inf"), 1.5]})
    write_table(frame, path := tmp_path / "a.xlsx")
    assert read_table(path)["x"].to_list() == [None, None, 1.5]
    assert b"<f>" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")


def test_a_read_only_file_is_not_replaced(save):
    (path := save("earlier")).chmod(0o444)
    with pytest.raises(KhencheError, match="read-only"):
        write_table(pl.DataFrame({"review": ["a"]}), path)
    assert path.read_text() == "earlier"


@pytest.mark.parametrize("locked", ["open", "replace"])
def test_a_file_that_is_open_in_excel_is_named(save, monkeypatch, locked):
    path, real = save("earlier"), getattr(Path, locked)

    def as_on_windows(file, *arguments):
        if path in (file, *arguments):
            raise PermissionError(13, "The file is being used by another process")
        return real(file, *arguments)

    monkeypatch.setattr(Path, locked, as_on_windows)
    with pytest.raises(KhencheError, match=r"reviews\.csv is open in another program"):
        write_table(pl.DataFrame({"review": ["a"]}), path)
    assert list(path.parent.iterdir()) == [path]

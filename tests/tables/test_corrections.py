"""Results in a spreadsheet, and what people then do to them. The results are made by hand."""

import csv
import json
import random
import shutil
import subprocess
import zipfile
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from khenche import KhencheError, Opinion, Remark, Result
from khenche.columns import result_columns
from khenche.domains import DOMAINS
from khenche.labelled.reading import open_labelled
from khenche.tables.layout import Layout, aspect_sides, topic_column
from khenche.tables.outputs import Analysed, write_results
from khenche.tables.reading import read_table
from khenche.tables.results import is_corrected, read_results
from khenche.tables.table import Chunk
from khenche.tables.writing import write_table

FORMATS = ["csv", "tsv", "xlsx", "jsonl", "parquet"]
SERVICE, CLEAN, LIFT = "SERVICE#GENERAL", "ROOMS#CLEANLINESS", "FACILITIES#DESIGN&FEATURES"
HOTEL = Layout("hotel", DOMAINS["hotel"])


def result(text, polarity, *passages):
    """The first passage on each aspect, unless it asks for something, is its opinion."""
    remarks, opinions = [], {}
    for kind, words, target, aspects in passages:
        span = text.index(words), text.index(words) + len(words)
        named = (target, text.index(target), text.index(target) + len(target)) if target else ()
        remarks.append(Remark(kind, aspects, 0.75, *span, words, *named))
        if side := {"praise": "positive", "complaint": "negative"}.get(kind):
            opinions = {one: Opinion(one, side, 0.75, *span, words) for one in aspects} | opinions
    return Result(text, polarity, 0.5, "hotel", (*opinions.values(),), 3.5, 0.25, (*remarks,))


RESULTS = [
    result(
        "Lễ tân dễ thương nhưng bảo vệ\nthô lỗ. Mong có thêm thang máy.",
        "neutral",
        ("praise", "Lễ tân dễ thương", "Lễ tân", (SERVICE,)),
        ("complaint", "bảo vệ\nthô lỗ", "bảo vệ", (SERVICE,)),
        ("request", "Mong có thêm thang máy", "thang máy", (LIFT,)),
    ),
    result(
        "=Phòng bẩn, bãi xe xa, muỗi nhiều",
        "negative",
        ("complaint", "=Phòng bẩn", "Phòng", (CLEAN,)),
        ("complaint", "bãi xe xa", None, ()),
    ),
    Result(None, None, None, "hotel"),
]


@pytest.fixture
def write(tmp_path):
    def write(suffix, layout=HOTEL, results=RESULTS, topics=(), lists=(), **columns):
        texts = pl.Series([one.text for one in results], dtype=pl.String)
        frame = pl.DataFrame(
            {"id": [f"0{n}" for n in range(len(texts))], "review": texts, **columns}
        )
        found = result_columns(results).with_columns(*lists)
        if layout.topics:
            found = found.with_columns(topic_column(topics, found.height))
        added = pl.DataFrame({"review_column": ["review"] * len(texts)})
        with (path := tmp_path / f"results.{suffix}").open("wb") as file:
            write_results([Analysed(Chunk(frame), texts, added, found)], file, suffix, layout)
        return path

    return write


def edit(path, row, cells):
    table = read_table(path)
    for name, value in cells.items():
        column = table[name].cast(pl.String).to_list() if name in table else [None] * table.height
        column[row] = value
        table = table.with_columns(pl.Series(name, column, pl.String))
    write_table(table, path)
    return path


def remarks(path, row):
    found = read_results(path).results["remarks"][row]
    return [(one["kind"], one["evidence"], *one["aspects"]) for one in found]


def sides(path, row):
    return set(aspect_sides(read_results(path).results).filter(row=row).drop("row").rows())


def assert_untouched(path, results=RESULTS):
    assert_frame_equal(read_results(path).results, result_columns(results))


@pytest.mark.parametrize("lang", [None, "vi"])
@pytest.mark.parametrize("suffix", FORMATS)
def test_untouched_results_come_back_whole(write, suffix, lang):
    theirs = {name: ["positive"] * 3 for name in ("remarks", "complaints", "Cảm xúc", "Giá phòng")}
    path = write(suffix, replace(HOTEL, lang=lang), **theirs)
    assert_untouched(path)
    assert read_results(path).frame.columns == ["id", "review", *theirs]
    assert not is_corrected(path)


def test_cells_give_both_sides_and_the_complaints_in_words(write):
    first, second, _ = read_table(write("csv")).to_dicts()
    assert (first[SERVICE], first[LIFT], first[CLEAN]) == ("positive; negative", "negative", "")
    assert (first["complaints"], first["requests"]) == ("bảo vệ thô lỗ", "Mong có thêm thang máy")
    assert second["complaints"] == "=Phòng bẩn | bãi xe xa"


def test_the_workbook_has_a_row_for_each_remark_past_a_sheet_s_limit(write, monkeypatch):
    monkeypatch.setattr("khenche.tables.results.workbook.MAX_ROWS", 3)
    sheets = pl.read_excel(write("xlsx"), sheet_id=0)
    assert list(sheets) == ["Reviews", "Remarks", "Remarks 2"]
    assert sheets["Remarks"].row(1) == (
        2,
        "complaint",
        "bảo vệ\nthô lỗ",
        "bảo vệ",
        SERVICE,
        0.75,
        "00",
    )
    assert sheets["Remarks 2"].select("row", "evidence").rows() == [
        (3, "=Phòng bẩn"),
        (3, "bãi xe xa"),
    ]


def test_the_workbook_is_ready_to_use(write):
    with zipfile.ZipFile(write("xlsx")) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml").decode()
    parts = ('state="frozen"', "<autoFilter", "<conditionalFormatting", "positive; negative")
    assert all(part in sheet for part in parts)


def test_a_long_review_s_remarks_fit_in_a_cell(write):
    chance = random.Random(0)
    parts = [f"phòng {chance.getrandbits(48):x} rất bẩn" for _ in range(600)]
    long = [result(", ".join(parts), "negative", *(("complaint", p, None, ()) for p in parts))]
    assert_untouched(write("xlsx", results=long), long)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({CLEAN: "Khen"}, [("praise", "=Phòng bẩn", CLEAN)]),
        ({CLEAN: None}, []),
        ({CLEAN: "-", SERVICE: "-1"}, [("complaint", "=Phòng bẩn", SERVICE)]),
        ({CLEAN: None, "Mùi": "tiêu cực"}, [("complaint", "=Phòng bẩn", "MÙI")]),
        ({CLEAN: "positive; negative"}, [("complaint", "=Phòng bẩn", CLEAN)]),
        ({"complaints": "bãi xe xa"}, []),
        ({"complaints": "bãi xe xa", CLEAN: "positive"}, [("praise", "=Phòng bẩn", CLEAN)]),
        ({"complaints": "bãi xe xa", "requests": "phòng  bẩn"}, [("request", "Phòng bẩn", CLEAN)]),
    ],
)
def test_remarks_follow_corrected_cells(write, cells, expected):
    path = edit(write("csv"), 1, cells)
    assert remarks(path, 1) == [*expected, ("complaint", "bãi xe xa")]
    assert is_corrected(path)


@pytest.mark.parametrize("seed", range(10))
def test_the_aspects_are_what_the_cells_say(write, seed):
    chance, choices = (
        random.Random(seed),
        ["", "positive", "negative", "neutral", "positive; negative"],
    )
    cells = {aspect: chance.choice(choices) for aspect in (SERVICE, CLEAN, LIFT)}
    path = edit(write("csv"), 0, cells | chance.choice([{}, {"complaints": "", "requests": ""}]))
    assert sides(path, 0) == {(a, side) for a in cells for side in cells[a].split("; ") if side}


def test_a_missed_complaint_is_added_in_the_review_s_words(write):
    path = edit(write("csv"), 1, {"complaints": "=Phòng bẩn | bãi xe xa | Muỗi nhiều"})
    assert remarks(path, 1)[2:] == [("complaint", "muỗi nhiều")]
    with pytest.raises(KhencheError, match=r"row 3.*'nhiều gián' is not in the review"):
        read_results(edit(path, 1, {"complaints": "nhiều gián"}))


def test_evidence_follows_an_edited_review(write):
    text = "Ôi! Lễ tân dễ thương nhưng bảo vệ\r\nthô lỗ."
    path = edit(write("csv"), 0, {"review": text})
    found = read_results(path).results["remarks"][0]
    assert [text[one["start"] : one["end"]] for one in found] == [
        "Lễ tân dễ thương",
        "bảo vệ\r\nthô lỗ",
    ]
    assert text[found[1]["target_start"] : found[1]["target_end"]] == "bảo vệ"
    assert (LIFT, "negative") in sides(path, 0)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_a_corrected_polarity_has_no_confidence(write, suffix):
    path = edit(write(suffix), 1, {"polarity": "positive"})
    assert read_results(path).results["polarity", "confidence"].rows()[:2] == [
        ("neutral", 0.5),
        ("positive", None),
    ]
    assert is_corrected(path)


@pytest.mark.parametrize(
    ("opinions", "expected"),
    [([], []), ([{"aspect": CLEAN.lower(), "polarity": "POS"}], [("praise", "=Phòng bẩn", CLEAN)])],
)
def test_remarks_follow_corrected_json(write, opinions, expected):
    records = list(map(json.loads, (path := write("jsonl")).read_text("utf-8").splitlines()))
    records[1]["opinions"] = opinions
    path.write_text("\n".join(json.dumps(record, sort_keys=True) for record in records))
    assert remarks(path, 1) == [*expected, ("complaint", "bãi xe xa")]
    assert len(remarks(path, 0)) == 3 and is_corrected(path)


@pytest.mark.parametrize(
    "deleted", ["evidence", "complaints", "checksum", "review_column", "domain"]
)
def test_columns_may_be_deleted_and_moved(write, deleted):
    table = read_table(path := edit(write("csv"), 1, {CLEAN: "positive"})).drop(deleted)
    write_table(table.select(CLEAN, pl.exclude(CLEAN)), path)
    assert sides(path, 1) == {(CLEAN, "positive")}
    assert read_results(path).frame.columns == ["id", "review"]


@pytest.mark.parametrize("cell", ["opinions", "remarks", "confidence", SERVICE])
@pytest.mark.parametrize("value", ["[{", "negatve", '[{"kind": 7}]', "zlib:abcd"])
def test_a_spoiled_cell_is_refused_with_its_row(write, cell, value):
    path = edit(write("csv"), 1, {cell: value})
    with pytest.raises(KhencheError, match=rf"row 3.*column '{cell}'"):
        read_results(path)
    assert is_corrected(path)


def test_a_column_of_notes_is_the_user_s_work(write, save):
    path = edit(write("csv"), 0, {"đã gọi lại": "1", "ghi chú": "xem lại"})
    assert read_results(path).frame.columns[2:] == ["đã gọi lại", "ghi chú"]
    assert is_corrected(path)
    assert not is_corrected(save([["review", "polarity"], ["Tốt", "positive"]]))
    assert not is_corrected(save(b"\xff\x00"))


@pytest.mark.parametrize(("suffix", "lang"), [("csv", None), ("xlsx", "vi"), ("jsonl", None)])
def test_named_topics_are_columns_apart_from_the_aspects(write, suffix, lang):
    layout = replace(HOTEL, topics=("Bãi xe", "Giá phòng", "Hồ bơi"), lang=lang)
    topics = [(1, "Bãi xe", "negative"), (0, "Giá phòng", "positive"), (0, "Giá phòng", "negative")]
    path = write(suffix, layout, topics=topics)
    assert_untouched(path)
    assert set(read_results(path).topics.rows()) == set(topics) and not is_corrected(path)
    if suffix != "jsonl":
        edit(path, 0, {"Bãi xe": "khen"})
        assert set(read_results(path).topics.rows()) == {*topics, (0, "Bãi xe", "positive")}
        assert is_corrected(path)
        labelled = open_labelled(path)
        assert {("BÃI XE", "positive"), (LIFT, "negative")} < set(labelled.examples[0].opinions)
        assert labelled.aspect_names["BÃI XE"] == "Bãi xe"


def test_a_column_added_to_a_saved_data_frame_leaves_the_other_aspects(write):
    path = write("csv")
    table = read_table(path).select("review", *result_columns(RESULTS).columns)
    write_table(table, path)
    assert sides(edit(path, 0, {LIFT: "neutral"}), 1) == {(CLEAN, "negative")}
    write_table(table.drop("review"), path)
    with pytest.raises(KhencheError, match="lost its column of reviews"):
        read_results(path)


def test_comparisons_are_quoted_and_come_back(write):
    found = [[{"evidence": "rẻ hơn bên kia"}] * 2, [], []]
    path = write("xlsx", lists=[pl.Series("comparisons", found)])
    assert read_table(path)["compared"][0] == "rẻ hơn bên kia"
    read = read_results(path)
    assert list(map(json.loads, read.comparisons)) == found
    assert read.frame.columns == ["id", "review"] and not read.corrected


def test_a_team_s_own_names_head_the_vietnamese_sheet(write):
    results = [
        result("Sóng yếu", "negative", ("complaint", "Sóng yếu", None, ("SÓNG 4G", "CẢM XÚC")))
    ]
    names = {"SÓNG 4G": "Sóng 4G", "CẢM XÚC": "Cảm xúc"}
    path = write("xlsx", Layout("custom", list(names), names, lang="vi"), results)
    assert read_table(path)["Sóng 4G"].to_list() == ["tiêu cực"]
    assert read_results(path).aspect_names == {"SÓNG 4G": "Sóng 4G"}
    assert_untouched(path, results)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_shows_plain_vietnamese_and_saves_what_comes_back(write, tmp_path):
    def convert(path, format):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        folder = tmp_path / "saved"
        command = ["soffice", profile, "--headless", "--convert-to", format, "--outdir", folder]
        subprocess.run([*command, path], check=True, capture_output=True, timeout=300)
        return folder / f"results.{format.partition(':')[0]}"

    path = write("xlsx", replace(HOTEL, lang="vi"))
    saved = convert(path, "xlsx")
    assert_untouched(saved)
    assert is_corrected(saved)

    shown = convert(path, "csv:Text - txt - csv (StarCalc):44,34,76")
    with shown.open(encoding="utf-8", newline="") as file:
        header, first, second, _ = csv.reader(file)
    visible = header.index("opinions")
    assert not any(code in "".join([*header[:visible], *first[:visible]]) for code in ("#", "tive"))
    assert "tích cực; tiêu cực" in first and second[1] == RESULTS[1].text
    column = header[second.index("tiêu cực", header.index("Dẫn chứng"))]
    edit(shown, 1, {column: "tích cực", "Cảm xúc": "trung tính"})
    assert remarks(shown, 1)[0] == ("praise", "=Phòng bẩn", CLEAN)
    assert read_results(shown).results["polarity"][1] == "neutral"


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_first_release_s_results_open_with_remarks(released, suffix):
    found = read_results(path := released / f"results.{suffix}")
    assert found.frame.columns == ["date", "hotel", "stars", found.text_column]
    assert_frame_equal(found.results, read_results(released / "results.parquet").results)
    assert remarks(path, 1)[1:] == [
        ("complaint", "Phòng hơi nhỏ", "ROOMS#DESIGN&FEATURES"),
        ("praise", "sạch sẽ", CLEAN),
    ]
    assert not found.corrected
    # Nothing in the other formats would show a changed polarity, so they are kept safe.
    assert is_corrected(path) == (suffix != "xlsx")


@pytest.mark.parametrize("cells", [{"polarity": "tiêu cực"}, {CLEAN: ""}, {"PARKING": "negative"}])
def test_the_first_release_s_results_can_be_corrected(released, cells):
    path = edit(released / "results.csv", 1, cells | {"remarks": "xem lại"})
    found = read_results(path)
    assert found.corrected and "remarks" in found.frame
    assert found.results.row(1) != read_results(released / "results.tsv").results.row(1)


def test_work_is_seen_however_the_results_were_saved(write, save):
    table = pl.read_csv(path := write("csv"), infer_schema=False)
    own = read_results(path).frame.columns
    assert not is_corrected(path, own)
    noted = table.select(pl.lit("đã gọi").alias("Ghi chú"), pl.all())
    assert is_corrected(save(noted.write_csv(), "noted.csv"), own)
    assert is_corrected(save(table.write_csv().encode("cp1258", "replace"), "ansi.csv"))
    assert is_corrected(save(table[*own, "polarity", CLEAN].write_csv(), "trimmed.csv"))

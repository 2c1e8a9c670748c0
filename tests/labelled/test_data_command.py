import json

import polars as pl
import pytest

from khenche.labelled.reading import read_labelled


@pytest.fixture
def labels(tmp_path):
    rows = [
        f"{n:04},Lần {n} ghé quán,{'POS' if n % 4 else 'NEG'},{'POS' * (n % 2)}" for n in range(40)
    ]
    (tmp_path / "labels.csv").write_text("\n".join(["id,review,polarity,giá", *rows]), "utf-8")
    return tmp_path / "labels.csv"


def test_stats_count_labels_duplicates_and_overlap(khenche, labels, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("lần 3 ghé quán!\nPOS\nMới tinh\nNEU\nmới tinh\nNEG\n", "utf-8")
    counts = json.loads(khenche("data", "stats", labels, other, "--json").stdout)
    first, second = counts["files"]
    assert first["polarity"] == {"positive": 30, "negative": 10, "neutral": 0}
    assert first["aspects"] == {"GIÁ": {"positive": 20, "negative": 0, "neutral": 0}}
    assert (second["reviews"], second["duplicates"], second["conflicts"]) == (3, 1, 1)
    assert counts["overlap"] == [{"file": str(other), "also_in": str(labels), "reviews": 1}]
    assert "GIÁ" in khenche("data", "stats", labels).stdout


def test_the_reading_options_and_their_notes(khenche, tmp_path):
    rows = [
        "Nhãn,Tiêu đề,Bài",
        "POS,Ổn,Quán ngon lắm",
        "NEG,Chán,Chờ lâu quá,,thừa",
        "NEU,Tạm,Cũng được",
    ]
    (path := tmp_path / "a.csv").write_text("\n".join(rows), "utf-16-le")
    options = ("--column", "tieu de", "--encoding", "utf-16-le", "--skip-bad-rows")
    run = khenche("data", "convert", path, *options, "-o", tmp_path / "a.jsonl")
    assert "line 3" in run.stderr
    assert [one.text for one in read_labelled(tmp_path / "a.jsonl")] == ["Ổn", "Tạm"]


def test_convert_keeps_labels_and_other_columns(khenche, labels, tmp_path):
    assert khenche("data", "convert", labels, "-o", tmp_path / "a.jsonl").returncode == 0
    assert read_labelled(tmp_path / "a.jsonl") == read_labelled(labels)
    assert pl.read_ndjson(tmp_path / "a.jsonl")["id"][7] == "0007"


def test_convert_joins_files_of_different_kinds(khenche, labels, tmp_path):
    files = [tmp_path / "a.txt", labels, tmp_path / "b.jsonl"]
    files[0].write_text("Mới tinh\nNEU\n", "utf-8")
    files[2].write_text('{"id": [7], "text": "Tạm được", "stars": 3}', "utf-8")
    assert khenche("data", "convert", *files, "-o", tmp_path / "all.jsonl").returncode == 0
    expected = [example for file in files for example in read_labelled(file)]
    assert read_labelled(tmp_path / "all.jsonl") == expected


def test_split_writes_parts_and_spares_earlier_ones(khenche, labels, tmp_path):
    command = ("data", "split", labels, "-o", tmp_path / "parts", "--shares", "0.5/0.3/0.2")
    assert khenche(*command).returncode == 0
    parts = [pl.read_csv(tmp_path / "parts" / f"{name}.csv") for name in ("train", "dev", "test")]
    assert [part.height for part in parts] == [20, 12, 8]
    assert all(row["text"] == f"Lần {row['id']} ghé quán" for row in pl.concat(parts).to_dicts())
    assert "--overwrite" in khenche(*command).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("convert", "labels.csv", "-o", "labels.csv"), "also the input"),
        (("convert", "labels.csv", "-o", "a.txt"), "Use .jsonl"),
        (("convert", "labels.csv", "-o", "a.doc"), ".parquet"),
        (("split", "labels.csv", "-o", "parts", "--shares", "80"), "two or three numbers"),
        (("split", "labels.csv", "-o", "parts", "--format", "txt"), "Use .jsonl"),
        (("stats", "absent.txt"), "does not exist"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(khenche, labels, tmp_path, arguments, message):
    run = khenche("data", *arguments, cwd=tmp_path)
    assert run.returncode == 1
    assert message in run.stderr.splitlines()[-1]
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [labels]

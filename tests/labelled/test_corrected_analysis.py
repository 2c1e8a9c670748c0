import json

import polars as pl
import pytest

from khenche import KhencheError
from khenche.labelled.example import Example
from khenche.labelled.reading import read_labelled
from khenche.tables.reading import read_table
from khenche.tables.writing import write_table

TEXTS = ["Phòng rất bẩn", "Nhân viên thân thiện, nhiệt tình"]


@pytest.fixture
def analysed(khenche, tmp_path):
    """Analyse a file that has a blank review, stars, a longer text and a `polarity` of its own."""

    def run(suffix):
        source, output = tmp_path / "reviews.csv", tmp_path / f"results{suffix}"
        columns = {
            "title": [*TEXTS, ""],
            "comment": [f"Lần thứ {n} tôi ở đây cùng gia đình vào dịp hè" for n in range(3)],
            "stars": ["1", "5", "4"],
            "polarity": ["neutral"] * 3,
        }
        write_table(pl.DataFrame(columns), source)
        options = ("--column", "title", "--domain", "hotel", "-o", output)
        assert khenche("analyze", source, *options).returncode == 0
        return output

    return run


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
def test_results_are_the_labels(analysed, analyzer, suffix):
    results = analyzer.analyze_many(TEXTS, domain="hotel")
    examples = read_labelled(analysed(suffix))
    assert [(one.text, one.polarity, set(one.opinions), one.passages) for one in examples] == [
        (one.text, one.polarity, {(o.aspect, o.polarity) for o in one.opinions}, ())
        for one in results
    ]
    assert [one.rating for one in examples] == [1, 5]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_corrected_cells_count(analysed, suffix):
    path = analysed(suffix)
    table = read_table(path)
    corrections = {name: [None] * 3 for name in table.columns if "#" in name} | {
        "khenche_polarity": ["Trung tính", "-1", None],
        "LOCATION#GENERAL": ["1", None, None],
        "bãi xe": [None, "tiêu cực", None],
    }
    table = table.with_columns(pl.Series(*item, pl.String) for item in corrections.items())
    write_table(table, path)
    assert read_labelled(path) == [
        Example(TEXTS[0], "neutral", (("LOCATION#GENERAL", "positive"),), rating=1),
        Example(TEXTS[1], "negative", (("BÃI XE", "negative"),), rating=5),
    ]
    write_table(table.with_columns(pl.Series("HOTEL#PRICES", [None, "đắt", None])), path)
    with pytest.raises(KhencheError, match=r"row 3.*HOTEL#PRICES.*'đắt'"):
        read_labelled(path)


def test_corrected_json_counts(analysed):
    path = analysed(".jsonl")
    record = json.loads(path.read_text("utf-8").splitlines()[0])
    record["opinions"] = [{"aspect": "bãi xe", "polarity": "POS"}]
    path.write_text(json.dumps(record, sort_keys=True))
    assert read_labelled(path)[0].opinions == (("BÃI XE", "positive"),)

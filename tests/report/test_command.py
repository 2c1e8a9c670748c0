"""`khenche report`, on the sample and the bundled model."""

import json
from collections import Counter
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[2] / "examples" / "hotel-reviews.csv"
FOREIGN = ("Lovely stay", "Quiet place", "Hotel was fine", "Très bel", "방이")


@pytest.fixture(scope="module")
def folder(khenche, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    options = ("-o", "results.jsonl", "--report", "direct.html", "--group-by", "hotel")
    done = khenche("analyze", SAMPLE, "--domain", "hotel", *options, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


def test_the_numbers_equal_those_computed_from_the_results_file(folder, visit):
    lines = (folder / "results.jsonl").read_text(encoding="utf-8").splitlines()
    counted = [
        record
        for record in map(json.loads, lines)
        if record["polarity"]
        and not record["review"].startswith(FOREIGN)
        and record["spam_probability"] < 0.9
    ]
    page = visit(folder / "direct.html")

    def numbers(selector):
        return [int(text) for text in page.locator(selector).all_text_contents()]

    moods = Counter(record["polarity"] for record in counted)
    assert numbers("#mood b") == [moods["negative"], moods["neutral"], moods["positive"]]
    assert sum(numbers(".tiles b")) == len(lines) - len(counted)
    hotels = Counter(record["hotel"] for record in counted)
    names = page.locator("#groups tbody th").all_text_contents()
    assert dict(zip(names, numbers("#groups td.count"), strict=True)) == hotels
    assert sum(numbers("#trend tbody td:nth-of-type(1)")) == moods["negative"]
    said = Counter((o["aspect"], o["polarity"]) for record in counted for o in record["opinions"])
    assert len(said) > 10
    for aspect, _ in said:
        bars = numbers(f'[data-aspect="{aspect}"] > .row .bar')
        assert bars == [said[aspect, "negative"], said[aspect, "positive"]]


def test_the_sample_fills_every_section(folder, visit):
    page = visit(folder / "direct.html")
    sections = [section.get_attribute("id") for section in page.locator("section").all()]
    assert " ".join(sections) == "findings aspects trend groups mismatches set-aside reviews method"


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_any_results_file_gives_the_same_page(khenche, folder, suffix):
    khenche("analyze", SAMPLE, "--domain", "hotel", "-o", f"results.{suffix}", cwd=folder)
    done = khenche("report", f"results.{suffix}", "-o", "a.html", "--group-by", "Hotel", cwd=folder)
    assert done.stdout == ""
    assert "Dates come from the column “date”." in done.stderr
    same = (folder / "a.html").read_bytes() == (folder / "direct.html").read_bytes()
    assert same


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["results.jsonl", "-o", "x.html", "--group-by", "city"], "no column 'city'"),
        (["results.jsonl", "-o", "x.html", "--lang", "fr"], "--lang vi or en"),
        (["results.jsonl", "-o", "x.pdf"], "end its name with .html"),
        (["results.jsonl", "-o", "results.jsonl"], "also the input"),
        ([SAMPLE, "-o", "x.html"], "khenche analyze"),
    ],
)
def test_a_mistake_gets_one_line_and_no_page(khenche, folder, arguments, message):
    done = khenche("report", *arguments, cwd=folder)
    assert done.returncode == 1
    assert message in done.stderr
    assert done.stderr.count("\n") == 1
    assert not list(folder.glob("x.*"))

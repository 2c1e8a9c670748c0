"""`khenche report`, on the sample and the bundled model."""

import json
from collections import Counter
from pathlib import Path

import pytest

from khenche.schema import SIDES

SAMPLE = Path(__file__).parents[2] / "examples" / "hotel-reviews.csv"
FOREIGN = ("Lovely stay", "Quiet place", "Hotel was fine", "Très bel", "방이")


@pytest.fixture(scope="module")
def folder(khenche, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    options = ("-o", "results.jsonl", "--report", "direct.html", "--group-by", "hotel")
    done = khenche("analyze", SAMPLE, "--domain", "hotel", *options, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


def assert_every_number_opens_that_many(page):
    """Each link's own text has the count that the list then finds."""
    links = page.evaluate("""() => [...document.querySelectorAll("[data-filter]")].map((link) => {
        link.onclick = (event) => event.preventDefault();  // Scrolling there takes long.
        link.click();
        const said = link.closest("th") ? link.closest("th").nextElementSibling : link;
        const numbers = (text) => text.replace(/[.,](?=\\d{3})/g, "").match(/\\d+(?!\\d*%)/g);
        const shown = numbers(`${said.textContent} ${said.title}`);
        return [link.dataset.filter, shown, ...numbers(byId("found").textContent)];
    })""")
    assert len(links) > 10
    assert [link for link in links if link[2] not in link[1] or link[2] == "0"] == []


def test_the_numbers_equal_those_computed_from_the_results_file(folder, visit):
    lines = (folder / "results.jsonl").read_text(encoding="utf-8").splitlines()
    counted = [
        record
        for record in map(json.loads, lines)
        if record["polarity"]
        and not record["review"].startswith(FOREIGN)
        and record["spam_probability"] < 0.5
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
    assert sum(numbers("#trend tbody td:nth-of-type(2)")) == moods["negative"]
    said = Counter(
        side
        for record in counted
        for side in {(one["aspect"], one["polarity"]) for one in record["opinions"]}
        | {(aspect, SIDES[one["kind"]]) for one in record["remarks"] for aspect in one["aspects"]}
    )
    for aspect in ("ROOMS#CLEANLINESS", "SERVICE#GENERAL", "LOCATION#GENERAL"):
        bars = numbers(f'[data-aspect="{aspect}"] > .row .bar')
        assert bars == [said[aspect, "negative"], said[aspect, "positive"]]
    assert_every_number_opens_that_many(page)


@pytest.mark.parametrize(
    ("export", "options"),
    [
        ("traveloka.csv", ["--group-by", "hotel"]),
        ("shopee.csv", []),
        ("tiki.csv", ["--group-by", "product_id", "--lang", "en"]),
        ("hasaki.csv", ["--group-by", "ma_san_pham"]),
        ("books-no-header.csv", []),
        ("foody-broken-line.jsonl", ["--skip-bad-rows"]),
        ("maps-nested.json", []),
    ],
)
def test_every_number_on_a_real_export_opens_that_many(
    khenche, data, tmp_path, visit, export, options
):
    done = khenche("analyze", data / "exports" / export, "--report", tmp_path / "a.html", *options)
    assert done.returncode == 0, done.stderr
    assert_every_number_opens_that_many(visit(tmp_path / "a.html"))


def test_saved_topics_come_back_under_their_new_names(khenche, folder):
    khenche("report", "results.jsonl", "-o", "a.json", "--save-topics", "topics.txt", cwd=folder)
    _, first, *_ = (folder / "topics.txt").read_text(encoding="utf-8").splitlines()
    (folder / "mine.txt").write_text("VIỆC gấp:" + first.partition(":")[2], encoding="utf-8")
    khenche("report", "results.jsonl", "-o", "b.json", "--topics", "mine.txt", cwd=folder)
    assert json.loads((folder / "b.json").read_bytes())["topics"][0]["name"] == "VIỆC gấp"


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

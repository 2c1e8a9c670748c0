"""`run_job` writes, and `read_results` gives it all back."""

import json
from types import MappingProxyType, SimpleNamespace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from khenche import KhencheError, Opinion, Result, analyze_frame
from khenche.columns import result_columns
from khenche.pipeline import Job, run_job
from khenche.records import Records
from khenche.tables.cells import written_name
from khenche.tables.reading import read_table
from khenche.tables.results import read_results, read_results_in_parts
from khenche.tables.source import ReadOptions

FORMATS = ["csv", "tsv", "xlsx", "jsonl", "parquet"]


@pytest.fixture
def run(analyzer, tmp_path):
    def run(source, suffix, *, columns=(), domain="hotel", analyzer=analyzer, **options):
        output = tmp_path / f"{source.stem}-results.{suffix}"
        reading = ReadOptions(columns=columns)
        job = Job(inputs=[source], output=output, domain=domain, reading=reading, **options)
        run_job(job, analyzer)
        return output

    return run


def assert_same(found, results):
    assert_frame_equal(found.results, result_columns(results), abs_tol=1e-6)


@pytest.mark.parametrize("suffix", FORMATS)
def test_rows_and_results_come_back(run, analyzer, rows, reviews, save, suffix):
    found = read_results(run(save(rows), suffix))
    assert [found.frame.columns, *map(list, found.frame.fill_null("").rows())] == rows
    assert found.text_column == "Nội dung"
    assert_same(found, analyzer.analyze_many(reviews, domain="hotel"))
    assert found.results["opinions"].list.len().sum() > 0


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_parts_add_up_to_the_whole(run, rows, save, suffix, monkeypatch):
    whole = read_results(path := run(save(rows), suffix))
    monkeypatch.setattr("khenche.tables.table.CHUNK_ROWS", 2)
    parts = list(read_results_in_parts(path))
    assert [part.text_column for part in parts] == [whole.text_column] * 3
    assert_frame_equal(pl.concat(part.frame for part in parts), whole.frame)
    assert_frame_equal(pl.concat(part.results for part in parts), whole.results)


def test_a_fault_in_a_later_part_is_named_by_its_line(run, rows, save, monkeypatch):
    *lines, last = (path := run(save(rows), "jsonl")).read_text("utf-8").splitlines()
    path.write_text("\n".join([*lines, last.replace('"kind"', '"sort"')]), "utf-8")
    monkeypatch.setattr("khenche.tables.table.CHUNK_ROWS", 2)
    with pytest.raises(KhencheError, match="line 6, column 'remarks'"):
        list(read_results_in_parts(path))


def test_what_only_looks_like_our_lists_is_left_whole(save):
    remark = {"kind": "complaint", "aspects": [], "confidence": 1.0, "start": 0, "end": 6}
    inner = {"id": 1, "opinions": [{"of": "mine"}], "seen": True}
    record = {"review": "bẩn}],", "mine": inner, "polarity": "negative", "confidence": 1.0}
    record |= {"domain": "hotel", "opinions": [], "remarks": [remark | {"evidence": "bẩn}],"}]}
    line = json.dumps(record | {"spam_probability": 0.0}, separators=(",", ":"))
    found = read_results(str(save(line, "results.jsonl")))
    assert json.loads(found.frame["mine"].item()) == inner
    assert found.results["remarks"].item().struct.field("evidence").to_list() == ["bẩn}],"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_users_columns_are_never_taken_for_ours(run, analyzer, reviews, save, suffix):
    theirs = [
        "Polarity",
        "opinions",
        "evidence",
        "khenche_domain",
        "rooms#cleanliness",
        "*",
        "review_column",
    ]
    source = save([["review", *theirs], *([text, *["positive"] * len(theirs)] for text in reviews)])
    output = run(source, suffix)
    assert {"khenche_polarity", "khenche_opinions", "confidence"} < set(read_table(output).columns)
    found = read_results(output)
    assert list(map(written_name, found.frame.columns)) == ["review", *theirs]
    assert_same(found, analyzer.analyze_many(reviews, domain="hotel"))


@pytest.mark.parametrize("suffix", FORMATS)
def test_results_can_be_analysed_again(run, analyzer, rows, reviews, save, suffix):
    found = read_results(run(run(save(rows), suffix), suffix, domain="restaurant"))
    assert found.text_column == "Nội dung"
    assert_same(found, analyzer.analyze_many(reviews, domain="restaurant"))


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_chosen_column_is_remembered_without_evidence(run, reviews, save, suffix):
    source = save([["review", "note"], *([text, "ổn"] for text in reviews)])
    found = read_results(run(source, suffix, columns=("note",), domain="general"))
    assert (found.text_column, found.frame.columns) == ("note", ["review", "note"])


@pytest.mark.parametrize("suffix", FORMATS)
def test_joined_text_is_a_column_that_offsets_refer_to(run, analyzer, save, suffix):
    source = save(
        [["title", "text"], ["Tệ", "Phòng rất bẩn"], ["", "Phòng sạch"], [" ", ""], ["Ồn", ""]]
    )
    found = read_results(run(source, suffix, columns=("title", "text")))
    texts = found.frame[found.text_column].to_list()
    assert (found.text_column, texts) == ("khenche_text", ["Tệ\nPhòng rất bẩn", "Phòng sạch", "Ồn"])
    assert_same(found, analyzer.analyze_many(texts, domain="hotel"))


def test_json_records_are_written_back_untouched(run, save):
    lines = [
        '{"id": 123456789012345678901234567890, "review": "Phòng rất bẩn", "x": {"a": [1, "b"]}}',
        '{"id": "007", "review": "Ph\\u00f2ng s\\u1ea1ch \\ud83d", "x": 1.10, "polarity": null}',
        '{"review": 5}',
        "{ }",
    ]
    written = (
        run(save("\n".join(lines), "a.jsonl"), "jsonl").read_text(encoding="utf-8").splitlines()
    )
    for line, result in zip(lines, written, strict=True):
        assert result.startswith(line[:-1].rstrip())
        assert list(json.loads(result))[len(json.loads(line))] == "khenche_polarity"


class AspectsOnly:
    """Answers as the 2018 campaign systems do: no overall polarity, confidence or evidence."""

    domains = MappingProxyType({"spa": ("MASSAGE", "DOMAIN", "GIÁ")})
    manifest = SimpleNamespace(aspect_names={})

    def resolve_domain(self, domain):
        return "spa"

    def analyze_many(self, texts, *, domain):
        opinions = (Opinion("GIÁ", "negative"), Opinion("DOMAIN", "neutral"))
        return [Result(text, None, None, domain, opinions if text else ()) for text in texts]

    def analyze_into(self, convert, texts, domain):
        results = self.analyze_many(texts, domain=domain)
        return [convert(Records.of(Result, results))], list(range(len(results)))


@pytest.mark.parametrize("suffix", FORMATS)
def test_results_with_missing_fields(run, rows, reviews, save, suffix):
    found = read_results(run(save(rows), suffix, analyzer=AspectsOnly()))
    assert found.frame.columns == rows[0]
    assert_same(found, AspectsOnly().analyze_many(reviews, domain="spa"))


def test_a_vlsp_format_needs_its_labels(run, rows, save):
    written = run(save(rows), "txt", analyzer=AspectsOnly()).read_text(encoding="utf-8")
    assert written.startswith(f"#1\n{rows[1][1]}\n{{GIÁ, negative}}")
    with pytest.raises(KhencheError, match="vlsp2018"):
        run(save(rows), "txt", analyzer=AspectsOnly(), format="vlsp2016")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_order_holds_across_chunks(run, save, suffix):
    ids = list(map(str, range(25_000)))
    source = save([["id", "review"], *([id, "đắt" * (int(id) % 2)] for id in ids)])
    found = read_results(run(source, suffix, analyzer=AspectsOnly()))
    assert found.frame["id"].to_list() == ids
    assert found.results["opinions"].list.len().to_list() == [0, 2] * 12_500


def test_a_file_that_holds_no_results(rows, save):
    with pytest.raises(KhencheError, match="khenche analyze"):
        read_results(save(rows))


@pytest.mark.parametrize("save", ["to_csv", "to_excel", "to_parquet", "to_json", "write_parquet"])
def test_a_saved_data_frame_holds_results(analyzer, reviews, tmp_path, save):
    library = pl if save == "write_parquet" else pytest.importorskip("pandas")
    reviews[4] = reviews[4].lstrip("=")  # which pandas would save as a formula
    frame = library.DataFrame({"polarity": range(6), "review": reviews})
    path = tmp_path / f"results.{save.partition('_')[2].replace('excel', 'xlsx')}"
    getattr(analyze_frame(frame, "review", domain="hotel"), save)(path)
    found = read_results(path)
    assert found.text_column == "review"
    assert_same(found, analyzer.analyze_many(reviews, domain="hotel"))

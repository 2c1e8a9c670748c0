"""The job from files to outputs. Every review here is invented."""

import json
from dataclasses import replace

import polars as pl
import pytest

from khenche import KhencheError, analyze_frame
from khenche.findings import Options
from khenche.pipeline import Job, run_job
from khenche.report import write_report
from khenche.tables.reading import read_table
from khenche.tables.results import read_results
from khenche.tables.writing import write_table

REVIEWS = ["Phòng rất bẩn, ga giường có mùi hôi.", "Nhân viên lễ tân rất thân thiện và nhiệt tình."]


@pytest.fixture
def job(tmp_path):
    (tmp_path / "a.csv").write_text(f'review,rating\n"{REVIEWS[0]}",1\n{REVIEWS[1]},5\n', "utf-8")
    return Job(inputs=[tmp_path / "a.csv"], output=tmp_path / "results.csv", domain="hotel")


def test_files_from_two_sites_are_compared(analyzer, job, tmp_path):
    (tmp_path / "b.csv").write_text("Điểm,Ưu điểm,Nhược điểm\n9,Hồ bơi rất đẹp,Wifi yếu\n", "utf-8")
    job = replace(
        job, inputs=[tmp_path], report=tmp_path / ".report.json", options=Options("source")
    )
    for _ in range(2):  # The second time, the folder has the results too.
        rows = run_job(job, analyzer).findings.reviews.rows
    assert rows["group"].to_list() == ["a.csv", "a.csv", "b.csv"]
    assert rows["stars"].to_list() == [1, 5, 4.5]
    assert read_table(job.output)["text"].to_list() == [*REVIEWS, "Hồ bơi rất đẹp\nWifi yếu"]
    assert json.loads(job.report.read_bytes())["reviews"]["total"] == 3
    with pytest.raises(KhencheError, match="also the input"):
        run_job(replace(job, output=tmp_path / "b.csv"), analyzer)


def test_corrected_results_are_replaced_only_when_asked(analyzer, job):
    run_job(job, analyzer)
    run_job(job, analyzer)
    written = job.output.read_bytes()
    job.output.write_bytes(corrected := written.replace(b",negative,", b",neutral,", 1))
    with pytest.raises(KhencheError, match=r"corrected.*--overwrite"):
        run_job(job, analyzer)
    assert job.output.read_bytes() == corrected
    run_job(replace(job, overwrite=True), analyzer)
    assert job.output.read_bytes() == written


def test_named_topics_come_back_as_columns(analyzer, job):
    with job.inputs[0].open("a", encoding="utf-8") as file:
        file.write(f"{REVIEWS[1]},5\n")
    topics = {"Vệ sinh": ("bẩn",), "Tiếp đón": ("lễ tân",)}
    run_job(replace(job, options=Options(topics=topics)), analyzer)
    cells = read_table(job.output)["Vệ sinh", "Tiếp đón"].rows()
    assert cells == [("negative", ""), ("", "positive"), ("", "positive")]


def test_kept_results_spare_a_second_analysis(analyzer, job):
    kept = []
    run_job(job, analyzer, keep=kept.append)
    run_job(job, analyzer, earlier=pl.concat(kept).with_columns(polarity=pl.lit("neutral")))
    assert read_table(job.output)["polarity"].to_list() == ["neutral", "neutral"]


def test_comparisons_are_a_column_when_asked_for(analyzer, job):
    job.inputs[0].write_text("review\nMáy này rẻ hơn iPhone.\nỔn.\n", "utf-8")
    run_job(
        job := replace(job, comparisons=True, output=job.output.with_suffix(".parquet")), analyzer
    )
    assert read_table(job.output)["comparisons"].list.len().to_list() == [1, 0]


@pytest.mark.parametrize("library", ["polars", "pandas"])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_saved_frame_makes_the_same_report(analyzer, job, tmp_path, library, suffix):
    frame = pytest.importorskip(library).read_csv(job.inputs[0])
    frame = analyze_frame(frame, "review", domain="hotel", analyzer=analyzer)
    saved = tmp_path / f"frame.{suffix}"
    if library == "pandas":
        getattr(frame, f"to_{suffix}")(saved)
    else:
        write_table(frame, saved)
    run_job(replace(job, report=tmp_path / "direct.json"), analyzer)
    write_report(read_results(saved), tmp_path / "later.json")
    assert (tmp_path / "later.json").read_bytes() == (tmp_path / "direct.json").read_bytes()


def test_comparisons_are_written_for_a_file_too_large_to_keep_its_texts(khenche, tmp_path):
    rows = ["Giá ở đây rẻ hơn quán bên cạnh."] + ["Ngon lắm"] * 10_001
    (tmp_path / "reviews.csv").write_text("\n".join(["review", *rows]), "utf-8")
    run = khenche("analyze", "reviews.csv", "--comparisons", "-o", "out.jsonl", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    assert '"label":"COM+"' in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()[0]

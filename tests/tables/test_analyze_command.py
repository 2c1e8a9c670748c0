import json
import os
import pty
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from khenche.tables.reading import read_table

COMMAND = [sys.executable, "-m", "khenche", "analyze"]


def records(text):
    return [json.loads(line) for line in text.split("\n") if line]


def test_a_pipe_gets_json_lines_and_the_notes_go_aside(khenche, analyzer, rows, reviews, save):
    done = khenche("analyze", "-", input=save(rows).read_text(encoding="utf-8"))
    results = analyzer.analyze_many(reviews, domain="hotel")
    for record, row, result in zip(records(done.stdout), rows[1:], results, strict=True):
        expected = dict(zip(rows[0], row, strict=True)) | result.to_dict()
        assert record == expected | {"checksum": record["checksum"], "review_column": "Nội dung"}
    for said in ("Column: 'Nội dung'", "Domain: hotel", "6 of 6", "1 blank", "Blamed most"):
        assert said in done.stderr


def test_a_terminal_gets_the_summary(rows, save):
    screen, terminal = pty.openpty()
    subprocess.run([*COMMAND, save(rows)], stdout=terminal, stderr=subprocess.DEVNULL, check=True)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert "6 reviews" in shown and "(ROOMS#CLEANLINESS)" in shown and "{" not in shown


def test_one_review_needs_no_heavy_library(analyzer):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "--text", "Phòng rất bẩn"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    expected = {"text": "Phòng rất bẩn", **analyzer.analyze("Phòng rất bẩn").to_dict()}
    assert records(done.stdout) == [expected]
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported and not imported & {"polars", "rich", "jinja2", "pydantic"}


def test_a_closed_pipe_ends_quietly(save):
    source = save("Phòng sạch\n" * 3000, "a.txt")
    with subprocess.Popen(
        [*COMMAND, source], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        run.stdout.close()
        notes = run.stderr.read().decode()
    assert all(line.startswith(("Column", "Domain", "Analysing")) for line in notes.splitlines())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name a file"),
        (["missing.csv"], "does not exist"),
        (["reviews.csv", "--column", "text"], "'Mã đơn', 'Nội dung'"),
        (["reviews.csv", "--domain", "hotell"], "phone, restaurant"),
        (["reviews.csv", "-o", "out.docx"], ".xlsx"),
        (["reviews.csv", "-o", "nowhere/out.csv"], "does not exist"),
        (["reviews.csv", "-o", "./reviews.csv"], "also the input"),
        (["reviews.csv", "--report", "reviews.csv"], "also the input"),
        (["reviews.csv", "-o", "a.csv", "--report", "a.csv"], "same file"),
        (["reviews.csv", "-o", "a.csv", "--report", "a.html", "--group-by", "hotel"], "'Số sao'"),
        (["reviews.csv", "--group-by", "id"], "--report"),
    ],
    ids=str,
)
def test_mistakes_are_refused_before_any_work(khenche, rows, save, tmp_path, arguments, message):
    before = save(rows).read_bytes()
    done = khenche("analyze", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_output_is_utf_8_whatever_the_code_page(save):
    command = [*COMMAND, save("Nội dung\nPhòng rất bẩn\n"), "-o", save("", "a.csv")]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "Nội dung" in done.stderr.decode() and "█" in done.stdout.decode()


def test_a_redirected_input_is_not_overwritten(rows, save):
    with (source := save(rows)).open("rb") as file:
        done = subprocess.run([*COMMAND, "-", "-o", source], stdin=file, capture_output=True)
    assert b"also the input" in done.stderr


def test_a_review_past_the_limit_is_named(khenche, save):
    done = khenche("analyze", save("ổn\n" + "a " * 500_001, "a.txt"))
    assert "Review 2 has 1,000,002 characters" in done.stderr and not done.stdout


def test_skipped_rows_are_listed(khenche, save):
    source = save('{"review": "Sạch"}\n{"review": "Bẩ\n{"review": "Ồn"}\n', "a.jsonl")
    done = khenche("analyze", source, "--skip-bad-rows")
    assert [record["review"] for record in records(done.stdout)] == ["Sạch", "Ồn"]
    assert "Skipped line 2" in done.stderr


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_failed_write_leaves_the_earlier_output(save, tmp_path, suffix):
    source = save("".join(f"Phòng {n**7} sạch\n" for n in range(2000)), "a.txt")
    output = save("earlier", f"out.{suffix}")
    done = subprocess.run(
        [*COMMAND, source, "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr and "too large" in done.stderr
    assert output.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's full device")
@pytest.mark.parametrize("format", ["jsonl", "xlsx", "parquet"])
def test_a_full_disk_is_one_line(rows, save, format):
    with Path("/dev/full").open("wb") as full:
        command = [*COMMAND, save(rows), "--format", format]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, encoding="utf-8")
    assert done.stderr.endswith("6 of 6\nError: No space left on device.\n")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_an_interrupted_run_leaves_the_earlier_output(save, tmp_path, stop):
    source, output = save("Phòng sạch và rất đẹp\n" * 100_000, "a.txt"), save("earlier", "out.csv")
    with subprocess.Popen(
        [*COMMAND, source, "-o", output],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),  # A background job ignores some.
    ) as run:
        next(line for line in run.stderr if line.startswith(b"Analysing"))
        run.send_signal(stop)
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode == 128 + stop
    assert output.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


SIGNALLED_INSIDE_POLARS = """
import signal, sys
from khenche.cli import main

def trace(frame, *_):
    called = frame.f_back and (frame.f_back.f_code.co_name, frame.f_code.co_name)
    if called == ("dtype", "__init__"):
        sys.settrace(None)
        signal.raise_signal(signal.SIGTERM)

sys.settrace(trace)
main()
"""


def test_a_signal_inside_polars_ends_the_run_quietly(save):
    source, output = save("Phòng sạch và rất đẹp\n" * 100_000, "a.txt"), save("earlier", "out.csv")
    command = [sys.executable, "-c", SIGNALLED_INSIDE_POLARS, "analyze", source, "-o", output]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 128 + signal.SIGTERM and b"Traceback" not in done.stderr
    assert output.read_text() == "earlier"


def test_the_report_is_the_same_with_or_without_a_results_file(khenche, rows, save, tmp_path):
    save(rows)
    khenche("analyze", "reviews.csv", "--report", "direct.html", cwd=tmp_path)
    khenche("analyze", "reviews.csv", "-o", "results.xlsx", cwd=tmp_path)
    khenche("report", "results.xlsx", "-o", "later.html", cwd=tmp_path)
    assert (tmp_path / "direct.html").read_bytes() == (tmp_path / "later.html").read_bytes()


@pytest.mark.parametrize(
    ("gold", "score"),
    [
        (
            "#1\nPhòng rất bẩn\n{ROOMS#CLEANLINESS, negative}\n\n#2\nKhách sạn gần biển\n\n",
            "phase_a",
        ),
        ("Phòng rất bẩn\nNEG\nKhách sạn tuyệt vời\nPOS\n", "average_f1"),
    ],
)
def test_a_vlsp_file_gives_a_submission_to_score(khenche, save, tmp_path, gold, score):
    save(gold, "test.txt")
    khenche("analyze", "test.txt", "-o", "pred.txt", "--domain", "hotel", cwd=tmp_path)
    scored = khenche("evaluate", "test.txt", "pred.txt", "--json", cwd=tmp_path)
    direct = khenche("evaluate", "test.txt", "--domain", "hotel", "--json", cwd=tmp_path)
    assert json.loads(scored.stdout)[score] == json.loads(direct.stdout)[score]


@pytest.mark.parametrize(
    ("name", "count", "column"),
    [
        ("traveloka.csv", 686, "review"),
        ("shopee.csv", 400, "comment"),
        ("tiki.csv", 400, "content"),
        ("hasaki.csv", 400, "noi_dung_binh_luan"),
        ("books-no-header.csv", 100, "column_1"),
        ("foody-broken-line.jsonl", 119, "comment"),
        ("maps-nested.json", 423, "content"),
    ],
)
def test_real_exports(khenche, data, tmp_path, name, count, column):
    done = khenche("analyze", data / "exports" / name, "-o", tmp_path / "a.csv")
    assert f"Column: {column!r}" in done.stderr
    assert read_table(tmp_path / "a.csv").height == count

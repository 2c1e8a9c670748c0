import base64
import http.client
import io
import signal
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from fastapi.testclient import TestClient

from khenche.service import uploads
from khenche.service.app import create_app
from khenche.tables.reading import read_table

SAMPLE = Path(__file__).parents[2] / "examples/hotel-reviews.csv"


def upload(server, content, **options):
    reply = server.client.post("/report", params={"name": "a.xlsx", **options}, content=content)
    assert not list(server.scratch.iterdir()), "an upload was kept"
    assert str(server.scratch) not in reply.text
    return reply


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for place, text in cells.items():
                sheet.write(place, text)
    return content.getvalue()


def with_sheet_changed(content, old, new):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return changed.getvalue()


def test_a_file_gives_what_the_command_line_gives(server, khenche, tmp_path):
    reply = upload(server, SAMPLE.read_bytes(), name=SAMPLE.name, lang="en").json()
    outputs = ("-o", "results.xlsx", "--report", "report.html", "--lang", "en")
    assert khenche("analyze", SAMPLE, *outputs, cwd=tmp_path).returncode == 0

    (tmp_path / "served.xlsx").write_bytes(base64.b64decode(reply["workbook"]))
    results = read_table(tmp_path / "results.xlsx")
    assert read_table(tmp_path / "served.xlsx").equals(results)
    assert reply["report"] == (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (reply["rows"], reply["domain"]) == (results.height, "hotel")


def test_a_refusal_offers_the_sheets_and_columns(server):
    cells = {"A1": "id", "B1": "review", "A2": 1, "B2": "Phòng rất bẩn và ồn"}
    content = workbook(Old=cells, New=cells | {"C1": "note", "C2": "x"})
    reply = upload(server, content, sheet="New", column="nowhere")
    assert reply.status_code == 422
    assert reply.json()["sheets"] == ["Old", "New"]
    assert reply.json()["columns"] == ["id", "review", "note"]


@pytest.mark.parametrize("name", ["../../kept.csv", "..", "\0/\\:" + "ệ" * 200, "results.xlsx.csv"])
def test_any_name_will_do(server, name):
    reply = upload(server, "review\nPhòng rất bẩn và ồn\n", name=name)
    assert reply.json()["rows"] == 1


def far_corner():
    """A tiny workbook that hides the size of its grid, which a reader then tries to allocate."""
    content = workbook(Sheet={"A1": "review", "XFD1048576": "Phòng bẩn"})
    return with_sheet_changed(content, b"A1:XFD1048576", b"A1:A1")


def damaged_parquet():
    content = io.BytesIO()
    pl.DataFrame({"review": ["Phòng bẩn"]}).write_parquet(content)
    return content.getvalue()[:-30] + b"\xff\xff\xff\x7fPAR1"


@pytest.mark.parametrize(
    "content", [b"", b"PK\x03\x04 cut short", b"%PDF-1.7", far_corner(), damaged_parquet()], ids=len
)
def test_a_file_that_cannot_be_read_is_refused(server, content):
    reply = upload(server, content)
    assert reply.status_code == 422
    assert "Traceback" not in reply.json()["detail"]
    assert server.client.get("/health").is_success


@pytest.mark.parametrize("options", [{"lang": "fr"}, {"domain": "hotle"}, {"colum": "review"}])
def test_a_wrong_option_is_refused(server, options):
    assert upload(server, SAMPLE.read_bytes(), name="a.csv", **options).status_code == 422


def test_a_file_that_takes_too_long_is_stopped(analyzer, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_SECONDS", 0)
    client = TestClient(create_app(analyzer), base_url="http://localhost")
    reply = client.post("/report?name=a.csv", content=SAMPLE.read_bytes())
    assert (reply.status_code, reply.json()["code"]) == (422, "too_slow")


def test_a_form_takes_several_files_and_topics_and_can_spare_the_analysis(server):
    files = [("file", ("a.csv", SAMPLE.read_bytes())), ("file", ("A.csv", "review\nThang máy hư"))]
    first = server.client.post("/report", files=files).json()
    assert [part["file"] for part in first["read"]] == ["a.csv", "A (2).csv"]

    query, topics = {"lang": "en", "group_by": "source"}, {"topics": "Sạch sẽ: sạch, bẩn"}
    afresh = server.client.post("/report", params=query, files=files, data=topics).json()
    assert "Sạch sẽ" in [topic["name"] for topic in afresh["topics"]]
    analysed = server.metric("khenche_reviews_total")
    files.append(("results", ("results", base64.b64decode(first["results"]))))
    again = server.client.post("/report", params=query, files=files, data=topics).json()
    assert again["report"] == afresh["report"] != first["report"]
    assert server.metric("khenche_reviews_total") == analysed
    assert server.client.post("/report", files=files[1:]).json()["rows"] == 1
    assert server.metric("khenche_reviews_total") == analysed + 1


@contextmanager
def running_job(server, path, eventually):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("POST", "/report?name=a.csv", path.read_bytes())
        eventually(server.jobs)
        yield server.jobs()[0]


def test_a_job_stops_when_its_client_leaves(server, long_file, eventually):
    with running_job(server, long_file, eventually) as job:
        assert list(server.scratch.iterdir())
    eventually(lambda: not job.is_running() and not list(server.scratch.iterdir()))


def test_no_upload_outlives_its_server(serving, long_file, eventually, tmp_path):
    with serving(scratch=tmp_path) as first, running_job(first, long_file, eventually) as job:
        job.suspend()
        with serving(scratch=tmp_path) as second:
            assert list(tmp_path.glob("*/inputs/a.csv")), "a running server lost its upload"
            first.process.kill()
            job.resume()  # It finds its server gone.
            eventually(lambda: not list(tmp_path.iterdir()))

            with running_job(second, long_file, eventually) as job:  # As in a power cut.
                job.suspend()
                second.process.kill()
                second.process.wait()
                job.kill()
    assert list(tmp_path.iterdir())
    with serving(scratch=tmp_path) as third:
        assert not list(tmp_path.iterdir())
        with running_job(third, SAMPLE, eventually):
            third.process.send_signal(signal.SIGHUP)  # Its terminal is closed.
            assert third.process.wait(120) == 0
        assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("body", [{"content": "review"}, {"files": {"flie": b"review"}}])
def test_a_request_without_a_file_says_how_to_send_one(server, body):
    reply = server.client.post("/report", **body)
    assert (reply.status_code, "?name=FILE" in reply.json()["detail"]) == (422, True)

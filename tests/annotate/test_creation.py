import unicodedata
from pathlib import Path

import pytest

TEXTS = ["Ứng dụng rất tốt", "Phí quá cao", "Nhân viên khó chịu"]


def test_blank_and_repeated_reviews_are_left_out_and_the_rest_is_dealt_evenly(team, truth):
    texts = list(truth)[:30]
    copies = [texts[0].upper(), unicodedata.normalize("NFD", texts[1])]
    an, binh, chi, _ = team.start([*texts, " ", *copies], "--annotators", "An, Bình,Chi")
    parts = [[review["text"] for review in one.work("neutral")] for one in (an, binh, chi)]
    assert parts[0][:3] == parts[1][:3] == parts[2][:3]
    assert [len(part) for part in parts] == [12, 12, 12]
    assert sorted(parts[0] + parts[1][3:] + parts[2][3:]) == sorted(texts)


def test_aspects_and_guideline_come_from_files_as_people_write_them(team):
    aspects, rules = team.folder / "aspects.txt", team.folder / "rules.txt"
    aspects.write_text("- Phí: biểu phí, lãi suất\r\n\r\n2. ứng dụng\r\n", "utf-8-sig", newline="")
    rules.write_text("Mỉa mai là chê.", "utf-16")
    (an,) = team.start(TEXTS, "--annotators", "An", "--aspects", aspects, "--guideline", rules)
    briefing = an.http.get("briefing").json()
    assert [(one["id"], one["note"]) for one in briefing["aspects"]] == [
        ("PHÍ", "biểu phí, lãi suất"),
        ("ỨNG DỤNG", ""),
    ]
    assert briefing["aspects"][1]["names"]["vi"] == "Ứng dụng"
    assert briefing["guideline"] == "Mỉa mai là chê."
    rules.write_text("Câu hỏi thì loại.", "utf-8")
    team.run("guideline", rules)
    assert an.http.get("briefing").json()["guideline"] == "Câu hỏi thì loại."


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--annotators", "An,Bình", "--checker", "an"], "named twice"),
        (["--annotators", "An", "--aspects", "phí,PHÍ"], "listed twice"),
        (["--annotators", "An", "--aspects", "phí,polarity"], "would not be read as an aspect"),
        (["--annotators", "An", "--aspects", "hotels"], "Did you mean --aspects hotel?"),
        (["--annotators", "An", "--aspects", "nha hang"], "Did you mean --aspects restaurant?"),
        (["--annotators", "An", "--aspects", "missing.txt"], "does not exist"),
        (["--annotators", "An", "--overlap", "2"], "two annotators"),
        (["--annotators", "An", "--column", "Lời"], "no column 'Lời'"),
    ],
)
def test_a_mistake_is_refused_and_leaves_no_file(team, refused, options, words):
    refused(team.create(TEXTS, *options), words)
    assert not team.path.exists()


def test_a_project_is_private_and_never_overwritten(team, refused):
    team.create(TEXTS, "--annotators", "An")
    before = team.path.read_bytes()
    assert team.path.stat().st_mode & 0o077 == 0
    refused(team.create(TEXTS, "--annotators", "Bình"), "exists")
    assert team.path.read_bytes() == before


def test_a_missing_foreign_or_newer_file_is_refused_untouched(team, refused):
    refused(team.attempt("links"), "does not exist")
    team.query("CREATE TABLE people (name)")
    before = team.path.read_bytes()
    refused(team.attempt("rotate"), "not a labelling project")
    assert team.path.read_bytes() == before
    team.path.write_text("text,polarity\n" * 100)
    refused(team.attempt("links"), "not a labelling project")
    team.path.unlink()
    team.create(TEXTS, "--annotators", "An")
    team.query("PRAGMA user_version = 2")
    refused(team.attempt("serve", "--port", "0"), "schema version 2")


def test_a_project_opens_on_a_network_share(team, monkeypatch):
    # As on Windows, where the URI names a server, which SQLite refuses.
    monkeypatch.setattr(Path, "as_uri", lambda path: f"file://office{path}")
    team.path = team.folder / "100% nhãn #2?.db"
    (an,) = team.start(TEXTS, "--annotators", "An")
    an.work("neutral")
    assert len(team.export()) == 3


def test_a_project_takes_the_reading_options_and_shows_the_notes(team):
    whole = '{"text": "Phí quá cao"}\n'
    (team.folder / "raw.jsonl").write_text(whole + '{"text": "Ph\n' + whole, "utf-8")
    options = ("raw.jsonl", "-o", team.path, "--annotators", "An")
    assert team.command("create", *options).exit_code == 1
    assert team.command("create", *options, "--skip-bad-rows").exit_code == 0
    assert "line 2" in team.notes

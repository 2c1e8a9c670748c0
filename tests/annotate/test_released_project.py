import json


def test_it_exports_what_it_did_and_its_team_goes_on(team, released):
    team.path = released / "labelling.db"
    before = team.path.read_bytes()
    lines = (released / "labelling-export.jsonl").read_text("utf-8").splitlines()
    assert list(team.export().values()) == list(map(json.loads, lines))
    assert [(one["done"], one["total"]) for one in team.status()["people"]] == [
        (4, 7),
        (4, 7),
        (5, 6),
        (1, 2),
    ]
    assert team.path.read_bytes() == before

    history = team.query("SELECT * FROM history")
    an, binh, chi, adjudication = team.serve()
    undone = an.look()
    assert undone["position"] is None
    assert undone["task"]["label"]["aspects"] == {"SÓNG 4G": "negative", "VỊ TRÍ": "positive"}
    for person in (an, binh, chi, adjudication):
        person.work("neutral")
    assert len(team.export()) == 12
    assert team.query("SELECT * FROM history")[: len(history)] == history

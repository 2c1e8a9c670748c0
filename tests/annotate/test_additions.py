FEE = {"polarity": "negative", "aspects": {"PHÍ": "negative"}}
BOTH = {"polarity": "negative", "aspects": {"PHÍ": "negative", "THẺ": "positive"}}


def test_earlier_labels_stay_and_say_nothing_of_a_new_aspect_until_looked_at(team, truth, refused):
    an, chi, adjudication = team.start(
        list(truth)[:4], "--annotators", "An", "--checker", "Chi", "--aspects", "Phí"
    )
    checked, unchecked = an.work(FEE, limit=2)
    chi.work(FEE, limit=1)
    team.run("add", "--aspects", "Thẻ: hạn mức")
    refused(team.attempt("add", "--aspects", "thẻ"), "already has")
    refused(team.attempt("export", "-o", "out.csv"), "1 not yet looked at for a new aspect")
    assert list(team.export("--incomplete")) == [checked["text"]]

    # Each goes back to whoever has the last word on it.
    (again,) = an.work(BOTH, limit=1)
    assert (again["text"], again["label"], again["new_aspects"]) == (
        unchecked["text"],
        FEE,
        ["THẺ"],
    )
    assert len(chi.work(BOTH)) == 2
    assert adjudication.look()["total"] == 0
    assert [len(one["opinions"]) for one in team.export("--unanimous").values()] == [2, 2]

    team.run("add", "--aspects", "Ví", "--keep-labels")
    assert len(team.export()) == 2
    team.run("add", "--aspects", "ATM")
    assert chi.look()["done"] == 0
    team.run("add", "--keep-labels")
    assert chi.look()["done"] == len(team.export()) == 2


def test_agreement_on_a_new_aspect_counts_only_those_who_saw_it(team, truth):
    an, binh, _ = team.start(
        list(truth)[:2], "--annotators", "An,Bình", "--overlap", "2", "--aspects", "Phí"
    )
    an.work(FEE)
    team.run("add", "--aspects", "Thẻ")
    binh.work(BOTH)
    assert team.status()["agreement"]["aspects"]["THẺ"]["reviews"] == 0
    an.work(FEE)
    assert team.status()["agreement"]["aspects"]["THẺ"]["reviews"] == 2
    assert team.status()["reviews"]["disputed"] == 2


def test_a_new_annotator_gets_the_overlap_a_share_and_a_turn_in_the_rotation(team, truth, refused):
    texts = list(truth)[:16]
    an, binh, _ = team.start(texts, "--annotators", "An,Bình", "--overlap", "2")
    an.work("positive", limit=4)
    reading = an.look()["task"]
    team.run("add", "--annotators", "Chi")
    refused(team.attempt("add", "--annotators", "chi"), "named twice")
    an, binh, chi, _ = team.people()
    assert [one["total"] - one["done"] for one in team.status()["people"]] == [4, 6, 6, 0]
    an.save(reading, "positive").raise_for_status()
    for _ in range(3):
        for person in (an, binh, chi):
            person.work("positive")
        team.run("rotate")
    assert [person.look()["done"] for person in (an, binh, chi)] == [16] * 3
    assert team.status()["reviews"]["agreed"] == 16


def test_a_later_checker_goes_over_what_was_labelled(team, truth, refused):
    (an,) = team.start(list(truth)[:3], "--annotators", "An")
    an.work("positive", limit=2)
    team.run("add", "--checker", "Chi")
    refused(team.attempt("add", "--checker", "Hà"), "one checker")
    _, chi, adjudication = team.people()
    assert len(chi.work("negative")) == len(adjudication.work("neutral")) == 2

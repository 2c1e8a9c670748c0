import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

FIVE = ("--annotators", "An,Bình,Chi,Dũng,Hà")
POLARITIES = ["positive", "negative", "neutral", "positive", "negative"]
STANDING = """SELECT tasks.person, tasks.review, json_extract(label, '$.polarity')
    FROM tasks JOIN history ON history.id = answer"""


def test_five_people_at_once_lose_nothing(team, truth):
    *people, adjudication = team.start(list(truth)[:120], *FIVE, "--overlap", "20")
    with ThreadPoolExecutor(5) as pool:
        work = [pool.submit(one.work, label) for one, label in zip(people, POLARITIES, strict=True)]
        team.run("suggest")  # Another process writes meanwhile.
    saved = {
        (index + 1, review["review"], POLARITIES[index])
        for index, reviews in enumerate(work)
        for review in reviews.result()
    }
    assert len(saved) == 5 * 20 + 100
    assert set(team.query(STANDING)) == saved
    assert adjudication.look()["total"] == 20


def test_every_label_confirmed_before_a_kill_is_in_the_one_file(team, truth):
    team.create(list(truth), *FIVE, "--overlap", "200")
    *people, _ = team.serve_in_a_process()
    confirmed, enough = [], threading.Event()

    def label_until_cut_off(index):
        with suppress(httpx.TransportError):
            review = people[index].look()["task"]
            while review:
                reply = people[index].save(review, POLARITIES[index]).raise_for_status()
                confirmed.append((index + 1, review["review"], POLARITIES[index]))
                review = reply.json()["task"]
                if len(confirmed) >= 40:
                    enough.set()

    with ThreadPoolExecutor(5) as pool:
        work = pool.map(label_until_cut_off, range(5))
        assert enough.wait(60)
        team.kill()
    list(work)
    assert len(confirmed) < 1000
    an, *_ = team.serve()
    assert an.token == people[0].token
    team.path = shutil.copy(team.path, team.folder / "copy.db")
    assert team.query("PRAGMA integrity_check") == [("ok",)]
    assert set(team.query(STANDING)) >= set(confirmed)


def test_a_repeat_changes_nothing_and_a_replaced_label_stays_in_the_history(team, truth):
    (an,) = team.start(list(truth)[:3], "--annotators", "An")
    (review,) = an.work("positive", limit=1)
    assert an.save(review, "positive").json()["done"] == 1
    assert an.save(review, "negative").status_code == 409
    an.correct(review, "negative").raise_for_status()
    history = team.query("SELECT json_extract(label, '$.polarity') FROM history ORDER BY id")
    assert history == [("positive",), ("negative",)]

    for label in [(None,), ("good",), ("positive", {"PHÍ": "positive"})]:
        assert an.save(review, *label).status_code == 422
    team.path.rename(team.folder / "moved.db")
    assert an.correct(review, "neutral").status_code == 503


def test_a_link_opens_its_own_work_and_nothing_else(team, truth):
    team.create(list(truth)[:6], "--annotators", "An,Bình", "--checker", "Chi", "--overlap", "2")
    an, binh, chi, adjudication = team.serve_in_a_process()
    *_, ans_own = an.work("positive")
    assert binh.look()["task"]["others"] == []
    assert binh.look()["task"]["version"]["entry"] == 0
    assert "positive" not in binh.http.get("tasks/next").text + binh.http.get("briefing").text
    for person in (binh, adjudication):
        for review in (ans_own, ans_own | {"review": 999}):
            assert person.save(review, "negative").status_code == 404
            assert person.http.get(f"tasks/{review['review']}").status_code == 404
    assert chi.look()["task"]["others"] == [["An", {"polarity": "positive", "aspects": {}}]]

    renewed, *_ = team.people("--renew", "an")
    assert renewed.look()["done"] == 4
    requests = [("GET", "briefing"), ("GET", "tasks/next"), ("GET", "tasks/1"), ("PUT", "tasks/1")]
    with httpx.Client(base_url=team.url, trust_env=False) as stranger:
        for method, path in requests:
            assert stranger.request(method, f"/api/{path}").status_code == 401
            assert an.http.request(method, path).status_code == 401
    assert len(team.query("SELECT * FROM history")) == 4

    team.server.terminate()
    log = team.greeting + team.server.communicate(timeout=60)[0]
    assert team.server.returncode == 0
    assert not any(person.token in log for person in (an, binh, chi, adjudication, renewed))

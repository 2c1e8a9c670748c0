import json

import pytest
from playwright.sync_api import expect

DIGITS = {"useless": "0", "positive": "1", "negative": "2", "neutral": "3", None: "0"}
LETTERS = {"ỨNG DỤNG": "ung", "PHÍ": "phi", "NHÂN VIÊN": "nv"}

expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser, team):
    """Open a person's link in a window of their own, and watch for leaks and script errors."""
    contexts, requests, errors, tokens = [], [], [], []

    def open_link(person):
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 700}))
        page = contexts[-1].new_page()
        page.on("request", lambda one: requests.append((one.url.split("#")[0], one.headers)))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(person.link)
        tokens.append(person.token)
        expect(page.locator("#workspace:visible, #problem:visible")).to_be_visible()
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not errors
    for url, headers in requests:
        assert url.startswith(team.url)
        assert not any(token in url + headers.get("referer", "") for token in tokens)


def marked(page):
    """The label that the page shows, with the overall polarity under an empty name."""
    return dict(
        page.locator("[data-choice][aria-pressed=true]").evaluate_all(
            "buttons => buttons.map(({dataset}) => [dataset.row, dataset.choice])"
        )
    )


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_selector("body[aria-busy=false]")


def work(page, judge):
    """Bring each review's label to what `judge` says, by keyboard alone."""
    while text := page.evaluate("!reading.hidden && text.textContent"):
        label, shown = judge(text), marked(page)
        changes = [one for one in LETTERS if label["aspects"].get(one) != shown.get(one)]
        keys = "".join(LETTERS[one] + DIGITS[label["aspects"].get(one)] for one in changes)
        page.keyboard.type(keys + DIGITS[label["polarity"]] * (label["polarity"] != shown.get("")))
        press(page, "Enter")
    expect(page.locator("#empty")).to_be_visible()


def test_three_people_go_from_a_raw_export_to_their_own_model(
    team, visit, truth, khenche, monkeypatch
):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # On a busy machine, more threads only wait.
    texts = list(truth)[:54]
    people = team.start(
        texts, "--annotators", "An,Bình", "--checker", "Chi", "--aspects", ",".join(LETTERS)
    )
    an, binh, chi, adjudication = map(visit, people)
    slips = {text: {"polarity": "positive", "aspects": {"PHÍ": "neutral"}} for text in texts[:3]}
    for page in (an, binh):
        expect(page.locator("#others")).to_be_hidden()
        work(page, (truth | slips).get)
    expect(chi.locator("#others")).to_contain_text("An")  # It arrives without a reload.
    work(chi, truth.get)
    adjudication.reload()
    expect(adjudication.locator("#count")).to_have_text("0 / 3")
    for _ in slips:
        expect(adjudication.locator(".aspect.disputed[data-aspect=PHÍ]")).to_be_visible()
        press(adjudication, "ArrowLeft", "Enter")  # The checker's label is the last.

    assert {text: one["state"] for text, one in team.export().items()} == {
        text: "adjudicated" if text in slips else "checked" for text in texts
    }
    team.run("export", "-o", "labelled.csv")
    (team.folder / "gold.jsonl").write_text(
        "".join(
            json.dumps({"text": text, "polarity": label["polarity"], "opinions": label["aspects"]})
            + "\n"
            for text, label in list(truth.items())[:54]
        )
    )
    scores = khenche("evaluate", "gold.jsonl", "labelled.csv", "--json", cwd=team.folder)
    assert json.loads(scores.stdout)["phase_b"]["f1"] == 100
    trained = khenche("train", "labelled.csv", "-o", "my-model", cwd=team.folder)
    assert trained.returncode == 0, trained.stderr
    results = khenche("analyze", "raw.csv", "--model", "my-model", cwd=team.folder).stdout
    opinions = [one for line in results.splitlines() for one in json.loads(line)["opinions"]]
    assert {one["aspect"] for one in opinions} == set(LETTERS)


def test_one_key_labels_undo_goes_back_and_a_failed_save_says_so(team, visit):
    texts = ["<b>Tốt</b> & <i>rẻ</i>", "Phí cao quá", "Tạm được thôi"]
    (an,) = team.start(texts, "--annotators", "An")
    page = visit(an)
    first = page.locator("#text").text_content()
    press(page, "1", "Numpad2")
    expect(page.locator("#saved")).to_have_text("✓ Đã lưu")
    press(page, "Control+z", "Control+z")
    expect(page.locator("#text")).to_have_text(first)
    assert marked(page) == {"": "positive"}
    press(page, "3")
    page.get_by_text("English").click()

    team.kill()
    second = page.locator("#text").text_content()
    press(page, "0")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator("#saved")).to_have_text("Not saved")
    expect(page.locator("#count")).to_have_text("1 / 3")
    team.serve(team.port)
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_be_hidden()
    third = page.locator("#text").text_content()
    page.get_by_role("button", name="Negative").click()
    expect(page.locator("#empty")).to_be_visible()
    assert sorted([first, second, third]) == sorted(texts)
    labels = {text: one["polarity"] for text, one in team.export().items()}
    assert labels == {first: "neutral", third: "negative"}

    team.run("links", "--renew", "An")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("not valid")
    expect(page.locator("#workspace")).to_be_hidden()


def test_34_aspects_fit_and_work_with_vietnamese_keyboards(team, visit):
    (an,) = team.start(
        ["Phòng rất bẩn", "Phòng bẩn quá"], "--annotators", "An", "--aspects", "hotel"
    )
    team.run("suggest")
    page = visit(an)
    expect(page.locator("#suggested")).to_be_visible()
    assert marked(page)[""] == "negative"
    expect(page.locator(".aspect")).to_have_count(34)
    for part in ("#text", ".aspect >> nth=-1", "#save", "#meanings"):
        expect(page.locator(part)).to_be_in_viewport()
    press(page, "0", "Enter", "0", "3")
    assert marked(page) == {"": "neutral"}

    # An input method that composes, as on macOS and Linux, commits the digit with the word.
    ime = page.context.new_cdp_session(page)
    for text in ("v", "vi", "vị", "vị1"):
        ime.send("Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1})
    assert marked(page) == {"": "neutral"}
    ime.send("Input.insertText", {"text": "vị1 "})
    # Unikey rewrites with Backspace. In VNI a digit is a tone, unless a space comes first.
    page.keyboard.type("phu")
    press(page, "Backspace")
    page.keyboard.type("ục vụ 2")
    press(page, "ArrowDown", "1")
    expected = {"": "neutral", "LOCATION#GENERAL": "positive", "SERVICE#GENERAL": "negative"}
    assert len(marked(page)) == 4
    press(page, "Control+z")
    assert marked(page) == expected

    page.keyboard.type("zzz2")
    expect(page.locator("#hint")).to_contain_text("Không có")
    press(page, "Enter", "Escape")
    assert marked(page) == expected
    press(page, "Enter")
    (record,) = team.export().values()
    assert (record["suggested"], record["suggestion_kept"]) == (True, False)
    assert len(record["opinions"]) == 2


def test_a_long_review_scrolls_and_a_withdrawn_one_is_not_shown_as_saved(team, visit):
    texts = ["Phòng sạch, gần biển. " * 400, "Phòng bẩn, xa biển. " * 400]
    an, chi, _ = team.start(texts, "--annotators", "An", "--checker", "Chi", "--aspects", "hotel")
    first, second = an.work("positive")
    page = visit(chi)
    press(page, "PageDown")
    assert page.evaluate("text.scrollTop") > 0
    for part in ("#others", "#overall", "#save"):
        expect(page.locator(part)).to_be_in_viewport()
    an.undo(first).raise_for_status()
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Chưa lưu")
    assert page.locator("#text").text_content() == second["text"]
    assert chi.desk()["done"] == 0

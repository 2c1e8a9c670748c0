import json

import pytest
from marionette_driver.keys import Keys
from playwright.sync_api import expect

DIGITS = {"useless": "0", "positive": "1", "negative": "2", "neutral": "3", None: "0"}
LETTERS = {"ỨNG DỤNG": "ung", "PHÍ": "phi", "NHÂN VIÊN": "nv"}

DESKTOP = {"viewport": {"width": 1366, "height": 700}}
PHONE = {"viewport": {"width": 390, "height": 664}, "is_mobile": True, "has_touch": True}
BANK = ("--aspects", "Ứng dụng,Phí,Nhân viên")
FEE = {"polarity": "negative", "aspects": {"PHÍ": "negative"}}

expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser, team):
    """Open a person's link in a window of their own, and watch for leaks and script errors."""
    contexts, requests, errors, tokens = [], [], [], []

    def open_link(person, **device):
        contexts.append(browser.new_context(**device or DESKTOP))
        page = contexts[-1].new_page()
        page.on("request", lambda one: requests.append((one.url.split("#")[0], one.headers)))
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script("window.elapsed = 0; performance.now = () => elapsed")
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
    """As a person does who takes a second to read before each key."""
    for key in keys:
        page.evaluate("elapsed += 1000")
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


def test_one_key_labels_and_a_failed_save_says_so(team, visit):
    texts = ["<u>Tốt</u> & <img src=x>", "Phí cao quá", "Tạm được thôi"]
    team.create(texts, "--annotators", "An")
    page = visit(*team.serve_in_a_process())
    first = page.locator("#text").text_content()
    press(page, "Numpad3")
    expect(page.locator("#saved")).to_have_text("✓ Đã lưu")
    page.get_by_text("English").click()

    team.kill()
    second = page.locator("#text").text_content()
    press(page, "0")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator("#saved")).to_have_text("Not saved")
    expect(page.locator("#count")).to_have_text("1 / 3")
    team.serve_in_a_process(team.port)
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
    expect(page.locator("#origin")).to_contain_text("Máy gợi ý")
    assert marked(page)[""] == "negative"
    expect(page.locator(".aspect")).to_have_count(34)
    for part in ("#text", ".aspect >> nth=-1", "#save", "#meanings"):
        expect(page.locator(part)).to_be_in_viewport()
    press(page, "0", "Enter")
    for aspect in marked(page).keys() - {""}:
        page.locator(f'[data-row="{aspect}"][aria-pressed=true]').click()
    press(page, "3")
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


def test_a_long_review_scrolls(team, visit):
    texts = ["Phòng sạch, gần biển. " * 400]
    an, chi, _ = team.start(texts, "--annotators", "An", "--checker", "Chi", "--aspects", "hotel")
    an.work("positive")
    page = visit(chi)
    press(page, "PageDown")
    assert page.evaluate("text.scrollTop") > 0
    for part in ("#others", "#overall", "#save"):
        expect(page.locator(part)).to_be_in_viewport()


def test_a_second_tab_cannot_replace_a_label_that_it_has_not_seen(team, visit, truth):
    an, binh, adjudication = team.start(
        list(truth)[:1], "--annotators", "An,Bình", "--overlap", "1", *BANK
    )
    binh.work("neutral")
    for person in (an, adjudication):
        first, second = visit(person), visit(person)
        press(first, *"phi22", "Enter")
        press(second, *"phi01", "Enter")
        expect(second.get_by_role("alert")).to_contain_text("vừa được đổi ở nơi khác")
        expect(second.locator("#saved")).to_have_text("Chưa lưu")
        assert marked(second) == {"": "negative", "PHÍ": "negative"}
        assert person.look({"review": 1})["task"]["label"] == FEE
    press(second, "Control+z")
    assert marked(second) == {"": "positive", "PHÍ": "unmentioned"}
    press(second, "Enter")  # Now it is a choice.
    assert [one["polarity"] for one in team.export().values()] == ["positive"]


def test_a_checker_cannot_confirm_a_label_that_has_changed(team, visit, truth):
    an, chi, _ = team.start(list(truth)[:1], "--annotators", "An", "--checker", "Chi", *BANK)
    (task,) = an.work("positive")
    page = visit(chi)
    an.correct(task, **FEE).raise_for_status()
    press(page, "Enter")
    expect(page.locator("#others")).to_contain_text("Chê")
    assert chi.look()["done"] == 0
    press(page, "Enter")
    assert [(one["polarity"], one["state"]) for one in team.export().values()] == [
        ("negative", "checked")
    ]


def test_people_go_back_and_forth_and_correct_one_label(team, visit, truth):
    an, binh, _ = team.start(list(truth)[:6], "--annotators", "An,Bình", "--overlap", "6", *BANK)
    texts = [task["text"] for task in binh.work("positive")]
    page = visit(an)
    for digit in "11211":
        press(page, digit, "Enter")
    for _ in range(3):
        page.keyboard.press("Control+z")  # In a hurry.
    expect(page.locator("#text")).to_have_text(texts[2])
    expect(page.locator("#count")).to_have_text("5 / 6")
    press(page, "1", "Control+y")
    expect(page.locator("#hint")).to_contain_text("Hãy lưu")
    press(page, "Enter", "Control+y")
    expect(page.locator("#text")).to_have_text(texts[4])
    page.get_by_role("button", name="Về bài đang chờ").click()
    expect(page.locator("#text")).to_have_text(texts[5])

    press(page, *"phi2")
    page.get_by_role("button", name="Bài trước").click()
    expect(page.locator("#text")).to_have_text(texts[4])
    press(page, "Control+y")
    assert marked(page) == {"PHÍ": "negative"}
    states = [one["state"] for one in team.export("--unanimous").values()]
    assert sorted(states) == ["agreed"] * 5 + ["single"]


def test_looking_changes_nothing(team, visit):
    an, binh, chi, adjudication = team.start(
        ["Ứng dụng tạm được"], "--annotators", "An,Bình,Chi", "--overlap", "0"
    )
    binh.work("positive")
    team.run("rotate")
    (task,) = chi.work("negative")
    before = team.path.read_bytes()
    page = visit(adjudication)
    expect(page.locator("#others li")).to_have_count(2)
    assert team.path.read_bytes() == before
    chi.correct(task, "neutral").raise_for_status()
    team.run("rotate")
    assert an.look()["total"] == 1
    press(page, "1")
    expect(page.get_by_role("alert")).to_contain_text("không còn chờ bạn")


def test_adjudication_asks_about_each_disputed_aspect(team, visit, truth):
    an, binh, adjudication = team.start(list(truth)[:1], "--annotators", "An,Bình", *BANK)
    an.work({"polarity": "negative", "aspects": {"PHÍ": "negative", "NHÂN VIÊN": "neutral"}})
    binh.work({"polarity": "negative", "aspects": {"PHÍ": "positive"}})
    page = visit(adjudication)
    for name, digit in (("Phí", "2"), ("Nhân viên", "0")):
        press(page, "Enter")
        expect(page.locator("#hint")).to_have_text(f"Còn bất đồng, hãy chọn: {name}")
        press(page, digit)
    press(page, "Enter")
    (record,) = team.export().values()
    assert record["opinions"] == [{"aspect": "PHÍ", "polarity": "negative"}]


def test_on_a_phone_the_list_holds_still_and_all_that_matters_is_in_view(team, visit):
    text = "Phòng sạch, gần biển, nhưng lễ tân khó chịu. " * 12
    an, binh, chi, adjudication = team.start(
        [text], "--annotators", "An,Bình,Chi", "--aspects", "hotel"
    )
    page = visit(an, **PHONE)
    button = page.locator('[data-row="SERVICE#GENERAL"][data-choice=negative]')
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    button.tap()
    assert button.bounding_box() == box
    for one in page.locator("main button:visible").all():
        assert min(one.bounding_box()["width"], one.bounding_box()["height"]) >= 44
    page.get_by_role("button", name="Chê").last.tap()
    page.context.set_offline(True)
    page.locator("#save").tap()
    expect(page.locator("#saved")).to_have_text("Chưa lưu")
    for part in ("#text", "#overall", "#save", "#saved", "#problem"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.context.set_offline(False)
    page.evaluate("elapsed += 1000")
    page.locator("#save").tap()
    expect(page.locator("#empty")).to_be_visible()
    page.get_by_role("button", name="Hướng dẫn").tap()
    expect(page.locator("#meanings")).to_be_in_viewport()

    marks = dict.fromkeys(["ROOMS#CLEANLINESS", "LOCATION#GENERAL", "HOTEL#GENERAL"], "positive")
    binh.work({"polarity": "positive", "aspects": marks})
    chi.work({"polarity": "neutral", "aspects": marks | {"SERVICE#GENERAL": "negative"}})
    page = visit(adjudication, **PHONE)
    for index in range(3):
        expect(page.locator("#others li").nth(index)).to_be_in_viewport(ratio=1)


def test_keys_do_what_they_seem_to(team, visit, truth):
    an, chi, _ = team.start(
        list(truth)[:3], "--annotators", "An", "--checker", "Chi",
        "--aspects", "Sóng 4G,Gói 3G,Tầng 2,24/7",
    )  # fmt: skip
    team.run("suggest")
    page = visit(an)
    page.locator("#meanings").click()
    press(page, "ArrowDown", "2", "ArrowUp", "1")
    assert marked(page) == {"": "positive", "SÓNG 4G": "negative"}
    page.keyboard.type("sóng 4g1tang 2 23g324/72")
    label = {"SÓNG 4G": "positive", "TẦNG 2": "negative", "GÓI 3G": "neutral", "24/7": "negative"}
    assert marked(page) == {"": "positive", **label}
    page.locator("#meanings").click()
    press(page, "Enter")
    expect(page.locator("#origin")).to_contain_text("Máy gợi ý")
    press(page, "Control+z")
    expect(page.locator("#origin")).to_contain_text("Nhãn bạn đã lưu")

    an.work("positive")
    page = visit(chi)
    press(page, "Enter")
    page.keyboard.press("Enter")
    page.wait_for_selector("body[aria-busy=false]")
    assert chi.look()["done"] == 1


def test_a_new_aspect_reaches_an_open_page_and_costs_no_work(team, visit, truth):
    (an,) = team.start(list(truth)[:2], "--annotators", "An", "--aspects", "Phí")
    page = visit(an)
    press(page, "1", "Enter", *"phi22")
    team.run("add", "--aspects", "Thái độ")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("thêm khía cạnh")
    press(page, *"td2", "Enter")
    expect(page.locator("#origin")).to_contain_text("Khía cạnh mới: Thái độ")
    press(page, "Enter")
    assert sorted(len(one["opinions"]) for one in team.export().values()) == [0, 2]


def test_in_firefox(team, firefox, truth):
    (an,) = team.start(list(truth)[:2], "--annotators", "An", *BANK)
    firefox.navigate(an.link)
    firefox.find("#search").send_keys("phí22" + Keys.ENTER)
    firefox.find("#count", "1 / 2")
    firefox.find("#back").click()
    firefox.find("#origin", "1 / 1")
    firefox.find("#overall .neutral").click()
    firefox.find("#save").click()
    firefox.find("#saved", "Đã lưu")
    (record,) = team.export().values()
    assert (record["polarity"], len(record["opinions"])) == ("neutral", 1)

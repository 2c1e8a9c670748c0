"""The front page, in real browsers."""

import ast
import os
import re
from pathlib import Path

import pytest
import xlsxwriter
from playwright.sync_api import expect

import khenche
from khenche.domains import aspect_name
from khenche.tables.reading import read_table

SAMPLE = Path(__file__).parents[2] / "examples/hotel-reviews.csv"
ONLY_IN_A_TERMINAL = {"no_file"}
REVIEWS = "review\nPhòng rất bẩn và ồn ào\nNhân viên rất thân thiện\n"
expect.set_options(timeout=120_000)


@pytest.fixture
def page(browser):
    """A page that must raise no error, break no policy and ask for nothing beyond loopback."""
    faults, addresses = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
    assert not faults
    assert all(url.startswith(("http://127.0.0.1:", "blob:", "data:")) for url in addresses)


def choose(page, **files):
    """Choose files, with `_` for the dot in their names."""
    expect(page.locator("#tools")).to_be_visible()
    page.locator("#file").set_input_files(
        [
            {"name": name.replace("_", "."), "mimeType": "", "buffer": text.encode()}
            for name, text in files.items()
        ]
    )


def drop(page, *paths):
    """Drag real files or folders onto the page."""
    expect(page.locator("#tools")).to_be_visible()
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 99, "y": 99, "data": data})


def report_language(page):
    return page.frame_locator("iframe:visible").locator("html")


def test_a_pasted_review_shows_its_remarks_in_either_language(page, server, analyzer):
    text = "😍😍 <img src=x>. Phòng rất bẩn, nhưng nhân viên thân thiện."
    remarks = analyzer.analyze(text, domain="hotel").remarks
    assert remarks
    page.set_viewport_size({"width": 390, "height": 664})
    page.goto(server.url)
    page.locator("#review-domain").select_option(label="Khách sạn")
    page.get_by_label("Một đánh giá").fill(text)
    page.get_by_role("button", name="Phân tích").click()

    expect(page.locator("#highlighted")).to_have_text(text)
    expect(page.locator("#highlighted")).to_be_in_viewport(ratio=1)
    expect(page.locator("mark")).to_have_text([one.evidence for one in remarks])
    expect(page.locator("mark b")).to_have_text([one.target for one in remarks if one.target])
    for lang, button in (("en", "English"), ("vi", "Tiếng Việt")):
        page.get_by_role("button", name=button).click()
        for aspect in (aspect for one in remarks for aspect in one.aspects):
            expect(page.locator("#remarks")).to_contain_text(aspect_name(aspect, lang, "hotel"))


def test_every_code_on_the_way_to_a_report_is_worded_in_both_languages(page, server):
    page.goto(server.url)
    messages = page.evaluate("import('/page/messages.js').then((module) => module.MESSAGES)")
    words = page.evaluate("import('/page/words.js').then((module) => module.WORDS)")
    for vi, en, *_ in (*messages.values(), *words.values()):
        assert set(re.findall(r"\{\w+", vi)) == set(re.findall(r"\{\w+", en))
        assert "--" not in vi + en
    assert all(page.locator("[data-say]").all_text_contents())

    package = Path(khenche.__file__).parent
    parts = ("tables/**/*.py", "topics/*.py", "findings/*.py", "pipeline.py", "service/*.py")
    trees = [ast.parse(path.read_text("utf-8")) for part in parts for path in package.glob(part)]
    codes = {
        node.value.value
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.keyword) and node.arg == "code" and type(node.value) is ast.Constant
    }
    assert len(codes) > 40
    assert codes - messages.keys() <= ONLY_IN_A_TERMINAL


def test_a_file_gives_the_report_and_the_workbook_on_a_phone(page, server, tmp_path):
    page.set_viewport_size({"width": 390, "height": 664})
    page.goto(server.url)
    page.locator("#file").set_input_files(SAMPLE)
    expect(page.frame_locator("iframe").locator("h1")).to_be_visible()
    expect(page.locator("#downloads")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    for link in ("Tải báo cáo", "Tải bảng Excel"):
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    assert read_table(tmp_path / "hotel-reviews-khenche.xlsx").height == read_table(SAMPLE).height
    assert 'lang="vi"' in (tmp_path / "hotel-reviews-khenche.html").read_text(encoding="utf-8")


def test_each_refusal_is_in_vietnamese_and_leads_to_its_cure(page, server, tmp_path):
    question = "<i>" + "Xin cho y kien them. " * 12 + "1"
    lines = f"x,{question}\nPhong râ\u0301t bâ\u0309n,Nhân viên thân thiê\u0323n vui ve\u0309\n"
    (tmp_path / "a.csv").write_bytes(lines.encode("cp1258"))
    page.goto(server.url)
    drop(page, tmp_path / "a.csv")
    expect(page.locator("#file-error")).to_contain_text("Hãy chọn bảng mã")
    encoding = page.get_by_label("Bảng mã")
    page.keyboard.press("ArrowDown")  # A menu neither submits nor loses the focus.
    expect(encoding).to_have_value("cp1258")
    expect(encoding).to_be_focused()
    expect(page.locator("#running")).to_be_hidden()
    page.get_by_role("button", name="Áp dụng").click()

    expect(page.locator("#notes")).to_contain_text("không có dòng tiêu đề")
    page.get_by_label("Dòng tiêu đề").fill("1")
    page.keyboard.press("Enter")
    page.get_by_role("checkbox", name=question).check()
    page.get_by_text("So sánh, thời gian và chủ đề").click()
    page.get_by_label("Cột ngày").select_option("x")
    page.get_by_role("button", name="Áp dụng").click()
    expect(page.locator("#file-error")).to_contain_text("Không đọc được cột “x”")
    expect(page.get_by_label("Cột ngày")).to_be_focused()
    page.get_by_label("Cột ngày").select_option("")
    page.get_by_label("Chủ đề của bạn").fill(": thân thiện")
    page.get_by_role("button", name="Áp dụng").click()
    expect(page.locator("#file-error")).to_contain_text("Dòng 1 của danh sách chủ đề")
    page.get_by_label("Chủ đề của bạn").fill("Thái độ: thân thiện")
    page.get_by_role("button", name="Áp dụng").click()
    expect(page.locator("#notes")).to_contain_text(f"a.csv: 1 dòng, cột “{question}”")
    expect(page.locator("#topics")).to_contain_text("Thái độ")
    expect(page.locator("#file-error")).to_be_hidden()

    choose(page, b_csv="x,y\n1,2\n")
    expect(page.locator("#file-error")).to_contain_text("Hãy chọn cột")
    expect(page.get_by_role("checkbox", name="x", exact=True)).to_be_focused()


def test_broken_rows_are_skipped_only_when_asked(page, server):
    page.goto(server.url)
    whole = '{"text": "Phòng rất bẩn và ồn ào"}\n'
    choose(page, a_jsonl=whole + '{"text": "Phòng\n' + whole)
    page.get_by_label("Bỏ qua các dòng hỏng").check()
    page.keyboard.press("Enter")
    expect(page.locator("#notes")).to_contain_text("đã bỏ qua dòng hỏng 2.")


def test_all_files_folders_and_sheets_are_read_and_named(page, server, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "Quý 1.xlsx") as book:
        for name in ("T1", "T2", "T3"):
            book.add_worksheet(name).write_column("A1", REVIEWS.splitlines())
    (tmp_path / "Quý 2").mkdir()
    for name in ("T4.csv", "T5.csv", "ghi chú.docx"):
        (tmp_path / "Quý 2" / name).write_text(REVIEWS, "utf-8")
    page.goto(server.url)
    drop(page, tmp_path / "Quý 1.xlsx", tmp_path / "Quý 2")
    expect(page.locator("#file-status")).to_contain_text("10 dòng")
    for words in ("trang tính “T3”: 2 dòng", "T5.csv: 2 dòng", "không đọc ghi chú.docx"):
        expect(page.locator("#notes")).to_contain_text(words)

    page.get_by_text("Cách đọc tệp", exact=True).click()
    page.get_by_role("checkbox", name="T2").check()
    page.get_by_role("button", name="Áp dụng").click()
    expect(page.locator("#file-status")).to_contain_text("6 dòng")


def test_the_report_and_the_choices_outlast_trouble_and_need_one_analysis(page, server, tmp_path):
    (copy := tmp_path / "a.csv").write_bytes(SAMPLE.read_bytes())
    page.goto(server.url)
    drop(page, copy)
    expect(report_language(page)).to_have_attribute("lang", "vi")
    analysed = server.metric("khenche_reviews_total")
    page.get_by_text("So sánh, thời gian và chủ đề").click()
    page.get_by_label("So sánh theo").select_option("hotel")

    page.route("**/report?*", lambda route: route.fulfill(status=503, json={}), times=1)
    page.get_by_role("button", name="Áp dụng").click()
    expect(page.locator("#file-error")).to_contain_text("đang bận")
    page.context.set_offline(True)
    page.get_by_role("button", name="Thử lại").click()
    expect(page.locator("#file-error")).to_contain_text("Không kết nối được")
    expect(page.frame_locator("iframe").locator("h1")).to_be_visible()
    expect(page.locator("#downloads")).to_be_visible()
    expect(page.get_by_label("So sánh theo")).to_have_value("hotel")

    page.context.set_offline(False)
    copy.write_text(REVIEWS, "utf-8")
    os.utime(copy, (0, 0))
    page.get_by_role("button", name="Thử lại").click()
    expect(page.locator("#notes")).to_contain_text("a.csv đã thay đổi")
    page.get_by_role("button", name="English").click()
    expect(report_language(page)).to_have_attribute("lang", "en")
    assert server.metric("khenche_reviews_total") == analysed
    page.context.set_offline(True)
    page.get_by_role("button", name="Tiếng Việt").click()
    expect(report_language(page)).to_have_attribute("lang", "vi")


def test_work_shows_its_progress_and_stops_when_abandoned(page, server, long_file, eventually):
    def idle():
        return not server.jobs() and not list(server.scratch.iterdir())

    page.goto(server.url)
    drop(page, long_file)
    expect(page.locator("#stage")).to_contain_text("/ 200.000 dòng")
    page.get_by_role("button", name="Dừng").click()
    expect(page.locator("#file-error")).to_contain_text("Đã dừng")
    eventually(idle)
    page.get_by_role("button", name="Thử lại").click()
    eventually(server.jobs)
    for _ in range(6):  # More than the queue holds.
        choose(page, a_csv=REVIEWS)
    expect(page.locator("#file-status")).to_contain_text("2 dòng")
    drop(page, long_file)
    eventually(server.jobs)
    page.reload()
    eventually(idle)


def test_the_key_is_asked_for_whenever_the_server_wants_one(page, serving):
    def give(key):
        page.locator("#key").fill(key)
        page.keyboard.press("Enter")

    with serving(key="first") as server:
        page.goto(server.url)
        give("wrong")
        expect(page.get_by_text("Khoá không đúng")).to_be_visible()
        page.context.set_offline(True)
        give("first")
        expect(page.get_by_text("Không kết nối được")).to_be_visible()
        page.context.set_offline(False)
        give("first")
        page.get_by_role("button", name="Khách sạn").click()
        expect(page.locator("mark").first).to_be_visible()
    choose(page, a_csv=REVIEWS)
    expect(page.locator("#file-error")).to_contain_text("Không kết nối được")
    with serving("--port", server.port, key="second"):
        page.get_by_role("button", name="Thử lại").click()
        give("second")
        expect(page.locator("#file-status")).to_contain_text("2 dòng")


def test_in_firefox(firefox, server):
    firefox.navigate(server.url)
    firefox.find("#examples button").click()
    firefox.find("mark.praise")
    firefox.find("#file").send_keys(str(SAMPLE))
    firefox.find("#file-status", "Khách sạn")
    firefox.switch_to_frame(firefox.find("iframe"))
    assert firefox.find("h1").text
    firefox.switch_to_frame()

"""The front page, in real Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from khenche.domains import aspect_name
from khenche.tables.reading import read_table

SAMPLE = Path(__file__).parents[2] / "examples/hotel-reviews.csv"
expect.set_options(timeout=60_000)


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


def drop(page, name, text):
    transfer = page.evaluate_handle(
        """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }""",
        [name, text],
    )
    page.dispatch_event("h1", "drop", {"dataTransfer": transfer})


def test_a_pasted_review_is_highlighted_in_either_language(page, server, analyzer):
    text = "😍😍 <img src=x>. Phòng rất bẩn, nhưng nhân viên thân thiện."
    opinions = analyzer.analyze(text, domain="hotel").opinions
    page.goto(server.url)
    page.locator("#review-domain").select_option(label="Khách sạn")
    page.get_by_label("Một đánh giá").fill(text)
    page.get_by_role("button", name="Phân tích").click()

    expect(page.locator("#highlighted")).to_have_text(text)
    marked = sorted({place for one in opinions for place in range(one.start, one.end)})
    assert marked
    assert "".join(page.locator("mark").all_text_contents()) == "".join(text[at] for at in marked)
    names = page.locator("#opinions strong")
    expect(names).to_have_text([aspect_name(one.aspect, "vi", "hotel") for one in opinions])
    page.get_by_role("button", name="English").click()
    expect(names).to_have_text([aspect_name(one.aspect, "en", "hotel") for one in opinions])


def test_both_languages_say_everything(page, server):
    page.goto(server.url)
    vi, en = page.evaluate(
        """async () => {
            const keys = (words) => Object.entries(words).map(
                ([key, value]) => typeof value === "object" ? [key, keys(value)] : key);
            return Object.values((await import("/page/words.js")).WORDS).map(keys);
        }"""
    )
    assert vi == en
    assert all(page.locator("[data-say]").all_text_contents())


def test_a_file_gives_the_report_and_the_workbook(page, server, tmp_path):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(server.url)
    page.locator("#file").set_input_files(SAMPLE)
    expect(page.frame_locator("iframe").locator("h1")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    for link in ("Tải báo cáo", "Tải bảng Excel"):
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    assert read_table(tmp_path / "hotel-reviews-khenche.xlsx").height == read_table(SAMPLE).height
    assert 'lang="vi"' in (tmp_path / "hotel-reviews-khenche.html").read_text(encoding="utf-8")


def test_the_page_asks_which_column_when_it_is_unclear(page, server):
    page.goto(server.url)
    drop(page, "<b>.csv", "x,<i>y\nPhòng rất bẩn và ồn ào,Nhân viên rất thân thiện vui vẻ\n")
    expect(page.locator("#file-error")).to_contain_text("Hãy chọn cột")
    page.get_by_label("Cột đánh giá").select_option("<i>y")
    expect(page.locator("#file-status")).to_contain_text("<b>.csv: 1 dòng, cột “<i>y”")
    expect(page.locator("#file-error")).to_be_hidden()


def test_broken_rows_are_skipped_only_when_asked(page, server):
    page.goto(server.url)
    whole = '{"text": "Phòng rất bẩn và ồn ào"}\n'
    drop(page, "a.jsonl", whole + '{"text": "Phòng\n' + whole)
    page.get_by_role("button", name="Bỏ qua các dòng hỏng").click()
    expect(page.locator("#file-status")).to_contain_text("Đã bỏ qua 1 dòng hỏng: dòng 2.")


def test_the_page_asks_for_the_key_and_says_when_the_server_is_gone(page, serving):
    with serving(key="s3cret") as server:
        page.goto(server.url)
        page.locator("#key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Khoá không đúng")).to_be_visible()
        page.locator("#key").fill("s3cret")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Khách sạn").click()
        expect(page.locator("mark").first).to_be_visible()
    page.get_by_role("button", name="Phân tích").click()
    expect(page.get_by_text("Không kết nối được")).to_be_visible()

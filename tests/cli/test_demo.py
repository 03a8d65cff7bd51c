import os
import shutil

import pytest
import tiny
from playwright.sync_api import expect, sync_playwright

from warraq_cli.demo_page import build_page
from warraq_core.diacritization.reading import strip_marks

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def page(head_recognizer, tagger):
    if CHROMIUM is None:
        pytest.skip("needs Chromium")
    demo = build_page(str(head_recognizer), str(tagger))
    _, url, _ = demo.launch(server_name="127.0.0.1", prevent_thread_lock=True, quiet=True)
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        page = browser.new_page()
        page.route(lambda address: not address.startswith((url, "blob:")), lambda route: route.abort())
        page.goto(url)
        yield page
        browser.close()
    demo.close(verbose=False)


@pytest.fixture(autouse=True)
def screenshot(page, request):
    yield
    if folder := os.environ.get("WARRAQ_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{request.node.name}.png")


def test_a_clip_becomes_subtitles(page, tmp_path):
    page.locator("input[type=file]").first.set_input_files(tiny.write_wav(tmp_path / "a.wav", tiny.whistle("ab ko")))
    expect(page.get_by_label("Clear").first).to_be_visible()
    page.get_by_role("button", name="Transcribe the clip").click()
    expect(page.get_by_label("Transcript", exact=True)).not_to_be_empty()
    with page.expect_download() as download:
        page.get_by_text("Download subtitles").click()
    assert download.value.path().read_text().startswith("1\n00:00:00,")


def test_arabic_is_shown_right_to_left_and_stays_text(page):
    page.get_by_role("tab", name="Diacritize").click()
    text = "ذهب <b>الطالب</b> بـ 50 إلى ڤيكتور ﷺ هٰذا"
    page.get_by_label("Arabic text").fill(text)
    page.get_by_role("button", name="Add the marks").click()
    output = page.frame_locator("#vowelled iframe").locator("[dir=rtl] main")
    expect(output).to_contain_text("ذَهَبَ")
    assert strip_marks(output.text_content()) == text


def test_punctuation_follows_the_typing(page):
    page.get_by_role("tab", name="Punctuate").click()
    page.get_by_label("Type without punctuation").press_sequentially("we saw cats in paris")
    expect(page.get_by_label("Punctuated")).to_have_value("We saw cats in Paris.")

"""The page of `--format html`, in a browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from warraq_core.diacritization.reading import strip_marks

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
TEXT = "علم حسن أن عمر كتب شعر الملك، ثم حمل عقد ذهب إلى قطر.\r\n\r\nذهب الطالب إلى المدرسة في 3 أيام.\r\n"


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture
def edit(browser, command, tmp_path, request):
    """Opens the page for a file's content. Any error or request of the page's fails the test."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.url.startswith(("file:", "blob:")) or faults.append(sent.url))

    def open_page(content, name="story.txt", *options):
        (tmp_path / name).write_bytes(content.encode())
        made = command("diacritize", tmp_path / name, "--format", "html", "-o", tmp_path / "page.html", *options)
        assert made.status == 0, made.err
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    if folder := os.environ.get("WARRAQ_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{request.node.originalname}.png")
    page.close()
    assert faults == []


def saved(page):
    with page.expect_download() as download:
        page.locator("#save").click()
    return download.value.suggested_filename, download.value.path().read_bytes().decode()


def choose_second(page, word):
    word.click()
    reading = page.locator("#readings .reading").nth(1)
    text = reading.text_content()
    reading.click()
    return text


def test_a_click_corrects_a_word_and_nothing_else(edit, diacritize):
    page, vowelled = edit(TEXT), diacritize(TEXT)["text"]
    assert page.locator("main").evaluate("main => getComputedStyle(main).direction") == "rtl"
    assert saved(page) == ("story-vowelled.txt", vowelled)
    first = page.locator("main span").first
    old, new = first.text_content(), choose_second(page, first)
    assert saved(page)[1] == vowelled.replace(old, new, 1) != vowelled
    page.locator("#undo").click()
    assert saved(page)[1] == vowelled


def test_keys_go_through_the_doubtful_words(edit):
    page = edit(TEXT)
    doubtful = page.locator("main .doubtful")
    count = doubtful.count()
    assert 1 < count < page.locator("main span").count()
    page.keyboard.press("n")
    second = page.locator("#readings .reading").nth(1).text_content()
    page.keyboard.press("2")
    expect(page.locator("main .corrected")).to_have_text([second])
    for _ in range(count - 1):
        page.keyboard.press("Enter")
    expect(doubtful).to_have_count(0)
    expect(page.get_by_role("status")).to_contain_text("Nothing left")


def test_only_marks_can_be_typed(edit):
    page = edit("ذهب الطالب")
    page.locator("main span").first.click()
    for typed, corrected in (("رَجَعَ", []), ("ذُهِّبَ", ["ذُهِّبَ"])):
        page.locator("#typed").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("main .corrected")).to_have_text(corrected)


def test_the_corrected_text_is_copied(edit):
    page = edit("علم الطالب")
    new = choose_second(page, page.locator("main span").first)
    page.locator("#copy").click()
    page.locator("main span").last.click()
    page.locator("#typed").fill("")
    page.keyboard.press("ControlOrMeta+v")
    assert page.locator("#typed").input_value() == f"{new} {page.locator('main span').last.text_content()}"


def test_markup_in_the_text_stays_text(edit):
    text = "قال </script><script>document.title='x'</script> <img src=x> $data <!-- &amp; ثم ﷺ سكـــت"
    page = edit(text)
    assert strip_marks(page.locator("main").text_content()) == strip_marks(saved(page)[1]) == text
    assert page.title() != "x" and page.locator("img").count() == 0


def test_subtitles_are_saved_as_subtitles(edit):
    text = "1\n00:00:01,000 --> 00:00:02,000\n<i>علم</i> الطالب في 2 مايو\n"
    page = edit(text, "film.srt", "--spell-numbers")
    new = choose_second(page, page.locator("main span").first)
    name, content = saved(page)
    assert (name, strip_marks(content)) == ("film-vowelled.srt", text.replace("2 مايو", "الثاني من مايو"))
    assert f"<i>{new}</i>" in content


def test_the_menu_fits_a_telephone(edit):
    page = edit(TEXT)
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("main span").nth(4).click()
    box = page.locator("#menu").bounding_box()
    assert box["x"] >= 0 and box["x"] + box["width"] <= 360


def test_the_pipeline_gives_the_page_beside_the_text(diacritize):
    result = diacritize(TEXT, return_html=True)
    assert result.pop("html").startswith("<!doctype html>")
    assert result == diacritize(TEXT)


def test_a_page_needs_a_pages_name(command, tmp_path):
    outcome = command("diacritize", "--text", "ذهب", "--format", "html", "--output", tmp_path / "out.json")
    assert outcome.status != 0 and ".html" in outcome.err

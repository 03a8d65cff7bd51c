import os
import shutil

import av
import numpy as np
import pytest
import tiny
from playwright.sync_api import expect, sync_playwright

from warraq_cli.demo_page import build_page
from warraq_cli.demo_parts import cause_of
from warraq_core.diacritization.reading import strip_marks
from warraq_core.errors import InputError

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def page(head_recognizer, tagger):
    if CHROMIUM is None:
        pytest.skip("needs Chromium")
    demo = build_page(str(head_recognizer), str(tagger))
    _, url, _ = demo.launch(server_name="127.0.0.1", prevent_thread_lock=True, quiet=True)
    expect.set_options(timeout=180_000)  # a tab's first use exports its model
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


def result(page, label):
    """Gradio gives the label to the box's copy button."""
    return page.locator("label", has_text=label).locator("textarea")


def transcribe(page, path):
    page.get_by_role("tab", name="Transcribe").click()
    if (clear := page.get_by_role("button", name="Clear").first).is_visible():
        clear.click()
    page.locator("input[type=file]").first.set_input_files(path)
    expect(page.get_by_role("cell", name=path.name).first).to_be_visible()
    page.get_by_role("button", name="Transcribe the clip").click()


def test_a_video_becomes_subtitles_of_its_own_name(page, tmp_path):
    with av.open(tmp_path / "talk.webm", "w") as video:
        sound = video.add_stream("libopus", rate=tiny.RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(tiny.whistle("ab ko")[None].astype("f"), format="flt", layout="mono")
        frame.sample_rate = tiny.RATE
        video.mux([*sound.encode(frame), *sound.encode(None)])
    transcribe(page, tmp_path / "talk.webm")
    expect(result(page, "Transcript")).not_to_be_empty()
    with page.expect_download() as download:
        page.get_by_text("Download subtitles").click()
    assert download.value.suggested_filename == "talk.srt"
    assert download.value.path().read_text().startswith("1\n00:00:00,")


def test_a_clip_that_fails_leaves_no_earlier_result_and_shows_no_folder(page, tmp_path):
    transcribe(page, tiny.write_wav(tmp_path / "good.wav", tiny.whistle("ab ko")))
    expect(page.get_by_text("Download subtitles")).to_be_enabled()
    (tmp_path / "broken.mp4").write_text("not a video")
    transcribe(page, tmp_path / "broken.mp4")
    message = page.get_by_role("alert").filter(has_text="broken.mp4")
    expect(message).to_be_visible()
    assert "/" not in message.text_content()
    expect(page.get_by_text("Download subtitles")).to_be_disabled()
    expect(result(page, "Transcript")).to_be_empty()


def test_silence_is_explained(page, tmp_path):
    transcribe(page, tiny.write_wav(tmp_path / "silence.wav", np.zeros(tiny.RATE)))
    expect(page.get_by_text("No words were found")).to_be_visible()


def test_a_long_paste_is_refused_and_not_cut(page):
    page.get_by_role("tab", name="Diacritize").click()
    page.get_by_label("Arabic text").fill("كتب " * 12_501)
    page.get_by_role("button", name="Add the marks").click()
    expect(page.get_by_text("This text has 50,004 characters")).to_be_visible()


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (FileNotFoundError(2, "No such file", "/srv/my models/a/config.json"), "config.json: No such file"),
        (InputError(r"C:\Users\x\a.wav has no sound"), "a.wav has no sound"),
        (OSError("see https://example.org/a/b for owner/name"), "see https://example.org/a/b for owner/name"),
        (KeyError("/srv/secret"), "Something went wrong. The server's log has the details."),
    ],
)
def test_a_failure_names_its_cause_and_no_folder(error, shown):
    assert cause_of(error) == shown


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
    expect(result(page, "Punctuated")).to_have_value("We saw cats in Paris.")

from html.parser import HTMLParser

import tiny

from warraq.hub.cards import write_card
from warraq.recognition.report import recognition_report

MARKUP = "<script>x</script>"


def tags_and_text(page):
    tags, text, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), text.append
    parser.feed(page)
    return tags, "".join(text)


def test_names_stay_text_in_a_report():
    report = recognition_report(["a b d"], ["a b c"], [MARKUP], MARKUP, [MARKUP])
    tags, text = tags_and_text(report.render("html"))
    assert "script" not in tags
    assert "mark" in tags
    assert text.count(MARKUP) == 4
    assert "[red]x" in recognition_report(["a"], ["a"], ["a"], "speaker", ["[red]x"]).render("table")


def test_names_stay_text_in_a_card(tmp_path):
    write_card(tmp_path, "diacritization", {"data": [f"{MARKUP}\n# {{{{ 1 + 1 }}}}"]})
    assert r"- \<script\>x\</script\> # {{ 1 + 1 }}" in (tmp_path / "README.md").read_text(encoding="utf-8")


def test_the_diacritizers_page_runs_right_to_left_and_groups_by_any_column(command, tmp_path):
    corpus = tiny.write_corpus(tmp_path / "clips", ["ذِهِبِ الطَّالِبُ", *tiny.VOWELLED], lambda text: tiny.noise(0.1))
    assert (
        command("evaluate", "diacritizer", corpus, "--text-only", "--by", "File Name", "-o", tmp_path / "a.html").status
        == 0
    )
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    for expected in ('dir="rtl"', "<mark>ذِهِبِ</mark>", "Confusion", "<td>3.wav</td>"):
        assert expected in page

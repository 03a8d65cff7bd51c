from html.parser import HTMLParser

import pytest
import tiny

from warraq.diacritization.evaluation import DiacritizationEvaluation
from warraq.diacritization.metric import compare
from warraq.diacritization.report import diacritization_report
from warraq.hub.cards import write_card
from warraq.punctuation.evaluation import evaluate_punctuator
from warraq.punctuation.report import punctuation_report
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


def words_of(example):
    """Each pair's reference and output, with what is wrong in brackets."""
    return [
        tuple("".join(f"[{span.text}]" if span.wrong else span.text for span in side) for side in pair)
        for pair in example.pairs
    ]


def test_recognised_words_are_paired_as_they_were_written():
    [example] = recognition_report(["le 14 mai dit il oui"], ["« Le 14 juin », dit-il ?"], ["a"], "", [""]).examples
    assert words_of(example) == [
        ("« Le", "le"), ("14", "14"), ("[juin »,]", "[mai]"), ("dit-", "dit"), ("il ?", "il"), ("", "[oui]")
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("reference", "output", "direction"), [("BBC قالت ذلك", "thank you", "rtl"), ("he said", "قال ذلك", "ltr")]
)
def test_the_reference_sets_the_direction(reference, output, direction):
    assert f'<p dir="{direction}">' in recognition_report([output], [reference], ["a"], "", [""]).render("html")


def test_vowelled_words_keep_their_digits_signs_and_letters():
    output, reference = ["كَتَبَ 50 «ڤِيلَا»، ﷺ"], ["كُتِبَ 50 «ڤِيلَا»، ﷺ"]
    report = diacritization_report(DiacritizationEvaluation(output, reference, compare(output, reference)), "", [""])
    assert words_of(report.examples[0]) == [("[كُتِ]بَ", "[كَتَ]بَ"), ("50", "50"), ("«ڤِيلَا»،", "«ڤِيلَا»،"), ("ﷺ", "ﷺ")]


def test_punctuated_words_are_shown_in_their_own_writing(punctuate):
    evaluation = evaluate_punctuator(punctuate, {"ar": ["كيف، حالك اليوم؟"]})
    first, *_, last = words_of(punctuation_report(evaluation, "unsegmented").examples[0])
    assert (first, last) == (("[كيف،]", "[كيف]"), ("اليوم؟", "اليوم؟"))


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
    for expected in ('dir="rtl"', "<mark>ذِهِبِ</mark>", "Confusion", "<td>3.wav</td>", "Diacritic error", str(corpus)):
        assert expected in page

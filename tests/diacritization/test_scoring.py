"""Scoring across spelling conventions, and against several accepted forms."""

import json

import pytest

from warraq.diacritization.metric import diacritization_errors


@pytest.mark.parametrize(
    ("prediction", "reference", "as_given", "in_one_convention"),
    [
        ("إِلَى مِنَ الْبَيْتِ فِي", "إلَى مِنْ البَيْتِ فِيْ", 100, 0),
        ("مِنَ الْبَيْتِ", "مَنْ الْبَيْتُ", 100, 100),
        ("حَسْبَ رَأْيِهِ", "حَسَبَ/حَسْبَ رَأْيِهِ", 0, 0),
        ("حَسَبَ رَأْيُهُ", "حَسَبَ/حَسْبَ/حَسِبَ رَأْيِهِ", 50, 50),
        ("عَلِمٌ", "عِلْمٌ/عَلِمَ", 100, 100),  # a blend of two forms is neither
        ("كَتَبَ/كُتِبَ", "كَتَبَ/كُتُبٌ", 50, 50),  # the prediction shows that both words are the text's own
        ("هُوَ/هِيَ", "هُوَ/هِيَ", 0, 0),
    ],
)
def test_word_errors(prediction, reference, as_given, in_one_convention):
    assert diacritization_errors([prediction], [reference])["wer"] == as_given
    assert diacritization_errors([prediction], [reference], one_convention=True)["wer"] == in_one_convention


def test_the_command_reads_accepted_forms_and_evens_out_the_spelling(command, tmp_path):
    (tmp_path / "a.txt").write_text("خُرِجَ/خَرَجَ مِنْ الْبَيْتِ إلَى السُّوقِ\n", encoding="utf-8")

    def wer(*options):
        command("evaluate", "diacritizer", tmp_path / "a.txt", "-o", tmp_path / "a.json", "--overwrite", *options)
        return json.loads((tmp_path / "a.json").read_bytes())["wer"]

    assert (wer(), wer("--one-convention")) == (40, 0)

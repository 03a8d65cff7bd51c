"""Phonemes. The examples are model-labelled, from the rules of the grammar."""

import re

import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

from warraq_core.diacritization.phonemes import to_ipa, transcribe
from warraq_core.errors import InputError

RULES = {
    "vowels and doubling": [
        ("نُورٌ كَبِيرٌ هُنَا", "nuːrun kabiːrun hunaː"),
        ("يَوْمُ بَيْتٍ", "jawmu bajt"),
        ("قُوَّةُ نِيَّةٍ", "quwwatu nijja"),
        ("حَجَّ آدَمُ", "ħaddʒa ʔaːdam"),
        ("رَمَى", "ramaː"),
    ],
    "assimilation": [
        ("الشَّمْسُ وَالْقَمَرُ", "ʔaʃʃamsu walqamar"),
        ("لِلشَّمْسِ بِالنُّورِ", "liʃʃamsi binnuːr"),
        ("اللَّيْلُ", "ʔallajl"),
        ("عَبْدُالرَّحْمَنِ", "ʕabdurraħmaːn"),
        ("مِنْ بَعْدِ", "mim baʕd"),
        ("عَنْبَرٌ", "ʕambar"),
        ("أَرَدْتُ مَا قَدْ تَمَّ", "ʔarattu maː qat tamm"),
        ("مِنْ. بَعْدُ", "min. baʕd"),
    ],
    "hamzat al-wasl": [
        ("اكْتُبْ", "ʔuktub"),
        ("اجْلِسْ", "ʔidʒlis"),
        ("امْشُوا", "ʔimʃuː"),
        ("اسْمُهُ", "ʔismuh"),
        ("الْتَقَى", "ʔiltaqaː"),
        ("وَاكْتُبْ بِاسْمِي", "waktub bismiː"),
        ("وَاحِدٌ فَاكْسٌ", "waːħidun faːks"),
        ("فِي الْبَيْتِ", "fi lbajt"),
        ("مِنْ الْبَيْتِ", "mina lbajt"),
        ("قَالَتْ اسْمَعْ", "qaːlati smaʕ"),
        ("هُمْ الْقَوْمُ", "humu lqawm"),
        ("زَيْدٌ الْكَرِيمُ", "zajduni lkariːm"),
        ("نَعَمْ، الْبَيْتُ", "naʕam, ʔalbajt"),
    ],
    "pauses": [
        ("كِتَابٌ. كِتَابًا؟ كِتَابٍ\nكِتَابُ", "kitaːb. kitaːbaː? kitaːb\nkitaːb"),
        ("مَدْرَسَةً، حَيَاةٌ", "madrasa, ħajaːh"),
        ("هُدًى لَنَا، هُدًى", "hudan lanaː, hudaː"),
        ("مَاءً", "maːʔaː"),
        ("عَرَبِيٌّ", "ʕarabijj"),
    ],
    "spelling that is not the sound": [
        ("هَذَا ذَلِكَ لَكِنْ", "haːðaː ðaːlika laːkin"),
        ("أُولَئِكَ كَتَبُوا", "ʔulaːʔika katabuː"),
        ("عَمْرٌو مِائَةٌ", "ʕamrun miʔa"),
        ("قَالَ اللَّهُ", "qaːla ɫɫaːh"),
        ("بِسْمِ اللَّهِ", "bismi llaːh"),
        ("لِلَّهِ", "lillaːh"),
        ("عَبْدُاللَّهِ", "ʕabduɫɫaːh"),
        ("ب", "baːʔ"),
    ],
}


@pytest.mark.parametrize(("text", "phonemes"), [row for rows in RULES.values() for row in rows])
def test_the_rules_of_pronunciation(text, phonemes):
    assert to_ipa(text) == phonemes


def test_a_heard_silence_is_a_pause():
    first = "ذَهَبَ"
    assert [each[2] for each in transcribe(f"{first} الْوَلَدُ", {len(first)})] == ["ðahab", "ʔalwalad"]


@given(st.text("اأآٱءىةويلبنهمڤی ـ.\u064b\u064c\u064e\u064f\u0650\u0651\u0652\u0654\u0670", max_size=12))
def test_any_letters_and_marks_get_phonemes(text):
    assert not re.search("[ء-غف-ي]", to_ipa(text))


def test_the_pipeline_says_numbers_and_counts_what_it_cannot_say(diacritize):
    result = diacritize("بعد 3 أيام، OK", return_ipa=True)
    assert (result["ipa"], result["untranscribed_words"]) == ("baʕda θalaːθati ʔajjaːm, OK", 1)


def test_phonemes_need_endings(diacritize):
    with pytest.raises(InputError, match="endings"):
        diacritize("ذهب", return_ipa=True, endings="none")


def test_phonemes_of_an_old_encoding_are_written_as_utf8(command, tmp_path):
    (tmp_path / "in.txt").write_text("إلى المدرسة\n", encoding="cp1256")
    command("diacritize", tmp_path / "in.txt", "--encoding", "cp1256", "--format", "ipa", "-o", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text(encoding="utf-8") == "ʔila lmadrasa\n"


def test_a_recording_is_heard_against_the_spelled_words(whisper, tmp_path):
    tiny.diacritizer(whisper, prefix_tokens=10, lattice_layers=1).save_pretrained(tmp_path / "listener")
    item = {"text": "في القرن 21", "audio": str(tiny.write_wav(tmp_path / "clip.wav", tiny.noise(2)))}
    result = pipeline("diacritization", model=str(tmp_path / "listener"))(item, return_ipa=True, return_html=True)
    assert [word["span"] for word in result["words"]] == [(0, 2), (3, 8), (9, 11), (9, 11)]
    assert len(result["ipa"].split()) == 4 and "fit" in result

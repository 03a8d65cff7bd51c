"""Each language's writing, spoken numbers and pauses, with a decider that is told the marks."""

import pytest

from warraq_core.documents.document import Passage
from warraq_core.documents.words import TimedWord, joined
from warraq_core.languages.casing import PARTS, Shape, lower, shapes_of
from warraq_core.languages.marks import USUAL_MARKS, MarkSet
from warraq_core.punctuation.documents import punctuate_texts
from warraq_core.punctuation.session import PunctuationSession
from warraq_core.punctuation.settings import PunctuatorSettings
from warraq_core.punctuation.stream import Stream
from warraq_core.punctuation.words import read_reference
from warraq_core.transcription.punctuating import Punctuating, PunctuatorChoice

SETTINGS = PunctuatorSettings("warraq_window_tagger", list(USUAL_MARKS), ["en"], [], [], {}, 2, 8, 128, 32, {})


class Told:
    """Scores each word as `reference` has it, or else all alike."""

    settings = SETTINGS

    def __init__(self, reference="", language=None, scores=(9, 0, 0, 0)):
        self.words, self.scores = iter(read_reference(reference, MarkSet(USUAL_MARKS, language))), scores
        self.language = language

    def advance(self, streams):
        for stream in streams:
            while len(stream.waiting) > (0 if stream.draining else stream.lookahead):
                word, told = stream.waiting[0], next(self.words, None)
                shapes = shapes_of(told.spelled, self.language) if told else []
                if stream.writer.starts_sentence and shapes[:1] == [Shape.CAPITAL]:
                    shapes[0] = Shape.LOWER  # that capital is the writer's to set
                word.shapes = [shape or Shape.LOWER for shape in [*shapes, *[None] * PARTS][:PARTS]]
                word.asking = 1 if told and told.asks else -1
                stream.decide([9.0 * (mark == told.mark) for mark in range(4)] if told else list(self.scores))

    def session(self, **options):
        return PunctuationSession(self, Stream(self.settings, **options))


WRITTEN = [
    ("ar", "نعم، جاء مع Google. هل ذهب؟"),
    ("ur", "جی، وہ آیا۔ کیا وہ گیا؟"),
    ("hi", "हाँ, वह आया। क्या वह गया?"),
    ("mr", "हो, तो आला."),
    ("am", "አዎ፣ መጣ። ሄደ?"),
    ("zh", "是的，他用iPhone。他走了吗？"),
    ("ja", "はい、来ました。行きましたか？"),
    ("km", "គាត់មក។ គាត់ទៅ?"),
    ("my", "ဟုတ်ကဲ့၊ သူ၏ အိမ်။"),
    ("el", "Ναι, ήρθε. Έφυγε ο Νίκος; Όχι."),
    ("hy", "Այո, եկավ։ Նա գնա՞ց տուն։"),
    ("es", "Hola, ¿cómo estás? ¿Vienes hoy, Ana? Bien."),
    ("fr", "Oui, l'Europe attend. Jean-Pierre vient\u00a0? Non."),
    ("tr", "İyi, ılık. Irmak İstanbul'da mı? NATO'nun işi."),
    ("de", "Der US-Präsident mag große Straßen."),
    ("nl", "IJs is koud."),
    ("ka", "დიახ, მოვიდა."),
    ("en", "Ask McDonald, O'Brien's CEOs and eBay if I'm in."),
]


def bare(text, language):
    return lower("".join(letter for letter in text if letter not in ",.?،؟۔।፣።，。？、។၊။;։՞¿\u00a0"), language)


@pytest.mark.parametrize(("language", "text"), WRITTEN)
def test_each_language_is_written_its_own_way_whole_and_live(language, text):
    result = punctuate_texts(Told(text, language), [bare(text, language)], language=language)[0]
    assert result == {"text": text, "language": language}
    session = Told(text, language).session(language=language)
    live = [word for given in bare(text, language).split() for word in session.feed(given)]
    assert " ".join(live + session.close()) == text


def test_a_typed_opening_sign_is_not_doubled_and_is_answered():
    result = punctuate_texts(Told(scores=(9, 0, 1, 0)), ["¿vienes hoy"], language="es")[0]
    assert result["text"] == "¿Vienes hoy?"


def test_a_spanish_word_is_final_before_its_question_ends():
    session = Told("¿Vienes hoy con ella?", "es").session(language="es")
    assert session.feed("vienes hoy con") == ["¿Vienes"]


def test_french_spacing_does_not_split_a_timed_word():
    assert punctuate_texts(Told("Oui?"), ["a 1 0.0 0.3 oui\n"], language="fr")[0]["text"] == "a 1 0.0 0.3 Oui?\n"


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", "about, three hundred twenty nine point three million, people."),
        ("en", "in, nineteen ninety nine, two hundred and five, came."),
        ("en", "one, two, three, and, four."),
        ("en", "one hundred, two hundred, the, point, three."),
        ("fr", "deux mille trois cent vingt-neuf, euros."),
        ("ar", "تسعة وعشرون، يوما."),
        ("zh", "有，三百二十九，人。"),
    ],
)
def test_no_mark_goes_inside_a_spoken_number(language, expected):
    commas = Told(scores=(1, 9, 0, -1))
    assert punctuate_texts(commas, [bare(expected, language)], language=language, keep_case=True)[0]["text"] == expected


def spoken(text, tempo=1.0, gap=0.0):
    """`|` is a long pause."""
    clock, words = 0.0, []
    for number, word in enumerate(text.split()):
        seconds = tempo * (0.9 if word == "|" else 0.06 * (len(word) + 2) * (0.8, 1.25, 1.0, 0.9, 1.1)[number % 5])
        words += [TimedWord(word, clock, clock + seconds - gap * tempo)] if word != "|" else []
        clock += seconds
    return words


SPEECH = "we went down to the river in the morning and sat there | the others came later with some food for us"


@pytest.mark.parametrize("gap", [0, 0.08])
@pytest.mark.parametrize("tempo", [0.6, 1, 2])
@pytest.mark.parametrize("fields", [lambda a, b: {"start": a, "end": b}, lambda a, b: {"timestamp": (a, b)}])
def test_a_pause_tips_a_doubtful_decision_at_any_tempo(tempo, gap, fields):
    session = Told(scores=(2, -3, 0, -9)).session(language="en")
    items = [{"text": word.text, **fields(word.start, word.end)} for word in spoken(SPEECH, tempo, gap)]
    written = [item["text"] for item in [*(each for item in items for each in session.feed(item)), *session.close()]]
    assert " ".join(written) == f"W{SPEECH[1:].replace(' | t', '. T')}."


@pytest.mark.parametrize("times", [(None, None), ("a", "b"), (float("nan"), 1), (2, 1)])
def test_times_that_are_none_are_passed_over(times):
    session = Told().session(language="en")
    items = [{"word": word, "start": times[0], "end": times[1]} for word in ("we", "went")]
    assert [item["word"] for item in session.feed(items[0]) + session.feed(items[1]) + session.close()] == [
        "We",
        "went.",
    ]


def test_an_item_keeps_its_spacing():
    session = Told().session(language="en")
    assert session.feed({"text": " we  went\n"}) + session.close() == [{"text": " We  went.\n"}]
    assert session.feed(Passage(" 好的 ")) + session.close() == [Passage(" 好的。 ")]


def chain(pieces, language, told=None):
    opened = []
    punctuating = Punctuating(PunctuatorChoice(lambda: opened.append(1) or told, is_default=told is None))
    words = [word for piece in pieces for word in punctuating.feed(spoken(piece), language)]
    return joined(words + punctuating.close()), bool(opened)


def test_the_chain_punctuates_the_bare_stretches_and_no_others():
    long = " ".join(["so we sat"] * 9)
    pieces = ["Yes, we went there.", "it was late", f"Then it rained. {long}, we did.", "Good night."]
    told = Told(f"it was late. Then it rained. {long.replace('sat', 'sat.')}")
    written = (
        f"Yes, we went there. It was late. Then it rained. {' '.join(['So we sat.'] * 9)[:-1]}, we did. Good night."
    )
    assert chain(pieces, "en", told)[0] == written


def test_a_punctuated_transcript_needs_no_model():
    assert chain(["Yes, we went there.", "Good night."], "en") == ("Yes, we went there. Good night.", False)


def test_long_pauses_alone_end_sentences_where_there_is_no_model():
    assert chain(["ngá itswá ɛbɛ | wa ádze bísí", "", "lá mbía"], "mdw") == (
        "ngá itswá ɛbɛ. wa ádze bísí. lá mbía.",
        False,
    )
    assert chain(["ngá itswá ɛbɛ"], "mdw") == ("ngá itswá ɛbɛ", False)

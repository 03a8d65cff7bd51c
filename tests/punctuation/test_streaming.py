import random
import re

import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

import warraq
from warraq.punctuation.metric import punctuation_scores

REFERENCE = tiny.english(40, seed=9)
WORDS = tiny.bare(REFERENCE).split()


@pytest.fixture(scope="module")
def tag(tagger):
    return pipeline("punctuation-restoration", model=str(tagger))


@pytest.fixture(scope="module", params=["tagger", "scorer"])
def either(request):
    return pipeline("punctuation-restoration", model=str(request.getfixturevalue(request.param)))


def test_the_tagger_learned_marks_case_and_spellings(tag):
    output = tag(" ".join(WORDS))["text"]
    scores = punctuation_scores([output], [REFERENCE])
    assert scores["f1"] > 85
    assert all(word in output for word in ("NASA", "Paris", "iPhone", " I "))


def test_word_by_word_in_pieces_and_whole_agree(either):
    generator, pieces, start = random.Random(0), [], 0
    while start < len(WORDS):
        pieces.append(" ".join(WORDS[start : (start := start + generator.randint(1, 30))]))
    assert list(either.stream(WORDS)) == list(either.stream(pieces)) == either(" ".join(WORDS))["text"].split()


def test_a_word_is_final_after_its_lookahead_in_bounded_memory(either):
    session, final = either.session(lookahead=2), 0
    for count, word in enumerate(WORDS, start=1):
        final += len(session.feed(word))
        assert count - final <= 2
        memory = session.stream.memory
        assert memory is None or memory.past is None or memory.past.shape[3] <= either.model.config.context_tokens


def test_a_flush_leaves_the_sentence_open_and_the_end_closes_it(tag):
    assert list(tag.stream(["we", "saw", None, "cats", "in", "paris"])) == ["We", "saw", "cats", "in", "Paris."]
    assert list(tag.stream(["we", "saw"]))[-1] in ("saw.", "saw?")


def test_tags_in_a_stream_stay_whole(tag):
    items = ['<font face="a b">we</font> saw', "<br>", {"text": "cats <i>in paris</i>"}]
    assert list(tag.stream(items)) == ['<font face="a b">We</font>', "saw", "<br>", {"text": "cats <i>in Paris.</i>"}]


def test_fields_pass_through(tag):
    items = [{"word": word, "start": number} for number, word in enumerate(["well", "i", "like", "cats"])]
    assert list(tag.stream(items)) == [
        {"word": word, "start": n} for n, word in enumerate(["Well,", "I", "like", "cats."])
    ]


def test_many_streams_share_a_batch(either):
    texts = [WORDS[:30], WORDS[7:37], WORDS[50:80]]
    sessions, outputs = [either.session() for _ in texts], [[] for _ in texts]
    for words in zip(*texts, strict=True):
        for output, final in zip(outputs, either.feed_many(sessions, words), strict=True):
            output += final
    closed = [output + session.close() for output, session in zip(outputs, sessions, strict=True)]
    assert closed == [list(either.stream(words)) for words in texts]


PIECES = [
    "we",
    "Saw",
    "CATS",
    "3.5",
    "dr.",
    ",",
    "?",
    "x.",
    "[music]",
    "Ann:",
    "ß",
    "İ",
    "<i>",
    "</i>",
    " ",
    " ",
    " ",
    "\n",
]


@given(st.lists(st.one_of(st.sampled_from(PIECES), st.characters()), max_size=25).map("".join))
def test_only_marks_are_added_and_case_set(tag, text):
    pattern = "[,.?]?".join(map(re.escape, text)) + "[,.?]?"
    assert re.fullmatch(pattern, tag(text, keep_case=True)["text"])
    assert re.fullmatch(pattern, tag(text)["text"], re.IGNORECASE)


@pytest.mark.parametrize(
    "kept",
    [
        "3.5",
        "42.",
        "1,000",
        "e.g.",
        "https://example.org/a?b=c",
        "[background music]",
        "well-known",
        "McDonald",
        "cats!",
        "ann@example.org",
    ],
)
def test_what_was_typed_survives(either, kept):
    output = either(f"we saw {kept} in paris\r\n\r\nwell i like cats")["text"]
    assert kept.lower() in output.lower()
    assert "\r\n\r\n" in output
    assert not re.search(r"[,.?!][,.?]", output)


def test_its_own_output_gets_no_second_marks(tag):
    once = tag(" ".join(WORDS))["text"]
    assert not re.search(r"[,.?][,.?]", tag(once)["text"])


def test_capitals_are_recased_and_labels_are_left(tag):
    assert tag("WE SAW CATS IN PARIS")["text"] == "We saw cats in Paris."
    text = tag("ANN: well i like cats\nSpeaker 2: we saw cats in paris")["text"]
    assert text == "ANN: Well, I like cats.\nSpeaker 2: We saw cats in Paris."


@pytest.mark.parametrize(("head", "comma"), [("", ","), ("WEBVTT\n\nNOTE we saw\n\n", ".")])
def test_subtitles_keep_their_cues_and_sentences_cross_them(tag, head, comma):
    file = head + "1\n00:00:01_000 --> 00:00:02_000\n{}\n\n2\n00:00:02_000 --> 00:00:03_000\n<i>{}</i>\n".replace(
        "_", comma
    )
    assert tag(file.format("we saw cats", "in paris"))["text"] == file.format("We saw cats", "in Paris.")


def test_an_unknown_script_is_named_and_left_alone(either):
    assert either("привет как дела") == {"text": "привет как дела", "unknown_scripts": ["Cyrillic"]}


def test_a_lookahead_that_was_not_trained_is_refused(tag):
    with pytest.raises(warraq.InputError, match="from 0 to 4"):
        tag("we saw", lookahead=5)


@pytest.mark.real
def test_the_bundled_model_in_int8_agrees_with_itself_and_with_full_precision(punctuate, data):
    words = tiny.bare((data / "punctuation/validation/podcasts.txt").read_text(encoding="utf-8")).split()[:2000]
    whole = punctuate(" ".join(words), keep_case=True)["text"].split()
    full = pipeline("punctuation-restoration", precision="full", keep_case=True)(" ".join(words))["text"].split()
    as_stream = punctuate(" ".join(words[:200]), keep_case=True, lookahead=2)["text"].split()
    assert list(punctuate.stream(words[:200], keep_case=True)) == as_stream
    assert sum(map(str.__ne__, whole, full)) <= 0.01 * len(words)

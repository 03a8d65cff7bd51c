"""The results that are more than the text with its marks: spelled numbers, phonemes and the editor's page."""

import logging
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from warraq_core.audio.decoding import Audio
from warraq_core.diacritization.draft import Draft, Replacement
from warraq_core.diacritization.editor.page import READINGS, editing_page
from warraq_core.diacritization.evidence import PAUSE_SECONDS
from warraq_core.diacritization.marking import Score
from warraq_core.diacritization.numbers.spelling import spell_numbers
from warraq_core.diacritization.phonemes import WORD, transcribe
from warraq_core.diacritization.script import SUKUN
from warraq_core.documents.document import Document, splice
from warraq_core.documents.opening import read_string
from warraq_core.languages.arabic_script import other_languages

if TYPE_CHECKING:
    from warraq_core.diacritization.diacritizer import DiacritizationOptions

logger = logging.getLogger(__name__)

Inputs = Sequence[tuple[str | Document, Audio | None]]
Result = dict[str, Any]

_PRESENTATION_FORM = re.compile("[\ufb50-\ufd3d\ufd50-\ufdfb\ufdfd\ufe70-\ufefc]")
# The model would give an ending to the bare ya of الثَّانِي, so the ya has a sukun while the model reads it.
_LONG_ENDING = re.compile("(?<=\u0650ي|\u064fو)(?![ء-\u0652])")
_HELD_ENDING = re.compile("(?<=\u0650ي|\u064fو)\u0652(?![ء-\u0652])")
_PHRASES = {"ﷺ": "صَلَّى اللَّهُ عَلَيْهِ وَسَلَّمَ", "ﷻ": "جَلَّ جَلَالُهُ", "﷽": "بِسْمِ اللَّهِ الرَّحْمَنِ الرَّحِيمِ"}


def rewrite(
    inputs: Inputs,
    options: "DiacritizationOptions",
    diacritize: Callable[[Inputs, "DiacritizationOptions"], list[Result]],
    score: Score,
) -> list[Result]:
    """Numbers are spelled first, so that the model reads, and listens for, the words that are said."""
    documents = [read_string(text) if isinstance(text, str) else text for text, _ in inputs]
    drafts = [Draft(document, _replacements(document, options, score)) for document in documents]
    plain = replace(options, spell_numbers=False, return_ipa=False, return_html=False)
    plain = replace(plain, readings=options.readings or READINGS * options.return_html)
    results = diacritize(
        [(draft.as_document(), audio) for draft, (_, audio) in zip(drafts, inputs, strict=True)], plain
    )
    return [
        _finished(draft, result, options, audio is not None)
        for draft, result, (_, audio) in zip(drafts, results, inputs, strict=True)
    ]


def _arabic(text: str) -> str:
    """With the sentences in other languages blanked."""
    return splice(text, ((start, end, "x" * (end - start)) for start, end, _ in other_languages(text)))


def _replacements(document: Document, options: "DiacritizationOptions", score: Score) -> Iterator[Replacement]:
    if not options.spell_numbers and not options.return_ipa:
        return
    text = _arabic(document.lines)
    for number in spell_numbers(text, score, options.endings):
        yield number._replace(text=_LONG_ENDING.sub(SUKUN, number.text))
    # A ligature has no room for the marks that its phonemes come from.
    for form in _PRESENTATION_FORM.finditer(text) if options.return_ipa else ():
        start, letters = form.start(), unicodedata.normalize("NFKC", form[0]).lstrip(" ")
        space = " " * text[start - 1 : start].isalpha()
        yield Replacement(*form.span(), space + _PHRASES[form[0]] if form[0] in _PHRASES else letters)


def _finished(draft: Draft, marked: Result, options: "DiacritizationOptions", has_audio: bool) -> Result:
    characters, words = draft.characters(marked["text"]), marked.get("words", [])
    _release_endings(draft, characters, words)
    result = marked | {"text": draft.write(characters)}
    if options.return_ipa:
        result |= _phonemes(draft, characters, words)
    if options.return_html:
        result["html"] = editing_page(draft, characters, result, options.save_as)
    if options.return_words or options.readings or has_audio:
        result["words"] = [word | {"span": draft.source_span(*word["span"])} for word in words]
    else:
        result.pop("words", None)
    return result


def _release_endings(draft: Draft, characters: list[str], words: list[Result]) -> None:
    held = {each.start() for each in _HELD_ENDING.finditer(draft.text) if draft.is_new(each.start())}
    for place in held:
        characters[place] = ""
    for word in words:
        if word["span"][1] - 1 in held:
            for each in (word, *word.get("readings", ())):
                each["text"] = each["text"].removesuffix(SUKUN)


def _phonemes(draft: Draft, characters: list[str], words: list[Result]) -> Result:
    arabic = _arabic(draft.text)
    said = [marked if marked.startswith(plain) else plain for plain, marked in zip(arabic, characters, strict=True)]
    starts = [0, *accumulate(map(len, said))]
    places = {start: place for place, start in enumerate(starts)}
    heard = [word for word in words if word.get("timestamp")]
    pauses = {
        starts[word["span"][1]]
        for word, following in pairwise(heard)
        if following["timestamp"][0] - word["timestamp"][1] >= PAUSE_SECONDS
    }
    sounds = list(characters)
    for start, end, phonemes in transcribe("".join(said), pauses):
        first, last = places[start], places[end]
        sounds[first:last] = [phonemes, *[""] * (last - first - 1)]
    result: Result = {"ipa": draft.write(sounds)}
    if others := len(re.findall(r"\w[\w\u064b-\u0652]*", WORD.sub(" ", arabic).replace("ـ", ""))):
        logger.warning("Words that are not Arabic have no phonemes, and are left as they are")
        result["untranscribed_words"] = others
    return result

"""The diacritization stage."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from warraq_core.audio.decoding import Audio, stream_audio
from warraq_core.audio.progress import audio_progress
from warraq_core.diacritization.choice import Endings, allowed_marks
from warraq_core.diacritization.encoders import TextEncoders
from warraq_core.diacritization.evidence import Weighing, weigh_sound
from warraq_core.diacritization.lexicon import Lexicon
from warraq_core.diacritization.marking import Belief, Part, apply_lexicon, mark_texts
from warraq_core.diacritization.reading import Reading
from warraq_core.diacritization.recording import encode_recording
from warraq_core.diacritization.scoring import TextScorer
from warraq_core.diacritization.settings import DiacritizerSettings
from warraq_core.documents.document import Document
from warraq_core.errors import InputError
from warraq_core.runtime.runner import Parts

_MOST_SPOKEN_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class DiacritizationOptions:
    """
    Args:
        endings: "all", "pausal" (no ending before a pause) or "none".
        lexicon: Names whose spelling is fixed.
        return_words: Give each word's `text`, `span` in the input and `confidence`, also without audio.
        passes: MC-dropout passes for each model.
        all_passes: Make every pass, even when more could not plausibly change a letter.
        lattice: False leaves only prefix fusion to use the audio.
        readings: Give each word up to so many `readings`, the written one first.
        spell_numbers: Write numbers, dates and the like as words.
        return_ipa: Give the text's phonemes as `ipa`. It spells numbers too.
        return_html: Give a page for checking and correcting the marks as `html`.
        save_as: The name under which that page saves the text.
    """

    endings: Endings = "all"
    lexicon: Lexicon | None = None
    return_words: bool = False
    passes: int | None = None
    all_passes: bool = False
    lattice: bool = True
    readings: int = 0
    spell_numbers: bool = False
    return_ipa: bool = False
    return_html: bool = False
    save_as: str | None = None

    def __post_init__(self) -> None:
        if self.endings not in get_args(Endings):
            raise InputError(f"endings is one of {', '.join(get_args(Endings))}, not {self.endings!r}")
        if self.passes is not None and self.passes < 1:
            raise InputError(f"passes must be at least 1, not {self.passes}")
        if self.readings < 0:
            raise InputError(f"readings must be at least 0, not {self.readings}")
        if self.return_ipa and self.endings == "none":
            raise InputError("phonemes need the endings that join words; they drop those before a pause themselves")


_DEFAULTS = DiacritizationOptions()


class Diacritizer:
    def __init__(self, parts: Parts) -> None:
        self.parts, self.settings = parts, DiacritizerSettings.of(**parts.settings)
        self.encoders = TextEncoders(self.settings, parts)
        self.listens = any(member.listens for member in self.settings.members)

    def diacritize(
        self, inputs: Sequence[tuple[str | Document, Audio | None]], options: DiacritizationOptions = _DEFAULTS
    ) -> list[dict[str, Any]]:
        """A result for each text and its recording, if it has one."""
        passes = options.passes or self.settings.passes
        scorer = TextScorer(self.settings, self.encoders, passes, not options.all_passes)
        if options.spell_numbers or options.return_ipa or options.return_html:
            from warraq_core.diacritization.rewriting import rewrite

            return rewrite(inputs, options, self.diacritize, scorer.from_text)
        texts = [text for text, audio in inputs if audio is None]
        words = options.return_words or options.readings > 0
        rules = self.settings.follows_rules
        unheard = iter(
            mark_texts(texts, scorer.from_text, options.endings, options.lexicon, words, options.readings, rules)
        )
        return [
            next(unheard) if audio is None else self._with_audio(text, audio, scorer, options) for text, audio in inputs
        ]

    def _with_audio(
        self, text: str | Document, audio: Audio, scorer: TextScorer, options: DiacritizationOptions
    ) -> dict[str, Any]:
        if not self.listens:
            raise InputError("this diacritizer was trained on text alone and cannot use audio")
        if len(text if isinstance(text, str) else text.lines) > _MOST_SPOKEN_CHARACTERS:
            raise InputError(f"a text with a recording may have {_MOST_SPOKEN_CHARACTERS:,} characters; split both")
        part = Part(text, self.settings.follows_rules)
        apply_lexicon([part], options.lexicon, scorer.from_text)
        belief = self.listen(part.hinted, audio, scorer, options.lattice)
        fit = None if belief.evidence is None else round(belief.evidence.fit, 3)
        result = part.finish(belief, options.endings, True, options.readings)
        return {**result, "used_audio": belief.used_audio, "fit": fit}

    def listen(self, reading: Reading, audio: Audio, scorer: TextScorer, lattice: bool) -> Belief:
        members = self.settings.members
        recording = encode_recording(audio_progress(stream_audio(audio), audio, "Listening"), members, self.parts)
        has_lattice = lattice and bool(recording.emissions) and len(reading.ids) > 0
        if recording.prefixes and len(reading.ids):
            fused = scorer.with_prefixes(reading, recording)
            if not has_lattice:
                return Belief(fused, fused, used_audio=True)
        from_text = scorer.from_text([reading])[0]
        if not has_lattice:
            return Belief(from_text, from_text)

        listener = members[min(recording.emissions)]
        by_member = [np.concatenate(pieces) for pieces in recording.emissions.values()]
        emissions = np.mean([each[: min(map(len, by_member))] for each in by_member], axis=0)
        prior = np.where(allowed_marks(reading), (fused if recording.prefixes else from_text) + 1e-12, 0)
        weighing = Weighing(least_word_fit=min(Weighing.least_word_fit, listener.min_fit))
        evidence = weigh_sound(reading.ids, prior / prior.sum(1, keepdims=True), emissions, weighing)
        if not evidence.fits(reading.ids, emissions, listener.min_fit):
            return Belief(from_text, from_text, evidence)
        combined = prior * evidence.likelihoods**listener.acoustic_weight
        return Belief(combined / combined.sum(1, keepdims=True), from_text, evidence, used_audio=True)

"""The `diacritization` pipeline."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
from transformers import AutoModel

from warraq.corpora.text import read_lines
from warraq.diacritization import choice, script
from warraq.diacritization.choice import Endings, Lexicon
from warraq.diacritization.diacritizer import Belief, Diacritizer
from warraq.diacritization.ensemble import DiacritizationEnsemble
from warraq.diacritization.model import CattWhisperForDiacritization
from warraq.diacritization.reading import Reading, read
from warraq.diacritization.sounds import before_written_pause
from warraq.errors import InputError
from warraq.runtime.pipeline import BUNDLED, WarraqPipeline

_CHARACTERS_AT_ONCE = 200_000
_MOST_SPOKEN_CHARACTERS = 2_000_000


class DiacritizationPipeline(WarraqPipeline):
    """Takes a text, or a dict with `text` and `audio`, and gives the `text` with its marks.

    With audio the result also has `used_audio`, `fit` and `words`.

    Options:
        endings: "all", "pausal" (no ending before a pause) or "none".
        lexicon: A file or a list of vowelled names, whose spelling is then fixed.
        return_words: Give each word's `text`, `span` in the input and `confidence`, also without audio.
        passes: MC-dropout passes for each model.
        all_passes: Make every pass, even when more could not plausibly change a letter.
        lattice: False leaves only prefix fusion to use the audio.
    """

    task_name = "diacritization"
    default_model = str(BUNDLED / "diacritizer")
    loader = AutoModel
    option_names = ("endings", "lexicon", "return_words", "passes", "all_passes", "lattice")
    inputs_at_once = 512

    def __init__(self, model: Any, **kwargs: Any) -> None:
        if not isinstance(model, CattWhisperForDiacritization | DiacritizationEnsemble):
            raise InputError(f"a {type(model).__name__} is not a diacritizer")
        super().__init__(model, **kwargs)
        self.diacritizer = Diacritizer(self.model, self.precision)

    @property
    def listens(self) -> bool:
        return any(member.config.listens for member in self.diacritizer.members)

    def _sanitize_parameters(self, **options: Any) -> Any:
        if options.get("endings", "all") not in get_args(Endings):
            raise InputError(f"endings is one of {', '.join(get_args(Endings))}, not {options['endings']!r}")
        if (lexicon := options.get("lexicon")) is not None:
            entries = read_lines(Path(lexicon)) if isinstance(lexicon, str | os.PathLike) else lexicon
            options["lexicon"] = choice.parse_lexicon(entries)
        return super()._sanitize_parameters(**options)

    def run(  # type: ignore[override]
        self,
        inputs: list[Any],
        endings: Endings = "all",
        lexicon: Lexicon | None = None,
        return_words: bool = False,
        passes: int | None = None,
        all_passes: bool = False,
        lattice: bool = True,
    ) -> list[dict[str, Any]]:
        results: list[dict[str, Any]] = [{"text": "", "words": []} if return_words else {"text": ""} for _ in inputs]
        texts = {}
        for index, (text, audio) in enumerate(map(_text_and_audio, inputs)):
            if audio is None:
                texts[index] = text
                continue
            if len(text) > _MOST_SPOKEN_CHARACTERS:
                raise InputError(f"a text with a recording may have {_MOST_SPOKEN_CHARACTERS:,} characters; split both")
            part = _Part(text, lexicon)
            belief = self.diacritizer.with_audio(part.hinted, audio, passes, not all_passes, lattice)
            fit = None if belief.heard is None else round(belief.heard.fit, 3)
            results[index] = {**part.finish(belief, endings, True), "used_audio": belief.used_audio, "fit": fit}

        pieces: dict[int, list[str]] = {index: [] for index in texts}
        for batch in _batches(texts):
            parts = [_Part(text, lexicon, offset) for _, offset, text in batch]
            scored = self.diacritizer.from_text([part.hinted for part in parts], passes, not all_passes)
            for (index, _, _), part, probabilities in zip(batch, parts, scored, strict=True):
                finished = part.finish(Belief(probabilities, probabilities), endings, return_words)
                pieces[index].append(finished["text"])
                if return_words:
                    results[index]["words"] += finished["words"]
        for index, written in pieces.items():
            results[index]["text"] = "".join(written)
        return results


def _text_and_audio(item: Any) -> tuple[str, Any]:
    text, audio = (item.get("text"), item.get("audio")) if isinstance(item, Mapping) else (item, None)
    if not isinstance(text, str):
        raise InputError(f"diacritization takes a string, or a dict with 'text' and 'audio', not {item!r:.60}")
    return text, audio


def _batches(texts: dict[int, str]) -> Iterator[list[tuple[int, int, str]]]:
    """Whole lines of the texts, with their index and offset, so that memory does not grow with a text's length."""
    batch, size = [], 0
    for index, text in texts.items():
        start = 0
        while start < len(text):
            least = start + _CHARACTERS_AT_ONCE
            end = text.find("\n", least, least + _CHARACTERS_AT_ONCE) + 1
            end = end or text.find(" ", least + _CHARACTERS_AT_ONCE) + 1 or len(text)
            batch.append((index, start, text[start:end]))
            size, start = size + end - start, end
            if size >= _CHARACTERS_AT_ONCE:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


class _Part:
    """A text on its way through the pipeline. The lexicon's marks are shown to the model as if they were typed."""

    def __init__(self, text: str, lexicon: Lexicon | None, offset: int = 0) -> None:
        self.reading, self.offset = read(text), offset
        self.fixed = choice.lexicon_marks(self.reading, lexicon or {})
        self.hinted = replace(self.reading, marks=np.where(self.fixed >= 0, self.fixed, self.reading.marks))

    def finish(self, belief: Belief, endings: Endings, with_words: bool) -> dict[str, Any]:
        ids = self.reading.ids
        chosen = self._choose(belief.probabilities)
        pauses = before_written_pause(ids)
        if belief.heard is not None and belief.used_audio:
            pauses = pauses | belief.heard.before_pause()[script.word_numbers(ids)]
        marks = choice.apply_endings(ids, chosen, endings, pauses)
        result: dict[str, Any] = {"text": self.reading.write(marks)}
        if with_words:
            result["words"] = list(self._words(belief, chosen, marks))
        return result

    def _choose(self, probabilities: np.ndarray) -> np.ndarray:
        return np.where(self.fixed >= 0, self.fixed, choice.choose_marks(self.hinted, probabilities))

    def _words(self, belief: Belief, chosen: np.ndarray, marks: np.ndarray) -> Iterable[dict[str, Any]]:
        reading: Reading = self.reading
        ids = reading.ids
        open_classes = np.where(choice.allowed_marks(self.hinted), belief.probabilities + 1e-12, 0)
        confidences = choice.word_confidences(ids, open_classes / open_classes.sum(1, keepdims=True), chosen)
        changed = np.bincount(script.word_numbers(ids), chosen != self._choose(belief.from_text)) > 0
        starts = reading.offsets[script.first_letters(ids)] + self.offset
        ends = np.maximum(reading.offsets[~script.is_letter(ids)] + self.offset, starts + 1)
        for number, text in enumerate(reading.spell(np.where(reading.slots >= 0, marks, reading.marks))):
            span = (int(starts[number]), int(ends[number]))
            word: dict[str, Any] = {"text": text, "span": span, "confidence": round(float(confidences[number]), 3)}
            if belief.heard is not None:
                times = belief.heard.times[number]
                found = belief.used_audio and not np.isnan(times[0])
                word["timestamp"] = tuple(times.round(2).tolist()) if found else None
                word["changed_by_audio"] = bool(changed[number])
            yield word

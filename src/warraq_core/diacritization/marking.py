"""From texts, and what a model believes of their letters, to the pipeline's results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from warraq_core.diacritization import choice, script
from warraq_core.diacritization.choice import Endings, Lexicon
from warraq_core.diacritization.listening import Heard
from warraq_core.diacritization.reading import Reading, read
from warraq_core.diacritization.sounds import before_written_pause
from warraq_core.runtime.progress import track

_CHARACTERS_AT_ONCE = 200_000

Score = Callable[[Sequence[Reading]], list[np.ndarray]]


@dataclass(frozen=True)
class Belief:
    probabilities: np.ndarray
    from_text: np.ndarray
    heard: Heard | None = None
    used_audio: bool = False


def mark_texts(
    texts: Sequence[str], score: Score, endings: Endings, lexicon: Lexicon | None, return_words: bool
) -> list[dict[str, Any]]:
    pieces: list[list[str]] = [[] for _ in texts]
    words: list[list[dict[str, Any]]] = [[] for _ in texts]
    for batch in track(_batches(texts), "Diacritizing", sum(map(len, texts)) // _CHARACTERS_AT_ONCE + 1):
        parts = [Part(text, lexicon, offset) for _, offset, text in batch]
        for (index, _, _), part, probabilities in zip(
            batch, parts, score([each.hinted for each in parts]), strict=True
        ):
            finished = part.finish(Belief(probabilities, probabilities), endings, return_words)
            pieces[index].append(finished["text"])
            words[index] += finished.get("words", [])
    return [
        {"text": "".join(written), **({"words": found} if return_words else {})}
        for written, found in zip(pieces, words, strict=True)
    ]


def _batches(texts: Sequence[str]) -> Iterator[list[tuple[int, int, str]]]:
    """Whole lines of the texts, with their index and offset, so that memory does not grow with a text's length."""
    batch, size = [], 0
    for index, text in enumerate(texts):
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


class Part:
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

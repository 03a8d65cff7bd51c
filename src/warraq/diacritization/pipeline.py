"""The `diacritization` pipeline."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, get_args

from transformers import AutoModel

from warraq.diacritization.diacritizer import Diacritizer
from warraq.diacritization.ensemble import DiacritizationEnsemble
from warraq.diacritization.model import CattWhisperForDiacritization
from warraq.hub.pipeline import WarraqPipeline
from warraq_core.diacritization import choice
from warraq_core.diacritization.choice import Endings, Lexicon
from warraq_core.diacritization.marking import Part, mark_texts
from warraq_core.documents.text import read_lines
from warraq_core.errors import InputError
from warraq_core.runtime.files import BUNDLED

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
        score = partial(self.diacritizer.from_text, passes=passes, stop_early=not all_passes)
        pairs = list(map(_text_and_audio, inputs))
        unheard = iter(
            mark_texts([text for text, audio in pairs if audio is None], score, endings, lexicon, return_words)
        )

        def with_audio(text: str, audio: Any) -> dict[str, Any]:
            if len(text) > _MOST_SPOKEN_CHARACTERS:
                raise InputError(f"a text with a recording may have {_MOST_SPOKEN_CHARACTERS:,} characters; split both")
            part = Part(text, lexicon)
            belief = self.diacritizer.with_audio(part.hinted, audio, passes, not all_passes, lattice)
            fit = None if belief.heard is None else round(belief.heard.fit, 3)
            return {**part.finish(belief, endings, True), "used_audio": belief.used_audio, "fit": fit}

        return [next(unheard) if audio is None else with_audio(text, audio) for text, audio in pairs]


def _text_and_audio(item: Any) -> tuple[str, Any]:
    text, audio = (item.get("text"), item.get("audio")) if isinstance(item, Mapping) else (item, None)
    if not isinstance(text, str):
        raise InputError(f"diacritization takes a string, or a dict with 'text' and 'audio', not {item!r:.60}")
    return text, audio

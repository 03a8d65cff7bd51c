"""Options that several commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from warraq_cli.outputs import output_file
from warraq_cli.parsing import Argument, Option

if TYPE_CHECKING:
    from warraq_cli.models import Models


def check_models(names: Any) -> Any:
    from warraq_core.runtime.names import diacritizer_name, existing

    for name in [names] if isinstance(names, str) else names or ():
        existing(diacritizer_name(name))
    return names


TextFile = Annotated[Path | None, Argument(exists=True, allow_dash=True, help="Standard input if left out.")]
Text = Annotated[str | None, Option(help="The text itself, instead of a FILE.")]
Output = Annotated[
    Path | None,
    Option("--output", "-o", parser=output_file, metavar="FILE", help="Write here instead of to standard output."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what is at --output.")]
Encoding = Annotated[str | None, Option(help="Of text files that are not UTF-8 or UTF-16, such as cp1256.")]
Model = Annotated[str | None, Option(callback=check_models, help="A model's folder or Hub id.")]
ModelNames = Annotated[
    list[str] | None,
    Option("--model", callback=check_models, help="large, a folder or a Hub id. Repeat it for an ensemble."),
]
Passes = Annotated[int | None, Option(min=1, help="MC-dropout passes for each model.")]
Lookahead = Annotated[int | None, Option(min=0, help="Words for a tagger, subword tokens for a scorer.")]
Language = Annotated[str | None, Option(help="A language code, such as ar or wo.")]
Greedy = Annotated[bool, Option("--greedy", help="Decode without the model's n-gram model.")]
AllSound = Annotated[bool, Option("--all-sound", help="Recognise even what does not sound like speech, such as song.")]
KeepArabicMarks = Annotated[bool, Option("--keep-arabic-marks", help="Count Arabic vowel marks as characters.")]
Public = Annotated[bool, Option("--public", help="Push to a public repository. A new one is private otherwise.")]
WithRareText = Annotated[
    bool, Option("--with-rare-text", help="With --public, keep even what few transcripts hold. For public data only.")
]


@dataclass(frozen=True)
class InputOptions:
    encoding: Encoding = None
    text_column: Annotated[str | None, Option(help="The table's column of transcripts.")] = None
    audio_column: Annotated[str | None, Option(help="The table's column of audio files.")] = None
    tier: Annotated[str | None, Option(help="The ELAN or Praat tier to read.")] = None

    def corpus_options(self, needs_text: bool = True) -> Any:
        from warraq.corpora.speech import CorpusOptions

        return CorpusOptions(**asdict(self), needs_text=needs_text)


@dataclass(frozen=True)
class Running:
    precision: Annotated[Literal["fast", "full"], Option(help="fast is int8 on a CPU and 16 bits on a GPU.")] = "fast"
    device: Annotated[str | None, Option(help="Such as cpu or cuda:1. The best at hand by default.")] = None

    def models(self) -> "Models":
        from warraq_cli.models import Models

        return Models(self.precision, self.device)

    def pipeline(self, task: str, *names: str | None) -> Any:
        """For the commands that need the model itself, and not only its results."""
        from warraq.loading import load_pipeline

        return load_pipeline(task, list(filter(None, names)), self.precision, self.device)

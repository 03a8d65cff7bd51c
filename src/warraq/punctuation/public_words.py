"""Which of the words that a punctuator's config has learned may be published."""

from collections.abc import Iterable
from typing import Any

from warraq_core.languages.identification import plain_words
from warraq_core.runtime.files import BUNDLED
from warraq_core.runtime.model_files import SavedModel
from warraq_core.runtime.privacy import widely_held

_LEARNED = ("common_words", "spellings")
# With fewer of its words left, a vocabulary would no longer recognise its language.
_LEAST_PUBLIC_SHARE = 0.8


def public_words(fields: dict[str, Any], transcripts: Iterable[str]) -> list[str]:
    """Of the words in a config's fields, those that many transcripts hold, or that its base found public."""
    shared = widely_held(map(plain_words, transcripts))
    return sorted(_words(fields) & {*shared, *fields["public_words"]})


def without_rare_words(fields: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """The learned fields, with only the words that are recorded as public, or that Warraq itself ships."""
    public = {*fields["public_words"], *_words(defaults), *_words(SavedModel.in_folder(BUNDLED / "punctuator").config)}
    vocabularies = {
        language: vocabulary | {"words": " ".join(kept)}
        for language, vocabulary in fields.get("vocabularies", {}).items()
        if len(kept := [word for word in vocabulary["words"].split() if word in public])
        >= _LEAST_PUBLIC_SHARE * len(vocabulary["words"].split())
    }
    return ({"vocabularies": vocabularies} if "vocabularies" in fields else {}) | {
        "common_words": [word for word in fields["common_words"] if word in public],
        "spellings": {word: spelled for word, spelled in fields["spellings"].items() if word in public},
    }


def _words(fields: dict[str, Any]) -> set[str]:
    common = (word for vocabulary in fields.get("vocabularies", {}).values() for word in vocabulary["words"].split())
    return {*common, *(word for name in _LEARNED for word in fields.get(name, ()))}

"""Which adapter of a multilingual checkpoint, such as MMS, is for a language."""

from collections.abc import Sequence
from contextlib import suppress

from warraq_core.errors import InputError
from warraq_core.languages.codes import language_code, language_tag

_SCRIPTS = {"Arab": "arabic", "Beng": "bengali", "Cans": "syllabics", "Cyrl": "cyrillic", "Deva": "devanagari"}
_SCRIPTS |= {"Ethi": "ethiopic", "Hans": "simplified", "Hant": "traditional", "Khmr": "khmer", "Latn": "latin"}
_SCRIPTS |= {"Mymr": "myanmar", "Thai": "thai", "Tibt": "tibetan", "Tfng": "tifinagh"}


def adapter_for(language: str, names: Sequence[str]) -> str:
    """The names are ISO 639-3 codes, some with a script or a dialect: `fra`, `srp-script_latin`."""
    import langcodes

    if language in names:
        return language
    code, found = language_code(language), []
    for name in names:
        with suppress(InputError):  # a name that is no code can still be given as it is
            found += [name] if language_code(name) == code else []
    if not found:
        raise InputError(f"the model has no adapter for the language {language!r}")
    script = _SCRIPTS.get(langcodes.Language.get(language_tag(language)).maximize().script or "")
    chosen = found if len(found) == 1 else [name for name in found if name.endswith(f"-script_{script}")]
    chosen = chosen or [name for name in found if "-" not in name]
    if len(chosen) != 1:
        raise InputError(
            f"the model has several adapters for {language!r}; give one as the language: {', '.join(found)}"
        )
    return chosen[0]

"""Language codes, however they are written."""

import re
from functools import lru_cache

from warraq_core.errors import InputError

# Names that models use for one and the same written language.
_SAME_LANGUAGE = {"no": "nb", "fil": "tl"}
# As in the names of MMS's adapters: `srp-script_latin`.
_VARIETY = re.compile(r"-(?:script|dialect)_.*")


@lru_cache(maxsize=1024)
def language_tag(code: str) -> str:
    """The BCP 47 form, with any script and region: `en_US` gives `en-US`, and `ara` gives `ar`."""
    import langcodes

    try:
        return langcodes.standardize_tag(_VARIETY.sub("", code.strip()))
    except ValueError as error:
        raise InputError(f"{code!r} is not a language code, such as ar, pt-BR or mdw") from error


@lru_cache(maxsize=1024)
def language_code(code: str) -> str:
    """The language alone, by which two codes are compared: `eng`, `EN` and `en_US` all give `en`."""
    import langcodes

    language = langcodes.Language.get(language_tag(code)).prefer_macrolanguage().language or "und"
    return _SAME_LANGUAGE.get(language, language)


def is_language_code(text: str) -> bool:
    import langcodes

    return text[:2].islower() and langcodes.tag_is_valid(text)

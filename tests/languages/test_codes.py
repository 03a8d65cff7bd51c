import pytest

from warraq_core.errors import InputError
from warraq_core.languages.codes import language_code


@pytest.mark.parametrize(
    "spellings",
    ["en eng EN en_US en-GB", "ar ara arb ar_EG", "nb no nob nor", "tl fil tgl", "zh cmn zh-Hant-TW", "mdw"],
)
def test_every_spelling_of_a_language_gives_one_code(spellings):
    assert set(map(language_code, spellings.split())) == {spellings.split()[0]}


def test_a_name_is_not_a_code():
    with pytest.raises(InputError, match="'Wolofish' is not a language code"):
        language_code("Wolofish")

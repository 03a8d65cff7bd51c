import pytest

from warraq import InputError
from warraq.corpora.labelled_words import read_punctuated

WORDS = "it\tO\n's\tO\ncafe\u0301\tCOMMA\nright\tQUESTION\n"


def test_a_final_accent_stays_on_its_word(tmp_path):
    (tmp_path / "a.tsv").write_text(WORDS, encoding="utf-8")
    assert read_punctuated([tmp_path / "a.tsv"]) == ["it's cafe\u0301, right?"]


@pytest.mark.parametrize("content", [f"word\tlabel\n{WORDS}", WORDS.replace("\t", ";")])
def test_labels_in_another_layout_are_not_read_as_prose(tmp_path, content):
    (tmp_path / "a.tsv").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match="line 1: expected a word"):
        read_punctuated([tmp_path / "a.tsv"])

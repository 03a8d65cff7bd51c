"""When Whisper's odds amount to another language."""

import numpy as np
import pytest
from tiny import RATE

from warraq_core.audio.pauses import Piece
from warraq_core.audio.speech import Speech, Stretch
from warraq_core.recognition.whisper_languages import change_of_language, likeliest

PERSIAN, ENGLISH = {"fa": 0.99, "en": 0.01}, {"fa": 0.001, "en": 0.999}
FOUR_TURNS = Speech(tuple(Stretch.whole(Piece(4 * RATE * number, np.zeros(3 * RATE))) for number in range(4)))


def test_a_short_turn_that_cannot_be_placed_keeps_the_language():
    unplaced = {"hu": 0.65, "en": 0.2, "pl": 0.149, "fa": 0.001}
    assert likeliest(unplaced, 2.3, "fa")[0] == "fa"
    assert likeliest(unplaced, 20, "fa") == ["hu", "en"]
    assert likeliest(ENGLISH, 2.3, "fa") == ["en"]


@pytest.mark.parametrize(
    ("suspects", "alone", "cut"),
    [({2, 3}, ENGLISH, 2), ({0, 1}, ENGLISH, 2), ({1}, ENGLISH, 1), ({1}, PERSIAN, None), (set(), ENGLISH, None)],
)
def test_a_piece_is_cut_only_where_the_suspect_turns_are_foreign_by_themselves(suspects, alone, cut):
    def odds_between(start, end):
        return ENGLISH if round(start / 3) in suspects else PERSIAN

    assert change_of_language(FOUR_TURNS, "fa", odds_between, lambda part: alone) == cut

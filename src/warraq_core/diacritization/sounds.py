"""What a mark sounds like. The acoustic head hears letters and sounds; the text model chooses among spellings."""

import numpy as np

from warraq_core.alignment.lattice import Units
from warraq_core.diacritization import script

FRAME_SECONDS = 0.02
# Sukun and no mark are the same silence, so a sound is a mark class other than sukun.
SOUND_OF_MARK = np.where(np.arange(len(script.MARKS)) == script.SUKUN_ID, script.NO_MARK, np.arange(len(script.MARKS)))
SOUND_COUNT = len(script.MARKS)
BLANK = script.PAD
FIRST_SOUND = script.VOCABULARY_SIZE
UNIT_COUNT = FIRST_SOUND + SOUND_COUNT
UNITS = Units(BLANK, sounds=range(FIRST_SOUND + 1, UNIT_COUNT))
# In a thousand letters of modern text, in the order of `script.LETTERS`.
_LETTER_COUNTS = (4, 1, 21, 1, 8, 6, 145, 38, 33, 54, 7, 15, 18, 9, 30, 4, 50, 8, 27, 11, 11, 7, 11, 2, 35, 6, 28, 24)
FREQUENCIES = np.pad([*_LETTER_COUNTS, 15, 104, 62, 51, 23, 55, 10, 68], (script.FIRST_LETTER, SOUND_COUNT)) / 1000


def sounds_of(ids: np.ndarray, marks: np.ndarray) -> np.ndarray:
    # A hamza below the alif is said with kasra, whether or not the kasra is written.
    unwritten_kasra = (ids == script.LETTER_ID["إ"]) & (marks == script.NO_MARK)
    return np.where(unwritten_kasra, script.MARK_ID[script.KASRA], SOUND_OF_MARK[marks])


def spoken_units(ids: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The CTC target of a marked text: each letter, then its sound if it has one."""
    sounds = sounds_of(ids, marks)
    units = np.column_stack([ids, np.where(sounds > 0, FIRST_SOUND + sounds, BLANK)])[script.is_letter(ids)].ravel()
    return units[units != BLANK]


def before_written_pause(ids: np.ndarray) -> np.ndarray:
    """The tokens of the words that a comma, a colon, a stop or the end of a line follows."""
    return (ids[~script.is_letter(ids)] >= script.COMMA)[script.word_numbers(ids)]

import numpy as np

from warraq_core.alignment.lattice import Units
from warraq_core.alignment.placing import place_words

SIZE, BLANK, DELIMITER = 700, 699, 0


def test_words_are_placed_in_a_large_alphabet_with_a_delimiter_and_no_sounds():
    words = np.random.default_rng(0).integers(1, BLANK, (300, 3))
    spoken = np.delete(words, 150, axis=0)
    frames = np.full((len(spoken), 8), BLANK)
    frames[:, 0:6:2], frames[:, 6] = spoken, DELIMITER
    emissions = np.eye(SIZE)[frames.ravel()] * 0.98 + 0.02 / SIZE

    placing = place_words(emissions, words.ravel(), np.arange(300) * 3, Units(BLANK, silent=[DELIMITER]))
    assert np.isnan(placing.word_frames[150]).all()
    assert np.delete(placing.word_frames, 150, axis=0).tolist() == [[8 * n, 8 * n + 5] for n in range(299)]
    assert np.delete(placing.support.reshape(-1, 3), 150, axis=0).min() > 0.9

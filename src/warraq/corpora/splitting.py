"""Splits a validation set off a corpus that has none."""

import logging
import random
from collections import Counter
from collections.abc import Sequence

from warraq_core.errors import InputError

logger = logging.getLogger(__name__)

_SHARE = 0.07
_MOST_ROWS = 300
# With fewer, a whole voice is too much to give up.
_FEWEST_SPEAKERS = 10


def split_off_validation(sentences: Sequence[str], speakers: Sequence[str] = ()) -> tuple[list[int], list[int]]:
    """Row numbers for training and for validation. No sentence is on both sides, nor a speaker if there are enough."""
    wanted = min(_MOST_ROWS, max(1, round(_SHARE * len(sentences))))
    if len(set(speakers) - {""}) >= _FEWEST_SPEAKERS:
        held = _draw(speakers, wanted)
        trained = {sentence for sentence, speaker in zip(sentences, speakers, strict=True) if speaker not in held}
        validation = [row for row, speaker in enumerate(speakers) if speaker in held and sentences[row] not in trained]
        # Where everyone reads the same prompts, little is left, and the split must go by sentence.
        if 2 * len(validation) >= (spoken := sum(speaker in held for speaker in speakers)) > 0:
            if repeats := spoken - len(validation):
                logger.info(
                    "%d rows of the validation's speakers repeat a training sentence, and are not used", repeats
                )
            return [row for row, speaker in enumerate(speakers) if speaker not in held], validation
    held = _draw(sentences, wanted)
    if not held:
        raise InputError("there is too little data to split a validation set off; give one with --validation")
    sides: tuple[list[int], list[int]] = [], []
    for row, sentence in enumerate(sentences):
        sides[sentence in held].append(row)
    return sides


def _draw(keys: Sequence[str], wanted: int) -> set[str]:
    """Whole groups that come to about `wanted` rows, and never to more than half of them."""
    sizes = Counter(keys)
    order = sorted(sizes)
    random.Random(0).shuffle(order)
    held, count = set(), 0
    for key in sorted(order, key=lambda key: sizes[key] > 2 * wanted):
        if count >= wanted:
            break
        if 2 * (count + sizes[key]) <= len(keys):
            held.add(key)
            count += sizes[key]
    return held

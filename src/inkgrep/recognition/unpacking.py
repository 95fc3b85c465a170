"""From packed posteriors over a model's symbols to the language model's labels and probabilities."""

import functools
import math

import numpy as np

from inkgrep.language.beam_search import Frames
from inkgrep.language.lexicon import FIRST_DIGIT, FIRST_OTHER, GAP_LABEL, labels_of
from inkgrep.numeric.arrays import Flags, Floats, Integers
from inkgrep.numeric.kernels import kernel
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.inlined import cost_of, is_first, neg_log_prob_of, symbol_of
from inkgrep.recognition.posteriors import Posteriors

# A word with a capital stays as it was read if each of its frames has this probability. It may be a rare name.
CLEAR_NAME = 0.9
# And a number if each has this. The language model knows no numbers, and would rather drop one than pay for its digits.
CLEAR_NUMBER = 0.5
# Stored costs are rounded, so a frame's other letters may seem as likely as its best. This puts them just behind it.
TIE_BREAK = 0.999


class Labelling:
    """The label of each of an alphabet's symbols, and the number of each label's letter."""

    def __init__(self, alphabet: Alphabet) -> None:
        labels = labels_of(alphabet.letters)
        self.of_symbol = np.array(labels, np.int64)[alphabet.letter_of]
        self.letter_of = {label: letter for letter, label in enumerate(labels)}


labelling_of = functools.lru_cache(maxsize=8)(Labelling)


def unpack(posteriors: Posteriors, alphabet: Alphabet, keep_clear: bool = False) -> Frames:
    """Of whole lines. With `keep_clear`, names and numbers that were read clearly have no other letters."""
    posteriors = posteriors.view()
    posteriors.flags.writeable = False  # As mapped arrays are, so that one compiled kernel serves both.
    starts, labels = np.empty((2, len(posteriors) + 1), np.int64)
    probabilities, of_symbol = np.empty(len(posteriors)), labelling_of(alphabet).of_symbol
    clear = (CLEAR_NAME, CLEAR_NUMBER) if keep_clear else (math.inf, math.inf)
    frames, entries = _unpack(posteriors, of_symbol, alphabet.is_capital, clear, starts, labels, probabilities)
    return Frames(starts[: frames + 1], labels[:entries], probabilities[:entries])


@kernel
def _unpack(
    posteriors: Posteriors,
    label_of: Integers,
    is_capital: Flags,
    clear: tuple[float, float],
    starts: Integers,
    labels: Integers,
    probabilities: Floats,
) -> tuple[int, int]:
    """Fill the last three, and return the numbers of frames and entries.

    `clear` has the least probability of each frame of a name, and of a number, that keeps only its likeliest letters.
    """
    (clear_name, clear_number), frames, entries, word_start = clear, 0, 0, 0
    neg_log_prob, least = 0.0, 1.0
    has_letters = is_name = is_number = False
    for entry in posteriors:
        label = label_of[symbol_of(entry)]
        if is_first(entry):
            if label == GAP_LABEL:
                if (is_name and least >= clear_name) or (is_number and least >= clear_number):
                    # Only the first entry of each of the word's frames stays.
                    entries = starts[word_start]
                    for frame in range(word_start, frames):
                        labels[entries], probabilities[entries] = labels[starts[frame]], probabilities[starts[frame]]
                        starts[frame], entries = entries, entries + 1
                word_start, least = frames + 1, 1.0
                has_letters = is_name = is_number = False
            elif label > GAP_LABEL:
                if not has_letters:
                    has_letters, is_name, is_number = True, is_capital[symbol_of(entry)], True
                is_number &= FIRST_DIGIT <= label < FIRST_OTHER
            starts[frames], frames, neg_log_prob = entries, frames + 1, neg_log_prob_of(entry)
        labels[entries], probabilities[entries] = label, math.exp(-neg_log_prob - cost_of(entry))
        if not is_first(entry):
            probabilities[entries] *= TIE_BREAK
        elif label != GAP_LABEL:
            least = min(least, probabilities[entries])
        entries += 1
    starts[frames] = entries
    return frames, entries

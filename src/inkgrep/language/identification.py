"""Telling which of the known languages some writing is in, if any."""

import numpy as np

from inkgrep.language.beam_search import NOWHERE, Frames, child, spelling_step
from inkgrep.language.lexicon import BLANK_CODE, FIRST_DIGIT, GAP_CODE, PROBABILITIES, Lexicon, lexicons
from inkgrep.numeric.arrays import Floats
from inkgrep.numeric.kernels import kernel

# Shorter words are in every language's list.
SHORTEST = 4
# Words are weighted by how surely they were read. A language is taken as known if its list holds this share of them,
# and if it fits this many nats a word better than the third best. Languages without a list reach about 1.3.
LEAST_LISTED, LEAST_MARGIN = 0.22, 1.8
# Only words of at least this frequency count as listed. Beyond it, every list is full of other languages' words.
RAREST = 5e-7
# With less weight than this in all, a page says too little.
LEAST_EVIDENCE = 1.5
UNLISTED_SHARE = 0.05


def identify(frames: Frames) -> str | None:
    """From the words of the greedy reading."""
    fits = {language: _fit(frames, lexicon) for language, lexicon in lexicons().items()}
    best, _, third, *_ = sorted(fits, key=lambda language: -fits[language][0])
    likelihood, listed, weight = fits[best]
    is_clear = listed >= LEAST_LISTED * weight and likelihood - fits[third][0] >= LEAST_MARGIN * weight
    return best if is_clear and weight >= LEAST_EVIDENCE else None


@kernel
def _fit(frames: Frames, lexicon: Lexicon) -> Floats:
    """The words' weighted log-likelihood, the weight of those that are listed, and the weight of all."""
    totals, last = np.zeros(3), GAP_CODE
    node, context, length, spelling, weight = 0, 0, 0, 1.0, 1.0
    for entry in frames.starts[:-1]:
        code, weight = frames.codes[entry], weight * frames.probabilities[entry]
        if code not in (BLANK_CODE, last):
            probability, context = spelling_step(lexicon, context, code)
            spelling *= probability
            if code != GAP_CODE:
                node, length = (
                    child(lexicon.words, node, code),
                    length + 1 if code < FIRST_DIGIT else -len(frames.codes),
                )
            else:
                if length >= SHORTEST:
                    listed = 0.0 if node == NOWHERE else PROBABILITIES[lexicon.words.word_costs[node]]
                    totals[0] += weight * np.log(listed + UNLISTED_SHARE * spelling + 1e-300)
                    totals[1] += weight * (listed >= RAREST)
                    totals[2] += weight
                node, context, length, spelling, weight = 0, 0, 0, 1.0, 1.0
        last = code
    return totals

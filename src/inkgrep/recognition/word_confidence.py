"""A decoded word's calibrated confidence and its alternatives, from an n-best list of its frames."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkgrep.language.beam_search import Beam, Hypothesis, beam_search
from inkgrep.language.lexicon import NEVER, NOWHERE, confidence_weights
from inkgrep.numeric.arrays import Flags, Floats
from inkgrep.numeric.logistic import Features, logit, probability
from inkgrep.recognition.page_decoder import DecodedWord, PageDecoder

# A word has at most so many alternatives, each with at least this probability.
ALTERNATIVES, LEAST_ALTERNATIVE = 4, 0.02
# The confidences are calibrated for n-best lists from this beam.
N_BEST_BEAM = Beam(16, pruning=0.001)
# In nats. A word that costs more for each letter is no less likely to be right.
HIGHEST_LETTER_COST = 3


class Judgement(NamedTuple):
    confidence: float
    """The probability that a word's letters are right."""
    alternatives: list[tuple[Hypothesis, float]]


def judge(
    decoder: PageDecoder, words: Sequence[DecodedWord], count: int = ALTERNATIVES, least: float = LEAST_ALTERNATIVE
) -> list[Judgement]:
    """Each with up to `count` alternatives that have at least the probability `least`."""
    if not words:
        return []
    features, others = word_features(decoder, words, count, least)
    confidences = probability(confidence_weights()["known" if decoder.language else "unknown"], features)
    # The remaining probability goes to the other hypotheses, in proportion to their shares of the beam.
    factors = (1 - confidences) / np.maximum(1 - features["share"], 1 - confidences)
    return [
        Judgement(confidence, [(h, h.share * factor) for h in hypotheses if h.labels and h.share * factor >= least])
        for confidence, factor, hypotheses in zip(confidences.tolist(), factors.tolist(), others, strict=True)
    ]


def word_features(
    decoder: PageDecoder, words: Sequence[DecodedWord], count: int = ALTERNATIVES, least: float = LEAST_ALTERNATIVE
) -> tuple[Features, list[list[Hypothesis]]]:
    """The features from which the words' confidences are estimated, and for each the best other hypotheses."""
    beam = Beam(max(N_BEST_BEAM.width, count + 1), min(N_BEST_BEAM.pruning, least))
    measures, others = [], []
    for word in words:
        found = beam_search(decoder.frames, word.span, decoder.model, beam, word.previous, count + 1)
        own = next((each for each in found if each.labels[:-1] == word.labels), None)
        # A word that is missing from its own list is taken to be half as likely as the last that is there.
        measures.append((own.share, -own.ctc_log_prob) if own else (found[-1].share / 2, -found[-1].ctc_log_prob))
        others.append([each for each in found if each is not own][:count])
    (shares, costs), nodes = np.array(measures).T, np.array([word.node for word in words])
    is_listed = (nodes != NOWHERE) & (decoder.model.lexicon.words.word_costs[nodes] < NEVER)
    lengths = np.array([len(word.labels) for word in words], float)
    common = common_features(decoder, [word.letters for word in words], lengths, costs, is_listed)
    return {"share": shares, "share_logit": logit(shares), **common}, others


def common_features(
    decoder: PageDecoder, words: Sequence[str], lengths: Floats, costs: Floats, is_listed: Flags
) -> Features:
    """Those that need no n-best list. `costs` are the negative logarithms of the words' CTC probabilities."""
    return {
        "log_cost": np.log1p(np.maximum(costs, 0)),
        "cost_a_letter": np.minimum(costs / lengths, HIGHEST_LETTER_COST),
        "brevity": 1 / lengths,
        "is_listed": is_listed * float(bool(decoder.language)),
        "is_number": np.array([word.isdigit() for word in words], float),
        "page_logit": logit(decoder.page.pages["confidence"][0]),
    }

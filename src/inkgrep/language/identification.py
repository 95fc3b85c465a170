"""Telling which of the known languages some writing is in, if any."""

import math

import numpy as np

from inkgrep.language.lexicon import (
    BLANK_LABEL,
    FIRST_DIGIT,
    GAP_LABEL,
    NOWHERE,
    PROBABILITIES,
    Trie,
    lexicons,
)
from inkgrep.language.word_model import TINY, child, spelling_step
from inkgrep.numeric.arrays import Bytes, Floats, Integers, run_starts
from inkgrep.numeric.kernels import kernel

# Shorter words are in every language's list.
SHORTEST = 4
# Each word is weighted by the probability of its greedy path. A language is taken as known if its list holds this share
# of them, and if it fits this many nats a word better than the third best. Languages without a list reach about 1.3.
LEAST_LISTED, LEAST_MARGIN = 0.22, 1.8
# Only words of at least this frequency count as listed. Beyond it, every list is full of other languages' words.
RAREST = 5e-7
# With less weight than this in all, a page says too little.
LEAST_WEIGHT = 1.5
# The n-gram model's share in the probability of a word.
UNLISTED_SHARE = 0.05
# A sample of so many words settles most pages. Its best language must pass both tests by this factor, and lead the
# second by so many nats a word.
SAMPLE, SAFETY, LEAST_LEAD = 24, 1.5, 1.5
_QUANTILES = (np.arange(SAMPLE) + 0.5) / SAMPLE


def identify(path: Integers, probabilities: Floats) -> str | None:
    """From the likeliest label of each frame, and its probability."""
    frames = np.flatnonzero((path != BLANK_LABEL) & run_starts(path))
    labels = path[frames]
    if not len(gaps := np.flatnonzero(labels == GAP_LABEL)):
        return None
    # Each word reaches from after one gap to the next, which it includes.
    starts, ends = np.concatenate([[0], gaps[:-1] + 1]), frames[gaps] + 1
    weights = np.multiply.reduceat(probabilities[: ends[-1]], np.concatenate([[0], ends[:-1]]))
    weights *= (gaps - starts >= SHORTEST) & (np.maximum.reduceat(labels[: gaps[-1] + 1], starts) < FIRST_DIGIT)
    cumulative = weights.cumsum()
    if (total := cumulative[-1]) < LEAST_WEIGHT:
        return None
    # Systematic sampling, with probabilities in proportion to the weights.
    sample = starts[cumulative.searchsorted(total * _QUANTILES)]
    return _clear_best(labels, sample, np.full(SAMPLE, 1 / SAMPLE), SAFETY, LEAST_LEAD) or _clear_best(
        labels, starts[weights > 0], weights[weights > 0] / total
    )


def _clear_best(labels: Integers, starts: Integers, weights: Floats, safety: float = 1, lead: float = 0) -> str | None:
    """The language of the words that start at `starts`, whose `weights` add up to 1."""
    fits = {name: _fit(each.words, each.ngram_costs, labels, starts, weights) for name, each in lexicons().items()}
    language, (best, listed) = max(fits.items(), key=lambda item: item[1])
    _, second, third, *_ = sorted((log_likelihood for log_likelihood, _ in fits.values()), reverse=True)
    is_clear = listed >= safety * LEAST_LISTED and best - third >= safety * LEAST_MARGIN and best - second >= lead
    return language if is_clear else None


@kernel
def _fit(words: Trie, ngram_costs: Bytes, labels: Integers, starts: Integers, weights: Floats) -> tuple[float, float]:
    """The weighted log-likelihood of some words, and the weight of those that are listed."""
    log_likelihood = listed = 0.0
    for word in range(len(starts)):
        node, context, spelling = np.int64(0), np.int64(0), 1.0
        for k in range(starts[word], len(labels)):
            probability, context = spelling_step(ngram_costs, context, labels[k])
            spelling *= probability
            if labels[k] == GAP_LABEL:
                break
            node = child(words, node, labels[k])
        frequency = 0.0 if node == NOWHERE else PROBABILITIES[words.word_costs[node]]
        log_likelihood += weights[word] * math.log(frequency + UNLISTED_SHARE * spelling + TINY)
        listed += weights[word] * (frequency >= RAREST)
    return log_likelihood, listed

"""Lexicon rescoring: each word's CTC likelihood is combined with a unigram language model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.special import softmax

from inkgrep.language.text import fold, is_mark
from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.numeric.kernels import kernel
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.decoding import emitting_frames
from inkgrep.training.finetuning.unigrams import UnigramModel, language_of, unlisted_probability

# The encoder has an implicit language model, so a word's probability counts only to this power.
LANGUAGE_WEIGHT = 0.6
# A word with this posterior after rescoring becomes a pseudo-label.
CONFIDENT = 0.7
# The language is identified from the words with this likelihood.
LEGIBLE = CONFIDENT / 2
# The probability that is always left for the spellings that were not tried.
LEAST_OTHERS = 1e-9


@dataclass
class Token:
    """A word of a line's greedy transcript, or the spaces and punctuation between two."""

    first: int
    end: int
    """The frame after its last."""
    symbols: str
    probabilities: Floats | None = None
    """The posteriors of a word's frames, (frame, letter). None between words."""
    confidence: float = 1.0


def tokens_of(logits: Floats, alphabet: Alphabet) -> list[Token]:
    """A line's greedy transcript in tokens. `logits` are (frame, symbol), in the order of reading."""
    best = logits.argmax(axis=1)
    probabilities = softmax(logits, axis=1) @ np.eye(len(alphabet.letters), dtype=np.float32)[alphabet.letter_of]
    # Within a word, a gap that was nearly read counts as a blank.
    probabilities[:, BLANK] += probabilities[:, GAP]
    starts = emitting_frames(best)
    runs = [
        (is_gap, list(run)) for is_gap, run in groupby(starts.tolist(), lambda k: alphabet.letter_of[best[k]] == GAP)
    ]
    tokens: list[Token] = []
    for k, (is_gap, frames) in enumerate(runs):
        token = Token(frames[0], frames[-1] + 1, "".join(alphabet.symbols[symbol] for symbol in best[frames]))
        if not is_gap and fold(token.symbols):
            token.first = tokens[-1].end if tokens else 0
            token.end = runs[k + 1][1][0] if k + 1 < len(runs) else len(best)
            token.probabilities = probabilities[token.first : token.end]
            token.confidence = _likelihood(token, fold(token.symbols), alphabet)
        tokens.append(token)
    return tokens


def rescore(lines: Sequence[Sequence[Token]], alphabet: Alphabet) -> None:
    """Give each word its likeliest spelling, and the probability of that."""
    words = [(token, fold(token.symbols)) for line in lines for token in line if token.probabilities is not None]
    language, share = language_of([read for token, read in words if token.confidence > LEGIBLE])
    own: dict[str, float] = defaultdict(float)
    for token, read in words:
        own[read] += token.confidence**0.5  # A soft count, flattened so that hard hands have counts too.
    unigrams = UnigramModel(language, share, own, set(alphabet.letters))
    neighbours = unigrams.neighbours([read for read in own if not read.isdigit()])
    for token, read in words:
        if read in neighbours:
            spellings = list({read, *neighbours[read]})
            likelihoods = np.array([_likelihood(token, spelling, alphabet) for spelling in spellings])
            scores = (
                likelihoods * np.array([unigrams.probability(spelling) for spelling in spellings]) ** LANGUAGE_WEIGHT
            )
            others = max(1 - likelihoods.sum(), LEAST_OTHERS) * unlisted_probability(len(read)) ** LANGUAGE_WEIGHT
            token.symbols = _respelt(token.symbols, spellings[scores.argmax()])
            token.confidence = float(scores.max() / (scores.sum() + others))


def confident_runs(tokens: Sequence[Token]) -> Iterator[tuple[int, int, str]]:
    """The first frame, the end and the symbols of each run of confident words."""
    for is_confident, group in groupby(tokens, lambda token: token.confidence >= CONFIDENT):
        run = list(group)
        if is_confident and any(token.probabilities is not None for token in run):
            yield run[0].first, run[-1].end, " ".join("".join(token.symbols for token in run).split())


def _respelt(symbols: str, spelling: str) -> str:
    """`spelling`, with the capitals and the accents that were read."""
    letters: list[str] = []
    for symbol in symbols:
        if not is_mark(symbol):
            letters.append(symbol)
        elif letters:
            letters[-1] += symbol
    respelt = ""
    for edit in Levenshtein.opcodes([fold(letter) for letter in letters], list(spelling)):
        as_read = "".join(letters[edit.src_start : edit.src_end])
        respelt += as_read if edit.tag == "equal" else spelling[edit.dest_start : edit.dest_end]
    if len(letters) > 1 and symbols.isupper():
        return respelt.upper()
    return respelt[0].upper() + respelt[1:] if symbols[0].isupper() else respelt


def _likelihood(token: Token, spelling: str, alphabet: Alphabet) -> float:
    return likelihood(token.probabilities, np.array([alphabet.numbers[letter] for letter in spelling]))


@kernel
def likelihood(probabilities: Floats, text: Integers) -> float:
    """The CTC forward algorithm: the probability of all paths through (frame, letter) that spell `text`."""
    states = np.zeros(2 * len(text) + 1, np.int64)
    states[1::2] = text
    totals = np.zeros(len(states))
    totals[0] = 1
    for frame in probabilities:
        for state in range(len(states) - 1, -1, -1):
            skipping = totals[state - 2] if state > 1 and states[state] != states[state - 2] else 0.0
            totals[state] = (totals[state] + (totals[state - 1] if state else 0.0) + skipping) * frame[states[state]]
    return float(totals[-2:].sum())

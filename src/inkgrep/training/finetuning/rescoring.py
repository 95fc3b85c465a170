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
from inkgrep.training.finetuning.vocabulary import Vocabulary, language_of, unlisted_probability

# The encoder has an implicit language model, so a word's probability counts only to this power.
VOCABULARY_WEIGHT = 0.6
# A word with this posterior after rescoring becomes a pseudo-label.
CONFIDENT = 0.7


@dataclass
class Token:
    """A word of a line's best reading, or what stands between two."""

    first: int
    end: int
    """The frame after its last."""
    symbols: str
    probabilities: Floats | None = None
    """Of a word, (frame, letter)."""
    confidence: float = 1.0


def tokens_of(logits: Floats, alphabet: Alphabet) -> list[Token]:
    """`logits` are (frame, symbol), in the order of reading."""
    best = logits.argmax(axis=1)
    probabilities = softmax(logits, axis=1) @ np.eye(len(alphabet.letters), dtype=np.float32)[alphabet.letter_of]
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
    language, share = language_of([read for token, read in words if token.confidence > CONFIDENT / 2])
    own: dict[str, float] = defaultdict(float)
    for token, read in words:
        own[read] += token.confidence**0.5
    vocabulary = Vocabulary(language, share, own, set(alphabet.letters))
    neighbours = vocabulary.neighbours([read for read in own if not read.isdigit()])
    for token, read in words:
        if read in neighbours:
            spellings = list({read, *neighbours[read]})
            ink = np.array([_likelihood(token, spelling, alphabet) for spelling in spellings])
            scores = ink * np.array([vocabulary.probability(spelling) for spelling in spellings]) ** VOCABULARY_WEIGHT
            others = max(1 - ink.sum(), 1e-9) * unlisted_probability(len(read)) ** VOCABULARY_WEIGHT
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
    edits = Levenshtein.opcodes([fold(letter) for letter in letters], list(spelling))
    respelt = "".join(
        "".join(
            letters[edit.src_start : edit.src_end] if edit.tag == "equal" else spelling[edit.dest_start : edit.dest_end]
        )
        for edit in edits
    )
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

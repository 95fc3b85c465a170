"""A page's text: its posteriors decoded with a language model, and a calibrated confidence for each word."""

import functools
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from inkgrep.language.beam_search import NOWHERE, Frames, Hypothesis, Mixture, beam_search, word_id
from inkgrep.language.identification import identify
from inkgrep.language.lexicon import BLANK_CODE, GAP_CODE, NEVER, codes_of, confidence_weights, lexicons
from inkgrep.language.own_words import NO_OWN_WORDS, OwnWords
from inkgrep.language.respelling import respell
from inkgrep.language.text import words_of
from inkgrep.numeric.arrays import Integers
from inkgrep.numeric.logistic import Features, logit, probability
from inkgrep.recognition.alphabet import GAP, Alphabet
from inkgrep.recognition.decoding import emitting_frames
from inkgrep.recognition.edits import Decoded, edits
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import probabilities_of, symbol_of
from inkgrep.recognition.transcribed import line_correction
from inkgrep.recognition.transcript import Correction, Transcript, Word

# Chosen on the held-out training pages.
MIXTURE = Mixture(own_share=0.3, unlisted_share=0.15, power=0.43, letter_bonus=1.75)
QUICK = MIXTURE._replace(beam=6, pruning=0.01)
INK_ALONE = Mixture(own_share=0.0, unlisted_share=1.0, power=0.0, letter_bonus=1.0)
# A word with a capital stays as it was read if each of its frames has this probability. It may be a rare name.
CLEAR = 0.9
# A line is decoded together with the next if a word runs on with this probability.
RUNS_ON = 0.3
# A word has at most so many alternatives, each with at least this probability.
ALTERNATIVES, LEAST_ALTERNATIVE = 4, 0.02


class DecodedWord(NamedTuple):
    """Frames are counted within the page, since a word may run over the end of a line."""

    letters: str
    """Folded."""
    codes: list[int]
    frames: list[int]
    span: range
    """From the gap before it to the gap after it."""
    previous: int
    """The id of the word before it in the lexicon."""


@dataclass(frozen=True)
class Judgement:
    confidence: float
    """The probability that a word's letters are right."""
    alternatives: list[tuple[Hypothesis, float]]


class PageText:
    """Lines are decoded when they are first asked for. A page in no known language keeps its greedy reading."""

    def __init__(
        self,
        page: PageArrays,
        alphabet: Alphabet,
        own: OwnWords | None = None,
        may_identify: bool = True,
        identify: Callable[[Frames], str | None] = identify,
    ) -> None:
        self.page, self.alphabet, self._own = page, alphabet, own or NO_OWN_WORDS
        self._codes = _codes_of(alphabet)
        self._letter_of = {code: letter for letter, code in enumerate(self._codes.tolist())}
        starts, probabilities = probabilities_of(page.posteriors)
        self.frames = Frames(starts, self._codes[alphabet.letter_of[symbol_of(page.posteriors)]], probabilities)
        self.language = identify(self.frames) if may_identify and "Latin" in alphabet.scripts else None
        self.lexicon = lexicons()[self.language or "en"]
        self._guarded = self._with_clear_names_fixed() if self.language else self.frames
        self._runs: dict[int, list[DecodedWord]] = {}

    def _with_clear_names_fixed(self) -> Frames:
        """Without the alternatives to the letters of capitalised words that were read clearly throughout."""
        starts, codes, probabilities = self.frames
        best, symbols = codes[starts[:-1]], symbol_of(self.page.posteriors[starts[:-1]])
        word = np.cumsum(best == GAP_CODE)
        least = np.ones(word[-1] + 1)
        np.minimum.at(least, word, np.where(best == GAP_CODE, 1, probabilities[starts[:-1]]))
        letters = np.flatnonzero(best > GAP_CODE)
        initials = letters[np.diff(word[letters], prepend=-1) > 0]
        is_clear = np.zeros(len(least), bool)
        is_clear[word[initials]] = self.alphabet.is_capital[symbols[initials]] & (least[word[initials]] >= CLEAR)
        is_dropped = (is_clear[word] & (best != GAP_CODE)).repeat(np.diff(starts))
        is_dropped[starts[:-1]] = False
        return Frames(starts, codes, np.where(is_dropped, 0, probabilities))

    def transcript(self, line: int, corrections: Sequence[Correction] = ()) -> Transcript:
        if text := self.page.line(line).text:
            corrections = [self.line_correction(line, text), *corrections]
        if text or not self.language:
            return Transcript(self.page, line, self.alphabet, corrections)
        start, end = self.page.first_frames[line : line + 2].tolist()
        frames, letters, capitals = list[int](), list[int](), set[int]()
        for word in self._run_of(line):
            own = slice(bisect_left(word.frames, start), bisect_left(word.frames, end))
            if word.frames[own]:
                capitals |= {len(letters)} if not own.start and self._own.is_capitalised(word.letters) else set()
                frames += [frame - start for frame in (*word.frames[own], min(word.span.stop, end - 1))]
                letters += [*map(self._letter_of.__getitem__, word.codes[own]), GAP]
        decoded = Decoded(frames[:-1], letters[:-1], capitals)
        return Transcript(self.page, line, self.alphabet, corrections, lambda read: edits(read, decoded, self.alphabet))

    def line_correction(self, line: int, text: str) -> Correction:
        return line_correction(
            text, self.page.posteriors[slice(*self.page.first_entries[line : line + 2])], self.alphabet
        )

    def words(self, line: int, transcript: Transcript) -> list[Word]:
        """What stands between the spaces of the line's transcript, with confidences and alternatives."""
        start, words = int(self.page.first_frames[line]), []
        for word, (first, last) in transcript.tokens(self.page.size(0)):
            own = self._words_at(line, first, last)
            if transcript.is_settled(first, last):
                word = replace(word, confidence=1.0)
            elif own:
                judgements = [self.judge(each) for each in own]
                word = replace(word, confidence=math.prod(each.confidence for each in judgements))
                if len(own) == 1 and start <= own[0].frames[0] and own[0].frames[-1] < start + len(transcript):
                    others = ((self.spelt(rival.codes[:-1]), chance) for rival, chance in judgements[0].alternatives)
                    word = replace(word, alternatives=tuple((_in_place(word.text, text), p) for text, p in others))
            words.append(word)
        return words

    def span_readings(
        self, line: int, transcript: Transcript, first: int, last: int
    ) -> tuple[str, list[tuple[str, float]]]:
        """The words that a span lies in; and what it says in them and in their alternatives, with probabilities."""
        text, own = transcript.spelt(first, last), self._words_at(line, first, last)
        if transcript.is_settled(first, last):
            return transcript.spelt(*transcript.word(first, last)), [(_bare(text), 1.0)]
        judgements, start = [self.judge(word) for word in own], int(self.page.first_frames[line])
        readings = [(_bare(text), math.prod(each.confidence for each in judgements))]
        for rival, chance in judgements[0].alternatives if len(own) == 1 else ():
            codes = [code for code, frame in zip(*rival[:2], strict=True) if first <= frame - start <= last]
            readings.append((respell(_bare(text), self.spelt(codes).strip()), chance))
        return " ".join(word.letters for word in own), readings

    def _words_at(self, line: int, first: int, last: int) -> list[DecodedWord]:
        start = int(self.page.first_frames[line])
        return [w for w in self._run_of(line) if w.frames[0] <= start + last and w.frames[-1] >= start + first]

    def decoded(self) -> list[DecodedWord]:
        """All the words of the page. One that is broken over lines is there once."""
        firsts = dict.fromkeys(self._first_of_run(line) for line in range(len(self.page.lines)))
        return [word for line in firsts for word in self._run_of(line)]

    def quickly_decoded(self) -> tuple[list[int], list[int]]:
        """The codes and frames of the whole page, with a few more errors than `decoded` has."""
        span = range(len(self.page.extents))
        if not self.language:
            return self._greedy(span)
        return beam_search(self._guarded, span, self.lexicon, self._own.trie, QUICK)[0][:2]

    def judge(self, word: DecodedWord, count: int = ALTERNATIVES, least: float = LEAST_ALTERNATIVE) -> Judgement:
        """With up to `count` alternatives, each with at least the probability `least`."""
        features, rivals = self.evidence(word, count, least)
        confidence = float(probability(confidence_weights()["known" if self.language else "unknown"], features))
        # The remaining probability goes to the other hypotheses, in proportion to their posteriors in the beam.
        rest = (1 - confidence) / max(1 - features["share"], 1 - confidence, 1e-9)
        others = ((rival, rival.share * rest) for rival in rivals if rival.codes)
        return Judgement(confidence, [(rival, chance) for rival, chance in others if chance >= least])

    def evidence(
        self, word: DecodedWord, count: int = ALTERNATIVES, least: float = LEAST_ALTERNATIVE
    ) -> tuple[Features, list[Hypothesis]]:
        """The features from which a word's confidence is estimated, and the best other hypotheses."""
        mixture = MIXTURE if self.language else INK_ALONE
        mixture = mixture._replace(beam=max(mixture.beam, count + 1), pruning=min(mixture.pruning, least))
        found = beam_search(self.frames, word.span, self.lexicon, self._own.trie, mixture, word.previous, count + 1)
        own = next((each for each in found if each.codes[:-1] == word.codes), None)
        share, cost = (own.share, -own.ink) if own else (found[-1].share / 2, -found[-1].ink)
        node = word_id(self.lexicon.words, np.array(word.codes)) if self.language else NOWHERE
        return {
            "share": share,
            "share_logit": logit(share),
            "log_cost": math.log1p(max(cost, 0)),
            "cost_a_letter": min(cost / len(word.codes), 3),
            "brevity": 1 / len(word.codes),
            "is_listed": node != NOWHERE and self.lexicon.words.word_costs[node] < NEVER,
            "is_number": word.letters.isdigit(),
            "page_logit": logit(self.page.pages["confidence"][0]),
        }, [each for each in found if each is not own][:count]

    def _runs_on(self, line: int) -> bool:
        """The line's closing frame may be a blank in place of a gap, as far as the line ends with a hyphen."""
        last = self.page.first_entries[line + 1] - 1
        return bool(self.frames.codes[last] == BLANK_CODE and self.frames.probabilities[last] >= RUNS_ON)

    def _first_of_run(self, line: int) -> int:
        while line and self._runs_on(line - 1):
            line -= 1
        return line

    def _run_of(self, line: int) -> list[DecodedWord]:
        """The words of the line, and of those that a broken word joins to it."""
        if (first := self._first_of_run(line)) not in self._runs:
            while line + 1 < len(self.page.lines) and self._runs_on(line):
                line += 1
            span = range(*self.page.first_frames[[first, line + 1]].tolist())
            if self.language:
                codes, frames, *_ = beam_search(self._guarded, span, self.lexicon, self._own.trie, MIXTURE)[0]
            else:
                codes, frames = self._greedy(span)
            self._runs[first] = self._words_in(span, codes, frames)
        return self._runs[first]

    def _greedy(self, span: range) -> tuple[list[int], list[int]]:
        best = self.frames.codes[self.frames.starts[span.start : span.stop]]
        frames = emitting_frames(best)
        return best[frames].tolist(), (frames + span.start).tolist()

    def _words_in(self, span: range, codes: list[int], frames: list[int]) -> list[DecodedWord]:
        words, gaps = [], [frame for code, frame in zip(codes, frames, strict=True) if code == GAP_CODE]
        previous = NOWHERE
        for is_gap, group in groupby(zip(codes, frames, strict=True), lambda step: step[0] == GAP_CODE):
            if not is_gap:
                own, places = map(list, zip(*group, strict=True))
                before, after = bisect_left(gaps, places[0]), bisect_right(gaps, places[-1])
                around = range(
                    gaps[before - 1] + 1 if before else span.start, gaps[after] if gaps[after:] else span.stop
                )
                words.append(DecodedWord(self.spelt(own), own, places, around, previous))
                previous = word_id(self.lexicon.words, np.array(own))
        return words

    def spelt(self, codes: Sequence[int]) -> str:
        return self.alphabet.reordered("".join(self.alphabet.letters[self._letter_of[code]] for code in codes))


@functools.lru_cache(maxsize=8)
def _codes_of(alphabet: Alphabet) -> Integers:
    return codes_of(alphabet.letters)


def _bare(text: str) -> str:
    """Without the punctuation at its ends."""
    return text.strip("".join(character for character in text if not words_of(character)))


def _in_place(token: str, letters: str) -> str:
    """A token with other letters, and its own capitals and punctuation."""
    return token.replace(_bare(token), respell(_bare(token), letters), 1)

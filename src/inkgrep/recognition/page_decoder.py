"""A page's letters and words, as a beam search with a language model finds them."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkgrep.language.beam_search import Beam, Frames, beam_search
from inkgrep.language.identification import identify
from inkgrep.language.lexicon import BLANK_LABEL, GAP_LABEL, NOWHERE, lexicons
from inkgrep.language.own_words import NO_OWN_WORDS, OwnWords
from inkgrep.language.word_model import LanguageModel, MixtureWeights
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.recognition.decoding import emitting_frames
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import best_symbols, cost_of, is_first, neg_log_prob_of, symbol_of
from inkgrep.recognition.unpacking import labelling_of, unpack

# Chosen on the held-out training pages.
MIXTURE = MixtureWeights(own_share=0.3, unlisted_share=0.15, power=0.43, letter_bonus=1.75)
NO_MIXTURE = MixtureWeights(own_share=0.0, unlisted_share=1.0, power=0.0, letter_bonus=1.0)
# Wider beams change hardly a word. The second takes half the time, and has twice the search errors.
BEAM, QUICK_BEAM = Beam(16, pruning=0.003, word_end_pruning=0.1), Beam(6, pruning=0.01, word_end_pruning=0.1)
# A line is decoded together with the next if a word runs on with this probability.
RUNS_ON = 0.3


class Path(NamedTuple):
    """Labels, and the frame of each within the page."""

    labels: list[int]
    frames: list[int]


class DecodedWord(NamedTuple):
    """Frames are counted within the page, since a word may run over the end of a line."""

    letters: str
    """Folded."""
    labels: list[int]
    frames: list[int]
    span: range
    """From the gap before it to the gap after it."""
    node: int
    previous: int
    """Its node in the lexicon, and that of the word before it."""


def language_of(page: PageArrays, alphabet: Alphabet) -> str | None:
    """None if it is in no known language."""
    if "Latin" not in alphabet.scripts:
        return None
    symbols, neg_log_probs = best_symbols(page.posteriors)
    return identify(labelling_of(alphabet).of_symbol.take(symbols), np.exp(-neg_log_probs, dtype=np.float64))


class PageDecoder:
    """Lines are decoded when they are first asked for. A page in no known language keeps its greedy reading."""

    def __init__(
        self, page: PageArrays, alphabet: Alphabet, language: str | None, own_words: OwnWords = NO_OWN_WORDS
    ) -> None:
        self.page, self.alphabet, self.language, self.own_words = page, alphabet, language, own_words
        self.model = LanguageModel(lexicons()[language or "en"], own_words.trie, MIXTURE if language else NO_MIXTURE)
        self.labelling = labelling_of(alphabet)
        self._paths: dict[range, Path] = {}
        self._words: dict[range, list[DecodedWord]] = {}

    @cached_property
    def frames(self) -> Frames:
        """Of the whole page."""
        return unpack(self.page.posteriors, self.alphabet)

    def path_through(self, line: int) -> Path:
        """Of the line, and of those that a broken word joins to it."""
        if (lines := self._joined_lines(line)) not in self._paths:
            self._paths[lines] = self._decode(lines, BEAM)
        return self._paths[lines]

    def quick_path(self) -> Path:
        """Of the whole page, with a few more errors."""
        return self._decode(range(len(self.page.lines)), QUICK_BEAM)

    def words(self) -> list[DecodedWord]:
        """All of the page's. One that is broken over lines is there once."""
        runs = dict.fromkeys(map(self._joined_lines, range(len(self.page.lines))))
        return [word for lines in runs for word in self.words_around(lines.start)]

    def words_around(self, line: int) -> list[DecodedWord]:
        """The words of `path_through`."""
        if (lines := self._joined_lines(line)) not in self._words:
            self._words[lines] = self._split(self.path_through(line), int(self.page.first_frames[lines.start]))
        return self._words[lines]

    def spelt(self, labels: Sequence[int]) -> str:
        letters, letter_of = self.alphabet.letters, self.labelling.letter_of
        return self.alphabet.reordered("".join([letters[letter_of[label]] for label in labels]))

    def _decode(self, lines: range, beam: Beam) -> Path:
        posteriors = self.page.posteriors[self.page.first_entries[lines.start] : self.page.first_entries[lines.stop]]
        if self.language:
            frames = unpack(posteriors, self.alphabet, keep_clear=True)
            labels, places, *_ = beam_search(frames, range(len(frames.starts) - 1), self.model, beam)[0]
        else:
            best = self.labelling.of_symbol.take(best_symbols(posteriors)[0])
            emitting = emitting_frames(best)
            labels, places = best[emitting].tolist(), emitting.tolist()
        start = int(self.page.first_frames[lines.start])
        return Path(labels, [start + frame for frame in places])

    def _split(self, path: Path, start: int) -> list[DecodedWord]:
        """`start` is the first frame of the path's lines. Like every line, it ends with a gap."""
        words, previous = [], NOWHERE
        gaps = [k for k, label in enumerate(path.labels) if label == GAP_LABEL]
        for before, after in pairwise([-1, *gaps]):
            if labels := path.labels[before + 1 : after]:
                span = range(path.frames[before] + 1 if before >= 0 else start, path.frames[after])
                node = self.model.lexicon.words.find(labels)
                words.append(
                    DecodedWord(self.spelt(labels), labels, path.frames[before + 1 : after], span, node, previous)
                )
                previous = node
        return words

    def _joined_lines(self, line: int) -> range:
        """The line, and those that broken words join to it."""
        first = last = line
        while first and self._runs_on(first - 1):
            first -= 1
        while last + 1 < len(self.page.lines) and self._runs_on(last):
            last += 1
        return range(first, last + 1)

    def _runs_on(self, line: int) -> bool:
        """A line's closing frame lists a blank after its gap, as far as the line ends with a hyphen."""
        end = self.page.first_entries[line + 1]
        gap, last = int(self.page.posteriors[end - 2]), int(self.page.posteriors[end - 1])
        if is_first(last) or self.labelling.of_symbol[symbol_of(last)] != BLANK_LABEL:
            return False
        return bool(math.exp(-neg_log_prob_of(gap) - cost_of(last)) >= RUNS_ON)

"""Scoring the matches of other forms than the one that was typed.

A match's score is the probability that the ink spells the form that it matched, as a search for that form would
estimate it, times a prior for that form's standing for the name.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgrep.language.forenames import Forenames
from inkgrep.language.names import common_frequency
from inkgrep.language.respelling import respell
from inkgrep.language.text import compose, words_of
from inkgrep.numeric.arrays import Floats, concatenate
from inkgrep.numeric.logistic import Features, probability
from inkgrep.recognition.alphabet import GAP
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import is_first, symbol_of
from inkgrep.search.batches import Batch
from inkgrep.search.matches import Matches, make_matches, scaled
from inkgrep.search.query.automaton import Automaton
from inkgrep.search.query.variants import VARIANT_BUDGET
from inkgrep.search.scorer import UnscoredMatches
from inkgrep.search.text.features import MEASURES, features_of, kind_of, surprisal, viterbi_measures
from inkgrep.search.text.letters import Cutoff
from inkgrep.search.text.retrieval import Matcher
from inkgrep.search.text.viterbi import PATH, traced_paths
from inkgrep.system.threads import parallel_map

# Another spelling scores at most this share of what the spelling that was asked for would.
VARIANT_SHARE = 0.8
# The prior falls with a match's whole cost like a bell curve of this width in nats, and so is below the default
# threshold at the budget. Misreadings count too: among thousands of spellings, any ink nearly fits one.
PRIOR_WIDTH = 4.0
# A form that is an everyday word is as likely that word as the name if its share of a language's text is this.
# With a capital it must be so many times commoner, since few everyday words get one.
NAME_FREQUENCY, CAPITAL_ODDS = 2e-5, 10.0
# Without a capital, a form of this many letters is as likely some misread word as the name. Each letter more or
# less changes the odds by this factor.
EVEN_LENGTH, ODDS_A_LETTER = 5, 3.0
# The odds against a spelling that is listed as another name.
OTHER_NAME_ODDS = 6.0


class _Spelling(NamedTuple):
    form: str
    """With the capitals and accents that were read."""
    length: int
    surprisal: float
    prior: float
    """That it stands for the name, whatever its cost."""


_SPELLING = np.dtype([("form", "O"), ("length", "i8"), ("surprisal", "f8"), ("prior", "f8")])


@dataclass(frozen=True)
class ReadingMatcher(Matcher):
    """For one other way in which the query may have been read, such as 28 for 28th."""

    form: str
    share: float

    @property
    def highest_score(self) -> float:
        return self.share

    def budget(self, score: float) -> float:
        return super().budget(score / self.share)

    def scored(self, batches: Sequence[Batch], cutoff: Cutoff) -> tuple[Matches, Floats]:
        matches, costs = super().scored(batches, Cutoff(cutoff.score / self.share, cutoff.budget))
        matches["form"] = self.form
        return scaled(matches, self.share), costs


@dataclass(frozen=True)
class VariantMatcher(Matcher):
    """For all the forms of `name~` at once."""

    exact: Automaton
    """Of the spelling that was typed, whose own matches are left out."""
    words: str
    """That spelling, folded."""
    names: Forenames

    @property
    def highest_score(self) -> float:
        return VARIANT_SHARE

    def budget(self, score: float) -> float:
        if score <= 0:
            return VARIANT_BUDGET
        return min(PRIOR_WIDTH * math.sqrt(max(math.log(VARIANT_SHARE / score), 0)), VARIANT_BUDGET)

    def scored(self, batches: Sequence[Batch], cutoff: Cutoff) -> tuple[Matches, Floats]:
        found = parallel_map(functools.partial(self._scan, cutoff=cutoff), batches, self.context.on_progress)
        paths, measures, spellings = map(concatenate, zip(*found, strict=True), (PATH, MEASURES, _SPELLING))
        costs, paths["cost"] = paths["cost"].copy(), measures["cost"]
        matches = make_matches(paths["first"], paths["last"], 1, self.exact.open_start, self.exact.open_end)
        matches["form"] = spellings["form"]
        features = self._features(measures, spellings["length"], spellings["surprisal"])
        matches = self._with_certainty(UnscoredMatches(kind_of(self.exact), matches, features), paths)
        return scaled(matches, _share(costs) * spellings["prior"]), costs

    def _features(self, measures: NDArray[Any], lengths: Any, surprisals: Any) -> Features:
        """What a wildcard matched says nothing, so no form counts for more than the query does."""
        limits = self.exact.length, surprisal(self.exact)
        return features_of(measures, *map(np.minimum, (lengths, surprisals), limits))

    def _scan(self, batch: Batch, cutoff: Cutoff) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        paths, traces = traced_paths(batch.arrays, batch.runs, self.automaton, cutoff.budget, batch.windows)
        # Overlapping paths all stay until they are scored: "Will" costs less than "Will.m", but is an everyday word.
        order = np.lexsort((paths["cost"], paths["last"], paths["first"]))
        kept = order[np.diff(paths["first"][order], prepend=-1) | np.diff(paths["last"][order], prepend=-1) != 0]
        kept = kept[traces.own_costs[kept] > 0]
        misread = paths[kept]
        misread["cost"] = (misread["cost"] - traces.own_costs[kept]).round(3).clip(0)
        measures = viterbi_measures(batch.arrays, misread)

        # Describing a match is slow, and most cannot reach the cutoff, whatever they spell.
        hopes = self._features(measures, np.diff(traces.starts)[kept], np.inf)
        best = probability(self.context.shard.model.config["calibration"][kind_of(self.exact)], hopes)
        is_hopeful = (best * _share(paths["cost"][kept]) >= cutoff.score) | (misread["cost"] == 0)
        kept = kept[is_hopeful]

        spelt = (tuple(traces.letters[traces.starts[k] : traces.starts[k + 1]].tolist()) for k in kept.tolist())
        spellings = list(map(functools.cache(self._describe), spelt, _greedy_symbols(batch.arrays, paths[kept])))
        return batch.placed(paths[kept]), measures[is_hopeful], np.array(spellings, _SPELLING)

    def _describe(self, letters: tuple[int, ...], symbols: tuple[int, ...]) -> _Spelling:
        """From the letters of a path, and the symbols that are likeliest in its frames."""
        alphabet = self.context.shard.alphabet
        spelt = " ".join(alphabet.reordered("".join(alphabet.letters[letter] for letter in letters)).split())
        reading = alphabet.reordered(compose("".join(alphabet.symbols[symbol] for symbol in symbols))).strip()
        bigrams = alphabet.bigrams[[GAP, *letters], [*letters, GAP]]
        prior = 1 / (1 + self._odds_against(spelt, reading))
        return _Spelling(respell(reading, spelt), len(spelt.replace(" ", "")), -np.log(bigrams).sum(), prior)

    def _odds_against(self, spelt: str, reading: str) -> float:
        """That ink which fits the form `spelt`, and is best read as `reading`, is some other word or name."""
        if not self.exact.is_closed:
            return 0.0
        alternatives = {spelt, " ".join(words_of(reading))}
        # Whoever types an everyday word is not looking for a name, and needs no capital.
        own = 0.0 if self.words in self.names else common_frequency(self.words)
        odds = max(map(common_frequency, alternatives)) / max(own, NAME_FREQUENCY)
        if reading[:1].isupper():
            odds /= CAPITAL_ODDS
        elif reading[:1].islower() and own < NAME_FREQUENCY:
            odds += ODDS_A_LETTER ** (EVEN_LENGTH - len(spelt))
        pairs = (pair for other in alternatives for pair in zip(self.words.split(), other.split(), strict=False))
        return odds + OTHER_NAME_ODDS * any(self.names.are_different(*pair) for pair in pairs)


def _share(cost: Any) -> Any:
    """The prior of a match with this whole cost."""
    return VARIANT_SHARE * np.exp(-((cost / PRIOR_WIDTH) ** 2))


def _greedy_symbols(arrays: PageArrays, paths: NDArray[Any]) -> list[tuple[int, ...]]:
    """For each path, the likeliest symbols of its frames, with CTC's repeats merged."""
    first, last = (arrays.first_frames.searchsorted(paths[end], "right") - 1 for end in ("first", "last"))
    windows = (arrays.first_entries[first], arrays.first_entries[last + 1])
    frames = (paths["first"] - arrays.first_frames[first], paths["last"] + 1 - arrays.first_frames[first])
    readings = []
    for begin, end, start, stop in np.column_stack([*windows, *frames]).tolist():
        entries = arrays.posteriors[begin:end]
        readings.append(
            tuple(symbol for symbol, _ in groupby(symbol_of(entries[is_first(entries)][start:stop]).tolist()))
        )
    return readings

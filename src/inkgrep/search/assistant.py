"""The transcription assistant: what some ink says, by a vote of the places that look like it.

A place votes through the decoded word around it, so a shape that is misread alone is read right within a known word.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from inkgrep.language.lexicon import confidence_weights
from inkgrep.language.text import words_of
from inkgrep.numeric.logistic import Features, probability
from inkgrep.search.results import Results

# So many of the best hits vote, and so many readings are suggested.
VOTERS, SUGGESTIONS = 30, 5


@dataclass
class _Candidate:
    """The votes for one sequence of letters."""

    forms: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """For each of its spellings with capitals and accents."""
    of_best: float = 0.0
    """The vote of the best hit, which is the selection itself if its page is in the index."""
    words: dict[str, float] = field(default_factory=dict)
    """The strongest vote of each other word. A word that recurs may be misread each time, so it votes once."""

    @property
    def text(self) -> str:
        return max(self.forms, key=self.forms.__getitem__)


def readings(hits: Iterable[tuple[Results, int]]) -> list[tuple[str, float]]:
    """Texts with their probabilities, likeliest first. The hits come best first, each as a rank in some results."""
    texts, features = candidate_features(hits)
    if not texts:
        return []
    chances = probability(confidence_weights()["assistant"], features)
    chances /= max(chances.sum(), 1)
    return sorted(zip(texts, chances.tolist(), strict=True), key=lambda pair: -pair[1])[:SUGGESTIONS]


def candidate_features(hits: Iterable[tuple[Results, int]]) -> tuple[list[str], Features]:
    """The texts that have votes, and the features from which each one's probability is estimated."""
    candidates = _count_votes(hits)
    best = np.array([each.of_best for each in candidates.values()])
    support = np.array([sum(each.words.values()) for each in candidates.values()])
    lengths = np.array([len(letters) for letters in candidates])
    return [each.text for each in candidates.values()], {
        "of_best": best,
        "root_of_best": np.sqrt(best),
        "best_of_all": best.max(initial=0),
        "log_support": np.log1p(support),
        "support_share": support / (support.sum() + 1),
        "log_all_support": math.log1p(support.sum()),
        "other_length": lengths != lengths[best.argmax()] if len(best) else 0,
    }


def _count_votes(hits: Iterable[tuple[Results, int]]) -> dict[str, _Candidate]:
    """By their folded letters."""
    candidates: dict[str, _Candidate] = defaultdict(_Candidate)
    for number, (results, rank) in enumerate(islice(hits, VOTERS)):
        score, (word, votes) = float(results.scores[rank]), results.votes(rank)
        for text, chance in votes:
            if not (letters := " ".join(words_of(text))):
                continue
            candidate = candidates[letters]
            if number == 0:
                candidate.of_best += chance
                # On capitals and accents, the selection itself counts for as much as all the voters.
                candidate.forms[text] += VOTERS * score * chance
            else:
                candidate.words[word] = max(candidate.words.get(word, 0), score * chance)
                candidate.forms[text] += score * chance
    return candidates

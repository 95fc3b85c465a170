"""The transcription assistant: what some ink says, by a vote of the places that look like it.

A place votes through the decoded word around it, so a shape that is misread alone is read right within a known word.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from inkgrep.language.lexicon import confidence_weights
from inkgrep.language.text import words_of
from inkgrep.numeric.logistic import Features, probability
from inkgrep.search.results import Results

VOTERS, SUGGESTIONS = 30, 5


@dataclass
class _Candidate:
    forms: Counter[str] = field(default_factory=Counter)
    """Its spellings with capitals and accents."""
    of_best: float = 0.0
    """The vote of the best hit, which is the selection itself if its page is in the index."""
    words: dict[str, float] = field(default_factory=dict)
    """The strongest vote of each other word. A word that recurs may be misread each time, so it votes once."""


def readings(hits: Iterable[tuple[Results, int]]) -> list[tuple[str, float]]:
    """With probabilities, likeliest first. Each hit, from the best on, is a rank in some results."""
    texts, features = evidence(hits)
    if not texts:
        return []
    chances = probability(confidence_weights()["assistant"], features)
    chances /= max(chances.sum(), 1)
    return sorted(zip(texts, chances.tolist(), strict=True), key=lambda pair: -pair[1])[:SUGGESTIONS]


def evidence(hits: Iterable[tuple[Results, int]]) -> tuple[list[str], Features]:
    """The texts that have votes, and the features of each one's being right."""
    candidates: dict[str, _Candidate] = defaultdict(_Candidate)
    for rank, (results, place) in enumerate(islice(hits, VOTERS)):
        score, (word, votes) = float(results.scores[place]), results.votes(place)
        for text, chance in votes:
            if letters := " ".join(words_of(text)):
                own = candidates[letters]
                own.forms[text] += score * chance * (VOTERS if rank == 0 else 1)  # type: ignore[assignment]
                if rank == 0:
                    own.of_best += chance
                else:
                    own.words[word] = max(own.words.get(word, 0), score * chance)
    best = np.array([each.of_best for each in candidates.values()])
    support = np.array([sum(each.words.values()) for each in candidates.values()])
    lengths = np.array([len(letters) for letters in candidates])
    return [each.forms.most_common(1)[0][0] for each in candidates.values()], {
        "of_best": best,
        "root_of_best": np.sqrt(best),
        "best_of_all": best.max(initial=0),
        "log_support": np.log1p(support),
        "support_share": support / (support.sum() + 1),
        "log_all_support": math.log1p(support.sum()),
        "other_length": lengths != lengths[best.argmax()] if len(best) else 0,
    }

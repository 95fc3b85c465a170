"""A collection's own words, as a cache language model beside the word lists."""

from collections.abc import Iterable
from dataclasses import dataclass

from inkgrep.language.lexicon import build_trie

# So much is taken off each count, so that a misreading does not vouch for itself.
DISCOUNT = 1.0
# The frequencies are those of a collection with this many further words, so that a small one says little.
PRIOR_WORDS = 1000


@dataclass(frozen=True)
class OwnWord:
    word: str
    """Folded."""
    count: float
    capitalised: float


class OwnWords:
    def __init__(self, counts: Iterable[OwnWord]) -> None:
        kept = [each for each in counts if each.count > DISCOUNT and each.word.isascii() and each.word.isalpha()]
        total = sum(each.count for each in kept) + PRIOR_WORDS
        self.trie = build_trie({each.word: (each.count - DISCOUNT) / total for each in kept})[0]
        self._capitalised = {each.word for each in kept if each.capitalised > each.count / 2}

    def is_capitalised(self, word: str) -> bool:
        """Whether it mostly starts with a capital."""
        return word in self._capitalised


NO_OWN_WORDS = OwnWords([])

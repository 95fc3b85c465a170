"""A collection's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from inkgrep.language.names import may_be_name
from inkgrep.language.text import words_of
from inkgrep.search.query.terms import WILDCARDS, Phrase, Query
from inkgrep.store.vocabulary import Vocabulary, VocabularyEntry

# A word that is expected less often than this is more likely a misreading.
LEAST_COUNT = 0.5
# Suggestions are sought among so many of the commonest words, and may differ in this share of their letters.
SUGGESTIONS, SUGGESTED_AMONG, MOST_DIFFERENT = 5, 50_000, 0.34
_SUGGESTIBLE: WeakKeyDictionary[Vocabulary, tuple[list[VocabularyEntry | None], dict[str, VocabularyEntry]]] = (
    WeakKeyDictionary()
)


@dataclass(frozen=True)
class WordCount:
    word: str
    """With capitals and accents, as it is mostly written."""
    count: float
    """How often it is expected to occur. Each occurrence counts as far as it was read surely."""
    pages: int
    """How many pages probably have it."""

    def as_record(self) -> dict[str, Any]:
        """The fields of a JSONL line."""
        return {"word": self.word, "count": round(self.count, 1), "pages": self.pages}


def list_words(vocabularies: Sequence[Vocabulary], prefix: str, names: bool, limit: int | None) -> list[WordCount]:
    """The commonest that start with `prefix`; with `names`, only likely names and places."""
    entries = _commonest(vocabularies, " ".join(words_of(prefix)), names)
    if names:
        entries = (each for each in entries if may_be_name(each.word, each.language, each.determined / each.count))
    return [_counted(entry) for entry in islice(entries, limit)]


def similar_words(vocabularies: Sequence[Vocabulary], query: Query) -> list[WordCount]:
    """For a query of one plain word, the nearest others that the collection has. Of equals, the commonest."""
    match query:
        case Query((Phrase(text),), (), (), ()) if not set(text) & set(WILDCARDS) and len(words := words_of(text)) == 1:
            entries = _suggestible(vocabularies)
            nearest = process.extract(
                words[0],
                entries.keys(),
                scorer=Levenshtein.normalized_distance,
                limit=SUGGESTIONS + 1,
                score_cutoff=MOST_DIFFERENT,
            )
            return [_counted(entries[word]) for word, *_ in nearest if word != words[0]][:SUGGESTIONS]
    return []


def _suggestible(vocabularies: Sequence[Vocabulary]) -> dict[str, VocabularyEntry]:
    """The commonest words. They are cached until more pages are counted, which changes each index's commonest."""
    state = [next(vocabulary.commonest(), None) for vocabulary in vocabularies]
    known = _SUGGESTIBLE.get(vocabularies[0])
    if known is None or known[0] != state:
        entries = islice(_commonest(vocabularies), SUGGESTED_AMONG)
        known = _SUGGESTIBLE[vocabularies[0]] = state, {entry.word: entry for entry in entries}
    return known[1]


def _commonest(
    vocabularies: Sequence[Vocabulary], prefix: str = "", capitalised_only: bool = False
) -> Iterator[VocabularyEntry]:
    """The words that are likely to be real, commonest first. The counts of several indexes are added up."""
    if len(vocabularies) == 1:
        return vocabularies[0].commonest(prefix, capitalised_only, LEAST_COUNT)
    total: dict[str, VocabularyEntry] = {}
    for entry in (entry for each in vocabularies for entry in each.commonest(prefix)):
        if other := total.get(entry.word):
            counts = ("count", "pages", "capitalised", "determined")
            entry = replace(other, **{name: getattr(other, name) + getattr(entry, name) for name in counts})
        total[entry.word] = entry
    kept = (e for e in total.values() if e.count >= LEAST_COUNT and (e.is_capitalised or not capitalised_only))
    return iter(sorted(kept, key=lambda entry: (-entry.count, entry.word)))


def _counted(entry: VocabularyEntry) -> WordCount:
    form = entry.form[0].upper() + entry.form[1:] if entry.is_capitalised else entry.form.lower()
    return WordCount(form, entry.count, max(entry.pages, 1))

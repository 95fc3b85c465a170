"""The matches of one text term: those of each automaton that it compiles to."""

from collections.abc import Iterator

from inkgrep.language.forenames import forenames
from inkgrep.search.matches import Matches, score_to_beat, union
from inkgrep.search.query.regex import range_automata, regex_automaton
from inkgrep.search.query.terms import Leaf, Range, Regex, normalised
from inkgrep.search.query.variants import variants_automaton
from inkgrep.search.query.words import as_it_may_be_read, words_automaton
from inkgrep.search.text.retrieval import Context, Matcher
from inkgrep.search.text.variants import ReadingMatcher, VariantMatcher


def term_matches(context: Context, term: Leaf, min_score: float, limit: int | None) -> Matches:
    """Those that score `min_score` or more. With a `limit`, one more than it is enough."""
    matches = union([])
    for matcher in _matchers(context, term):
        if (floor := max(min_score, score_to_beat(matches, limit))) <= matcher.highest_score:
            matches = union([matches, matcher.find(floor, limit)])
    return matches


def _matchers(context: Context, term: Leaf) -> Iterator[Matcher]:
    alphabet = context.shard.alphabet
    if isinstance(term, Regex):
        yield Matcher(context, regex_automaton(term.source, alphabet))
    elif isinstance(term, Range):
        yield from (Matcher(context, automaton) for automaton in range_automata(term, alphabet))
    else:
        yield Matcher(context, exact := words_automaton(term.text, alphabet))
        for text, share in as_it_may_be_read(term.text).items():
            yield ReadingMatcher(context, words_automaton(text, alphabet), text, share)
        if term.variants:
            names = forenames(context.folder)
            automaton = variants_automaton(term.text, alphabet, names)
            yield VariantMatcher(context, automaton, exact, normalised(term.text), names)

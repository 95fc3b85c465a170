"""Automata for regular expressions, and for ranges of numbers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from inkgrep.errors import QueryError
from inkgrep.language.text import fold, runs_leftward
from inkgrep.recognition.alphabet import GAP, Alphabet
from inkgrep.search.query.automaton import EPSILON, MOST_STATES, Automaton, Builder, Fragment, too_large
from inkgrep.search.query.ranges import range_pattern
from inkgrep.search.query.regex_syntax import Alternation, CharacterClass, Node, Repeat, parse_regex
from inkgrep.search.query.terms import Range
from inkgrep.search.query.words import MOST_DIGITS_WITH_ENDING, letter_number, literal, number_ending

# Which folded letters each category matches. The gap, " ", stands for all that is not a letter or a digit.
_CATEGORIES = {"d": r"\d", "D": r"[^ \d]", "w": "[^ ]", "W": " ", "s": " ", "S": "[^ ]"}


def regex_automaton(source: str, alphabet: Alphabet) -> Automaton:
    """It matches whole words. A dot, or a class that leaves letters out, never matches a gap."""
    builder = Builder(alphabet)
    return builder.finish(_regex(builder, source))


def range_automata(term: Range, alphabet: Alphabet) -> Iterator[Automaton]:
    """One for each count of digits, since a score depends on the length of what matched."""
    for digits in range(len(str(term.low)), len(str(term.high)) + 1):
        builder = Builder(alphabet)
        pattern = range_pattern(max(term.low, 10 ** (digits - 1) if digits > 1 else 0), min(term.high, 10**digits - 1))
        number = _regex(builder, f"0*({pattern})" if term.is_padded else pattern)
        ending = number_ending(builder) if digits <= MOST_DIGITS_WITH_ENDING else EPSILON
        yield builder.finish(builder.sequence([number, ending]))


def _regex(builder: Builder, source: str) -> Fragment:
    try:
        tree = parse_regex(source)
        fragment = _fragment(builder, _in_frame_order(tree, source) if builder.alphabet.right_to_left else tree)
    except (OverflowError, RecursionError):
        raise too_large() from None
    if not fragment.firsts:
        raise QueryError(f"/{source}/ has no letters or digits to search for")
    return fragment


def _in_frame_order(tree: Node, source: str) -> Node:
    """The frames of a right-to-left line meet a number, or a word in another script, at its end."""
    if not any(map(runs_leftward, source)):
        return _reversed(tree)
    if re.search(r"\d", re.sub(r"\{[\d,]*\}", "", source)):
        raise QueryError("a pattern cannot mix digits with right-to-left letters: use * and ?, or NEAR")
    return tree


def _reversed(node: Node) -> Node:
    match node:
        case Alternation(options):
            return Alternation(tuple(tuple(map(_reversed, option[::-1])) for option in options))
        case Repeat():
            return replace(node, node=_reversed(node.node))
    return node


def _fragment(builder: Builder, node: Node) -> Fragment:
    match node:
        case Alternation(options):
            return builder.choice(builder.sequence(_fragment(builder, part) for part in own) for own in options)
        case Repeat():
            return _repeat(builder, node)
        case CharacterClass():
            return _class(builder, node)
    return builder.sequence(literal(builder, letter) for letter in fold(node))


def _repeat(builder: Builder, repeat: Repeat) -> Fragment:
    count = max(repeat.least, 1) if repeat.most is None else repeat.most
    if count > MOST_STATES:
        raise too_large()
    if not count or not (first := _fragment(builder, repeat.node)).firsts:
        return EPSILON
    # (a?){3} is built as a{0,3}: a chain of copies that may each be empty needs an arc between every two.
    least = 0 if first.skip == 0 else repeat.least
    copies = [first, *(_fragment(builder, repeat.node) for _ in range(count - 1))]
    copies = [copy.non_empty() for copy in copies]
    if repeat.most is None:
        builder.repeated(copies[-1])
    # Nested, as in a(a(a)?)?, the optional copies need only one arc each.
    tail = EPSILON
    for copy in reversed(copies[least:]):
        tail = builder.optional(builder.sequence([copy, tail]))
    return builder.sequence([*copies[:least], tail])


def _class(builder: Builder, node: CharacterClass) -> Fragment:
    letters = builder.alphabet.letters
    members = {c for category in node.categories for c in letters if re.match(_CATEGORIES[category], c)}
    for low, high in node.ranges:
        members |= {c for c in letters[GAP + 1 :] if low <= c <= high or low <= c.upper() <= high}
        members |= {fold(low), fold(high)}
    if node.is_negated:
        members = set(letters[GAP + 1 :]) - members
    # Members such as ß fold to two letters.
    options = [builder.sequence(literal(builder, c) for c in member) for member in sorted(members) if len(member) > 1]
    if single := {letter_number(member, builder.alphabet): 0.0 for member in members if len(member) == 1}:
        options.append(builder.letter(single))
    if not options:
        raise QueryError("a class in the pattern leaves no letter that could match")
    return builder.choice(options)

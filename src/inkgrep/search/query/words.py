"""Automata for words, phrases and wildcards."""

import re
from typing import NamedTuple

from inkgrep.errors import QueryError
from inkgrep.language.text import is_letter, script_of
from inkgrep.recognition.alphabet import GAP, Alphabet
from inkgrep.search.query.automaton import EPSILON, Automaton, Builder, Fragment
from inkgrep.search.query.terms import normalised

# Old hands write these alike, so each finds the other at a cost in nats. The model sets that of u and v.
INTERCHANGEABLE = {pair[k]: pair[1 - k] for pair in ("uv", "ij", "يی", "كک") for k in (0, 1)}
INTERCHANGE_COST = 1.0
# A script that was learnt from a few pages lacks its rarest letters. Any other stands in for one at this cost.
UNLEARNT_COST = 3.0

# Scribes raise the endings of numbers, as in 28th, 1er, 3ten and 200f. Each string has the letters that may stand at
# one place of such an ending. It lacks the b of 7bre, which is September, and the o and l that a digit resembles.
NUMBER_ENDING, ENDING_COSTS = ("defhmnrst", "dehmrt", "enr", "n"), (0.25, 0.05, 0.05, 0.05)
# A longer number is a year or a sum, and has no ending.
MOST_DIGITS_WITH_ENDING = 3
# The recogniser mostly misses a raised ending, so the bare number stands for an ordinal, at this share of its score.
BARE_NUMBER_SHARE = 0.6
_ORDINAL = re.compile(r"(?<![^\W_])(\d+)[.:]?(?:st|nd|rd|th|d|er|[eè]?re|i?[eè]?me|e|s?te[nr]?|den?)(?![\w*?])", re.I)
# The recogniser reads a stop, or a space, before the raised end of an abbreviation, as in M.r and 7.bre, at this cost.
STOP_COST = 0.5
# Such a stop may stand after a number, and anywhere in a short word that has no vowel, or is Mme, Mlle or Ste.
_ABBREVIATION = re.compile("[b-df-hj-np-tv-xz]{2,4}|mme|mlle|ste")
# A stop that was typed inside such a word need not have been read.
NO_STOP_SHARE = 0.95
_TYPED_STOP = re.compile(r"(?<![^\W_])([^\W\d_]{1,4}|\d+)[.:^]([^\W\d_]{1,4})(?![^\W_])")


class Pattern(NamedTuple):
    """Folded words and wildcards in the order of the frames, without a * that only leaves an end open."""

    inner: str
    open_start: bool
    open_end: bool


def letter_number(letter: str, alphabet: Alphabet) -> int:
    """The number of a folded letter. Whatever is no letter or digit is a gap."""
    if not is_letter(letter):
        return GAP
    if letter not in alphabet.numbers:
        script = script_of(letter)
        raise QueryError(
            f"this index's model cannot read the letter {letter!r}: put ? in its place, or search by picture with like:"
            if script in alphabet.scripts
            else f"this index's model cannot read {script} script ({letter!r}):"
            " search by picture with like:, or teach it with `inkgrep train`"
        )
    return alphabet.numbers[letter]


def literal(builder: Builder, letter: str, is_strict: bool = False) -> Fragment:
    """A folded letter, or a gap. Unless `is_strict`, the letter that old hands write alike fits too."""
    numbers = builder.alphabet.numbers
    if is_letter(letter) and letter not in numbers and script_of(letter) in builder.alphabet.scripts - {"Latin"}:
        return builder.any_letter(UNLEARNT_COST)
    number = letter_number(letter, builder.alphabet)
    if number == GAP:
        return builder.gap()
    if is_strict:
        return builder.letter({number: 0.0}, number)
    cost = builder.alphabet.uv_cost if letter in "uv" else INTERCHANGE_COST
    return builder.letter({numbers.get(INTERCHANGEABLE.get(letter, letter), number): cost, number: 0.0}, number)


def pattern_of(text: str, alphabet: Alphabet) -> Pattern:
    words = normalised(alphabet.reordered(text))
    if words == "*":
        return Pattern("?*", False, False)
    inner = words.strip("*")
    # A * that is a word by itself needs that word, so it cannot simply leave the end open.
    open_start, open_end = words[0] == "*" and inner[0] != " ", words[-1] == "*" and inner[-1] != " "
    return Pattern(words[open_start : len(words) - open_end], open_start, open_end)


def words_automaton(text: str, alphabet: Alphabet) -> Automaton:
    pattern, builder = pattern_of(text, alphabet), Builder(alphabet)
    words, fragments = pattern.inner.split(), []
    for number, word in enumerate(words):
        is_open = (pattern.open_start and number == 0) or (pattern.open_end and number == len(words) - 1)
        fragments += [builder.gap()] if number else []
        fragments.append(plain_word(builder, word) if is_open else _whole_word(builder, word))
    return builder.finish(builder.sequence(fragments), pattern.open_start, pattern.open_end)


def as_it_may_be_read(text: str) -> dict[str, float]:
    """What else the recogniser may make of the raised letters in `text`, and what share of a score each keeps."""
    readings = {_ORDINAL.sub(r"\1", text): BARE_NUMBER_SHARE, _TYPED_STOP.sub(r"\1\2", text): NO_STOP_SHARE}
    return {reading: share for reading, share in readings.items() if reading != text}


def plain_word(builder: Builder, word: str) -> Fragment:
    """Folded letters and wildcards."""

    def fragment(letter: str) -> Fragment:
        if letter == "*":
            return builder.optional(builder.repeated(builder.any_letter()))
        return builder.any_letter() if letter == "?" else literal(builder, letter)

    return builder.sequence(map(fragment, word))


def _whole_word(builder: Builder, word: str) -> Fragment:
    if word.isdigit() and len(word) <= MOST_DIGITS_WITH_ENDING:
        return builder.sequence([plain_word(builder, word), number_ending(builder)])
    is_abbreviation, fragments = _ABBREVIATION.fullmatch(word), []
    for number, part in enumerate(word if is_abbreviation else re.split(r"(?<=\d)(?=[a-z])", word, maxsplit=1)):
        fragments += [builder.optional(builder.letter({GAP: STOP_COST}))] if number else []
        # With a vowel for its j, Jn would be the word "in".
        fragments.append(literal(builder, part, is_strict=True) if is_abbreviation else plain_word(builder, part))
    return builder.sequence(fragments)


def number_ending(builder: Builder) -> Fragment:
    """The letters that may follow a number, or none."""
    numbers, ending = builder.alphabet.numbers, EPSILON
    if builder.alphabet.right_to_left or not set("".join(NUMBER_ENDING)) <= numbers.keys():
        return ending
    places = zip(NUMBER_ENDING, ENDING_COSTS, strict=True)
    for place in reversed([builder.letter({numbers[letter]: cost for letter in own}) for own, cost in places]):
        ending = builder.optional(builder.sequence([place, ending]))
    return ending

"""Automata for words, phrases, wildcards and other spellings."""

import re

from inkgrep.errors import QueryError
from inkgrep.language.text import is_letter, script_of
from inkgrep.recognition.alphabet import GAP, Alphabet
from inkgrep.search.query.automaton import Automaton, Builder, Fragment
from inkgrep.search.query.terms import normalised

# Old hands write these alike, so each finds the other at a cost in nats. The model sets that of u and v.
INTERCHANGEABLE = {pair[k]: pair[1 - k] for pair in ("uv", "ij", "يی", "كک") for k in (0, 1)}
INTERCHANGE_COST = 1.0
# A script that was learnt from a few pages lacks its rarest letters. Any other stands in for one at this cost.
UNLEARNT_COST = 3.0

# How names were spelt by ear. Letters in one group stand in for one another at the group's cost.
SOUNDS = {
    "iyj": 0.4,
    "ae": 0.6,
    "aeiouy": 2.0,
    "ckq": 0.5,
    "csz": 0.5,
    "fvw": 0.7,
    "uv": 1.0,
    "dt": 0.6,
    "bp": 0.8,
    "gk": 1.2,
    "gj": 1.2,
    "sx": 1.2,
    "mn": 2.5,
}
DIGRAPHS = {
    "f": ("ph", "pf"),
    "t": ("dt", "th"),
    "k": ("ck", "ch"),
    "z": ("tz",),
    "x": ("ks", "cs"),
    "o": ("au", "eau"),
}
# What it costs to add or drop a letter that is often silent, a letter's double, and any other letter.
SILENT, SILENT_COST, DOUBLE_COST, EDIT_COST = "ehs", 2.0, 0.5, 4.5
VARIANT_BUDGET = 5.0
"""For the edits and the recogniser's cost together. Beyond it, other spellings are mostly other words."""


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


def literal(builder: Builder, letter: str) -> Fragment:
    """A folded letter, or a gap."""
    numbers = builder.alphabet.numbers
    if is_letter(letter) and letter not in numbers and script_of(letter) in builder.alphabet.scripts - {"Latin"}:
        return builder.any_letter(UNLEARNT_COST)
    number = letter_number(letter, builder.alphabet)
    if number == GAP:
        return builder.gap()
    cost = builder.alphabet.uv_cost if letter in "uv" else INTERCHANGE_COST
    return builder.letter({numbers.get(INTERCHANGEABLE.get(letter, letter), number): cost, number: 0.0}, number)


def words_automaton(text: str, alphabet: Alphabet, variants: bool = False) -> Automaton:
    words, builder = normalised(alphabet.reordered(text)), Builder(alphabet, VARIANT_BUDGET)
    if words == "*":
        return builder.finish(builder.repeated(builder.any_letter()))
    inner = words.strip("*")
    # A * that is a word by itself needs that word, so it cannot simply leave the end open.
    open_start, open_end = words[0] == "*" and inner[0] != " ", words[-1] == "*" and inner[-1] != " "
    fragments = []
    for unit in re.findall(_UNITS if variants else ".", words[open_start : len(words) - open_end]):
        if unit == "*":
            fragments.append(builder.optional(builder.repeated(builder.any_letter())))
        elif unit == "?":
            fragments.append(builder.any_letter())
        elif variants and unit != " ":
            fragments += [_sound(builder, unit), _insertion(builder)]
        else:
            fragments.append(literal(builder, unit))
    if variants and not open_start:
        fragments.insert(0, _insertion(builder))
    return builder.finish(builder.sequence(fragments), open_start, open_end)


_LETTERS_OF = {digraph: letter for letter, digraphs in DIGRAPHS.items() for digraph in digraphs}
_UNITS = re.compile("|".join([*sorted(_LETTERS_OF, key=len, reverse=True), *(c * 2 for c in "abcdefgklmnoprstz"), "."]))


def _sound(builder: Builder, unit: str) -> Fragment:
    """A letter, a double letter or a digraph, in any of the ways in which it might be spelt."""
    letter, numbers = _LETTERS_OF.get(unit, unit[0]), builder.alphabet.numbers
    alike = {letter_number(letter, builder.alphabet): 0.0}
    for group, cost in sorted(SOUNDS.items(), key=lambda sound: sound[1]):
        if letter in group:
            alike = {numbers[other]: cost for other in group if other in numbers} | alike
    base = DOUBLE_COST * (len(unit) > 1)
    ways = [builder.letter({number: cost + base for number, cost in alike.items()})]
    for spelling in {unit, letter * 2, *DIGRAPHS.get(letter, ())}:
        if all(part in numbers for part in spelling):
            way = builder.sequence(literal(builder, part) for part in spelling)
            extra = DOUBLE_COST * (spelling != unit)
            ways.append(Fragment(dict.fromkeys(way.firsts, extra), way.lasts))
    choice = builder.choice(ways)
    return Fragment(choice.firsts, choice.lasts, SILENT_COST if unit in SILENT else EDIT_COST, len(unit))


def _insertion(builder: Builder) -> Fragment:
    """An optional extra letter."""
    costs = {
        n: SILENT_COST if letter in SILENT else EDIT_COST for letter, n in builder.alphabet.numbers.items() if n > GAP
    }
    return builder.optional(builder.letter(costs))

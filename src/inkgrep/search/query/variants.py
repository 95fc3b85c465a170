"""The automaton of `name~`: spellings by ear, other forms of the name, and abbreviations. Costs are in nats."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from inkgrep.language.forenames import Attestation, Forenames, Form
from inkgrep.recognition.alphabet import Alphabet
from inkgrep.search.query.automaton import MOST_STATES, Automaton, Builder, Fragment
from inkgrep.search.query.words import letter_number, literal, pattern_of, plain_word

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
    "o": ("au", "eau", "oe"),
    "u": ("ew", "ou", "ue"),
}
# What it costs to add or drop a letter that is often silent, a letter's double, and any other letter.
SILENT, SILENT_COST, DOUBLE_COST, EDIT_COST = "ehs", 2.0, 0.5, 4.0
# As in Soundex, a name keeps its first sound: only this letter comes and goes before it.
SILENT_INITIAL = "h"
# With any letter added or dropped, a shorter word is just another word.
SHORTEST_EDITED = 5
FORM_COSTS = {Attestation.LISTED: 1.5, Attestation.DERIVED: 2.5, Attestation.GUESSED: 3.5}
RAISED_COST = 1.0
# In a form no longer than this, i does not stand for j: "in" is not Jn.
LONGEST_STRICT = 3
VARIANT_BUDGET = 5.0
"""For the edits and the recogniser's cost together. Beyond it, other spellings are mostly other words."""
# A forename with all its forms takes up to 200 states, and a phrase may hold several.
MOST_VARIANT_STATES = 4 * MOST_STATES

_LETTERS_OF = {digraph: letter for letter, digraphs in DIGRAPHS.items() for digraph in digraphs}
_UNITS = re.compile("|".join([*sorted(_LETTERS_OF, key=len, reverse=True), *(c * 2 for c in "abcdefgklmnoprstz"), "."]))


def variants_automaton(text: str, alphabet: Alphabet, names: Forenames) -> Automaton:
    """The path that spells `text` itself costs nothing."""
    pattern, builder = pattern_of(text, alphabet), Builder(alphabet, VARIANT_BUDGET, MOST_VARIANT_STATES)
    words, fragments = pattern.inner.split(), []
    for number, word in enumerate(words):
        is_open = (pattern.open_start and number == 0, pattern.open_end and number == len(words) - 1)
        fragments += [builder.gap()] if number else []
        fragments.append(_word(builder, word, names, *is_open))
    whole = builder.sequence(fragments)
    if len(words) > 1 and not (pattern.open_start or pattern.open_end):
        whole = _or_forms(builder, whole, names.forms(pattern.inner))
    return builder.finish(whole, pattern.open_start, pattern.open_end)


def _word(builder: Builder, word: str, names: Forenames, open_start: bool, open_end: bool) -> Fragment:
    if not any(map(str.isalpha, word)):
        return plain_word(builder, word)  # Another digit is another number.
    edit_cost = EDIT_COST if len(word) >= SHORTEST_EDITED else np.inf
    fragments = [] if open_start else [_insertion(builder, SILENT_INITIAL, np.inf)]
    for number, unit in enumerate(_UNITS.findall(word)):
        if not unit.isalpha():
            fragments.append(plain_word(builder, unit))
            continue
        silent, other = (SILENT, edit_cost) if number or open_start else (SILENT_INITIAL, np.inf)
        fragments.append(replace(_sound(builder, unit), skip=SILENT_COST if unit in set(silent) else other))
        fragments.append(_insertion(builder, SILENT, edit_cost))
    by_ear = builder.sequence(fragments).non_empty()
    return by_ear if open_start or open_end else _or_forms(builder, by_ear, names.forms(word))


def _sound(builder: Builder, unit: str) -> Fragment:
    """A letter, a double letter or a digraph, in any of the ways in which it might be spelt."""
    letter, numbers = _LETTERS_OF.get(unit, unit[0]), builder.alphabet.numbers
    alike = {letter_number(letter, builder.alphabet): 0.0}
    for group, cost in sorted(SOUNDS.items(), key=lambda sound: sound[1]):
        if letter in group:
            alike = {numbers[other]: cost for other in group if other in numbers} | alike
    base = DOUBLE_COST * (len(unit) > 1)
    ways = [builder.letter({number: cost + base for number, cost in alike.items()})]
    for spelling in sorted({unit, letter * 2, *DIGRAPHS.get(letter, ())}):
        if len(spelling) > 1 and all(part in numbers for part in spelling):
            way = builder.sequence(literal(builder, part) for part in spelling)
            ways.append(way.dearer(DOUBLE_COST * (spelling != unit)))
    return replace(builder.choice(ways), length=len(unit))


def _insertion(builder: Builder, silent: str, other_cost: float) -> Fragment:
    """An optional extra letter."""
    letters = builder.alphabet.numbers.items()
    costs = {n: SILENT_COST if letter in silent else other_cost for letter, n in letters if letter.isalpha()}
    return builder.optional(builder.letter(costs))


def _or_forms(builder: Builder, fragment: Fragment, forms: list[Form]) -> Fragment:
    """`fragment`, or any of the forms that the model can spell."""
    known = set(builder.alphabet.letters)
    tries = []
    for is_strict in (True, False):
        own = (form for form in forms if (len(form.letters) <= LONGEST_STRICT) == is_strict)
        if costs := {letters: cost for form in own for letters, cost in _written(form) if set(letters) <= known}:
            tries.append(_trie(builder, costs, is_strict))
    return replace(builder.choice([fragment, *tries]), length=fragment.length)


def _written(form: Form) -> Iterator[tuple[str, float]]:
    """A form and its cost. The last letter of an abbreviation may be raised, and follow a stop."""
    yield form.letters, FORM_COSTS[form.attestation]
    if form.is_abbreviation and form.attestation is Attestation.LISTED:
        yield f"{form.letters[:-1]} {form.letters[-1]}", FORM_COSTS[form.attestation] + RAISED_COST


def _trie(builder: Builder, costs: Mapping[str, float], is_strict: bool) -> Fragment:
    """Any of some strings, each at its cost. Costs are pushed to the front, where they prune paths soonest."""
    by_letter: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for letters, cost in costs.items():
        if letters:
            by_letter[letters[0]][letters[1:]] = cost
    branches = [Fragment({}, {}, costs.get("", np.inf))]
    for letter, endings in by_letter.items():
        least, first = min(endings.values()), literal(builder, letter, is_strict)
        rest = _trie(builder, {ending: cost - least for ending, cost in endings.items()}, is_strict)
        branches.append(builder.sequence([first, rest]).dearer(least))
    return builder.choice(branches)

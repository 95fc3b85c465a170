"""Other forms of a name: translations and pet forms from a list, and Latin cases and abbreviations by rule."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from inkgrep.errors import QueryError
from inkgrep.language.text import words_of

SHIPPED = Path(__file__).with_name("forenames.txt")
OWN_FILE = "names.txt"
"""In an index's folder: the user's own lines, in the format of the shipped file."""

# A line is one name. With more forms than this, it is some other list.
MOST_FORMS = 40
# Shorter words are written out. One that is in no list must be longer still to be taken for abbreviated.
SHORTEST_ABBREVIATED, SHORTEST_UNLISTED = 4, 6
_LATIN_CASES = {"us": ("i", "o", "um"), "a": ("ae", "am")}
# Up to the consonants after the first or the second vowel, as in Rob|ert, Benj|amin and Elis|abeth.
_STEMS = (re.compile("[^aeiouy]*[aeiouy]+[^aeiouy]{1,3}"), re.compile("(?:[^aeiouy]*[aeiouy]+[^aeiouy]){2}"))
_SHORTEST_STEM = 3


class Attestation(IntEnum):
    """Why a form is taken to be one of a name. The strongest comes first."""

    LISTED = 0
    DERIVED = 1
    """By rule, from a listed name."""
    GUESSED = 2
    """By rule, from any other word."""


class Form(NamedTuple):
    letters: str
    """Folded, with a space between words."""
    attestation: Attestation
    is_abbreviation: bool


class Forenames:
    def __init__(self, names: Iterable[Iterable[Form]]) -> None:
        self._forms: defaultdict[str, set[Form]] = defaultdict(set)
        for forms in map(set, names):
            for form in forms:
                self._forms[form.letters] |= forms

    def __contains__(self, word: str) -> bool:
        return word in self._forms

    def forms(self, word: str) -> list[Form]:
        """The other forms of a folded word, each once."""
        listed = self._forms.get(word, set())
        forms = [*listed, *(case for form in listed for case in _latin_cases(form)), *_abbreviations(word, listed)]
        strongest = {form.letters: form for form in sorted(forms, key=lambda form: form[1:], reverse=True)}
        return sorted(form for form in strongest.values() if form.letters != word)

    def are_different(self, word: str, other: str) -> bool:
        """Whether both are listed, but not as one name, like Jean and Jeanne."""
        return word in self and other in self and all(form.letters != other for form in self._forms[word])


def _latin_cases(form: Form) -> Iterator[Form]:
    for ending, cases in _LATIN_CASES.items():
        if form.letters.endswith(ending) and len(form.letters) > SHORTEST_ABBREVIATED and not form.is_abbreviation:
            yield from (Form(form.letters.removesuffix(ending) + case, Attestation.DERIVED, False) for case in cases)


def _abbreviations(word: str, listed: set[Form]) -> Iterator[Form]:
    """Contractions, which keep the last letter (Richd., Wm.), and for listed names suspensions too (Benj.)."""
    if not re.fullmatch("[a-z]+", word) or len(word) < (SHORTEST_ABBREVIATED if listed else SHORTEST_UNLISTED):
        return
    longest = (stem[0] for pattern in _STEMS if (stem := pattern.match(word)))
    stems = {
        stem[:end]
        for stem in longest
        for end in range(_SHORTEST_STEM, min(len(stem), len(word) - 2) + 1)
        if stem[end - 1] not in "aeiouy"
    }
    short = set(stems) if listed else set()
    if word[-1] not in "aeiou":
        short |= {stem + word[-1] for stem in stems if len(stem) < len(word) - 2}
        if listed:
            short.add(word[0] + word[-1])
    yield from (Form(letters, Attestation.DERIVED if listed else Attestation.GUESSED, True) for letters in short)


def forenames(folder: Path | None = None) -> Forenames:
    """Those that come with inkgrep, and the user's own in an index's `folder`."""
    if folder is None or not (path := folder / OWN_FILE).is_file():
        return _with_own("", SHIPPED)
    try:
        return _with_own(path.read_text("utf-8-sig"), path)
    except UnicodeDecodeError:
        raise QueryError(f'{path} is not UTF-8 text: save it as "UTF-8" or "CSV UTF-8"') from None


@functools.lru_cache(maxsize=8)
def _with_own(text: str, path: Path) -> Forenames:
    return Forenames([*_names_in(SHIPPED.read_text("utf-8"), SHIPPED), *_names_in(text, path)])


def _names_in(text: str, path: Path) -> Iterator[list[Form]]:
    """Forms may be parted as a spreadsheet parts its cells."""
    for number, line in enumerate(text.splitlines(), 1):
        cells = (cell.strip(' "') for cell in re.split("[,;\t=]", line.partition("#")[0]))
        forms = [
            Form(" ".join(words), Attestation.LISTED, cell[-1] == ".") for cell in cells if (words := words_of(cell))
        ]
        if forms and line.lower()[:4] != "sep=" and not 1 < len(forms) <= MOST_FORMS:
            raise QueryError(
                f"{path}, line {number}: a line needs 2 to {MOST_FORMS} forms of one name, with commas between"
            )
        yield forms

"""How text is spelt for the recogniser, and folded for comparison.

The recogniser reads symbols: base characters, with each accent as a symbol of its own. Folding drops
case and accents, so a symbol folds to one character or to none.
"""

import re
import unicodedata
from itertools import groupby

TIE = "\u200d"
"""Stands between the two letters of a ligature, so that "ß" is found as "ss" and still read as "ß"."""

HYPHENS = ("-", "=", ":", "_", "¬", "⸗", "‐", "\u00ad")
"""The signs with which scribes and transcribers mark a word that goes on in the next line."""

# Letters that Unicode does not decompose, though readers take them for variants of plain ones.
_PARTS = {
    "ß": f"s{TIE}s",
    "æ": f"a{TIE}e",
    "Æ": f"A{TIE}e",
    "œ": f"o{TIE}e",
    "Œ": f"O{TIE}e",
    "ø": "o\u0338",
    "Ø": "O\u0338",
    "ł": "l\u0337",
    "Ł": "L\u0337",
    "đ": "d\u0335",
    "Đ": "D\u0335",
    "ħ": "h\u0335",
}
_WHOLES = {parts: whole for whole, parts in _PARTS.items()}
_ANY_PARTS = re.compile("|".join(_WHOLES))
# Characters that only a typesetter tells apart.
_PLAIN = {
    **dict.fromkeys("’‘ʼ´`", "'"),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("‐‑–—¬⸗", "-"),
    "ẜ": "s",
    "ı": "i",
    "ẞ": _PARTS["ß"],
    # The soft hyphen, Arabic's stretching stroke, and the marks that only steer the direction of text.
    **dict.fromkeys("\u00ad\u0640\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff", ""),
    # The grapheme joiner and the variation selectors, which are invisible.
    **dict.fromkeys(map(chr, (0x34F, *range(0xFE00, 0xFE10))), ""),
}
_PLAIN_TABLE = str.maketrans(_PLAIN)
_PARTS_TABLE = str.maketrans(_PARTS)
# The combining classes of vowel signs: 0 in most Indic scripts, the others in Telugu, Thai, Lao and Tibetan.
_VOWEL_SIGN_CLASSES = {0, 84, 91, 103, 118, 129, 130, 132}


def spell(text: str) -> str:
    """The symbols of `text`, one a character."""
    return unicodedata.normalize("NFKD", text.translate(_PLAIN_TABLE)).translate(_PARTS_TABLE)


def compose(symbols: str) -> str:
    """Symbols as people write them: the inverse of `spell`."""
    joined = _ANY_PARTS.sub(lambda parts: _WHOLES[parts[0]], symbols)
    return unicodedata.normalize("NFC", joined.replace(TIE, ""))


def is_mark(symbol: str) -> bool:
    """Whether `symbol` only modifies its neighbours, as an accent does."""
    return symbol == TIE or unicodedata.combining(symbol) not in _VOWEL_SIGN_CLASSES


def is_letter(folded: str) -> bool:
    """Whether a folded symbol is part of a word: a letter, a digit, or a vowel sign as in Devanagari or Thai."""
    return bool(folded) and all(c.isalnum() or unicodedata.category(c) in ("Mn", "Mc") for c in folded)


def fold(text: str) -> str:
    """`text` without case, accents, ligatures or long s."""
    return "".join(symbol for symbol in spell(text) if not is_mark(symbol)).casefold()


def words_of(text: str, also: str = "") -> list[str]:
    """Folded. A word is a run of letters, digits and the characters in `also`."""
    runs = groupby(fold(text), lambda character: is_letter(character) or character in also)
    return ["".join(run) for is_word, run in runs if is_word]


def script_of(letter: str) -> str:
    """Such as "Latin" or "Greek"."""
    return unicodedata.name(letter, "this").split()[0].title().replace("Cjk", "CJK")


def runs_leftward(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL")


def leftward(text: str) -> str:
    """The characters of a right-to-left line as they stand from its right to its left; and the other way round.

    Only its numbers, and words in other scripts, change: they are turned, with any wildcards in them.
    """
    kinds = "".join(
        "0" if c.isdigit() else "r" if runs_leftward(c) else "a" if c.isalpha() or c in "*?" else c for c in text
    )
    # A date or a decimal is one number, and words that follow one another are one run.
    kinds = re.sub(r"[a0]+(?:[.,:/][a0]+)*", lambda token: ("0" if "0" in token[0] else "a") * len(token[0]), kinds)
    for run in re.finditer(r"0+|a+(?:[ '-]a+)*", kinds):
        if (turned := text[run.start() : run.end()][::-1]).strip("*? "):
            text = text[: run.start()] + turned + text[run.end() :]
    return text

"""How text is spelt for the encoder, and folded for comparison.

The encoder reads symbols: base characters, with each accent as a symbol of its own. Folding drops
case and accents, so a symbol folds to one character or to none.
"""

import re
import unicodedata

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
}
_PLAIN_TABLE = str.maketrans(_PLAIN)
_PARTS_TABLE = str.maketrans(_PARTS)


def spell(text: str) -> str:
    """The symbols of `text`, one a character."""
    return unicodedata.normalize("NFKD", text.translate(_PLAIN_TABLE)).translate(_PARTS_TABLE)


def compose(symbols: str) -> str:
    """Symbols as people write them: the inverse of `spell`."""
    joined = _ANY_PARTS.sub(lambda parts: _WHOLES[parts[0]], symbols)
    return unicodedata.normalize("NFC", joined.replace(TIE, ""))


def is_mark(symbol: str) -> bool:
    """Whether `symbol` only modifies its neighbours, as an accent does."""
    return symbol == TIE or unicodedata.combining(symbol) > 0


def fold(text: str) -> str:
    """`text` without case, accents, ligatures or long s."""
    return "".join(symbol for symbol in spell(text) if not is_mark(symbol)).casefold()


def words_of(text: str) -> list[str]:
    """Folded. A word is a run of letters and digits."""
    return re.findall(r"[^\W_]+", fold(text))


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

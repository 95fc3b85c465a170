"""How text is spelt for the encoder, and folded for comparison.

The encoder reads symbols: base characters, with each accent as a symbol of its own. Folding drops
case and accents, so a symbol folds to one character or to none.
"""

import re
import unicodedata

TIE = "\u200d"
"""Stands between the two letters of a ligature, so that "ß" is found as "ss" and still read as "ß"."""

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
    "\u00ad": "",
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

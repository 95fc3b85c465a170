"""Lines whose whole text is known: aligning it to the ink, and storing it as certain posteriors."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from inkgrep.language.text import HYPHENS, TIE, fold, spell
from inkgrep.numeric.arrays import Floats, Integers
from inkgrep.recognition.alignment import align
from inkgrep.recognition.alphabet import BLANK, GAP, Alphabet
from inkgrep.recognition.page_arrays import PageArrays
from inkgrep.recognition.posteriors import (
    UNLISTED,
    Posteriors,
    certain,
    gap_or_blank,
    is_first,
    letter_costs,
    mean_confidence,
)
from inkgrep.recognition.transcript import Correction

# The frames that each character before the first letter, or after the last, is given.
PUNCTUATION_FRAMES = 2


def line_correction(text: str, posteriors: Posteriors, alphabet: Alphabet) -> Correction:
    """`text` in place of all that was read in a line. Its characters stay exactly as they are."""
    symbols, letters = list[str](), list[int]()
    for character in alphabet.reordered(" ".join(text.split())):
        own = [alphabet.letter_for(letter) for letter in fold(character)] or [BLANK]
        symbols += [character, *TIE * (len(own) - 1)]
        letters += own
    frames = _frames(letters, letter_costs(posteriors, alphabet)[:-1].clip(max=UNLISTED))
    runs_on = text.rstrip().endswith(HYPHENS)
    # The gaps at a line's ends are left to its closing frame, and to that of the line before.
    written = [k for k, letter in enumerate(letters) if letter > GAP] or [0]
    letters = [letter if written[0] <= k <= written[-1] else BLANK for k, letter in enumerate(letters)]
    closing = int(is_first(posteriors).sum()) - 1
    return Correction(0, closing, [*frames, closing], [*symbols, " "], [*letters, BLANK if runs_on else GAP], runs_on)


def _frames(letters: list[int], costs: Floats) -> list[int]:
    """By forced alignment of the letters and of one gap between words. All else is spread between its neighbours."""
    written = [k for k, letter in enumerate(letters) if letter > GAP]
    gaps = [next((k for k in range(a, b) if letters[k] == GAP), None) for a, b in pairwise(written)]
    anchors = sorted([*written, *filter(None, gaps)])
    wanted, last = np.array([letters[k] for k in anchors], np.int64), len(costs) - 1
    if not anchors or len(wanted) + (np.diff(wanted) == 0).sum() > len(costs):
        return np.linspace(0, last, len(letters)).astype(int).tolist()
    placed = align(costs, wanted).astype(int)
    ends = (
        max(placed[0] - PUNCTUATION_FRAMES * anchors[0], 0),
        min(placed[-1] + PUNCTUATION_FRAMES * (len(letters) - anchors[-1]), last),
    )
    return (
        np.interp(range(len(letters)), [-1, *anchors, len(letters)], [ends[0], *placed, ends[1]]).astype(int).tolist()
    )


def with_texts(page: PageArrays, texts: list[str], alphabet: Alphabet) -> PageArrays:
    """A page whose lines are certain to say `texts`, as far as they have any."""
    parts = np.split(page.posteriors, page.first_entries[1:-1])
    parts = [_certain_line(text, own, alphabet) if text else own for text, own in zip(texts, parts, strict=True)]
    lines, pages, posteriors = page.lines.copy(), page.pages.copy(), np.concatenate(parts)
    lines["entries"], pages["confidence"] = [len(own) for own in parts], mean_confidence(posteriors, alphabet)
    content = "".join(f"{' '.join(text.split())}\n" for text in texts).encode()
    return replace(page, pages=pages, lines=lines, posteriors=posteriors, texts=np.frombuffer(content, np.uint8))


def _certain_line(text: str, posteriors: Posteriors, alphabet: Alphabet) -> Posteriors:
    correction = line_correction(text, posteriors, alphabet)
    symbols: Integers = np.zeros(correction.last + 1, np.int64)
    numbers = {symbol: number for number, symbol in enumerate(alphabet.symbols)}
    for frame, character, letter in zip(correction.frames, correction.symbols, correction.letters, strict=True):
        if letter > alphabet.letter_of[symbols[frame]]:
            base, accent = (numbers.get(spell(character)[k : k + 1], BLANK) for k in range(2))
            symbols[frame] = base if alphabet.letter_of[base] == letter else alphabet.symbol_of[letter]
            if alphabet.letter_of[accent] == BLANK and frame + 1 < correction.last:
                symbols[frame + 1] = accent
    return np.concatenate([certain(symbols[:-1]), gap_or_blank() if correction.runs_on else certain(symbols[-1:])])

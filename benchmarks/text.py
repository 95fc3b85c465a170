"""Decoded text, word confidences, the assistant and the list of names."""

import random
import re
import time

import numpy as np

import inkgrep
from inkgrep.evaluation.figures import Judged, calibration_error
from inkgrep.evaluation.ground_truth import GroundTruth
from inkgrep.evaluation.text import judged, trigrams, true_words
from inkgrep.language.text import words_of
from inkgrep.recognition.page_decoder import PageDecoder, language_of
from inkgrep.recognition.page_text import PageText
from inkgrep.recognition.transcript import Transcript
from inkgrep.scans.truth import read_truth

SETS = ("washington", "iam-lines", "lyon-names", "tuebingen")
TRIGRAMS, NAMES = 200, 50


def _truth(page):
    return GroundTruth.of(read_truth(page.path.with_suffix(".xml"), page.size), page.size[1])


def _error(pairs):
    scores, is_right = np.array(pairs).T
    return f"{100 * calibration_error(Judged(scores, is_right > 0, len(pairs)).bands()):.1f}"


def _single(words):
    return [(own[0], word) for word in words if len(own := words_of(word.text)) == 1]


def _decoding(index):
    """Of the words that were read right greedily, the share that is then wrong; and the confidences' error."""
    alphabet, right, spoilt, confidences = index.snapshot().shard.alphabet, 0, 0, []
    for page in index.pages():
        truth, arrays = _truth(page), page.arrays
        greedy = _single(
            w for n in range(page.line_count) for w, _ in Transcript(arrays, n, alphabet).tokens(page.size)
        )
        decoded = _single(word for line in page.lines for word in line.words)
        is_known, is_right = judged(truth, [text for text, _ in decoded], [word.box for _, word in decoded])
        confidences += [
            (word.confidence, own) for (_, word), own, known in zip(decoded, is_right, is_known, strict=True) if known
        ]
        kept = {
            (truth.line_at(word.box), text)
            for line in page.lines
            for word in line.words
            for text in words_of(word.text)
        }
        for (text, word), true in zip(
            greedy, true_words(truth, [t for t, _ in greedy], [w.box for _, w in greedy]), strict=True
        ):
            right += text == true
            spoilt += text == true and (truth.line_at(word.box), text) not in kept
    return f"{100 * spoilt / right:.1f}% / {_error(confidences)}"


def _milliseconds(index):
    snapshot, pages = index.snapshot(), index.pages()
    own, start = snapshot.vocabulary.own_words(), time.process_time()
    for page in pages:
        arrays, alphabet = page.arrays, snapshot.shard.alphabet
        text = PageText(PageDecoder(arrays, alphabet, language_of(arrays, alphabet), own))
        for line in range(page.line_count):
            text.transcript(line)
    return f"{1000 * (time.process_time() - start) / len(pages):.0f}"


def _assistant(index):
    alphabet = index.snapshot().shard.alphabet
    misread = [
        (page, each.box, each.letters)
        for page in index.pages()
        for each in trigrams(_truth(page), page.arrays, alphabet)
        if each.is_misread
    ]
    firsts, suggestions = [], []
    for page, box, letters in random.Random(0).sample(misread, min(TRIGRAMS, len(misread))):
        readings = index.search(inkgrep.Example(page.key, box), min_score=0.05, limit=400).readings()
        suggestions += (own := [(chance, words_of(text) == [letters]) for text, chance in readings])
        firsts.append(bool(own and own[0][1]))
    return f"{100 * np.mean(firsts):.0f}% of {len(firsts)} / {_error(suggestions)}"


def _names(index):
    """A name is a word that the transcriptions never have in small letters, as in the scorer's `names`."""
    lines = [line.text for page in index.pages() for line in _truth(page).lines]
    tokens = {token for line in lines for token in re.findall(r"\w+", line)}
    names = {w for t in tokens if t[0].isupper() for w in words_of(t)} - {
        w for t in tokens if t[0].islower() for w in words_of(t)
    }
    listed = [each.word for each in index.words(names=True, limit=NAMES)]
    return f"{sum(words_of(word)[0] in names for word in listed)}"


def text(bench):
    for name in SETS:
        index = bench.index(name)
        yield f"{name}: text", bench.score("text", name)
        yield f"{name}: right words spoilt / calibration error of confidences", _decoding(index)
        yield f"{name}: decoding a page, ms", _milliseconds(index)
    washington = bench.index("washington")
    yield "washington: the assistant's first suggestion is right / calibration error", _assistant(washington)
    yield f"washington: true names among the first {NAMES}", _names(washington)

"""A page's text as people read it: decoded letters with their capitals and punctuation, and words' confidences."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from inkgrep.language.lexicon import GAP_LABEL
from inkgrep.language.respelling import respell
from inkgrep.language.text import words_of
from inkgrep.recognition.edits import Decoded, edits
from inkgrep.recognition.page_decoder import DecodedWord, PageDecoder
from inkgrep.recognition.transcribed import line_correction
from inkgrep.recognition.transcript import Correction, Transcript, Word
from inkgrep.recognition.word_confidence import judge


class PageText:
    """Lines are counted within the page, and frames within their line."""

    def __init__(self, decoder: PageDecoder) -> None:
        self.decoder, self.page, self.alphabet, self.language = (
            decoder,
            decoder.page,
            decoder.alphabet,
            decoder.language,
        )

    def transcript(self, line: int, corrections: Sequence[Correction] = ()) -> Transcript:
        """A transcription takes the place of the decoded text, and readers' `corrections` apply to either."""
        if len(self.page.texts) and (text := self.page.line(line).text):
            return Transcript(self.page, line, self.alphabet, [self.line_correction(line, text), *corrections])
        if not self.language:
            return Transcript(self.page, line, self.alphabet, corrections)
        decoded = self._decoded(line)
        return Transcript(self.page, line, self.alphabet, corrections, lambda read: edits(read, decoded, self.alphabet))

    def _decoded(self, line: int) -> Decoded:
        """The line's part of the decoder's path."""
        (labels, frames), (start, end) = (
            self.decoder.path_through(line),
            self.page.first_frames[line : line + 2].tolist(),
        )
        first, stop = bisect_left(frames, start), bisect_left(frames, end)
        first += first < stop and labels[first] == GAP_LABEL
        stop -= first < stop and labels[stop - 1] == GAP_LABEL

        def is_capital(k: int) -> bool:
            word = labels[first + k : labels.index(GAP_LABEL, first + k)]
            is_initial = not first + k or labels[first + k - 1] == GAP_LABEL
            return is_initial and self.decoder.own_words.is_capitalised(word)

        letters = list(map(self.decoder.labelling.letter_of.__getitem__, labels[first:stop]))
        return Decoded([frame - start for frame in frames[first:stop]], letters, is_capital)

    def line_correction(self, line: int, text: str) -> Correction:
        """`text` in place of all that was read in a line."""
        entries = slice(*self.page.first_entries[line : line + 2])
        return line_correction(text, self.page.posteriors[entries], self.alphabet)

    def words(self, line: int, transcript: Transcript) -> list[Word]:
        """What stands between the spaces of the line's transcript, with confidences and alternatives."""
        tokens, start = transcript.tokens(self.page.size(0)), int(self.page.first_frames[line])
        decoded = self._words_at(line, 0, len(transcript) - 1)
        judged, words = list(zip(decoded, judge(self.decoder, decoded), strict=True)), []
        for word, (first, last) in tokens:
            own = [pair for pair in judged if _overlaps(pair[0], start + first, start + last)]
            confidence, alternatives = word.confidence, list[tuple[str, float]]()
            if transcript.is_settled(first, last):
                confidence = 1.0
            elif own:
                confidence = math.prod(judgement.confidence for _, judgement in own)
                frames, others = own[0][0].frames, own[0][1].alternatives
                if len(own) == 1 and start <= frames[0] and frames[-1] < start + len(transcript):
                    alternatives = [(_in_place(word.text, self.decoder.spelt(h.labels[:-1])), p) for h, p in others]
            words.append(Word(word.text, word.box, word.anchors, confidence, tuple(alternatives)))
        return words

    def span_readings(
        self, line: int, transcript: Transcript, first: int, last: int
    ) -> tuple[str, list[tuple[str, float]]]:
        """The words that a span lies in; and what it says in them and in their alternatives, with probabilities."""
        text = _bare(transcript.spelt(first, last))
        if transcript.is_settled(first, last):
            return transcript.spelt(*transcript.word(first, last)), [(text, 1.0)]
        own, start = self._words_at(line, first, last), int(self.page.first_frames[line])
        judgements = judge(self.decoder, own)
        readings = [(text, math.prod(each.confidence for each in judgements))]
        for other, chance in judgements[0].alternatives if len(own) == 1 else ():
            steps = zip(other.labels, other.frames, strict=True)
            letters = self.decoder.spelt([label for label, frame in steps if first <= frame - start <= last])
            readings.append((respell(text, letters.strip()), chance))
        return " ".join(word.letters for word in own), readings

    def _words_at(self, line: int, first: int, last: int) -> list[DecodedWord]:
        start = int(self.page.first_frames[line])
        return [word for word in self.decoder.words_around(line) if _overlaps(word, start + first, start + last)]


def _overlaps(word: DecodedWord, first: int, last: int) -> bool:
    return word.frames[0] <= last and word.frames[-1] >= first


def _bare(text: str) -> str:
    """Without the punctuation at its ends."""
    if text[:1].isalnum() and text[-1:].isalnum():
        return text
    return text.strip("".join(character for character in text if not words_of(character)))


def _in_place(token: str, letters: str) -> str:
    """A token with other letters, and its own capitals and punctuation."""
    bare = _bare(token)
    return token.replace(bare, respell(bare, letters), 1)

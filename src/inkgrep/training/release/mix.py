"""The strips of a work directory, and the mix of them that the shipped encoder learns from."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from numpy.random import Generator

from inkgrep.training.data.sampler import Dataset, Mixture, Sampler, Strip, strips_of
from inkgrep.training.release.work_directory import ReleaseDirectory
from inkgrep.training.tasks.features import LINES_A_HAND, HandSample

# The share of rows in other scripts, and the shares of the lines in a Latin row.
OTHER_SCRIPTS = 0.07
REAL, COLLAGED, DRAWN = 0.56, 0.25, 0.19
# Kurrent looks unlike other Latin hands, and has only a seventh of the lines. English and Dutch are scarce too.
EMPHASIS = {"swiss": 5.0, "fondue-de18": 3.0, "vienna": 1.6, "ijsberg": 2.2, "hooker": 1.3, "stanford": 1.3}
# A rarer symbol is left out of the alphabet, and of the text of its lines.
RAREST = 60
# Of the hands that the embedding head learns from, the share in other scripts and the share of Latin fonts.
OTHER_WRITERS, FONTS = 0.3, 0.1
# This share of the real hands is turned upside down, to stand in for an unknown script whose letters are labelled.
FLIPPED = 0.55


class TrainingMix:
    def __init__(self, work: ReleaseDirectory) -> None:
        self._real, held_out = work.real_strips()
        self._drawn: dict[str, list[Strip]] = defaultdict(list)
        for strip in strips_of(*work.packs("synthetic-strips")):
            self._drawn[strip.record["script"]].append(strip)
        latin, collaged = self._drawn.pop("latin"), strips_of(*work.packs("collaged-strips"))
        mixture = Mixture((self._real, REAL), (collaged, COLLAGED), (latin, DRAWN), emphasis=EMPHASIS)
        datasets = {"latin": Dataset(mixture, _common(self._real + latin), 1 - OTHER_SCRIPTS)}
        for script, strips in sorted(self._drawn.items()):
            share = OTHER_SCRIPTS * len(strips) / sum(map(len, self._drawn.values()))
            datasets[script] = Dataset(Mixture((strips, 1)), _common(strips), share)
        self._latin = latin
        self.sampler = Sampler(datasets, held_out)

    def hand_samples(self, rng: Generator, count: int) -> Iterator[HandSample]:
        """Random hands for the embedding head, real and drawn."""
        others = [strip for strips in self._drawn.values() for strip in strips]
        real = Mixture((self._real, 1))
        drawn = Mixture((self._latin, FONTS * (1 - OTHER_WRITERS)), (others, OTHER_WRITERS))
        for _ in range(count):
            is_real = rng.random() < (1 - OTHER_WRITERS) * (1 - FONTS)
            mixture = real if is_real else drawn
            name, script = _set_and_script(mixture.draw(rng))
            own = [strip for strip in mixture.strips if _set_and_script(strip) == (name, script)]
            start = rng.integers(max(1, len(own) - LINES_A_HAND))
            yield HandSample(
                script, Mixture((own[start : start + LINES_A_HAND], 1)), is_real and rng.random() < FLIPPED
            )


def _set_and_script(strip: Strip) -> tuple[str, str]:
    return strip.record["set"], strip.record["script"]


def _common(strips: Sequence[Strip]) -> frozenset[str]:
    """The symbols that are frequent enough to learn, without Unicode's private use area."""
    counts = Counter("".join(strip.symbols for strip in strips))
    return frozenset(s for s, n in counts.items() if n >= RAREST and unicodedata.category(s) != "Co")

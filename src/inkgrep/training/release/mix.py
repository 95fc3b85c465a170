"""The strips of a work directory, and the mix of them that the shipped encoder learns from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from numpy.random import Generator

from inkgrep.training.data.sampler import Dataset, Mixture, Sampler, Strip, strips_of
from inkgrep.training.release.work_directory import ReleaseDirectory
from inkgrep.training.tasks.features import ROWS_A_HAND, HandSample

# The share of rows in other scripts, and the shares of the lines in a Latin row.
OTHER_SCRIPTS = 0.07
REAL, COLLAGED, DRAWN = 0.56, 0.25, 0.19
# Kurrent is another alphabet to the eye, and has only a seventh of the lines. English and Dutch are scarce too.
EMPHASIS = {"swiss": 5.0, "fondue-de18": 3.0, "vienna": 1.6, "ijsberg": 2.2, "hooker": 1.3, "stanford": 1.3}
# A rarer symbol is left out of the alphabet, and of the text of its lines.
RAREST = 60
# Of the hands that the embedding head learns from, the share in other scripts and the share of Latin fonts.
OTHER_WRITERS, FONTS = 0.3, 0.1
# Real writing upside down is a script that the trunk has never seen, and whose letters are known.
FLIPPED = 0.55


class TrainingMix:
    def __init__(self, work: ReleaseDirectory) -> None:
        self._real, held_out = work.real_strips()
        self._drawn: dict[str, list[Strip]] = defaultdict(list)
        for strip in strips_of(*work.packs("synthetic-strips")):
            self._drawn[strip[1]["script"]].append(strip)
        latin, collaged = self._drawn.pop("latin"), strips_of(*work.packs("collaged-strips"))
        mixture = Mixture((self._real, REAL), (collaged, COLLAGED), (latin, DRAWN), emphasis=EMPHASIS)
        datasets = {"latin": Dataset(mixture, _common(self._real + latin), 1 - OTHER_SCRIPTS)}
        for script, strips in sorted(self._drawn.items()):
            share = OTHER_SCRIPTS * len(strips) / sum(map(len, self._drawn.values()))
            datasets[script] = Dataset(Mixture((strips, 1)), _common(strips), share)
        self._latin = latin
        self.sampler = Sampler(datasets, held_out)

    def hand_samples(self, rng: Generator, count: int) -> Iterator[HandSample]:
        others = [strip for strips in self._drawn.values() for strip in strips]
        mixtures = (
            Mixture((self._real, 1)),
            Mixture((self._latin, FONTS * (1 - OTHER_WRITERS)), (others, OTHER_WRITERS)),
        )
        for _ in range(count):
            is_real = rng.random() < (1 - OTHER_WRITERS) * (1 - FONTS)
            _, record = mixtures[not is_real].draw(rng)
            own = [
                s
                for s in mixtures[not is_real].strips
                if s[1]["set"] == record["set"] and s[1]["script"] == record["script"]
            ]
            # Lines that follow one another in a set are nearly always by one writer.
            start = rng.integers(max(1, len(own) - 4 * ROWS_A_HAND))
            yield HandSample(
                record["script"], Mixture((own[start : start + 4 * ROWS_A_HAND], 1)), is_real and rng.random() < FLIPPED
            )


def _common(strips: Sequence[Strip]) -> frozenset[str]:
    counts = Counter("".join(record["symbols"] for _, record in strips))
    return frozenset(s for s, n in counts.items() if n >= RAREST and not "\ue000" <= s <= "\uf8ff")

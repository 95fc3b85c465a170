import functools

import numpy as np
import pytest

from inkgrep.recognition.embeddings import unit
from inkgrep.search.feedback import FARTHEST, HIGHEST_RISE, NEAREST, STRETCH_COST, Feedback, nearest_distances
from inkgrep.search.image.windows import Windows


def slow_distance(example, window):
    costs = (1 - example @ window.T) ** 2

    @functools.cache
    def total(q, t):
        if q == -1:
            return 0 if t >= -1 else np.inf
        if q < 0 or t < 0:
            return np.inf
        wide = total(q - 1, t - 2) + costs[q, t - 1 : t + 1].mean() if t else np.inf
        narrow = total(q - 2, t - 1) + costs[q - 1, t] + costs[q, t]
        return min(total(q - 1, t - 1) + costs[q, t], min(wide, narrow) + STRETCH_COST)

    return np.sqrt(min(total(len(example) - 1, t) for t in range(len(window))) / len(example))


@pytest.mark.parametrize("frames", [1, 2, 7])
def test_distances_are_those_of_plain_time_warping(frames):
    rng, starts = np.random.default_rng(frames), np.array([0, 9, 11, 25])
    *examples, embeddings = (unit(rng.normal(1, 1, (count, 6)).astype(np.float32)) for count in (frames, 6, 25))
    wanted = [min(slow_distance(each, window) for each in examples) for window in np.split(embeddings, starts[1:-1])]
    found = nearest_distances(examples, Windows(np.arange(25), embeddings, starts))
    assert found.clip(max=9) == pytest.approx(np.minimum(wanted, 9), abs=1e-5)


def test_being_unlike_an_example_counts_only_by_contrast():
    near, far, example = np.array(NEAREST), np.array(FARTHEST), [np.ones((3, 4))]
    assert Feedback(example, [], False).shifts(far, far) == Feedback([], example, False).shifts(far, far) == 0
    assert Feedback([], example, False).floor(0.2) == pytest.approx(0.2)
    both, pattern = Feedback(example, example, True), Feedback(example, example, False)
    assert both.shifts(near, far) == pattern.shifts(near, far) == HIGHEST_RISE
    assert 0 > pattern.shifts(far, near) > both.shifts(far, near)

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inkgrep.search.image.warping import WARP_COST, warp


@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from([1, 2, 9, 70]))
def test_warping_finds_the_best_path(seed, rows, count):
    rng = np.random.default_rng(seed)
    scores, start_costs = rng.normal(size=(rows, count)).astype(np.float32), rng.random(count, np.float32)

    def best(row, t):
        """The sum and the start of the best path that has matched `row` frames, up to before frame `t`."""
        if row <= 0 or t <= 0:
            return (-start_costs[t] if row == 0 and t >= 0 else -np.inf), t
        steps = (
            (best(row - 1, t - 1), scores[row - 1, t - 1]),
            (best(row - 1, t - 2), scores[row - 1, t - 2 : t].sum() / 2 - WARP_COST),
            (best(row - 2, t - 1), scores[row - 2 : row, t - 1].sum() - WARP_COST),
        )
        return max((total + step, start) for (total, start), step in steps)

    wanted_sums, wanted_starts = np.transpose([best(rows, t + 1) for t in range(count)])
    sums, starts = warp(scores, start_costs, WARP_COST)
    assert np.allclose(sums.clip(-99), wanted_sums.clip(-99), atol=1e-4)
    assert (starts == wanted_starts)[np.isfinite(wanted_sums)].all()

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fitness.pareto import non_dominated, spread_out


@given(st.lists(st.tuples(*[st.integers(0, 5)] * 3), min_size=1, max_size=60))
def test_the_front_is_what_comparing_all_pairs_gives(points):
    def beaten(own):
        return any(other != own and all(a <= b for a, b in zip(other, own, strict=True)) for other in points)

    expected = [at for at, own in enumerate(points) if not beaten(own) and points.index(own) == at]
    assert non_dominated(np.array(points, float).T).tolist() == expected


def test_thinning_keeps_the_ends_and_leaves_no_wide_gap():
    along = np.linspace(0, 1, 200)
    kept = spread_out(np.array([along, -along]), 9)
    assert (kept[0], kept[-1], len(kept)) == (0, 199, 9)
    assert np.diff(kept).max() <= 26

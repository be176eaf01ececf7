import numpy as np
import pytest

from hardware.kernels import kernel
from hardware.lanes import LANES, lane_array, least, load, store, total


@kernel
def _functions(x, results, reduced):
    for block in range(len(x)):
        value = load(x, block)
        store(np.exp(value), results, 0, block)
        store(np.tanh(value), results, 1, block)
        store(np.log(np.abs(value)), results, 2, block)
        store((value > 1) * 2 - np.minimum(value, 0.5) / 3, results, 3, block)
        reduced[0, block], reduced[1, block] = total(value), least(value)


def test_lanes_compute_what_numpy_does():
    x, results, reduced = lane_array(500), lane_array(4, 500), np.zeros((2, 500))
    x[:] = np.random.default_rng(0).normal(0, 5, (500, LANES))
    _functions(x, results, reduced)
    exact = x.astype(float)
    expected = [np.exp(exact), np.tanh(exact), np.log(np.abs(exact)), (exact > 1) * 2 - np.minimum(exact, 0.5) / 3]
    np.testing.assert_allclose(results, expected, rtol=2e-6, atol=3e-7)
    np.testing.assert_allclose(reduced, [exact.sum(axis=1), exact.min(axis=1)], atol=2e-5)


@pytest.mark.skipif("not __import__('numba').config.BOUNDSCHECK", reason="runs with NUMBA_BOUNDSCHECK=1")
def test_bounds_checks_cover_lanes():
    with pytest.raises(IndexError):
        _functions(lane_array(3), lane_array(4, 2), np.zeros((2, 3)))

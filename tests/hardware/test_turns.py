"""In the search, printed copies share a large sample of rows. That must give what all copies on all rows give."""

import numpy as np
import pytest

import evocircuit as ec
from runs.folder import read_inputs
from runs.problem import make_family
from runs.settings import restore
from tests.support import FIXTURES


@pytest.mark.parametrize("hardware", ["printed", "recurrent", "spiking"])
def test_copies_that_take_turns_measure_what_they_do_on_all_rows(hardware):
    inputs, genomes = read_inputs(FIXTURES / hardware), ec.Result(FIXTURES / hardware).genomes().take([0, 1, 2])
    family = make_family(restore(inputs.record.settings | {"copies": 16, "variation": 0.2}), inputs.record)
    chosen = np.random.default_rng(0).integers(len(inputs.dataset.labels), size=4321)
    rows = family.pack(inputs.dataset.values[chosen], inputs.dataset.labels[chosen])
    assert family.copies(rows, closely=True)[1] >= 4
    shared = family.measure(genomes, rows, np.random.default_rng(1), closely=True)
    family.rows_per_copy = len(chosen)
    whole = family.measure(genomes, rows, np.random.default_rng(1), closely=True)

    assert whole["copy_accuracy"].std(axis=1).max() > 0.05
    assert 0 < np.abs(shared["copy_accuracy"] - whole["copy_accuracy"]).mean() < 0.03
    np.testing.assert_allclose(shared["power_uw"], whole["power_uw"], rtol=family.headroom["power_uw"] / 2)
    for name in whole.keys() - {"copy_accuracy", "power_uw"}:
        np.testing.assert_allclose(shared[name], whole[name], atol=0.02, err_msg=name)

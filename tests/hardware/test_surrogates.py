import numpy as np
import pandas as pd
import pytest

from hardware.kernels import kernel
from hardware.printed.curves import CIRCUITS, eta_count
from hardware.printed.fitting.network import fit_network
from hardware.printed.fitting.table import spice_table
from hardware.printed.process import ProcessChanges, process_of
from hardware.printed.support import keep_backed
from hardware.printed.surrogate import POWER, SIZES, characterise
from tests.support import SHARED, checker, needs_shared

PROCESS = process_of(ProcessChanges())
SPICE = SHARED / "data" / "spice"


def predicted(circuit, sizing):
    kinds = np.full(len(sizing), CIRCUITS.index(circuit))
    return characterise(PROCESS.parts.surrogates, kinds, sizing.astype(np.float32)).astype(float)


def curves(circuit, eta):
    return checker().curve(circuit, eta.T[:, :, None], checker().SWEEP)


def curve_error(circuit, eta, rows):
    gaps = curves(circuit, eta) - curves(circuit, rows.filter(regex="^eta").to_numpy())
    return np.sqrt((gaps**2).mean(axis=1)).mean()


@kernel
def _keep_all_backed(balls, kind, sizings):
    for sizing in sizings:
        keep_backed(balls, kind, sizing)


@needs_shared
@pytest.mark.parametrize("circuit", CIRCUITS)
def test_curves_are_no_worse_than_the_authors_on_their_test_rows(circuit):
    rows = pd.read_csv(SPICE / f"{circuit}.csv.gz")
    baseline = pd.read_csv(SPICE / "surrogate_baseline.csv").set_index(["circuit", "target"]).mae
    ours = predicted(circuit, PROCESS.components[CIRCUITS.index(circuit)].sizing(rows))
    test, power_test = rows.split == "test", rows.power_split == "test"
    assert curve_error(circuit, ours[test], rows[test]) <= baseline[circuit, "curve_rms_v"]
    assert np.abs(ours[:, POWER] / rows.power_w - 1)[power_test].mean() < 0.01


@needs_shared
@pytest.mark.parametrize("circuit", CIRCUITS)
def test_the_checker_accepts_sizings_that_are_pushed_to_any_extreme(circuit):
    kind, rng = CIRCUITS.index(circuit), np.random.default_rng(1)
    components = PROCESS.components[kind]
    near_balls = np.tile(PROCESS.parts.balls[kind, :SIZES].T, (6, 1)) + rng.normal(0, 0.5, (192, SIZES))
    sizings = (near_balls.clip(-1, 1) * (np.arange(SIZES) < components.count)).astype(np.float32)
    _keep_all_backed(PROCESS.parts.balls, kind, sizings)
    for sizing, eta in zip(sizings, predicted(circuit, sizings), strict=True):
        entry = {"q": components.values(sizing), "eta": eta[: eta_count(kind)]}
        assert list(checker().Block(circuit, entry).broken_rules()) == []


@pytest.mark.parametrize("kind", range(len(CIRCUITS)))
def test_component_values_and_sizings_convert_both_ways(kind):
    components = PROCESS.components[kind]
    sizing = np.random.default_rng(0).uniform(-1, 1, SIZES) * (np.arange(SIZES) < components.count)
    q = components.values(sizing)
    assert all(low <= q[name] <= high for name, (low, high) in components.ranges.items())
    np.testing.assert_allclose(components.sizing(q), sizing, atol=1e-9)


@needs_shared
def test_the_fit_reproduces_the_shipped_surrogate():
    table = spice_table(CIRCUITS.index("clipped_relu"), pd.read_csv(SPICE / "clipped_relu.csv.gz"))
    eta = fit_network(table, units=4).eta(table.kind, table.sizing)
    np.testing.assert_allclose(eta[:, :4], predicted("clipped_relu", table.sizing)[:, :4], atol=2e-3)

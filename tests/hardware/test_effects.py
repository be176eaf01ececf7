"""Each effect is checked on a circuit so simple that its accuracy can be worked out by hand."""

import numpy as np
import pytest
from scipy import stats

from hardware.design import read_blueprint
from hardware.printed.effects import Conditions, draw
from hardware.printed.process import ProcessChanges, process_of

PROCESS = process_of(ProcessChanges())
Q = {"r1_ohm": 5e6, "w1_m": 6e-4, "l1_m": 2.7e-4}


def race(**changes):
    """Class `a` wins when input a is above input b, through two equal, straight circuits."""

    def neuron(name):
        edges = [{"source": name, "ohm": 1e6, "negated": False}]
        parts = {"bias_ohm": None, "ground_ohm": None, "edges": edges}
        return {"name": f"n{name}", "circuit": "clipped_relu", "q": Q, "eta": [0, 1, 0, 1], **parts}

    inputs = [{"name": name, "column": name, "low": 0, "high": 1} for name in "ab"]
    record = {"format": 1, "hardware": "printed", "classes": ["a", "b"], "outputs": ["na", "nb"], "inputs": inputs}
    return record | {"negations": [], "neurons": [neuron("a"), neuron("b")]} | changes


def measured(rows, copies=1, record=None, **conditions):
    values, blueprint = np.array(rows, float), read_blueprint(record or race())
    changes = {"variation": 0, "margin": 0} | conditions
    return blueprint.measure(values, np.zeros(len(values), int), changes, np.random.default_rng(0), copies)


def test_a_row_is_right_only_with_the_margin_and_a_tie_never():
    rows = [[0.5, 0.5], [0.505, 0.5], [0.52, 0.5], [0.4, 0.5]]
    assert measured(rows)["accuracy"] == [0.5]
    assert measured(rows, margin=0.01)["accuracy"] == [0.25]


def test_noise_multiplies_each_input_anew_for_each_row():
    result = measured([[0.55, 0.5]] * 2000, copies=64, noise=0.1)
    assert result["accuracy"][0] == pytest.approx(stats.norm.cdf(0.05 / (0.1 * np.hypot(0.55, 0.5))), abs=0.012)
    assert result["copy_accuracy"].std() < 0.03


def test_a_printed_copy_keeps_its_values_across_rows():
    result = measured([[0.5, 0.5]] * 100, copies=400, variation=0.1)
    assert set(result["copy_accuracy"][0]) == {0.0, 1.0}
    assert result["accuracy"][0] == pytest.approx(0.5, abs=0.08)


def test_one_fault_falls_on_each_device_alike():
    # Of 6 devices, each output has a resistor and two in its circuit. Class a loses when its resistor opens (1/12),
    # when its circuit sticks low (2/12) and when the other sticks high (2/12).
    assert measured([[0.6, 0.3]], copies=8000, faults=1)["accuracy"][0] == pytest.approx(7 / 12, abs=0.02)


def test_faults_never_fall_twice_on_one_part():
    # With all 4 parts broken both circuits are stuck, and a wins only high against low.
    assert measured([[0.6, 0.3]], copies=8000, faults=4)["accuracy"][0] == pytest.approx(1 / 4, abs=0.02)


def test_variation_is_uniform_and_aging_is_drawn_per_resistor():
    rng = np.random.default_rng(0)
    varied = draw(Conditions(variation=0.1), PROCESS.aging, rng, 64, 200).conductance
    assert stats.kstest(varied.ravel(), "uniform", (0.9, 0.2)).pvalue > 0.01

    aged = draw(Conditions(variation=0, age_days=7), PROCESS.aging, rng, 64, 200)
    omega1, omega2 = rng.lognormal(PROCESS.aging.mean, PROCESS.aging.deviation, (20_000, 2)).T
    expected = omega1 * np.exp(-omega2 * 7 / 37) + 1 - omega1
    assert stats.ks_2samp(aged.conductance.ravel(), expected).pvalue > 0.01
    assert stats.ks_2samp(np.exp(-aged.log_resistance.ravel()), expected).pvalue > 0.01
    assert not aged.log_ratio.any()


def test_resistors_of_one_copy_have_one_age():
    by_copy = draw(Conditions(variation=0, aging=True), PROCESS.aging, np.random.default_rng(0), 64, 500).conductance
    assert by_copy.mean(axis=1).max() > 0.93
    assert by_copy.mean(axis=1).min() < 0.6


def test_load_is_the_output_resistor_times_the_conductance_it_drives():
    record = race()
    assert measured([[0, 0]], record=record)["load"] == [0]
    record["neurons"][1]["edges"].append({"source": "na", "ohm": 2e6, "negated": False})
    assert measured([[0, 0]], record=record)["load"][0] == pytest.approx(5e6 / 2e6, rel=1e-5)


def test_assumed_areas_are_settings():
    record = race(process={"circuit_area_mm2": {"clipped_relu": 10}})
    assert measured([[0, 0]], record=record)["area_mm2"] == [20.3]

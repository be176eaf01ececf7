import json
import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris

import evocircuit as ec
from evocircuit.cli import main
from hardware.ngspice import steady_outputs
from hardware.printed.curves import CIRCUITS, curve
from hardware.printed.fitting.aging import fit_omegas
from hardware.printed.fitting.sweeps import fit_curve
from hardware.printed.inputs import input_volts
from hardware.printed.process_file import builtin_file
from tests.support import QUICK, ROOT, SHARED, needs_shared

pytestmark = pytest.mark.xdist_group("process")
RECIPE = ROOT / "examples/own_process.toml"


@pytest.fixture(scope="module")
def loop(tmp_path_factory):
    """The example, which simulates transistors in ngspice, fits them and evolves a design."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("loop"))
        return folder, runpy.run_path(str(RECIPE.with_suffix(".py")))


def test_a_design_for_a_fitted_process_works_with_the_real_transistors(loop):
    errors, result = loop[1]["errors"].loc["sigmoid"], loop[1]["result"]
    assert errors.curve_rms_mv < 30
    assert errors.power_error < 0.02
    design, (values, labels) = result.best, load_iris(return_X_y=True, as_frame=True)
    resistors = [own.ohm for neuron in design.blueprint.neurons for own in neuron.resistors()]
    assert {own.circuit for own in design.blueprint.neurons} == {"sigmoid"}
    assert (min(resistors) >= 2e5, max(resistors)) == (True, 2e7)
    assert result.metrics["area_mm2"] == pytest.approx(12 * result.metrics["neurons"] + 0.1 * len(resistors))
    netlist = re.sub(r"Bcurve.*", loop[1]["TRANSISTORS"], design.export("spice"))
    volts = steady_outputs(netlist, input_volts(design.blueprint.inputs, values[design.features].to_numpy()), 3)
    assert (volts.argmax(axis=1) == labels).mean() > 0.9


def test_runs_and_designs_keep_their_process(loop, table):
    shutil.copy(loop[0] / "process.json", "mine.json")
    result = ec.evolve(table, process="mine.json", **QUICK)
    Path("mine.json").unlink()
    ec.resume(result.folder, generations=8, progress=False).best.save("design.json")
    assert ec.Design.load("design.json").evaluate(table)["area_mm2"] == result.metrics["area_mm2"]
    for start in (result, ec.Design.load("design.json")):
        with pytest.raises(ec.InputError, match="another printing process"):
            ec.evolve(table, start_from=start, **QUICK)


@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "thesis", "generations": 60, "population": 50},
        {"preset": "gradient", "activation": "sigmoid", "epochs": 30},
    ],
)
def test_every_search_keeps_to_the_circuits_of_the_process(loop, table, settings):
    for design in ec.evolve(table, process=loop[0] / "process.json", report=False, **settings).population().design:
        assert ({own.circuit for own in design.blueprint.neurons}, design.blueprint.negations) == ({"sigmoid"}, [])


def test_the_built_in_process_is_a_process_file(table, finished):
    assert (
        json.loads((finished.folder / "run.json").read_bytes())["settings"]["process"]["credit"]
        == builtin_file().credit
    )
    assert ec.evolve(table, process=ROOT / "hardware/printed/process.json", **QUICK).best == finished.best


def test_sweeps_of_another_form_are_rejected_in_a_table_as_people_save_it(loop, capsys):
    points = pd.read_csv(loop[0] / "sigmoid.csv")
    humped = points.r1_ohm > 2.5e5
    points.loc[humped, "vout_v"] = np.exp(-((points.vin_v[humped] - 0.5) ** 2) * 9)
    points.rename(columns=str.upper).to_csv("sigmoid.csv", sep=";", decimal=",", index=False)
    assert main(["fit-process", shutil.copy(RECIPE, "lab.toml")]) == 0
    header, _, row = capsys.readouterr().out.splitlines()
    assert int(dict(zip(header.split(), row.split()[1:], strict=True))["rejected"]) >= points.r1_ohm[humped].nunique()
    assert json.loads(Path("lab.json").read_bytes())["circuits"]["sigmoid"]["ranges"]["r1_ohm"][1] <= 2.5e5


def test_the_sample_spreads_evenly_over_the_logarithms_of_the_ranges():
    assert main(["fit-process", str(RECIPE), "--sample", "sigmoid", "--count", "64", "--out", "sample.csv"]) == 0
    counts, _ = np.histogram(np.log(pd.read_csv("sample.csv").r1_ohm), 8, np.log([2e4, 4e5]))
    assert list(counts) == [8] * 8


@given(st.integers(0, 4), st.floats(-0.3, 0.6), st.floats(2, 40), st.floats(0.3, 1))
def test_a_fit_recovers_any_curve_of_the_circuits_form(kind, threshold, gain, swing):
    eta = {
        "clipped_relu": (0.02, swing, threshold, threshold + 2 / gain, 0),
        "relu": (0.01, swing, threshold, -0.05, gain),
    }.get(CIRCUITS[kind], (0.1, swing, threshold, gain, 0))
    x = np.linspace(-2, 2, 201)
    assert fit_curve(kind, x, curve(kind, eta, x))[1] < 2e-3


@needs_shared
def test_aging_readings_give_the_authors_curves():
    ours = fit_omegas(pd.read_csv(SHARED / "data/aging/conductance.csv"))
    theirs = pd.read_csv(SHARED / "data/aging/fits.csv")
    for age in (0.1, 1):
        loss = [own.omega1 * (1 - np.exp(-own.omega2 * age)) for own in (ours, theirs)]
        assert list(loss[0]) == pytest.approx(list(loss[1]), abs=0.02)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda points: points.drop(columns="power_w"), "'power_w'"),
        (lambda points: points.drop(columns="l1_m"), "both a width and a length"),
        (lambda points: points.assign(r2_ohm=1e5), "'r2_ohm' must take more than one value"),
        (lambda points: points.assign(vout_v=points.vout_v.where(points.index != 5, "oops")), "line 7: 'oops'"),
        (lambda points: points[:3030], "a fit needs 100"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(loop, damage, message):
    damage(pd.read_csv(loop[0] / "sigmoid.csv")[:15150]).to_csv("sigmoid.csv", index=False)
    with pytest.raises(ec.InputError, match=message):
        ec.fit_process(RECIPE, "process.json", ".")
    assert not Path("process.json").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda record: record["circuits"]["ptanh"]["balls"].pop(), "'balls' must have 32 rows"),
        (lambda record: record["circuits"]["relu"]["into"][0].pop(), "'into' must have"),
        (lambda record: record.update(circuits={"negation": record["circuits"]["negation"]}), "at least one of"),
        (
            lambda record: record["circuits"]["ptanh"]["ranges"].update({"r1_ohm=1\n.control": [1, 2]}),
            "components are called",
        ),
    ],
)
def test_a_damaged_process_file_is_refused_before_a_kernel_sees_it(damage, message, table):
    damage(record := builtin_file().model_dump())
    Path("process.json").write_text(json.dumps(record))
    with pytest.raises(ec.InputError, match=message):
        ec.evolve(table, process="process.json", **QUICK)

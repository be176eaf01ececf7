import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import evocircuit as ec
from evocircuit.cli import main
from tests.support import outcome, sensor_table
from tests.timed import right, series_table, simulate

SHORT = {"generations": 3, "population": 8, "refine_steps": 150, "progress": False, "report": False}
BLIND = {
    "refine_steps": 0,
    "add_node": 0.7,
    "add_edge": 0.9,
    "toggle": 0.02,
    "move_pointer": 0.1,
    "perturb": 0.5,
    "step": 0.3,
}
TABLES = {"recurrent": series_table(), "spiking": sensor_table()}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return {
        name: ec.evolve(
            table,
            hardware=name,
            out=tmp_path_factory.mktemp(name),
            **SHORT | {"refine_steps": 400, "generations": 5, "report": True},
        )
        for name, table in TABLES.items()
    }


@pytest.fixture(scope="module")
def designs(runs, tmp_path_factory):
    """Refined designs, and deep ones from blind mutation."""
    found = {}
    for name, table in TABLES.items():
        settings = (
            SHORT | BLIND | {"generations": 40, "fitness": "neurons + synapses + negations", "max": {"devices": 250}}
        )
        blind = ec.evolve(table, hardware=name, out=tmp_path_factory.mktemp("blind"), **settings)
        found[name] = [runs[name].best, *runs[name].designs[::4], *blind.population().design[:3]]
        assert any(own.blueprint.negations and len(own.blueprint.neurons) > 4 for own in found[name])
    return found


def labels_of(design, table):
    return table.iloc[:, -1].map(design.classes.index).to_numpy()


@pytest.mark.parametrize("hardware", TABLES)
def test_the_kernel_torch_and_a_plain_simulation_of_the_file_agree(designs, hardware):
    table = TABLES[hardware]
    for design in designs[hardware]:
        expected = simulate(json.loads(design.export("json")), table)[0].mean(axis=1)
        in_torch = design.to_torch()(torch.tensor(design.rows(table).values)).detach().numpy()
        for found in (design.outputs(table), in_torch):
            assert np.quantile(np.abs(found - expected), 0.99) < 1e-3


@pytest.mark.parametrize("hardware", TABLES)
def test_both_accuracies_and_the_costs_follow_from_the_file(designs, hardware):
    table, rng = TABLES[hardware], np.random.default_rng(0)
    for design in designs[hardware][:3]:
        record, report = design.to_dict(), design.evaluate(table, variation=0, copies=400)
        copies = [simulate(record, table, rng)[0] for _ in range(30 if hardware == "recurrent" else 1)]
        labels = labels_of(design, table)
        assert report["accuracy"] == pytest.approx(
            np.mean([right(own.mean(axis=1), labels) for own in copies]), abs=0.03
        )
        assert report["step_accuracy"] == pytest.approx(np.mean([right(own, labels) for own in copies]), abs=0.03)
        parts = pd.read_csv(io.StringIO(design.export("bom")))
        assert len(parts) == report["devices"]
        assert (parts.type == "capacitor").sum() == report.get("filters", 3 * report["neurons"])
        own_uw = 1e6 * design.blueprint.circuits().nominal[:, -1].sum()
        assert report["power_uw"] - own_uw == pytest.approx(1e6 * simulate(record, table)[1], rel=0.01, abs=0.01)
        each = {"recurrent": 30, "spiking": 90}[hardware] * report["neurons"] + 22 * report["negations"]
        assert report["area_mm2"] == pytest.approx(
            each + 0.15 * (parts.circuit == "crossbar").sum() + 10.15 * report.get("filters", 0)
        )


@pytest.mark.parametrize("hardware", TABLES)
def test_runs_learn_and_report_and_their_designs_suffer_from_each_effect(runs, hardware):
    result, table = runs[hardware], TABLES[hardware]
    assert result.metrics["test"]["accuracy"] > 0.75
    assert "per step" in str(result)
    assert "classed as" in (result.folder / "report.html").read_text("utf-8")
    ideal = result.best.evaluate(table, variation=0)["accuracy"]
    for effect in ({"variation": 0.3}, {"noise": 0.6}, {"faults": 2}):
        assert result.best.evaluate(table, **{"variation": 0} | effect)["accuracy"] < ideal - 0.02
    assert result.best.rounded("E24").evaluate(table)["accuracy"] > 0.7


def test_only_filters_tell_when_something_happened(runs):
    without = ec.evolve(TABLES["recurrent"], hardware="recurrent", max={"filters": 0}, **SHORT)
    assert without.front.filters.max() == 0
    assert without.metrics["test"]["accuracy"] < 0.75 < runs["recurrent"].metrics["test"]["accuracy"]


@pytest.mark.parametrize(("hardware", "most"), [("recurrent", 35), ("spiking", 56)])
def test_a_budget_on_devices_holds_and_runs_resume_exactly(runs, hardware, most):
    settings = SHORT | {"hardware": hardware, "max": {"devices": most}, "islands": 2}
    whole = ec.evolve(TABLES[hardware], workers=1, **settings)
    first = ec.evolve(TABLES[hardware], **settings | {"generations": 2})
    assert whole.front.devices.max() <= most
    assert outcome(ec.resume(first.folder, generations=3, progress=False).folder) == outcome(whole.folder)
    again = ec.evolve(
        TABLES[hardware],
        hardware=hardware,
        start_from=runs[hardware].best,
        **SHORT | {"generations": 2, "refine_steps": 1},
    )
    assert again.metrics["fitness"] >= runs[hardware].metrics["fitness"] - 1e-3


@pytest.mark.xdist_group("ray")
def test_ray_gives_the_same_designs():
    from runs.workers.ray_session import local_ray

    with local_ray(2):
        for hardware, table in TABLES.items():
            on_ray, on_threads = (ec.evolve(table, hardware=hardware, ray=ray, **SHORT) for ray in ("auto", None))
            assert outcome(on_ray.folder) == outcome(on_threads.folder)


def test_an_ngspice_transient_with_real_capacitors_agrees_within_the_step_error(runs):
    result = runs["recurrent"]
    filtered = [own for own, filters in zip(result.designs, result.front.filters, strict=True) if filters]
    reports = pd.DataFrame(own.verify(TABLES["recurrent"], rows=6) for own in (result.best, *filtered[:2]))
    assert "C1 held 0" in result.best.export("spice")
    assert 1e-4 < reports.step_error_v.max() < 0.1  # a design whose outputs saturate has none
    np.testing.assert_allclose(reports.max_deviation_v, reports.step_error_v, atol=1e-3)


def test_series_come_as_wide_tables_ucr_files_or_arrays(capsys):
    wide = series_table().filter(regex="strain|label").rename(columns=lambda name: name.removeprefix("strain_"))
    wide["label"] = wide.label.map({"early": 1, "late": 2, "none": 3})
    values = wide.drop(columns="label").to_numpy()
    wide.set_index("label").to_csv("Bump_TRAIN.tsv", sep="\t", header=False)
    wide.rename(columns=str.upper).to_csv("wide.csv", sep=";", index=False)
    sources = [("wide.csv", None), ("Bump_TRAIN.tsv", None), (values[:, None], wide.label), (values, wide.label)]
    results = [ec.evolve(*source, hardware="recurrent", **SHORT | {"generations": 1}) for source in sources]
    for result, (data, _) in zip(results, sources, strict=True):
        assert str(result.best) == str(results[0].best).replace("signal", result.best.blueprint.inputs[0].column)
        assert (result.best.predict(data) == results[0].best.predict(values[:, None])).all()
    classifier = ec.CircuitClassifier("recurrent", generations=1, population=8).fit(values, wide.label)
    assert classifier.score(values, wide.label) > 0.6
    assert main(["evaluate", str(results[1].folder), "Bump_TRAIN.tsv"]) == 0
    assert "per step" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda table: table.assign(hum_t23=table.hum_t23.mask(table.index == 4)),
            "'hum_t23', row 4: the series is ragged",
        ),
        (lambda table: table.sort_index(axis=1), "out of order.*'hum_t10' comes after 'hum_t1'"),
        (lambda table: table.drop(columns="hum_t5"), "has a gap"),
        (lambda table: table.drop(columns="hum_t23"), "same number of steps"),
        (lambda table: sensor_table(), "columns called t0"),
    ],
)
def test_broken_series_are_refused_with_the_cause(damage, message):
    with pytest.raises(ec.InputError, match=message):
        ec.evolve(
            damage(series_table()),
            target=damage(series_table()).filter(regex="label|state").columns[0],
            hardware="recurrent",
            **SHORT,
        )


def test_a_design_refuses_series_of_another_length(runs):
    for steps, message in ((30, "go on to"), (20, "lacks the column")):
        with pytest.raises(ec.InputError, match=message):
            runs["recurrent"].best.predict(series_table(steps=steps))


@pytest.mark.parametrize("period", [1e-6, 0.05])
def test_filters_are_printable_at_any_sample_period_and_the_run_says_when_they_fall_short(period, caplog):
    result = ec.evolve(series_table(), hardware="recurrent", sample_period_s=period, **SHORT)
    filters = [own.filter for design in result.designs for own in design.blueprint.neurons if own.filter]
    assert filters
    assert all(own.r_ohm <= 1e3 and 1e-7 <= own.c_f <= 1e-4 for own in filters)
    assert ("cannot reach" in caplog.text) == (period == 0.05)
    with pytest.raises(ec.InputError, match="cannot reach a sample period of 60 s"):
        ec.evolve(series_table(), hardware="recurrent", sample_period_s=60)


@pytest.mark.parametrize(
    ("hardware", "damage", "message"),
    [
        ("recurrent", lambda record: record.update(steps=99), "99 columns"),
        ("recurrent", lambda record: record["neurons"][0].update(filter={"r_ohm": 5e3, "c_f": 1e-6}), "r_ohm"),
        ("spiking", lambda record: record["generator"].update(leak=-1), "leak"),
        ("spiking", lambda record: record["neurons"][0].update(eta=[1]), "no such entry"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(runs, hardware, damage, message):
    damage(record := runs[hardware].best.to_dict())
    Path("design.json").write_text(json.dumps(record))
    with pytest.raises(ec.InputError, match=message):
        ec.Design.load("design.json")

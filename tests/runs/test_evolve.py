import json
import os
from pathlib import Path

import numpy as np
import pytest

import evocircuit as ec
from runs.workers.pool import usable_cpus
from tests.support import QUICK, SHARED, checker, needs_shared, outcome, python

THESIS = {"preset": "thesis", "population": 40, "variation": 0, "progress": False}


def test_a_run_writes_its_folder(finished):
    names = {path.name for path in finished.folder.iterdir()}
    assert {"run.json", "best.json", "designs", "split.csv", "result.json", "front.csv", "history.csv"} <= names
    history, metrics = finished.history, finished.metrics
    assert history.generation.tolist() == [1, 2, 3, 4, 5, 6]
    assert history.evaluations.tolist() == [12, 24, 36, 48, 60, 72]
    assert history.seconds.is_monotonic_increasing
    assert [metrics[split]["rows"] for split in ("train", "valid", "test")] == [144, 48, 48]
    low, high = metrics["test"]["accuracy_ci95"]
    assert metrics["test"]["majority_baseline"] == pytest.approx(1 / 3)
    assert 0.6 < low < metrics["test"]["accuracy"] < high
    assert metrics["stopped"] == "generations"
    assert "accuracy" in json.loads((finished.folder / "run.json").read_text())["settings"]["fitness"]


def test_the_front_is_a_pareto_front_that_holds_the_best_design(finished, table):
    front = finished.front
    objectives = np.column_stack([-front.accuracy, front.area_mm2, front.power_uw])
    assert len(front) > 2
    assert (objectives[:, None] <= objectives).all(axis=2).sum() == len(front)
    assert front.fitness[front.best].item() == front.fitness.max()
    assert (finished.folder / front.design[front.best].item()).read_bytes() == (
        finished.folder / "best.json"
    ).read_bytes()
    for design, area in zip(finished.designs, front.area_mm2, strict=True):
        assert design.evaluate(table, copies=1)["area_mm2"] == area


def test_test_rows_have_no_bearing_on_any_design(table):
    table["split"] = np.resize(["train", "train", "train", "valid", "test"], len(table))
    spoiled, test = table.copy(), table.split == "test"
    spoiled.loc[test, ["humidity", "warmth", "colour", "state"]] = [1e4, np.nan, "blue", "wet"]
    one, two = (ec.evolve(own, **QUICK) for own in (table, spoiled))
    assert [design.to_dict() for design in one.designs] == [design.to_dict() for design in two.designs]
    assert one.best == two.best
    assert one.metrics["test"] != two.metrics["test"]


def test_threads_and_hash_seeds_change_nothing_and_the_seed_does(finished, table):
    assert outcome(ec.evolve(table, workers=1, **QUICK).folder) == outcome(finished.folder)
    assert outcome(ec.evolve(table, seed=1, **QUICK).folder) != outcome(finished.folder)
    table.to_csv("data.csv", index=False)
    for hash_seed in "12":
        code = f"import evocircuit as ec; ec.evolve('data.csv', out='{hash_seed}', workers=3, **{QUICK})"
        python(code, env={**os.environ, "PYTHONHASHSEED": hash_seed})
        assert outcome(hash_seed) == outcome(finished.folder)


@pytest.mark.parametrize("settings", [QUICK, THESIS | {"generations": 30}])
@pytest.mark.parametrize(
    "budgets", [{"area_mm2": 90.9}, {"power_uw": 3}, {"load": 0.01, "negations": 0}, {"area_mm2": 90.45}]
)
def test_no_design_exceeds_a_budget(table, budgets, settings):
    result = ec.evolve(table, max=budgets, **settings)
    for term, most in budgets.items():
        assert result.front[term].max() <= most
        assert result.metrics[term] <= most


@pytest.mark.parametrize(("budget", "least"), [({"area_mm2": 90}, "90.45"), ({"power_uw": 0.01}, r"0\.09")])
def test_an_impossible_budget_is_refused_at_once_with_the_least_value(table, budget, least):
    with pytest.raises(ec.InputError, match=f"least possible is {least}"):
        ec.evolve(table, max=budget, out="run")
    assert not Path("run").exists()


def test_a_users_term_steers_the_search(table):
    @ec.term
    def wet_recall(m):
        return m.recall[:, 2]

    result = ec.evolve(table, fitness=wet_recall - 0.01 * ec.terms.area_mm2, **THESIS | {"generations": 20})
    assert result.best.evaluate(table)["recall"] == {"damp": 0, "dry": 0, "wet": 1}
    assert result.settings["fitness"] == "wet_recall - 0.01*area_mm2"
    assert "wet_recall" in result.front


def test_a_term_that_raises_shows_its_traceback_and_frees_the_folder(table):
    def broken(m):
        return 1 / 0

    with pytest.raises(ec.TermError, match="'broken' raised ZeroDivisionError") as failure:
        ec.evolve(table, fitness=broken, out="run", **QUICK)
    assert failure.value.__cause__.__traceback__.tb_next.tb_frame.f_code.co_name == "broken"
    assert ec.evolve(table, out="run", **QUICK).metrics["generations"] == 6


def test_a_constant_fitness_ends_by_itself_with_a_design(table):
    result = ec.evolve(table, fitness="1", **THESIS)
    assert (result.metrics["stopped"], result.metrics["generations"]) == ("patience", 110)
    assert len(result.best.predict(table)) == len(table)


def test_a_time_limit_ends_the_run(table):
    result = ec.evolve(table, time=0.3, patience=1, horizon=1, **THESIS)
    assert result.metrics["stopped"] == "time"
    assert result.metrics["seconds"] >= 0.3


def test_a_used_folder_is_refused_and_untouched(finished, table):
    Path("notes").mkdir()
    Path("notes/data.npz").write_text("mine")
    for folder, message in ((finished.folder, "already holds a run"), (Path("notes"), "not empty")):
        before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
        with pytest.raises(ec.InputError, match=message):
            ec.evolve(table, out=folder, **QUICK)
        assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before


def test_keywords_override_a_config_file(table):
    Path("run.toml").write_text("variation = 0.1\ngenerations = 2\n[max]\narea_mm2 = 200\n", encoding="utf-8-sig")
    settings = ec.evolve(table, config="run.toml", max={"power_uw": 50, "load": np.inf}, **QUICK).settings
    assert (settings["variation"], settings["generations"]) == (0.1, 6)
    assert settings["max"] == {"area_mm2": 200, "power_uw": 50}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"populaton": 5}, "'populaton'. Did you mean 'population'"),
        ({"variation": 5}, "variation = 5"),
        ({"preset": "theses"}, "Did you mean 'thesis'"),
        ({"max": {"area": 100}}, "Did you mean 'area_mm2'"),
        ({"max": {"area_mm2": np.nan}}, "max.area_mm2"),
        ({"population": 6, "islands": 4}, "too small"),
        ({"circuit_area_mm2": {"tanh": 3}}, "Did you mean 'ptanh'"),
        ({"config": "absent.toml"}, "Cannot read"),
    ],
)
def test_a_bad_setting_is_named_before_the_search(table, settings, message):
    with pytest.raises(ec.InputError, match=message):
        ec.evolve(table, **settings)
    assert not Path("results").exists()


def test_the_default_number_of_workers_follows_slurm_and_affinity(monkeypatch):
    code = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
    assert python(code + "from runs.workers.pool import usable_cpus; print(usable_cpus())").stdout == "1\n"
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert usable_cpus() == 1


def test_idle_workers_are_reported(table, caplog):
    ec.evolve(table, workers=5, islands=2, **QUICK)
    assert "3 of 5 workers would sit idle" in caplog.text


def test_a_users_module_that_hides_ours_is_named():
    Path("fitness.py").touch()
    assert "fitness.py hides evocircuit's own package" in python("import evocircuit").stderr


@needs_shared
@pytest.mark.parametrize("preset", ["default", "thesis"])
@pytest.mark.parametrize(
    "name", ["tabular/cardiotocography.csv", "tabular/ecoli.csv", "eons/magic.csv.gz", "eons/satellite.csv"]
)
def test_the_independent_checker_accepts_the_front_and_finds_our_figures(name, preset):
    data = SHARED / "data" / name
    result = ec.evolve(data, preset=preset, generations=8, population=16, progress=False)
    for path in [result.folder / "best.json", *sorted(result.folder.glob("designs/*"))[::4]]:
        theirs, ours = checker().check(path, data), ec.Design.load(path).evaluate(data, variation=0)
        assert theirs["broken_rules"] == []
        assert theirs["accuracy"] == pytest.approx(ours["accuracy"], abs=1e-3)
        assert theirs["area_mm2"] == pytest.approx(ours["area_mm2"])
        assert theirs["power_w"] * 1e6 == pytest.approx(ours["power_uw"], rel=0.05)
    varied = checker().check(result.folder / "best.json", data, variation=0.05)
    assert varied["accuracy"] == pytest.approx(result.metrics["test"]["accuracy"], abs=0.015)

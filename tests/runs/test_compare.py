import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evocircuit as ec
from evocircuit.cli import main
from runs.comparing.statistics import holm, paired_summary
from tests.support import QUICK, command, outcome, wait_for

SHORT = QUICK | {"generations": 3, "population": 8}
FITNESS = {"plain": "accuracy", "small": "accuracy - 0.002*area_mm2"}


def figures(comparison):
    return comparison.runs.drop(columns="seconds").to_csv()


def test_each_run_is_the_one_that_evolve_gives(table):
    comparison = ec.compare(table, FITNESS, seeds=2, **SHORT)
    runs = pd.read_csv(comparison.folder / "runs.csv")
    assert runs[["fitness", "seed"]].to_numpy().tolist() == [["plain", 0], ["plain", 1], ["small", 0], ["small", 1]]
    alone = ec.evolve(table, fitness=FITNESS["small"], seed=1, **SHORT)
    assert outcome(comparison.result("small", 1).folder) == outcome(alone.folder)
    assert (runs.test_accuracy[3], runs.area_mm2[3]) == pytest.approx(
        (alone.metrics["test"]["accuracy"], alone.metrics["area_mm2"])
    )


@pytest.mark.parametrize("hardware", ["printed", "mrdanna"])
def test_a_seed_gives_every_fitness_the_same_split_and_start(table, hardware):
    quick = {"refine_steps": 30} if hardware == "printed" else {"anneal_moves": 10}
    fitness = ["accuracy", "balanced_accuracy - 0.01*synapses"]
    comparison = ec.compare(table, fitness, seeds=2, hardware=hardware, generations=1, report=False, **quick)

    def start(variant, seed):
        result = comparison.result(variant, seed)
        return (result.folder / "split.csv").read_text(), [str(own) for own in result.population().design]

    assert start(fitness[0], 0) == start(fitness[1], 0)
    assert all(one != two for one, two in zip(start(fitness[0], 0), start(fitness[0], 1), strict=True))


def test_adding_seeds_and_variants_repeats_nothing(table):
    first = ec.compare(table, {"plain": "accuracy"}, seeds=1, out="out", **SHORT)
    written = {path: path.stat().st_mtime_ns for path in first.result("plain", 0).folder.rglob("*")}
    grown = ec.compare(table, FITNESS, seeds=2, out="out", **SHORT)
    assert {path: path.stat().st_mtime_ns for path in written} == written
    assert figures(grown) == figures(ec.compare(table, FITNESS, seeds=2, workers=1, **SHORT))


def test_a_folder_is_not_mixed_with_other_data_or_settings(table):
    ec.compare(table, seeds=1, out="out", **SHORT)
    with pytest.raises(ec.InputError, match="other data"):
        ec.compare(table[1:], seeds=2, out="out", **SHORT)
    with pytest.raises(ec.InputError, match="another 'variation'"):
        ec.compare(table, seeds=2, out="out", variation=0.1, **SHORT)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_comparison_resumes_to_the_same_end(table, stop, capsys):
    table.to_csv("data.csv", index=False)
    options = ["compare", "data.csv", "--fitness", "A", "--fitness", "AS", "--seeds", "2", "--generations", "40"]
    options += ["--population", "8", "--set", "refine_steps=60", "--checkpoint-every", "0", "--quiet", "--out"]
    with subprocess.Popen(command(*options, "broken")) as process:
        wait_for(lambda: any(Path("broken").glob("*/seed-1/checkpoint-*.npz")))
        process.send_signal(stop)
    assert len(ec.Comparison("broken").runs) < 4
    assert main([*options, "broken"]) == main([*options, "whole"]) == main(["show", "whole"]) == 0
    assert figures(ec.Comparison("broken")) == figures(ec.Comparison("whole"))
    assert capsys.readouterr().out.count("p_holm") == 3


@pytest.mark.xdist_group("ray")
def test_ray_gives_the_same_comparison_with_a_users_term(table):
    fitness = {"fair": ec.term(lambda m: m.recall.min(axis=1), "fair") - 1e-4 * ec.terms.area_mm2, "A": "A"}
    on_ray, on_threads = (ec.compare(table, fitness, seeds=2, ray=ray, **SHORT) for ray in ("local", None))
    assert figures(on_ray) == figures(on_threads)


def test_weights_settings_and_budgets_can_be_swept(table):
    sweep = {"weight": [0.0001, 0.01], "max.power_uw": [50], "variation": np.array([0, 0.1])}
    comparison = ec.compare(table, "accuracy - weight*area_mm2", sweep=sweep, seeds=1, **SHORT)
    assert len(comparison.runs) == 4
    for row in comparison.runs.itertuples():
        settings = comparison.result(row.variant, 0).settings
        assert (settings["fitness"], settings["variation"]) == (f"accuracy - {row.weight}*area_mm2", row.variation)
        assert row.power_uw <= 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fitness": ["A", "acuracy"]}, "Did you mean 'accuracy'"),
        ({"fitness": ["A", "A"]}, "names differ"),
        ({"sweep": {"variaton": [0, 0.1]}}, "Did you mean 'variation'"),
        ({"sweep": {"max.area_mm2": [200, 10]}}, "least possible"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": 10**9}, "at most"),
    ],
)
def test_a_mistake_in_any_variant_is_refused_before_the_first_run(table, arguments, message):
    with pytest.raises(ec.InputError, match=message):
        ec.compare(table, **SHORT | arguments)
    assert not Path("results").exists()


def test_the_summary_is_a_paired_t_test_with_holms_correction():
    rng = np.random.default_rng(0)
    by_seed = rng.normal(0, 10, 8)
    values = {name: by_seed + shift + rng.normal(0, 0.3, 8) for name, shift in {"a": 0, "b": 1, "c": 0.1}.items()}
    runs = pd.DataFrame(values).rename_axis("seed").reset_index().melt("seed", var_name="variant", value_name="x")
    summary = paired_summary(runs.sample(frac=1, random_state=0), ["x"], "a").loc["x"]
    for name in "bc":
        test = stats.ttest_rel(values[name], values["a"])
        assert list(summary.loc[name, ["p", "ci_low", "ci_high"]]) == pytest.approx(
            [test.pvalue, *test.confidence_interval()]
        )
    assert list(summary.p_holm[["b", "c"]]) == pytest.approx([2 * summary.p["b"], summary.p["c"]])
    assert list(holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9]))) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


def test_a_file_is_read_once_for_all_runs_and_again_for_other_text_columns(table):
    table = table.assign(colour=(table.colour == "red").map({True: "01", False: "02"}))
    reader, writer = os.pipe()
    with os.fdopen(writer, "w") as pipe:
        table.to_csv(pipe, index=False)
    with os.fdopen(reader):
        piped = ec.compare(f"/dev/fd/{reader}", seeds=2, **QUICK)
    table.to_csv("data.csv", index=False)
    swept = ec.compare("data.csv", sweep={"text_columns": [[], "colour"]}, seeds=2, **QUICK)
    assert outcome(piped.result("default", 1).folder) == outcome(swept.result("text_columns=[]", 1).folder)
    assert swept.result("text_columns=colour", 1).best.blueprint.categories == {"colour": ["01", "02"]}

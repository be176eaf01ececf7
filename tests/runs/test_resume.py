import errno
import gc
import random
import shutil
import signal
import subprocess
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import evocircuit as ec
from runs.files import read_arrays, write_arrays
from runs.folder import sole_writer
from tests.support import QUICK, checkpointed, command, outcome, python, wait_for

THESIS = {"preset": "thesis", "population": 60, "islands": 3, "progress": False}


def newest(folder):
    return max(Path(folder).glob("checkpoint-*.npz"))


@pytest.mark.parametrize("given_settings", [QUICK, THESIS])
def test_a_run_extended_in_stages_and_moved_is_the_unbroken_run(table, given_settings):
    whole = ec.evolve(table, **given_settings | {"generations": 32})
    ec.evolve(table, out="at1", **given_settings | {"generations": 1})
    for before, after in ((1, 10), (10, 13), (13, 20), (20, 32)):
        shutil.move(f"at{before}", f"at{after}")
        ec.resume(f"at{after}", generations=after, workers=1 + after % 3, progress=False)
    assert outcome("at32") == outcome(whole.folder)
    assert outcome(ec.resume("at32").folder) == outcome(whole.folder)


def test_a_driver_killed_at_20_random_moments_ends_with_the_same_designs(table):
    table.to_csv("data.csv", index=False)
    options = ["--generations", 300, "--population", 12, "--set", "refine_steps=60", "--checkpoint-every", 0]
    subprocess.run(command("run", "data.csv", "--out", "whole", *options), check=True, capture_output=True)
    pace, moments = ec.Result("whole").metrics["seconds"] / 300, random.Random(0)
    for kill in range(20):
        arguments = ["resume", "killed"] if kill else ["run", "data.csv", "--out", "killed", *options]
        start = checkpointed("killed")
        with subprocess.Popen(command(*arguments), stderr=subprocess.DEVNULL) as driver:
            wait_for(
                lambda start=start, kill=kill: (
                    checkpointed("killed") > start if kill else Path("killed/run.json").exists()
                )
            )
            time.sleep(moments.uniform(0, 5 * pace))
            driver.kill()
        assert driver.returncode == -signal.SIGKILL
    assert 0 < checkpointed("killed") < 300
    assert outcome(ec.resume("killed", progress=False).folder) == outcome("whole")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_checkpoint_and_the_best_design_so_far(table, number):
    table.to_csv("data.csv", index=False)
    arguments = command(
        "run", "data.csv", "--out", "run", "--time", 300, "--population", 12, "--set", "refine_steps=60"
    )
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as driver:
        wait_for(lambda: checkpointed("run"))
        time.sleep(0.5)
        driver.send_signal(number)
        assert "evocircuit resume run" in driver.communicate()[1]
    assert driver.returncode == 128 + number
    metrics = ec.Result("run").metrics
    assert (metrics["stopped"], metrics["generations"]) == ("interrupted", checkpointed("run"))
    assert metrics["generations"] > 1
    total = metrics["generations"] + 3
    whole = ec.evolve(table, **QUICK | {"generations": total})
    assert outcome(ec.resume("run", generations=total, progress=False).folder) == outcome(whole.folder)


@pytest.mark.parametrize(
    "damage", [lambda raw: b"", lambda raw: raw[:-500], lambda raw: raw[:3000] + b"?!" + raw[3002:]]
)
def test_a_damaged_checkpoint_falls_back_to_the_one_before(finished, damage, caplog):
    shutil.copytree(finished.folder, "run")
    newest("run").write_bytes(damage(newest("run").read_bytes()))
    assert outcome(ec.resume("run", progress=False).folder) == outcome(finished.folder)
    assert "checkpoint-000000006.npz is damaged, so the run falls back" in caplog.text


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_a_checkpoint_with_wrong_arrays_is_refused_or_harmless(finished, data):
    shutil.rmtree("run", ignore_errors=True)
    shutil.copytree(finished.folder, "run")
    min(Path("run").glob("checkpoint-*.npz")).unlink()
    arrays = read_arrays(newest("run"))
    name = data.draw(st.sampled_from(sorted(arrays)))
    spoil = data.draw(
        st.sampled_from([lambda a: a * 0 - 1, lambda a: a.ravel()[1:], lambda a: a + 10**6, lambda a: a.astype(str)])
    )
    write_arrays(newest("run"), arrays | {name: spoil(arrays[name])})
    try:
        result = ec.resume("run", generations=7, progress=False)
    except ec.InputError:
        return
    assert result.metrics["generations"] == 7


def test_a_full_disk_in_mid_save_loses_no_checkpoint(finished, monkeypatch, table):
    def full(file, **_):
        file.write(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    shutil.copytree(finished.folder, "run")
    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", full)
        with pytest.raises(OSError, match="No space"):
            ec.resume("run", generations=9, progress=False)
    assert checkpointed("run") == 6
    assert outcome(ec.resume("run", progress=False).folder) == outcome(
        ec.evolve(table, **QUICK | {"generations": 9}).folder
    )


def test_a_folder_has_one_writer_at_a_time(finished):
    shutil.copytree(finished.folder, "run")
    with sole_writer(Path("run")):
        assert "Another process is running" in python("import evocircuit as ec; ec.resume('run')").stderr


def test_only_limits_and_workers_may_change(finished):
    shutil.copytree(finished.folder, "run")
    for change in ({"variation": 0.1}, {"fitness": "accuracy"}, {"islands": 2}):
        with pytest.raises(ec.InputError, match=f"'{next(iter(change))}' cannot change"):
            ec.resume("run", **change)
    with pytest.raises(ec.InputError, match="already at generation 6"):
        ec.resume("run", generations=3)
    metrics = ec.resume("run", time=0.2, seed=0, progress=False).metrics
    assert metrics["generations"] > 6
    assert metrics["seconds"] >= finished.metrics["seconds"] + 0.199


def test_a_run_with_a_users_term_opens_without_it_and_says_how_to_resume(table):
    @ec.term
    def worst_recall(m):
        return m.recall.min(axis=1)

    fitness = worst_recall - 1e-4 * ec.terms.area_mm2
    ec.evolve(table, fitness=fitness, out="run", **QUICK | {"generations": 2})
    assert "worst_recall" in str(ec.Result("run"))
    assert len(ec.Result("run").population()) == 12
    with pytest.raises(ec.InputError, match=r"ec.resume\('run', terms=\[worst_recall\]\)"):
        ec.resume("run")
    ec.resume("run", generations=4, terms=[worst_recall], progress=False)
    resumed = ec.resume("run", generations=6, fitness=fitness, progress=False)
    assert outcome(resumed.folder) == outcome(ec.evolve(table, fitness=fitness, **QUICK).folder)


def test_memory_and_checkpoints_stay_flat_over_thousands_of_generations(table):
    held = []

    def watch(m):
        watch.calls += 1
        if watch.calls % 500 == 0:
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
        return m.accuracy

    watch.calls = 0
    small = THESIS | {"islands": 1, "variation": 0, "max_hidden": 8}
    ec.evolve(table, fitness=watch, generations=500, out="run", **small)
    early = newest("run").stat().st_size
    tracemalloc.start()
    try:
        ec.resume("run", terms=[watch], generations=3000, progress=False)
    finally:
        tracemalloc.stop()
    assert newest("run").stat().st_size < 1.5 * early
    assert held[-1] < held[1] + 500_000
    assert len(list(Path("run").glob("checkpoint-*"))) == 2


def test_the_population_can_be_read(finished, table):
    population = finished.population()
    assert population.island.value_counts().tolist() == [4, 4, 4]
    assert population.fitness.max() == pytest.approx(finished.history.fitness.iloc[-1])
    assert [
        design.evaluate(table, copies=1)["area_mm2"] for design in population.design
    ] == population.area_mm2.tolist()


@pytest.mark.parametrize("source", [lambda run: run, lambda run: run.folder / "best.json", lambda run: run.designs])
def test_a_new_run_starts_from_another_and_keeps_its_split(finished, table, source):
    result = ec.evolve(table, start_from=source(finished), fitness="accuracy", seed=5, **THESIS | {"generations": 1})
    assert result.metrics["train"]["accuracy"] > 0.8  # the thesis's own start is right a third of the time
    assert (result.folder / "split.csv").read_bytes() == (finished.folder / "split.csv").read_bytes()


def test_founders_keep_their_scaling_on_other_data_and_other_columns_are_refused(finished, table, caplog):
    finished.best.save("alone.json")
    other = table.iloc[::2, ::-1].assign(humidity=lambda rows: rows.humidity.where(rows.index != 0, -500))
    for source in (finished, "alone.json"):
        result = ec.evolve(other, "state", start_from=source, fitness="accuracy", **THESIS | {"generations": 1})
        assert result.metrics["train"]["accuracy"] > 0.8
        with pytest.raises(ec.InputError, match="'humidity'"):
            ec.evolve(table.drop(columns="humidity"), start_from=source)
    assert "only if the founders were not trained" in caplog.text

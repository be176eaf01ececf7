import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import evocircuit as ec
from evocircuit.cli import main
from tests.support import sensor_table

SHORT = {"epochs": 400, "penalty_weights": [0.0005, 0.004]}


def tasks():
    wide = sensor_table(seed=1).assign(draught=np.random.default_rng(0).normal(size=240))
    narrow = sensor_table(seed=2).query("state != 'damp'")[["humidity", "state"]]
    return {"plain": sensor_table(), "wide": wide, "../narrow": narrow}


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return ec.split(tasks(), target="state", out=tmp_path_factory.mktemp("split"), **SHORT)


def siemens(record):
    found = Counter()
    for neuron in record["neurons"]:
        resistors = {"0 V": neuron["ground_ohm"], "1 V": neuron["bias_ohm"]}
        resistors |= {edge["source"]: edge["ohm"] for edge in neuron["edges"]}
        found.update({(neuron["name"], source): 1 / ohm for source, ohm in resistors.items() if ohm})
    return found


def check_task(split, name):
    """A design is the mask plus its reprints, with the spare inputs grounded, and both parts can be printed."""
    mask = json.loads(split.mask.read_bytes())
    reprints = split.reprints(name)
    design = split.result(name).best.to_dict()
    inputs = len(json.loads((split.result(name).folder / "run.json").read_bytes())["encoding"])
    assert all(1e5 <= ohm <= 1e7 for ohm in (*reprints.reprint_ohm, *(1 / own for own in siemens(mask).values())))
    total, built = Counter(), {own["name"]: own for own in design["neurons"]}
    for (neuron, source), own in (
        siemens(mask) + Counter({(row.neuron, row.source): 1 / row.reprint_ohm for row in reprints.itertuples()})
    ).items():
        if neuron in built:
            total[neuron, "0 V" if source[0] == "x" and int(source[1:]) >= inputs else source] += own
    assert siemens(design) == pytest.approx(total, rel=1e-5)
    assert all(built[own["name"]]["q"] == own["q"] for own in mask["neurons"] if own["name"] in built)
    return (1e6 / reprints.reprint_ohm).sum()


def test_each_design_is_the_mask_plus_its_reprints(split):
    assert split.tasks == ["_narrow", "plain", "wide"]
    ink = sum(check_task(split, name) for name in split.tasks)
    assert ink == pytest.approx(split.front.query("chosen").reprint_us.item(), rel=1e-4)


def test_a_heavier_penalty_needs_less_ink_and_the_tasks_still_work(split):
    front = split.front
    assert list(front.reprint_share) == sorted(front.reprint_share, reverse=True)
    assert front.mask_us[0] == 0
    assert front.reprint_share.iloc[-1] < 0.3
    accuracy = np.mean([split.result(name).metrics["test"]["accuracy"] for name in split.tasks])
    assert accuracy == pytest.approx(front.query("chosen").test_accuracy.item(), abs=0.01)
    assert accuracy > 0.8


def test_a_new_task_is_fitted_to_an_existing_mask(split, capsys):
    sensor_table(seed=3)[["warmth", "humidity", "state"]].to_csv("new.csv", index=False)
    assert main(["split", "new.csv", "--mask", str(split.folder), "--epochs", "400", "--out", "new"]) == 0
    assert main(["show", "new"]) == 0
    assert capsys.readouterr().out.count("reprint_share") == 2
    new = ec.SplitResult("new")
    assert new.mask.read_bytes() == split.mask.read_bytes()
    check_task(new, "new")
    assert new.result("new").metrics["test"]["accuracy"] > 0.8


def test_a_tasks_folder_is_a_run_that_reports_and_exports_but_does_not_resume(split, table):
    result = split.result("plain")
    assert "Pareto front" in result.report().read_text("utf-8")
    assert result.best.verify(table)["max_deviation_v"] < 1e-3
    with pytest.raises(ec.InputError, match="belongs to a mask"):
        ec.resume(result.folder)


def test_what_does_not_fit_is_refused(split, table):
    large = pd.concat([table, table.iloc[:, :2].add_suffix("2") + 1], axis=1)
    for arguments, message in [
        ({"tasks": {"large": large}, "mask": split.mask, "target": "state"}, "the mask has 5 and 3"),
        ({"tasks": [table], "mask": split.result("plain").folder / "best.json"}, "mask entry"),
        ({"tasks": [table], "mask": split.mask, "min_ohm": 2e5}, "its own process"),
        ({"tasks": {"a": table, "A": table}}, "names differ"),
        ({"tasks": {"flat": table.assign(state="dry")}}, "flat: .*single class"),
        ({"tasks": [table], "population": 5}, "Unknown setting of `split`"),
    ]:
        with pytest.raises(ec.InputError, match=message):
            ec.split(**arguments)

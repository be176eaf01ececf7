"""What was stored in each format still opens, whole. The files in fixtures/ are never rewritten."""

import shutil

import pytest

import evocircuit as ec
from hardware.design import family_names
from tests.support import FIXTURES, sensor_table
from tests.timed import series_table


@pytest.mark.parametrize("hardware", family_names())
def test_a_stored_run_gives_its_figures_reports_and_resumes(hardware):
    result = ec.Result(shutil.copytree(FIXTURES / hardware, "run"))
    table = series_table(60, 8) if hardware == "recurrent" else sensor_table(60)
    stored, rows = result.metrics, (result.folder / "split.csv").read_text().splitlines()[1:]
    found = result.best.evaluate(table.assign(split=[row.partition(",")[2] for row in rows]))
    assert found["accuracy"] == pytest.approx(stored["test"]["accuracy"], abs=0.03)
    assert (found["neurons"], found["synapses"]) == (stored["neurons"], stored["synapses"])
    assert len(result.designs) == len(result.front) > 0
    assert len(result.population()) == result.settings["population"]
    assert result.report().stat().st_size > 0
    assert list(ec.resume("run", generations=3, progress=False).history.generation) == [1, 2, 3]


def test_a_stored_comparison_and_a_stored_mask_open():
    comparison = ec.Comparison(FIXTURES / "comparison")
    assert list(comparison.summary().loc["test_accuracy", "runs"]) == [1]
    fitted = ec.split({"new": sensor_table(60)}, mask=FIXTURES / "mask.json", epochs=5)
    assert fitted.mask.read_bytes() == (FIXTURES / "mask.json").read_bytes()

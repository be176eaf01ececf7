import hypothesis
import pytest

import evocircuit as ec
from tests.support import HOSTILE, QUICK, SPIKING, sensor_table

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table():
    return sensor_table()


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A finished run that no test changes."""
    return ec.evolve(sensor_table(), out=tmp_path_factory.mktemp("finished") / "run", **QUICK)


@pytest.fixture(scope="session")
def spiking(tmp_path_factory):
    """The same for mrDANNA."""
    return ec.evolve(sensor_table(), out=tmp_path_factory.mktemp("spiking") / "run", **SPIKING)


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """By hardware, a run with its report, and its table, whose names try to be markup, formulas and commands."""
    table = sensor_table()
    table["state"] = table.state.map(dict(zip(["dry", "damp", "wet"], HOSTILE["classes"], strict=True)))
    table.columns = HOSTILE["columns"]
    return {
        name: (ec.evolve(table, out=tmp_path_factory.mktemp(name), **settings | {"report": True}), table)
        for name, settings in {"printed": QUICK, "mrdanna": SPIKING}.items()
    }

import hypothesis
import pytest

import evocircuit as ec
from tests.support import QUICK, sensor_table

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

import os
import shutil
import subprocess
import sys

from tests.support import ROOT, python

USE = """
import numpy as np
from fitness.pareto import _sweep, non_dominated
print(non_dominated(np.array([[1., 2, 3], [3, 1, 2]])), sum(_sweep.stats.cache_hits.values()))
"""


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    done = python(USE, env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")})
    assert done.stdout == "[0 1] 0\n", done.stderr


def test_of_jobs_that_start_together_one_compiles_and_the_others_load(tmp_path):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    start = [sys.executable, "-c", USE]
    jobs = [subprocess.Popen(start, env=environment, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert sorted(job.communicate()[0] for job in jobs) == ["[0 1] 0\n", "[0 1] 1\n", "[0 1] 1\n"]


def test_an_edit_to_a_called_function_is_not_hidden_by_the_cache(tmp_path):
    shutil.copytree(ROOT / "hardware", tmp_path / "hardware")
    head = "from hardware.kernels import inline, kernel\n"
    (tmp_path / "hardware/outer.py").write_text(f"{head}from hardware.inner import g\n@kernel\ndef f(): return g()\n")
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for value in (1, 22):
        (tmp_path / "hardware/inner.py").write_text(f"{head}@inline\ndef g(): return {value}\n")
        assert python("from hardware.outer import f; print(f())", env=environment).stdout == f"{value}\n"

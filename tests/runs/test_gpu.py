import numpy as np
import pytest
import torch

import evocircuit as ec
from hardware.design import family_names
from tests.support import FIXTURES, QUICK, outcome

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
SHORT = {"epochs": 200, "population": 4, "progress": False, "report": False}


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"variation": 0, "penalty": "lasso", "activation": "sigmoid", "layers": [4, 3]},
        {"noise": 0.05, "dropout": 0.1, "penalty": "power", "fitness": "balanced_accuracy"},
        {"max": {"area_mm2": 200, "power_uw": 2000}, "learn_components": False},
    ],
    ids=str,
)
def test_a_gpu_trains_as_well_as_the_cpu(table, settings):
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.max_memory_allocated()
    on_cpu, on_gpu = (ec.train(table, device=own, **SHORT | settings).metrics["train"] for own in ("cpu", "cuda"))
    assert torch.cuda.max_memory_allocated() > before
    assert on_gpu["accuracy"] > max(on_cpu["accuracy"] - 0.05, on_gpu["majority_baseline"] + 0.1)


def test_a_resumed_run_on_a_gpu_is_the_unbroken_one(table):
    unbroken, first = (ec.train(table, device="cuda", generations=own, **SHORT) for own in (2, 1))
    assert outcome(ec.resume(first.folder, generations=2, progress=False).folder) == outcome(unbroken.folder)


def test_a_gpu_fine_tunes_an_evolved_design(table):
    evolved = ec.evolve(table, variation=0, **QUICK)
    tuned = ec.train(table, start_from=evolved, variation=0.1, device="cuda", **SHORT)
    assert tuned.best.evaluate(table)["accuracy"] > evolved.best.evaluate(table, variation=0.1)["accuracy"]


def test_a_gpu_designs_a_mask_and_fits_a_task_to_it(table):
    family = ec.split({"one": table}, device="cuda", epochs=200, noise=0.02)
    assert family.front.test_accuracy[0] > 0.7
    assert ec.split({"two": table}, mask=family.mask, device="cuda", epochs=200).front.test_accuracy[0] > 0.7


@pytest.mark.parametrize("hardware", family_names())
def test_a_designs_module_gives_its_outputs_on_a_gpu(hardware):
    design = ec.Design.load(FIXTURES / hardware)
    values = design.rows(split="train").values
    outputs = design.to_torch().cuda()(torch.tensor(values, device="cuda"))
    np.testing.assert_allclose(outputs.numpy(force=True), design.blueprint.scores(values), atol=1e-3)

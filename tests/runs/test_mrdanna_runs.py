import pytest

import evocircuit as ec
from tests.support import SHARED, SPIKING, checker, needs_shared, outcome


def test_a_network_learns_from_numbers_and_text(spiking):
    assert spiking.metrics["test"]["accuracy"] > 0.75
    assert spiking.metrics["energy_nj"] < spiking.metrics["paper_energy_nj"] / 10
    assert list(spiking.front.synapses) == sorted(spiking.front.synapses)


def test_the_papers_algorithm_learns_and_a_cost_on_size_shrinks_its_networks(table):
    runs = ec.compare(
        table, ["A", "AS"], hardware="mrdanna", preset="eons", population=100, generations=300, seeds=3, report=False
    ).runs
    means = runs.groupby("variant")[["train_accuracy", "synapses"]].mean()
    assert means.train_accuracy.min() > 0.7
    assert means.synapses["AS"] < means.synapses["A"]


@pytest.mark.parametrize("budgets", [{"synapses": 9}, {"fan_in": 3, "cycles": 4}, {"energy_nj": 0.3}, {"cores": 8}])
def test_no_design_is_over_a_budget(table, budgets):
    result = ec.evolve(table, max=budgets, **SPIKING)
    assert result.metrics["train"]["accuracy"] > 0.6
    for term, most in budgets.items():
        assert max(result.front[term].max(), result.metrics[term]) <= most


def test_the_named_fitness_functions_are_the_papers(table):
    result = ec.evolve(table, fitness="ASE", **SPIKING)
    front = result.front
    assert list(front.fitness) == pytest.approx(
        list(front.accuracy - 1e-7 * (front.neurons + front.synapses + front.energy_uj)), abs=1e-12
    )
    assert list(front.energy_uj) == pytest.approx(list(front.energy_nj * result.metrics["train"]["rows"] / 1e3))


@pytest.mark.parametrize("preset", ["default", "eons"])
def test_workers_and_resuming_change_nothing(table, preset):
    settings = (
        SPIKING | {"preset": preset, "islands": 2, "generations": 5} | ({"anneal_moves": 0} if preset == "eons" else {})
    )
    whole = ec.evolve(table, workers=1, **settings)
    first = ec.evolve(table, workers=2, **settings | {"generations": 3})
    assert outcome(ec.resume(first.folder, generations=5, progress=False).folder) == outcome(whole.folder)


def test_a_run_can_start_from_a_design(spiking, table):
    result = ec.evolve(table, start_from=spiking.best, **SPIKING | {"generations": 1})
    assert result.metrics["fitness"] >= spiking.metrics["fitness"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"variation": 0.1}, "only for 'printed'"),
        ({"fitness": "area_mm2"}, "Unknown term"),
        ({"max": {"neurons": 2}}, "least possible is 3"),
    ],
)
def test_what_does_not_apply_is_refused(table, settings, message):
    with pytest.raises(ec.InputError, match=message):
        ec.evolve(table, **SPIKING | settings)


@needs_shared
@pytest.mark.parametrize("preset", ["default", "eons"])
def test_the_checker_accepts_the_designs_and_finds_the_same_accuracy(preset):
    data = SHARED / "data/tabular/seeds.csv"
    own = (
        SPIKING
        if preset == "default"
        else {"hardware": "mrdanna", "preset": "eons", "generations": 100, "report": False}
    )
    result = ec.evolve(data, **own)
    for row in result.front.itertuples():
        found = checker().check(result.folder / row.design, data)
        assert found["broken_rules"] == []
        assert (found["accuracy"], found["synapses"], found["neurons"]) == pytest.approx(
            (row.test_accuracy, row.synapses, row.neurons)
        )

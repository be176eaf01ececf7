import pytest
import torch

import evocircuit as ec
from evocircuit.cli import main
from tests.support import QUICK, SHARED, checker, needs_shared, outcome, python, sensor_table

SHORT = {"epochs": 150, "population": 4, "progress": False, "report": False}


def test_the_command_writes_an_ordinary_run_of_layered_circuits(table, capsys):
    table.to_csv("data.csv", index=False)
    options = ["--layers", "4,3", "--epochs", "200", "--penalty-weights", "0", "--population", "4", "--out", "run"]
    assert main(["train", "data.csv", *options, "--variation", "0"]) == 0
    result = ec.Result("run")
    assert result.metrics["test"]["accuracy"] > 0.7
    assert (result.folder / "report.html").exists()
    assert result.best.verify(table)["max_deviation_v"] < 1e-3
    for neuron in result.best.blueprint.neurons:
        assert not (neuron.name in result.best.blueprint.outputs and any(own.source[0] == "x" for own in neuron.edges))
    assert main(["resume", "run", "--generations", "2"]) == 0
    assert "2 generations" in capsys.readouterr().out


@pytest.mark.parametrize(("penalty", "cost"), [("area", "area_mm2"), ("power", "power_uw"), ("lasso", "synapses")])
def test_the_weights_of_a_batch_trade_accuracy_for_their_cost(table, penalty, cost):
    circuits = ec.train(table, penalty=penalty, penalty_weights=[0, 0.7], layers=[5], **SHORT).population()
    assert circuits[cost][1::2].mean() < 0.8 * circuits[cost][::2].mean()


@pytest.mark.parametrize("budget", [{"area_mm2": 160}, {"power_uw": 900}, {"synapses": 9}])
def test_the_augmented_lagrangian_brings_circuits_within_a_budget(table, budget):
    ((term, most),), settings = budget.items(), SHORT | {"penalty_weights": 0, "layers": 5, "epochs": 400}
    assert ec.train(table, **settings | {"epochs": 20}).population()[term].min() > most
    result = ec.train(table, max=budget, **settings)
    assert (result.population()[term] <= most).mean() >= 0.75
    assert result.metrics["train"]["accuracy"] > 0.6


@pytest.mark.parametrize(
    ("aware", "met"),
    [(own, own) for own in ({"variation": 0.15}, {"aging": True}, {"noise": 0.3})]
    + [({"dropout": 0.2}, {"faults": 1})],
)
def test_training_under_a_condition_gives_circuits_that_stand_it(table, aware, met):
    def accuracy(settings):
        circuits = ec.train(table, penalty_weights=0, **SHORT | {"variation": 0, "epochs": 300} | settings).population()
        return sum(own.evaluate(table, **met)["accuracy"] for own in circuits.design)

    assert accuracy(aware) > accuracy({})


def test_component_values_are_learnt_unless_they_are_fixed(table):
    for learn in (True, False):
        neurons = ec.train(table, learn_components=learn, **SHORT | {"epochs": 30}).best.blueprint.neurons
        assert (len({str(own.q) for own in neurons}) > 1) == learn


def test_an_evolved_design_is_fine_tuned_on_its_own_wiring(table):
    evolved = ec.evolve(table, variation=0, **QUICK)
    tuned = ec.train(table, start_from=evolved, variation=0.1, **SHORT)
    assert tuned.best.evaluate(table)["accuracy"] > evolved.best.evaluate(table, variation=0.1)["accuracy"] + 0.01
    assert tuned.metrics["synapses"] <= evolved.metrics["synapses"]


def test_training_is_repeatable_and_can_be_compared_with_evolution():
    sweep, threads = {"preset": ["gradient"]}, torch.get_num_threads()
    comparison = ec.compare(sensor_table(), sweep=sweep, seeds=2, **SHORT | {"epochs": 30})
    alone = ec.train(sensor_table(), seed=1, **SHORT | {"epochs": 30})
    assert outcome(comparison.result("preset=gradient", 1).folder) == outcome(alone.folder)
    assert torch.get_num_threads() == threads


@needs_shared
def test_the_checker_accepts_trained_designs():
    data = SHARED / "data/tabular/seeds.csv"
    result = ec.train(data, variation=0, **SHORT)
    found = checker().check(result.folder / "best.json", data)
    assert (found["broken_rules"], found["accuracy"]) == ([], pytest.approx(result.metrics["test"]["accuracy"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "iris", "--device", "cuda:99"], "no GPU"),
        (["train", "iris", "--hardware", "mrdanna"], "for printed circuits"),
        (["train", "iris", "--layers", "3,many"], "layers"),
        (["run", "iris", "--set", "dropout=0.1"], "only for `train`"),
    ],
)
def test_what_cannot_be_trained_is_refused(arguments, message, capsys):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("command", ["train", "split"])
def test_without_torch_the_message_says_how_to_install_it(command):
    code = f"import sys; sys.modules['torch'] = None; from evocircuit.cli import main; main([{command!r}, 'iris'])"
    assert "pip install torch" in python(code).stderr

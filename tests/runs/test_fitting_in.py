"""scikit-learn, neat-python, callbacks and logging."""

import copy
import logging
import pickle
import runpy
import sys
from pathlib import Path

import neat
import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

import evocircuit as ec
from tests.support import QUICK, ROOT, outcome

SMALL = {"generations": 2, "population": 4, "settings": {"refine_steps": 100, "start_hidden": 1}}
NEAT_CONFIG = ROOT / "examples/neat_population.ini"


@parametrize_with_checks([ec.CircuitClassifier(**SMALL)])
def test_the_classifier_passes_the_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("own", [SMALL, {"hardware": "mrdanna", "generations": 1, "settings": {"anneal_moves": 30}}])
def test_the_classifier_works_in_a_pipeline_and_in_cross_validation(table, own):
    encode = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    scores = cross_val_score(
        make_pipeline(encode, ec.CircuitClassifier(**own)), table.drop(columns="state"), table.state, cv=3
    )
    assert scores.mean() > 0.75
    assert list(Path().iterdir()) == []


def test_the_classifiers_design_keeps_the_names_and_the_budget(table):
    rows, labels = table[["humidity", "warmth"]], table.state.map({"dry": "10", "damp": "9", "wet": "100"})
    classifier = ec.CircuitClassifier(max={"power_uw": 20}, **SMALL).fit(rows, labels)
    assert (classifier.design_.predict(table).astype(str) == classifier.predict(rows)).all()
    assert classifier.score(rows, labels) > 0.8
    assert classifier.metrics_["power_uw"] <= 20


def test_a_neat_config_takes_effect_and_lists_the_rest(table, caplog):
    text = NEAT_CONFIG.read_text().replace("CircuitGenome", "DefaultGenome").replace("\nelitism = 2", "\nelitism = 0")
    steps = "weight_mutate_power = 0.6  # per weight\nweight_min_value = -30\nweight_max_value = 30"
    Path("config").write_text(text.replace("variation = 0.05", steps))
    settings = ec.evolve(table, config="config", preset="thesis", generations=2, report=False).settings
    expected = {
        "population": 150,
        "seed": 1,
        "add_edge": 0.7,
        "toggle": 0.02,
        "species_threshold": 2.5,
        "elites": 1,
        "step": 0.02,
    }
    assert {key: settings[key] for key in expected} == pytest.approx(expected)
    assert all(key in caplog.text for key in ("fitness_threshold", "num_inputs", "min_species_size"))
    assert "pop_size" not in caplog.text
    Path("config").write_text(text.replace("150", "many"))
    with pytest.raises(ec.InputError, match="'pop_size' must be a whole number"):
        ec.evolve(table, config="config")


def test_the_neat_example_evolves_a_circuit(capsys):
    names = runpy.run_path(str(ROOT / "examples/neat_population.py"))
    printed = capsys.readouterr().out
    assert "Running generation 99" in printed
    assert float(printed.rpartition("Test accuracy:")[2]) > 0.7
    genome, config, volts = names["population"].best_genome, names["config"], names["volts"]
    assert ec.Design.load("circuit.json") == genome.design(config)
    assert genome.activate(volts[3], config) == pytest.approx(names["design"].outputs(volts)[3])
    assert genome.distance(pickle.loads(pickle.dumps(copy.deepcopy(genome))), config.genome_config) == 0
    with pytest.raises(ec.InputError, match="Scale them"):
        genome.activate(names["rows"], config)
    config.save("again.ini")
    kinds = ec.CircuitGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
    assert neat.Config(*kinds, "again.ini").genome_config.rates == config.genome_config.rates


@pytest.mark.parametrize(
    ("script", "arguments", "runs"), [("own_term", [], 6), ("paper_experiment", ["iris", "2", "20"], 8)]
)
def test_the_comparing_examples_run(script, arguments, runs, monkeypatch):
    monkeypatch.setattr(sys, "argv", [script, *arguments])
    comparison = runpy.run_path(str(ROOT / f"examples/{script}.py"))["comparison"]
    assert len(comparison.runs) == runs
    assert comparison.runs.test_accuracy.mean() > 0.6


def test_a_callback_sees_each_generation_and_can_stop_the_run(table):
    seen = []
    result = ec.evolve(
        table, callbacks=[seen.append, lambda row: row["generation"] == 7], **QUICK | {"generations": 12}
    )
    assert [row["generation"] for row in seen] == list(range(1, 8))
    assert np.allclose([row["fitness"] for row in seen], result.history.fitness)
    assert (result.metrics["stopped"], result.metrics["generations"]) == ("callback", 7)
    assert outcome(ec.resume(result.folder).folder) == outcome(ec.evolve(table, **QUICK | {"generations": 12}).folder)


def test_messages_go_through_logging(table, caplog, capsys):
    with caplog.at_level(logging.INFO, "evocircuit"):
        ec.evolve(table, **QUICK)
    assert "Target 'state'" in caplog.text
    assert capsys.readouterr() == ("", "")

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles

import evocircuit as ec
from evo.island import advance, empty_island
from genomes.validation import check_genomes
from runs.data.blur import blurred
from tests.support import long_evolved, make_problem, sensor_table

SHORT = {"generations": 6, "population": 16, "refine_steps": 300, "progress": False}


def test_the_starting_circuits_alone_beat_the_thesis_search_at_a_fraction_of_its_area():
    thesis, thesis_island = long_evolved()
    problem = make_problem(variation=0, islands=1, population=8)
    island = advance(problem, empty_island(problem, 0), 1).island
    ours, theirs = (
        own.family.measure(result.genomes.take([result.score.argmax()]), own.train, None)
        for own, result in ((problem, island), (thesis, thesis_island))
    )
    assert ours["accuracy"] >= theirs["accuracy"]
    assert ours["area_mm2"] < theirs["area_mm2"] / 2


def test_any_genome_can_be_varied_and_refined():
    problem, rng = make_problem(refine_steps=20, faults=1, aging=True, noise=0.1), np.random.default_rng(0)
    genomes = long_evolved()[1].genomes
    for _ in range(3):
        genomes = problem.family.improve(problem, genomes, 0, rng)
        check_genomes(problem.family.schema, genomes)


def test_hidden_neurons_grow_where_the_boundary_is_curved():
    values, labels = make_circles(600, noise=0.08, factor=0.5, random_state=1)
    grown = ec.evolve(values, labels, start_hidden=0, **SHORT | {"generations": 25}).metrics
    assert grown["neurons"] > 2
    assert grown["test"]["accuracy"] > 0.9


@pytest.mark.parametrize("most", [0.1, 0.03])
def test_refinement_itself_keeps_the_load_within_its_budget(most):
    def loads(budget):
        problem = make_problem(max={"load": budget}, islands=1, population=20, refine_steps=200)
        genomes = problem.family.start(problem, 200, np.random.default_rng(0))
        return problem.family.measure(genomes, problem.train, np.random.default_rng(0))["load"]

    bound, free = loads(most), loads(np.inf)
    assert (bound <= most).mean() > 0.85
    assert bound.max() < 2 * most < 10 * most < free.max()
    assert (free <= 0.03).mean() < 0.6  # most circuits are within 0.1 even with no budget


@pytest.mark.parametrize("effect", [{"variation": 0.25}, {"aging": True}, {"noise": 0.3}, {"faults": 1}])
def test_designing_for_an_effect_helps_under_it(effect):
    table, fresh = sensor_table(), sensor_table(3000, seed=1)
    accuracy = np.zeros(2)
    for seed in range(2):
        designs = (ec.evolve(table, seed=seed, **SHORT | {"variation": 0} | own).best for own in ({}, effect))
        accuracy += [design.evaluate(fresh, copies=300, **effect)["accuracy"] / 2 for design in designs]
    assert accuracy[1] > accuracy[0]


def test_balanced_accuracy_finds_a_rare_class_that_accuracy_gives_up():
    rng, rare = np.random.default_rng(0), np.arange(3000) % 25 == 0
    table = pd.DataFrame({"x": rng.normal(rare * 1.5), "y": rng.normal(size=3000), "label": rare})
    plain, balanced = (
        ec.evolve(table, fitness=term, **SHORT).metrics["test"] for term in ("accuracy", "balanced_accuracy")
    )
    assert balanced["balanced_accuracy"] > plain["balanced_accuracy"] + 0.1


def test_blur_scales_with_the_spread_within_a_class_and_spares_levels_and_large_sets():
    rng, labels = np.random.default_rng(0), np.arange(400) % 2
    values = np.column_stack([100 * labels + rng.normal(0, 3, 400), np.arange(400) % 5, np.arange(400) % 10 * 0.5])
    noisy, noisy_labels = blurred(values, labels, 2.0, rng)
    assert np.bincount(noisy_labels).tolist() == [1200, 1200]
    assert noisy[noisy_labels == 1, 0].std() == pytest.approx(np.hypot(3, 3 * 2.0 * np.sqrt(100 / 400)), rel=0.1)
    assert set(noisy[:, 1]) == set(range(5))
    large = rng.normal(size=(3000, 2))
    assert blurred(large, np.arange(3000) % 2, 2.0, rng)[0] is large

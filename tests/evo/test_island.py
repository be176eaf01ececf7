import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evocircuit as ec
from evo.archipelago import arrivals
from evo.island import LOGGED, advance, empty_island
from evo.selection import select
from evo.settings import SearchSettings
from evo.species import Species
from genomes.validation import check_genomes
from tests.support import make_problem

THESIS = {"preset": "thesis", "population": 60, "variation": 0}


def evolved(generations, fitness=None, **settings):
    problem = make_problem(fitness, **settings)
    return advance(problem, empty_island(problem, 0), generations)


def same(one, two):
    return all(np.array_equal(a, b) for a, b in zip(one, two, strict=True))


@pytest.mark.parametrize("settings", [THESIS, {"population": 6, "refine_steps": 30}])
def test_the_length_of_steps_has_no_bearing_on_the_result(settings):
    problem = make_problem(**settings)
    island = empty_island(problem, 0)
    for until in (1, 4, 10, 13, 20):
        before, island = island, advance(problem, island, until).island
    assert same(island.genomes, advance(problem, before, 20).island.genomes), "a step changed the island it was given"
    whole = evolved(20, **settings).island
    assert same(island.genomes, whole.genomes)
    assert same(island.front.genomes, whole.front.genomes)
    check_genomes(problem.family.schema, island.genomes)


def test_the_thesis_search_learns_from_an_unconnected_start():
    log = evolved(60, **THESIS | {"population": 300}).log
    assert log[0, LOGGED.index("accuracy")] == pytest.approx(1 / 3)
    assert log[-1, LOGGED.index("accuracy")] > 0.75
    assert (np.diff(log[:, LOGGED.index("fitness")]) >= 0).all()
    assert log[:, LOGGED.index("species")].max() > 3


@given(st.floats(0, 4), st.integers(2, 40), st.integers(1, 50), st.integers(1, 3))
def test_the_population_keeps_its_exact_size(threshold, population, max_species, stagnation):
    settings = {"species_threshold": threshold, "max_species": max_species, "stagnation": stagnation}
    island = evolved(12, **THESIS | settings | {"population": population}).island
    assert island.genomes.size == len(island.score) == population
    assert set(island.species.member) == set(range(len(island.species.best)))


def test_adding_a_constant_to_the_fitness_changes_nothing():
    plain, shifted = (evolved(30, fitness, **THESIS).island for fitness in ("accuracy", "accuracy - 1024"))
    assert same(plain.genomes, shifted.genomes)


def test_nan_ranks_last_and_is_counted():
    step = evolved(30, lambda m: np.where(m.area_mm2 > 95, np.nan, m.accuracy), **THESIS)
    assert step.log[:, LOGGED.index("not_a_number")].sum() > 50
    assert step.log[:, len(LOGGED)].max() <= 95


def test_a_fitness_that_is_always_nan_stops_with_the_terms_name():
    with pytest.raises(ec.TermError, match="'hollow' is NaN"):
        evolved(3, ec.terms.accuracy + ec.term(lambda m: np.nan, "hollow"), **THESIS)


def test_a_stagnant_species_dies_unless_it_is_among_the_best():
    score, member = -np.arange(40.0), np.arange(40) // 10
    species = Species(member, best=np.array([0.0, -10, -20, -31]), gained=np.zeros(4, int))
    pairs = select(score, species, 20, 40, SearchSettings(parents=3), np.random.default_rng(0))
    assert set(member[pairs.fitter]) == {0, 1, 3}  # 0 and 1 are protected, and 3 has just gained
    assert (member[pairs.fitter] == member[pairs.other]).all()
    assert (pairs.fitter <= pairs.other).all()
    assert (pairs.other % 10 < 3).all()
    assert pairs.fitter[:3].tolist() == [0, 10, 30]
    assert np.diff(np.bincount(pairs.species.member)).max() < 0


def test_a_champion_reaches_the_next_island_after_one_interval_in_transit():
    problem = make_problem(**THESIS, islands=3, migrate_every=4)
    at_4 = [advance(problem, empty_island(problem, index), 4).island for index in range(3)]
    at_8 = [advance(problem, island, 8, arrivals(problem, at_4, island)).island for island in at_4]
    champion = at_4[2].genomes.take([at_4[2].score.argmax()])
    for settled in (at_4, at_8):
        guests = arrivals(problem, settled, at_8[0])
        assert same(advance(problem, at_8[0], 9, guests).island.genomes.take([19]), champion)

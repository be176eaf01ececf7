import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genomes.breeding import Rates, breed
from genomes.distance import distance_between
from genomes.genes import concatenate, source_of, target_of, unconnected
from genomes.printed import decode
from genomes.validation import check_genomes
from hardware.errors import InputError
from hardware.printed.simulate import output_volts
from tests.support import long_evolved

NONE = Rates(*[0.0] * 8, max_hidden=100)
chance = st.floats(0, 1)


def children(rates, fitter=None, other=None, elites=0):
    problem, island = long_evolved()
    fitter = np.arange(100) if fitter is None else fitter
    pairs = fitter, fitter if other is None else other
    return island.genomes, breed(problem.family.schema, island.genomes, *pairs, elites, rates, np.random.default_rng(0))


def same(one, two):
    return all(np.array_equal(a, b) for a, b in zip(one, two, strict=True))


@given(st.tuples(*[chance] * 8), st.integers(0, 6), st.integers(0, 2**32))
def test_any_breeding_keeps_genomes_sorted_bounded_and_free_of_cycles(chances, max_hidden, seed):
    schema, rng = long_evolved()[0].family.schema, np.random.default_rng(seed)
    genomes = unconnected(schema, 12, rng)
    for _ in range(40):
        genomes = breed(schema, genomes, *rng.integers(12, size=(2, 12)), 1, Rates(*chances, max_hidden), rng)
    check_genomes(schema, genomes)
    assert (source_of(genomes.edge_key) < target_of(genomes.edge_key)).all()
    assert np.diff(genomes.node_start).max() <= 3 + max_hidden


def test_elites_are_copied_unchanged():
    parents, bred = children(Rates(*[1.0] * 8, 100), elites=10)
    assert same(bred.take(range(10)), parents.take(range(10)))
    assert not same(bred.take([10]), parents.take([10]))


def test_a_child_has_the_fitter_parents_genes_with_shared_ones_from_either():
    parents, bred = children(NONE, np.zeros(400, int), np.full(400, 50))
    fitter, other = parents.take([0]), parents.take([50])
    assert (bred.edge_key.reshape(400, -1) == fitter.edge_key).all()
    offered = dict(zip(other.node_key, other.node_values, strict=True))
    for key, own, inherited in zip(
        fitter.node_key, fitter.node_values, bred.node_values.reshape(400, -1, 17).swapaxes(0, 1), strict=True
    ):
        from_fitter = (inherited == own).all(axis=1)
        assert (from_fitter | (inherited == offered.get(key, own)).all(axis=1)).all()
        assert from_fitter.mean() == pytest.approx(1 if np.array_equal(offered.get(key, own), own) else 0.5, abs=0.1)


def test_genes_mutate_at_the_rates_given():
    many = np.arange(2000) % 100
    parents, bred = children(NONE._replace(toggle=0.1, move_pointer=0.2, perturb=0.3, step=0.01), many)
    parents = parents.take(many)
    assert (bred.edge_enabled != parents.edge_enabled).mean() == pytest.approx(0.1, abs=0.01)
    assert (bred.node_kind != parents.node_kind).mean() == pytest.approx(0.2, abs=0.015)
    steps = (bred.node_values - parents.node_values)[np.abs(parents.node_values) < 0.9]
    assert (steps != 0).mean() == pytest.approx(0.3, abs=0.01)
    assert steps[steps != 0].std() == pytest.approx(0.01, rel=0.02)
    assert abs(steps.mean()) < 1e-4


def test_a_new_edge_leaves_the_outputs_as_they_were():
    problem, _ = long_evolved()
    family, (parents, bred) = problem.family, children(NONE._replace(add_edge=1.0))
    assert len(bred.edge_key) > len(parents.edge_key) + 40
    for at in range(100):
        before, after = (decode(family.process, family.schema, own.take([at])) for own in (parents, bred))
        np.testing.assert_array_equal(output_volts(before, problem.train), output_volts(after, problem.train))


def test_a_new_node_takes_over_the_edge_that_it_splits():
    parents, bred = children(NONE._replace(add_node=1.0))
    grown = 0
    for at in range(100):
        parent, child = parents.take([at]), bred.take([at])
        for key in set(child.node_key) - set(parent.node_key):
            (into,), (onward,) = (np.flatnonzero(end(child.edge_key) == key) for end in (target_of, source_of))
            split = target_of(child.edge_key[onward]) << 32 | source_of(child.edge_key[into])
            assert child.edge_values[onward] == parent.edge_values[parent.edge_key == split]
            assert not child.edge_enabled[child.edge_key == split]
            grown += 1
    assert grown > 50


def test_distance_is_symmetric_and_grows_with_mutation():
    parents, slightly = children(NONE._replace(perturb=1.0, step=0.01))
    everyone = concatenate([parents, slightly, children(Rates(*[1.0] * 8, 100))[1]])
    for at in range(100):
        assert distance_between(everyone, at, at) == 0
        assert 0 < distance_between(everyone, at, at + 100) < distance_between(everyone, at, at + 200) <= 4
        assert distance_between(everyone, at, 99 - at) == distance_between(everyone, 99 - at, at)


@pytest.mark.parametrize(
    "array", ["node_start", "node_key", "node_kind", "edge_start", "edge_key", "output_key", "traits"]
)
@pytest.mark.parametrize("value", [-5, 10**10])
def test_damaged_genomes_never_reach_a_kernel(array, value):
    problem, island = long_evolved()
    genomes = island.genomes.take(range(5))
    getattr(genomes, array).flat[2] = value
    with pytest.raises(InputError, match="damaged"):
        check_genomes(problem.family.schema, genomes)

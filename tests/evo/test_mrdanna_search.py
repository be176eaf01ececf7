import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evo.mrdanna.annealing import Loss, Plan, anneal
from evo.mrdanna.edits import blank_work
from evo.mrdanna.moves import Rules
from genomes.breeding import Rates, breed
from genomes.genes import source_of, target_of
from genomes.mrdanna import DELAYS, THRESHOLDS, WEIGHTS, decode, whole
from genomes.mrdanna_draft import blank_draft, genome_of_draft
from genomes.validation import check_genomes
from hardware.design import read_blueprint
from hardware.mrdanna.networks import count_parts
from hardware.mrdanna.simulate import output_spikes
from hardware.short_lanes import short_array
from tests.support import make_problem, sensor_arrays

HEADER = {"classes": ["a", "b", "c"]}


def bred(rates, seed, generations=30):
    problem, rng = make_problem(hardware="mrdanna", preset="eons", random_hidden=4), np.random.default_rng(seed)
    genomes = problem.family.start(problem, 10, rng)
    for _ in range(generations):
        genomes = breed(problem.family.schema, genomes, *rng.integers(10, size=(2, 10)), 1, rates, rng)
    return problem.family, genomes


@settings(max_examples=25)
@given(st.tuples(*[st.floats(0, 1)] * 8), st.integers(0, 2**32))
def test_any_breeding_keeps_recurrent_genomes_whole(chances, seed):
    family, genomes = bred(Rates(*chances, 8), seed)
    check_genomes(family.schema, genomes)
    for at in range(genomes.size):
        read_blueprint(family.blueprint(genomes.take([at]), HEADER).model_dump())


def unpruned(family, genome):
    """Write every gene into a design, including those that cannot fire or reach an output."""
    inputs = []
    for key, kind in zip(range(family.schema.inputs), genome.node_kind, strict=False):
        column = family.inputs[key // 8]
        edges, (low, high) = [None, *column.cuts, None], divmod(kind, 256)
        inputs += [{"neuron": key, "column": column.column, "low": edges[low], "high": edges[high]}] * int(low < high)
    record = {"format": 1, "hardware": "mrdanna", **HEADER, "cycles": 100, "inputs": inputs}
    record["outputs"] = genome.output_key[0].tolist()
    record["neurons"] = [
        {"id": key, "threshold": whole(value, THRESHOLDS)}
        for key, (value,) in zip(genome.node_key.tolist(), genome.node_values, strict=True)
    ]
    record["synapses"] = [
        {
            "source": source_of(key),
            "target": target_of(key),
            "weight": whole(weight, WEIGHTS),
            "delay": whole(delay, DELAYS),
        }
        for key, enabled, (weight, delay) in zip(
            genome.edge_key.tolist(), genome.edge_enabled, genome.edge_values, strict=True
        )
        if enabled
    ]
    return read_blueprint(record)


def test_dropping_idle_parts_and_cycles_changes_no_vote():
    values, spikes, spared = sensor_arrays()[0], 0, 0
    for seed in range(6):
        family, genomes = bred(Rates(0.3, 1, 0.05, 0, 0.01, 0, 0.1, 0.5, 8), seed, 150)
        for at in range(genomes.size):
            whole_design, built = unpruned(family, genomes.take([at])), family.blueprint(genomes.take([at]), HEADER)
            again = family.blueprint(family.genome(built), HEADER)
            votes = [
                own.scores(values[:, ["abc".index(read.column) for read in own.features()]])
                for own in (whole_design, built, again)
            ]
            assert (votes[0] == votes[1]).all()
            assert (votes[0] == votes[2]).all()
            spikes, spared = spikes + votes[0].sum(), spared + len(whole_design.synapses) - len(built.synapses)
    assert spikes > 1000
    assert spared > 100


@pytest.mark.parametrize("slots", [1, 2, 4])
def test_what_annealing_tracks_move_by_move_is_what_the_simulator_finds(slots):
    problem = make_problem(hardware="mrdanna")
    family, rows = problem.family, problem.train
    work, weight = blank_work(blank_draft(24, 6, 3), rows), short_array(len(rows.labels))
    weight[:] = rows.labels >= 0
    loss, most = Loss(rows.labels, weight, np.zeros((2, len(weight)), int)), np.array([40, np.inf, np.inf])
    plan, stream = Plan(3000, 30.0, 32.0, np.array([4.0, 1, 0]), np.ones(3), most), np.array([slots, 0])
    for _ in range(10):
        anneal(work, Rules(family.columns, slots, 6, 12), loss, plan, stream)
        network = decode(family.columns, 100, genome_of_draft(work.draft, family.columns, np.zeros(4)))
        labels = rows.labels[rows.labels >= 0]
        score = 2 * output_spikes(network, rows) + np.sign(labels[:, None] - np.arange(3))
        is_own = labels[:, None] == np.arange(3)
        short = (3 - score[is_own] + np.where(is_own, -99, score).max(axis=1)).clip(0, 8)
        assert (short**2 - 2 * (short - 4).clip(0) ** 2).sum() == loss.by_block[0].sum()
        parts = count_parts(network)
        assert 0 < parts["synapses"] <= work.tally[0] <= 40
        assert parts["fan_in"] <= 12
        assert parts["cycles"] <= 2 * slots

import itertools
import json

import numpy as np
import pytest
import torch
from hypothesis import given

from benchmarks.inference import random_design
from hardware.design import read_blueprint
from hardware.errors import InputError
from hardware.mrdanna.simulate import spike_raster
from hardware.views import views_of
from tests.spiking import designs, mrdanna, risp, stimulated


def rows_for(design):
    """Every combination of levels, with values on the edges of the bins."""
    return np.array(list(itertools.product([0.5, 1, 2, 3], repeat=len(design.features()))))


def measured(design, values, labels):
    return {name: own[0] for name, own in design.measure(values, labels, {}, None, 1).items()}


@given(designs())
def test_the_kernel_matches_a_plain_simulator_spike_for_spike(design):
    values = rows_for(design)
    for row, fired in zip(values, spike_raster(design.network(), design.rows(values)), strict=True):
        assert {(cycle, design.neurons[at].id) for cycle, at in np.argwhere(fired)} == mrdanna(design, row)[0]


@pytest.mark.parametrize("weight", [7, -7])
@pytest.mark.parametrize("fan_in", [*range(15, 23), 40, 80])
def test_charges_too_large_for_a_byte_arrive_whole(fan_in, weight):
    """Two synapses charge the output nearly to a limit, most then deliver at once, and the last shows what is left."""
    record = random_design(fan_in, 2, 0, False, 0).model_dump()
    output = record["outputs"][0]
    record["neurons"][output]["threshold"] = 15 if weight > 0 else 1
    synapses = [(weight, 1)] * 2 + [(weight, 2)] * (fan_in - 3) + [(7, 4)]
    record["synapses"] = [
        {"source": 8 * at, "target": output, "weight": own, "delay": delay} for at, (own, delay) in enumerate(synapses)
    ]
    design = read_blueprint(record | {"cycles": 6})
    values = (np.random.default_rng(0).random((6, fan_in)) < np.c_[[0, 0, 0.1, 0.5, 0.9, 0.95]]).astype(float)
    for row, fired in zip(values, spike_raster(design.network(), design.rows(values)), strict=True):
        assert set(map(tuple, np.argwhere(fired))) == mrdanna(design, row)[0]


@given(designs())
def test_votes_accuracy_and_energy_follow_from_the_spikes(design):
    values = rows_for(design)
    spikes, picojoules = zip(*(mrdanna(design, row) for row in values), strict=True)
    votes = np.array([[sum(neuron == output for _, neuron in own) for output in design.outputs] for own in spikes])
    values, votes = np.tile(values, (35, 1)), np.tile(votes, (35, 1))  # more than one block
    labels = np.arange(len(values)) % 3
    found = measured(design, values, labels)
    assert (design.scores(values) == votes).all()
    assert (views_of(design).torch_module()(torch.tensor(values)).numpy() == votes).all()
    assert found["accuracy"] == pytest.approx((votes.argmax(axis=1) == labels).mean())
    assert found["energy_nj"] == pytest.approx(np.mean(picojoules) / 1e3)
    assert sum(views_of(design).breakdown(values)["energy_nj"].values()) == pytest.approx(found["energy_nj"])


@given(designs())
def test_the_risp_export_fires_the_same_spikes(design):
    network, ids = json.loads(views_of(design).netlists()["tennlab"]()), [own.id for own in design.neurons]
    limits = network["Associated_Data"]["proc_params"]
    assert len({(edge["from"], edge["to"]) for edge in network["Edges"]}) == len(network["Edges"])
    assert all(limits["min_weight"] <= edge["values"][0] <= limits["max_weight"] for edge in network["Edges"])
    assert all(1 <= edge["values"][1] <= limits["max_delay"] for edge in network["Edges"])
    for row in rows_for(design):
        spikes = risp(network, map(ids.index, stimulated(design, row)), design.cycles)
        assert {(cycle, ids[node]) for cycle, node in spikes if node < len(ids)} == mrdanna(design, row)[0]


def test_cores_count_eight_synapses_each():
    record = random_design(3, 2, 0, False, 0).model_dump()
    record["synapses"] = [{"source": source, "target": 25, "weight": 1, "delay": 1} for source in range(17)]
    found = measured(read_blueprint(record), np.zeros((1, 3)), np.zeros(1, int))
    assert (found["neurons"], found["cores"], found["fan_in"]) == (26, 28, 17)


@pytest.mark.parametrize(
    ("columns", "rows", "neurons", "synapses", "microjoules"),
    [
        (10, 14265, 168, 257, 1766.7),
        (10, 14265, 82, 128, 846.2),
        (10, 14265, 82, 120, 847.2),
        (10, 14265, 82, 108, 845.5),
        (36, 2000, 343, 381, 495.3),
        (36, 2000, 294, 180, 424.6),
        (36, 2000, 294, 271, 424.5),
        (36, 2000, 294, 328, 424.7),
    ],
)
def test_networks_of_the_papers_sizes_take_the_papers_energy(columns, rows, neurons, synapses, microjoules):
    design = random_design(columns, neurons - 8 * columns, synapses, False, 0)
    found = measured(design, np.random.default_rng(0).uniform(0, 8, (500, columns)), np.zeros(500, int))
    assert found["paper_energy_nj"] * rows / 1e3 == pytest.approx(microjoules, rel=0.03)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda record: record["synapses"][0].update(weight=8), "synapses.0.weight"),
        (lambda record: record["synapses"][0].update(delay=0), "synapses.0.delay"),
        (lambda record: record["synapses"][0].update(target=999), "not listed under 'neurons'"),
        (lambda record: record["synapses"].append(record["synapses"][0]), "more than once"),
        (lambda record: record["inputs"][0].update(low=9), "below its 'high'"),
        (lambda record: record["outputs"].pop(), "one neuron for each class"),
        (lambda record: record.update(cycles=10**9), "cycles"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(damage, message):
    record = random_design(2, 2, 10, False, 0).model_dump()
    damage(record)
    with pytest.raises(InputError, match=message):
        read_blueprint(record)

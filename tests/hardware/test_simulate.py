import numpy as np
import pytest
import torch

from evo.printed.descent import Loss, find_gradient, workshop
from genomes.printed import decode
from hardware.design import MAX_CLASSES
from hardware.lanes import LANES
from hardware.printed.effects import Conditions, draw
from hardware.printed.forward import pack_rows
from hardware.printed.inputs import input_volts
from hardware.printed.simulate import measure, output_volts
from tests.support import long_evolved, sensor_arrays
from tests.torch_model import NAMES, Node, nodes_of_genome, simulate, tensor


@pytest.fixture(scope="module")
def evolved():
    problem, island = long_evolved()
    values, labels = sensor_arrays()
    # 700 rows span two tiles and end in a part-filled block.
    volts, labels = np.resize(input_volts(problem.family.inputs, values), (700, 3)), np.resize(labels, 700)
    return problem.family, island.genomes, volts, labels


def test_the_kernel_agrees_with_torch_on_long_evolved_genomes(evolved):
    family, genomes, volts, labels = evolved
    rows, conditions = pack_rows(volts, labels, 3), Conditions(variation=0, cross_entropy_gain=3)
    measured = measure(family.process, conditions, decode(family.process, family.schema, genomes), rows, None, 1)
    circuits_seen, dead_nodes = set(), 0
    for at in range(genomes.size):
        genome = genomes.take([at])
        nodes, outputs = nodes_of_genome(genome)
        node_volts, watts = simulate(nodes, tensor(volts))
        expected = torch.stack([node_volts[node] for node in outputs], dim=1)
        gaps = np.abs(output_volts(decode(family.process, family.schema, genome), rows) - expected.numpy())
        assert np.median(gaps) < 1e-5
        assert gaps.max() < 5e-3  # steep circuits in series magnify float32's rounding

        own = expected[range(700), labels]
        lead = own - expected.scatter(1, torch.tensor(labels)[:, None], -9).max(dim=1).values
        assert (
            (lead > 0.0101).double().mean() - 1e-9 <= measured["accuracy"][at] <= (lead > 0.0099).double().mean() + 1e-9
        )
        recall = [(lead[labels == label] >= 0.01).double().mean() for label in range(3)]
        np.testing.assert_allclose(measured["recall"][at], recall, atol=0.02)
        assert measured["balanced_accuracy"][at] == pytest.approx(measured["recall"][at].mean())
        loss = torch.nn.functional.cross_entropy(3 * expected, torch.tensor(labels))
        assert measured["cross_entropy"][at] == pytest.approx(float(loss), abs=1e-4)
        assert measured["power_uw"][at] == pytest.approx(1e6 * float(watts), rel=1e-4)
        neurons = [node for node in nodes if node.circuit != "negation"]
        area = sum(30 + 0.15 * len(node.branches) for node in neurons) + 22 * (len(nodes) - len(neurons))
        assert measured["area_mm2"][at] == pytest.approx(area)
        circuits_seen |= {node.circuit for node in nodes}
        dead_nodes += len(genome.node_key) - len(neurons)
    assert circuits_seen == set(NAMES)
    assert dead_nodes > genomes.size


def test_the_most_classes_all_tied_have_the_cross_entropy_of_guessing(evolved):
    family, genomes, volts, labels = evolved
    circuit = decode(family.process, family.schema, genomes.take([0]))
    tied = circuit._replace(outputs=circuit.outputs[:, [0] * MAX_CLASSES].copy())
    measured = measure(family.process, Conditions(variation=0), tied, pack_rows(volts, labels, MAX_CLASSES), None, 1)
    assert measured["cross_entropy"] == pytest.approx(np.log(MAX_CLASSES))


@pytest.mark.parametrize("leniency", [0.0, 0.5])
def test_the_backward_pass_agrees_with_torch_under_variation_and_aging(evolved, leniency):
    family, genomes, volts, labels = evolved
    rows, parts, class_weight = pack_rows(volts[:60], labels[:60], 3), family.process.parts, np.float32([1, 2, 0.5])
    draws = draw(Conditions(aging=True), family.process.aging, np.random.default_rng(0), LANES, 101)
    lane, compared = np.arange(60) % LANES, set()
    for at in range(0, genomes.size, 4):
        circuit = decode(family.process, family.schema, genomes.take([at]))
        circuit.siemens[:] = np.where(circuit.siemens < 1, circuit.siemens * 1e6, 1)
        shop = workshop(circuit, 2)
        find_gradient(parts, circuit, rows, draws, Loss(0.01, 4.0, leniency, class_weight), shop, at)

        siemens, sizing = tensor(circuit.siemens).requires_grad_(), tensor(circuit.sizing).requires_grad_()
        signals = ["0V", "1V", 0, 1, 2]
        for node, kind in enumerate(circuit.kind):
            moved = tensor(shop.copies.sizing[node].T[lane] - circuit.sizing[node])
            own = range(*circuit.branch_start[node : node + 2])
            branches = [(signals[circuit.source[b]], siemens[b] * tensor(shop.copies.factor[b, lane])) for b in own]
            signals.append(Node(NAMES[kind], sizing[node] + moved, branches))
        node_volts, _ = simulate(signals[5:], tensor(volts[:60]))
        outputs = torch.stack([node_volts[signals[signal]] for signal in circuit.outputs[0]], dim=1)
        share = torch.softmax(4 * (outputs - 0.01 * torch.eye(3)[labels[:60]]), dim=1)[range(60), labels[:60]]
        losses = (1 - share**leniency) / leniency if leniency else -share.log()
        (losses * tensor(class_weight)[labels[:60]]).mean().backward()

        for ours, theirs in ((shop.gradient.siemens, siemens.grad), (shop.gradient.sizing, sizing.grad)):
            np.testing.assert_allclose(ours, theirs, atol=2e-3 * float(theirs.abs().max()) + 2e-4)
        compared |= set(circuit.kind[sizing.grad.abs().amax(dim=1).numpy() > 2e-3])
    assert len(compared) >= 4


def test_a_genome_scores_the_same_whoever_else_is_measured(evolved):
    family, genomes, volts, labels = evolved
    rows, conditions = pack_rows(volts, labels, 3), Conditions(aging=True, noise=0.1, faults=1)

    def accuracy(chosen):
        circuits = decode(family.process, family.schema, genomes.take(chosen))
        return measure(family.process, conditions, circuits, rows, np.random.default_rng(3), 40)["copy_accuracy"]

    together = accuracy(range(genomes.size))
    for at in (0, 17, 99):
        np.testing.assert_array_equal(accuracy([at])[0], together[at])
    assert together[0].std() > 0

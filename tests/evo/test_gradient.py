import numpy as np
import pytest
import torch

from evo.gradient.batch import Batch
from evo.gradient.masks import Task, blank_mask
from evo.gradient.population import layered_draft
from evo.gradient.printing import Printer, printable
from evo.gradient.splitting import _Training
from evo.gradient.trainer import Examples, Trainer
from evo.printed.catalogue import Catalogue
from genomes.genes import concatenate
from genomes.printed import decode, sizing_columns
from genomes.printed_draft import draft_of_circuit, genome_of_draft
from hardware.printed.circuits import COSTS
from hardware.printed.effects import Conditions
from hardware.printed.simulate import measure, output_volts
from tests.support import long_evolved, make_problem

CPU = torch.device("cpu")


def batch_of(at):
    """An evolved circuit as a batch of two, of which the second has lost some resistors."""
    problem, island = long_evolved()
    family = problem.family
    draft = draft_of_circuit(decode(family.process, family.schema, island.genomes.take([at])), family.schema.traits)
    draft.conductance /= np.abs(draft.conductance).max(axis=1, keepdims=True)
    batch = Batch([draft, draft], family.process.parts, CPU)
    with torch.no_grad():
        weakest = batch.theta[1].abs() < batch.theta[1].abs().amax(1, keepdim=True)
        batch.theta[1] *= 1 - 0.999 * weakest * (
            torch.rand(draft.conductance.shape, generator=torch.manual_seed(at)) < 0.5
        )
    genomes = concatenate([genome_of_draft(own, sizing_columns(family.process)) for own in batch.drafts()])
    return problem, batch, genomes


@pytest.mark.parametrize("at", range(0, 100, 11))
def test_the_trainer_sees_the_volts_and_costs_that_the_kernels_find(at):
    problem, batch, genomes = batch_of(at)
    family, conductance = problem.family, batch.conductance()
    response = batch.respond(conductance, Examples.of(problem.train, CPU).volts, None)
    volts = response.of_neurons(batch.outputs, len(batch.hidden)).detach()
    for own in range(2):
        expected = output_volts(decode(family.process, family.schema, genomes.take([own])), problem.train)
        assert np.quantile(np.abs(volts[own].T.numpy() - expected), 0.99) < 1e-3
    measured = family.measure(genomes, problem.train, np.random.default_rng(0))
    costs = batch.costs(conductance, response)
    for name in COSTS:
        assert costs[name].tolist() == pytest.approx(measured[name], rel=2e-3), name


@pytest.mark.parametrize("conditions", [Conditions(variation=0.1), Conditions(variation=0, aging=True)])
def test_the_trainers_copies_are_as_accurate_as_the_simulators(conditions):
    problem, batch, genomes = batch_of(0)
    family, rows, rng = problem.family, Examples.of(problem.train, CPU), np.random.default_rng(0)
    accuracy = []
    for _ in range(8):
        effects = Printer(family.process, conditions, batch.theta.shape[1:], rng, CPU).copies(128)
        volts = batch.respond(batch.conductance(), rows.volts, effects).of_neurons(batch.outputs, len(batch.hidden))[
            :, 0
        ]
        top = volts.topk(2, dim=1)
        accuracy.append(((top.indices[:, 0] == rows.labels) & (top.values.diff(dim=1)[:, 0] <= -0.01)).float().mean())
    circuits = decode(family.process, family.schema, genomes)
    expected, ideal = (
        measure(family.process, own, circuits, problem.train, rng, 2048)["accuracy"][0]
        for own in (conditions, Conditions(variation=0))
    )
    assert np.mean(accuracy) == pytest.approx(expected, abs=0.02)
    assert expected < ideal - 0.04


def test_conductances_are_printable_and_pass_gradients_straight_through():
    theta = torch.tensor([-3, -0.5, -0.005, 0.009, 0.02, 2], requires_grad=True)
    printable(theta, 0.01).sum().backward()
    assert printable(theta, 0.01).tolist() == pytest.approx([-1, -0.5, 0, 0, 0.02, 1])
    assert theta.grad.tolist() == [1] * 6


def test_a_step_of_training_keeps_all_its_tensors_on_one_device():
    """torch's `meta` device computes nothing, but like a GPU it refuses to mix with the CPU."""
    given = {"preset": "gradient", "noise": 0.1, "aging": True, "dropout": 0.1, "layers": [4, 3]}
    problem, rng, device = make_problem(**given), np.random.default_rng(0), torch.device("meta")
    settings, process = problem.family.settings, problem.family.process
    draft = layered_draft(problem.family.schema, settings, Catalogue(process.parts), problem.train, rng)
    batch, rows = Batch([draft] * 2, process.parts, device), Examples.of(problem.train, device)
    printer = Printer(process, settings, draft.conductance.shape, rng, device)
    trainer = Trainer(settings, rows, rows, torch.ones(3, device=device), {"load": 0.1}, printer, rng, bool)
    sum(own.sum() for own in trainer._measure(batch, rows, printer.copies(4), True, settings.dropout)).backward()
    batch.keep_feasible()
    batch.prune()

    tasks, settings = [Task(rng.random((50, 3)), np.arange(50) % 2, 2)], settings.model_copy(update={"device": "meta"})
    training = _Training(tasks, blank_mask(tasks, settings, rng), False, settings, rng)
    training.loss(1).backward()
    training.keep_printable(0)
    assert {own.grad.device for own in (batch.theta, batch.sizing, training.own, training.sizing)} == {device}

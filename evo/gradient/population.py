"""Train the circuits of one generation: layered ones from random starts, or copies of given ones."""

import copy
import itertools
from collections.abc import Sequence

import numpy as np
import torch

from evo.gradient.batch import Batch
from evo.gradient.printing import Printer, torch_device
from evo.gradient.trainer import Examples, Trainer, one_thread
from evo.printed.catalogue import Catalogue
from evo.printed.moves import NEGATION_ODDS, THRESHOLD, centred
from evo.printed.refine import class_weights
from evo.printed.settings import PrintedSettings
from evo.problem import Problem
from genomes.genes import Schema, spread_keys
from genomes.printed_draft import Draft
from hardware.printed.circuits import BIAS, COSTS, FIRST_INPUT, GROUND
from hardware.printed.curves import CIRCUITS, curve, has_gain
from hardware.printed.forward import Rows
from hardware.printed.process import Process
from hardware.printed.surrogate import SIZES


def trained(
    problem: Problem,
    settings: PrintedSettings,
    process: Process,
    given: Sequence[Draft],
    count: int,
    rng: np.random.Generator,
) -> list[Draft]:
    """Return `count` circuits, which take the penalty weights in turn. Copies of one `given` circuit are one batch."""
    device, rows, valid = torch_device(settings.device), problem.train, problem.choice
    assert isinstance(rows, Rows)
    assert isinstance(valid, Rows)
    if given:
        shares = np.bincount(np.arange(count) % len(given))
        groups = [[_loosened(own) for _ in range(share)] for own, share in zip(given, shares, strict=False)]
    else:
        catalogue = Catalogue(process.parts)
        groups = [[layered_draft(problem.family.schema, settings, catalogue, rows, rng) for _ in range(count)]]
    weight = torch.tensor(class_weights(rows.per_class, problem.goal.balanced), device=device)
    budgets = {name: most for name, most in problem.goal.limits().items() if name in COSTS}
    shared = Examples.of(rows, device), Examples.of(valid, device), weight, budgets
    drafts = []
    with one_thread():
        for group in groups:
            batch = Batch(group, process.parts, device)
            printer = Printer(process, settings, group[0].conductance.shape, rng, device)
            weights = batch.theta.new_tensor(np.resize(settings.penalty_weights, len(group)))
            trainer = Trainer(settings, *shared, printer, rng, problem.pointless)
            trainer.fit(batch, weights, settings.learning_rate / (10 if given else 1))
            drafts += batch.drafts()
    return drafts


def layered_draft(
    schema: Schema, settings: PrintedSettings, catalogue: Catalogue, rows: Rows, rng: np.random.Generator
) -> Draft:
    """Return layers with random weights, each biased so that an average row is where its activation switches."""
    kind, widths = CIRCUITS.index(settings.activation), [schema.inputs, *settings.layers, schema.outputs]
    neurons, entry = sum(widths[1:]), catalogue.of_kind(kind, rng)
    negation = catalogue.draw(NEGATION_ODDS, np.full(len(catalogue.kind), True), rng)
    conductance = np.zeros((neurons, FIRST_INPUT + sum(widths)), np.float32)
    starts = FIRST_INPUT + np.cumsum([0, *widths])
    volts = rows.volts[0][:, rows.labels[0] >= 0].mean(axis=1)
    wanted = entry.eta[THRESHOLD] + 0.3 * (not has_gain(kind))
    for (start, stop), width in zip(itertools.pairwise(starts), widths[1:], strict=False):
        weights = np.zeros((width, conductance.shape[1]), np.float32)
        weights[:, start:stop] = rng.exponential(size=(width, stop - start)) ** 2
        weights = centred(weights, weights[:, start:stop] @ volts / weights.sum(axis=1), wanted)
        weights[:, [GROUND, BIAS]] += 1e-6
        conductance[stop - starts[1] :][:width] = weights / weights.max(axis=1, keepdims=True)
        volts = np.full(width, curve(kind, tuple(entry.eta), wanted))
    key, traits = spread_keys(neurons), np.zeros(schema.traits, np.float32)
    traits[:SIZES] = 0 if negation is None else negation.sizing
    return Draft(
        key, np.full(neurons, kind), np.tile(entry.sizing, (neurons, 1)), conductance, key[-schema.outputs :], traits
    )


def _loosened(draft: Draft) -> Draft:
    """Return a copy whose crossbars each reach the largest conductance, and may grow a bias and a ground."""
    own = copy.deepcopy(draft)
    own.conductance /= np.abs(own.conductance).max(axis=1, keepdims=True)
    own.conductance[:, [GROUND, BIAS]] += 1e-6
    return own

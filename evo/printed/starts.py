"""The circuits that the default search starts from, and the smallest that there are."""

import itertools

import numpy as np

from evo.printed.moves import OUTPUT_ODDS, THRESHOLD, Moves, centred
from genomes.genes import OUTPUT_KEY_STEP, Schema, output_keys
from genomes.printed_draft import Draft
from hardware.printed.circuits import FIRST_INPUT
from hardware.printed.curves import CLIPPED_RELU, has_gain
from hardware.printed.process import Parts
from hardware.printed.surrogate import POWER, SIZES, characterise


def first_draft(schema: Schema, own_genes: int, moves: Moves, hidden: int) -> Draft:
    """Return a refined circuit with up to this many hidden neurons.

    It begins as outputs that all read all inputs. A decision ignores whatever the outputs share, so these can
    learn any linear rule without a negation circuit.
    """
    rng, catalogue, refiner = moves.rng, moves.catalogue, moves.refiner
    frugal = CLIPPED_RELU if refiner.parts.available[CLIPPED_RELU] else int(refiner.parts.available.argmax())
    draft, rows = bare_draft(schema, own_genes, refiner.parts, frugal), refiner.rows
    mean = float(rows.volts[0][..., rows.labels[0] >= 0].mean())
    wanted = mean
    if entry := catalogue.draw(OUTPUT_ODDS, schema.outputs * catalogue.power_uw <= refiner.most("power_uw"), rng):
        draft.kind[:], draft.sizing[:, :SIZES] = entry.kind, entry.sizing
        wanted = entry.eta[THRESHOLD] if has_gain(entry.kind) else mean
    draft.conductance[:, FIRST_INPUT : draft.first_neuron] = 1
    draft.conductance = centred(draft.conductance, mean, wanted)
    # An output can feed those after it, so each start tries another order, under keys of its own.
    draft.key += rng.integers(OUTPUT_KEY_STEP)
    draft.output_key = rng.permutation(draft.key)
    draft.traits[SIZES:] = rng.uniform([-0.4, -1, -0.6, -1, -1], [1, 0.6, 0.6, 0.6, 0.3])
    if hidden:
        refiner.refine(draft, rng, effort=0.3)
    for _ in range(hidden):
        moves.add_neuron(draft)
    refiner.refine(draft, rng, effort=3 if hidden else 1)
    return draft


def bare_draft(schema: Schema, own_genes: int, parts: Parts, kind: int) -> Draft:
    """Return unconnected outputs of one kind, sized for the least power."""
    corners = np.array(list(itertools.product((-1, 1), repeat=SIZES)), np.float32) * (parts.sizing_per_log[kind] > 0)
    sizing = corners[characterise(parts.surrogates, np.full(len(corners), kind), corners)[:, POWER].argmin()]
    key = output_keys(schema.outputs)
    conductance = np.zeros((len(key), FIRST_INPUT + schema.inputs + len(key)), np.float32)
    traits = np.zeros(schema.traits, np.float32)
    return Draft(
        key,
        np.full(len(key), kind),
        np.tile(np.pad(sizing, (0, own_genes)), (len(key), 1)),
        conductance,
        key.copy(),
        traits,
    )

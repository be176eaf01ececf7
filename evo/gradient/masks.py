"""The masks that split training starts from and ends with. None of this needs torch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evo.printed.catalogue import Catalogue
from evo.printed.moves import THRESHOLD, centred
from evo.printed.settings import PrintedSettings
from hardware.arrays import Bools, Floats, Ints
from hardware.printed.circuits import FIRST_INPUT, GROUND
from hardware.printed.curves import CIRCUITS, CLIPPED_RELU, has_gain
from hardware.printed.mask import Mask
from hardware.printed.process import Process, process_of
from hardware.printed.records import block_record
from hardware.printed.surrogate import characterise

_FIRST_SIZE = 8.0  # in least conductances


class Task(NamedTuple):
    """The training rows of one task."""

    volts: Floats  # (rows, inputs)
    labels: Ints
    classes: int


class Split(NamedTuple):
    """A mask, and the siemens to add for each task: (tasks, neurons, sources)."""

    mask: Mask
    reprints: Floats


def blank_mask(tasks: Sequence[Task], settings: PrintedSettings, rng: np.random.Generator) -> Mask:
    """Return transistor circuits with room for every task, and no resistors."""
    process, hidden = process_of(settings), CIRCUITS.index(settings.activation)
    catalogue, outputs = Catalogue(process.parts), max(task.classes for task in tasks)
    neurons: list[dict[str, object]] = []
    # Outputs are compared with each other, and a clipped ReLU's threshold varies least.
    for kind, count in (
        (hidden, sum(settings.layers)),
        (CLIPPED_RELU if process.parts.available[CLIPPED_RELU] else hidden, outputs),
    ):
        entry = catalogue.of_kind(kind, rng)
        block = block_record(process, kind, entry.sizing, entry.eta) | {"circuit": CIRCUITS[kind]}
        neurons += [block | {"bias_ohm": None, "ground_ohm": None, "edges": []}] * count
    record = {"format": 1, "inputs": max(task.volts.shape[1] for task in tasks), "outputs": outputs}
    named = [own | {"name": f"n{at}"} for at, own in enumerate(neurons)]
    return Mask.model_validate(record | {"neurons": named, "process": settings.for_design()})


def wiring_of(mask: Mask) -> Bools:
    """A hidden neuron reads the inputs, and an output reads those and the hidden neurons."""
    wiring = mask.siemens() > 0
    wiring[:, : FIRST_INPUT + mask.inputs] = True
    wiring[mask.hidden :, : FIRST_INPUT + mask.inputs + mask.hidden] = True
    return wiring


def reprint_places(mask: Mask, wiring: Bools, task: Task) -> Bools:
    """Mark where a reprint could matter to a task."""
    places = wiring.copy()
    places[mask.hidden + task.classes :] = False
    places[:, FIRST_INPUT + task.volts.shape[1] : FIRST_INPUT + mask.inputs] = False
    return places


def first_reprint(mask: Mask, task: Task, places: Bools, rng: np.random.Generator) -> Floats:
    """Hidden neurons start with random weights and switch at the mean row. Outputs start alike."""
    weights, means = np.zeros(places.shape, np.float32), task.volts.mean(axis=0)
    inputs = slice(FIRST_INPUT, FIRST_INPUT + len(means))
    weights[: mask.hidden, inputs] = rng.exponential(size=(mask.hidden, len(means))) ** 2
    weights[mask.hidden :, inputs] = 1
    for row, neuron in zip(weights, mask.neurons, strict=True):
        volts = float(row[inputs] @ means / row.sum())
        row[:] = centred(row[None], volts, neuron.eta[THRESHOLD] if has_gain(CIRCUITS.index(neuron.circuit)) else volts)
    weights *= _FIRST_SIZE / weights.max(axis=1, keepdims=True)
    weights[mask.hidden :, FIRST_INPUT + mask.inputs :] = 1
    return weights


def resized(mask: Mask, process: Process, kinds: list[int], sizings: Floats) -> Mask:
    """Return the mask with these sizings for its transistor circuits."""
    nominal = characterise(process.parts.surrogates, np.array(kinds), sizings)
    blocks = (block_record(process, *own) for own in zip(kinds, sizings, nominal, strict=True))
    neurons = [neuron.model_copy(update=block) for neuron, block in zip(mask.neurons, blocks, strict=True)]
    return mask.model_copy(update={"neurons": neurons})


def tidied(mask: Mask, reprint: Floats, task: Task, least: float, individual: bool) -> Floats:
    """Spend nothing on idle neurons, and leave no gate floating. An individual circuit gets the least ink that fits."""
    used = mask.in_use(reprint, task.classes)
    reprint = reprint * used[:, None]
    reprint[used & ~(mask.siemens() + reprint).any(axis=1), GROUND] = least
    return reprint * least / np.where(reprint > 0, reprint, 1).min(axis=1, keepdims=True) if individual else reprint

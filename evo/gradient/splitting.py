"""Train masks together with the reprints of many tasks. Conductances are in units of the least printable one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from evo.gradient.printing import Printer, straight_through, torch_device
from evo.gradient.trainer import one_thread, row_losses
from evo.printed.catalogue import Catalogue
from evo.printed.moves import THRESHOLD, centred
from evo.printed.settings import PrintedSettings
from hardware.arrays import Bools, Floats, Ints
from hardware.printed.circuits import FIRST_INPUT, GROUND
from hardware.printed.curves import CIRCUITS, CLIPPED_RELU, ETAS, has_gain
from hardware.printed.mask import Mask
from hardware.printed.process import Process, process_of
from hardware.printed.records import block_record
from hardware.printed.surrogate import characterise
from hardware.printed.torch_model import Characteristics, Values, respond, stages_of

_POOL_ROWS, _STEP_ROWS = 2048, 64
_RATE, _SIZING_RATE, _FIRST_SIZE = 0.5, 0.02, 8.0
_RAMP, _GROWING = 0.4, 0.8  # shares of the steps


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


def train_splits(
    tasks: Sequence[Task], mask: Mask, fixed: bool, settings: PrintedSettings, rng: np.random.Generator
) -> list[Split]:
    """Return individual circuits on a mask with no resistors, and then a split for each penalty weight.

    A `fixed` mask stays as it is. The loss of a task is its cross-entropy plus the weight times its reprints.
    """
    process, device = process_of(mask.process), torch_device(settings.device)
    least, most = process.parts.min_siemens, process.parts.max_siemens / process.parts.min_siemens

    def tensor(array: object, grad: bool = False) -> Tensor:
        return torch.tensor(np.asarray(array), dtype=torch.float32, device=device, requires_grad=grad)

    wiring, weights = _wiring(mask), tensor([0, *settings.penalty_weights])
    may_reprint = np.array([_places(mask, wiring, task) for task in tasks])[:, None].repeat(len(weights), axis=1)
    may_share = wiring * (np.arange(len(weights)) > 0)[:, None, None]
    kinds = [CIRCUITS.index(own.circuit) for own in mask.neurons]
    sizings = [process.components[kind].sizing(own.q) for kind, own in zip(kinds, mask.neurons, strict=True)]
    # Tensors are (tasks, weights, neurons, ...), so that each task meets another printed copy in a step.
    own = tensor(
        np.array([_first_reprint(mask, task, places[0], rng) for task, places in zip(tasks, may_reprint, strict=True)])[
            :, None
        ]
        * may_reprint,
        True,
    )
    shared = tensor(may_share * (mask.siemens() / least if fixed else 0.4), not fixed)
    sizing, allowed = tensor([sizings] * len(weights), not fixed), [tensor(may_share), tensor(may_reprint)]
    volts, labels, absent = (tensor(array) for array in _pool(tasks, mask, rng))
    surrogates = Characteristics(process.parts, kinds, device)
    printer = Printer(process, settings, wiring.shape, rng, device)
    stages = stages_of(kinds, wiring[:, -len(kinds) :])

    groups = [{"params": [own, shared][: 2 - fixed], "lr": _RATE}, {"params": [sizing], "lr": _SIZING_RATE}]
    adam = torch.optim.Adam(groups[: 2 - fixed], betas=(0.9, 0.98), foreach=False)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(adam, settings.epochs)
    with one_thread():
        for step in range(settings.epochs):
            if step == math.floor(_GROWING * settings.epochs):  # from here on, resistors neither come nor go
                allowed = [may * (_printed(value) > 0) for may, value in zip(allowed, (shared, own), strict=True)]
            common, reprint = (may * _printed(value) for may, value in zip(allowed, (shared, own), strict=True))
            rows = slice(start := int(rng.integers(_POOL_ROWS - _STEP_ROWS)), start + _STEP_ROWS)
            effects = printer.copies(len(tasks))
            total, printed, inputs = common + reprint, sizing, volts[..., rows]
            if effects:
                total = total * effects.conductance
                printed = surrogates.varied(
                    sizing, *(table[..., : len(kinds), :] for table in (effects.log_resistance, effects.log_ratio))
                )
                inputs = inputs * tensor(rng.normal(1, effects.noise, inputs.shape)) if effects.noise else inputs
            response = respond(stages, Values(total, None, surrogates(printed)[..., :ETAS], None), inputs)
            losses = row_losses(
                response.last(mask.outputs) - absent, labels[..., rows], settings.margin, settings.loss_gain
            )
            adam.zero_grad()
            prices = weights * min(step / (_RAMP * settings.epochs), 1)  # at full price, a task could never get going
            (losses.mean(-1) + prices * reprint.sum((-1, -2))).sum().backward()
            adam.step()
            schedule.step()
            with torch.no_grad():
                floor = float(step >= _GROWING * settings.epochs)
                if not fixed:
                    shared.clamp_(floor, most - 1)
                    sizing.copy_(surrogates.backed(sizing))
                own.clamp_(min=floor).copy_(own.minimum(most - _printed(shared) * allowed[0]))
    common_s, reprint_s = (
        least * (may * _printed(value)).numpy(force=True).astype(float)
        for may, value in zip(allowed, (shared, own), strict=True)
    )
    splits = []
    for at, learnt in enumerate(sizing.numpy(force=True)):
        made = mask if fixed and at else _resized(mask, process, kinds, learnt).with_siemens(common_s[at])
        splits.append(
            Split(
                made,
                np.array(
                    [
                        _tidied(made, table, task, least, not at)
                        for table, task in zip(reprint_s[:, at], tasks, strict=True)
                    ]
                ),
            )
        )
    return splits


def _printed(value: Tensor) -> Tensor:
    return straight_through(value.detach().clamp_min(1) * (value.detach() >= 0.5), value)


def _wiring(mask: Mask) -> Bools:
    """A hidden neuron reads the inputs, and an output reads those and the hidden neurons."""
    wiring = mask.siemens() > 0
    wiring[:, : FIRST_INPUT + mask.inputs] = True
    wiring[mask.hidden :, : FIRST_INPUT + mask.inputs + mask.hidden] = True
    return wiring


def _places(mask: Mask, wiring: Bools, task: Task) -> Bools:
    """Mark where a reprint could matter to a task."""
    places = wiring.copy()
    places[mask.hidden + task.classes :] = False
    places[:, FIRST_INPUT + task.volts.shape[1] : FIRST_INPUT + mask.inputs] = False
    return places


def _first_reprint(mask: Mask, task: Task, places: Bools, rng: np.random.Generator) -> Floats:
    """Hidden neurons start with random weights and switch at the mean row. Outputs start alike."""
    weights, means = np.zeros(places.shape, np.float32), task.volts.mean(axis=0)
    inputs = slice(FIRST_INPUT, FIRST_INPUT + len(means))
    weights[: mask.hidden, inputs], weights[mask.hidden :, inputs] = (
        rng.exponential(size=(mask.hidden, len(means))) ** 2,
        1,
    )
    for row, neuron in zip(weights, mask.neurons, strict=True):
        volts = float(row[inputs] @ means / row.sum())
        row[:] = centred(row[None], volts, neuron.eta[THRESHOLD] if has_gain(CIRCUITS.index(neuron.circuit)) else volts)
    weights *= _FIRST_SIZE / weights.max(axis=1, keepdims=True)
    weights[mask.hidden :, FIRST_INPUT + mask.inputs :] = 1
    return weights


def _pool(tasks: Sequence[Task], mask: Mask, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """Return as many rows of each task, and the volts that keep an output that it lacks from winning."""
    volts, labels = np.zeros((len(tasks), 1, mask.inputs, _POOL_ROWS)), np.zeros((len(tasks), 1, _POOL_ROWS))
    for at, task in enumerate(tasks):
        rows = rng.permutation(np.resize(rng.permutation(len(task.labels)), _POOL_ROWS))
        volts[at, 0, : task.volts.shape[1]], labels[at] = task.volts[rows].T, task.labels[rows]
    return volts, labels, 10.0 * np.array([np.arange(mask.outputs) >= task.classes for task in tasks])[:, None, :, None]


def _resized(mask: Mask, process: Process, kinds: list[int], sizings: Floats) -> Mask:
    nominal = characterise(process.parts.surrogates, np.array(kinds), sizings)
    blocks = (block_record(process, *own) for own in zip(kinds, sizings, nominal, strict=True))
    neurons = [neuron.model_copy(update=block) for neuron, block in zip(mask.neurons, blocks, strict=True)]
    return mask.model_copy(update={"neurons": neurons})


def _tidied(mask: Mask, reprint: Floats, task: Task, least: float, individual: bool) -> Floats:
    """Spend nothing on idle neurons, and leave no gate floating. An individual circuit gets the least ink that fits."""
    used = mask.in_use(reprint, task.classes)
    reprint = reprint * used[:, None]
    reprint[used & ~(mask.siemens() + reprint).any(axis=1), GROUND] = least
    return reprint * least / np.where(reprint > 0, reprint, 1).min(axis=1, keepdims=True) if individual else reprint

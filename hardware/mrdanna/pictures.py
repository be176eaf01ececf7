"""Draw a spiking network as a graph, and its spikes as a raster."""

import math
from collections import defaultdict

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.drawing import BLUE, FAINT, LETTER_WIDTH, ORANGE, PAPER, Box, Drawing, Line, Point, Text, plain
from hardware.mrdanna.design import MrdannaBlueprint
from hardware.mrdanna.simulate import spike_raster

_ROW, _LAYER, _MOST_LAYERS, _MOST_PANELS, _MOST_LISTED = 17, 230, 4, 4, 6


def network_graph(design: MrdannaBlueprint) -> Drawing:
    """Return inputs on the left and outputs on the right. Beside each neuron stand the synapses that leave it."""
    sheet, labels, layers = Drawing(), design.labels(), _layers(design)
    votes, height = dict(zip(design.outputs, design.classes, strict=True)), _ROW * max(len(layers[0]), 8)
    height = max(height, *(3 * _ROW * len(layer) for layer in layers[1:]))
    place = {
        neuron: (float(_LAYER * depth), height * (at + 0.5) / len(layer))
        for depth, layer in enumerate(layers)
        for at, neuron in enumerate(layer)
    }
    leaving: dict[int, list[str]] = defaultdict(list)
    fed = {own.target for own in design.synapses}
    for own in sorted(design.synapses, key=lambda own: abs(own.weight)):
        leaving[own.source].insert(0, f"n{own.target} {own.weight:+d}@{own.delay}")
        colour, width = BLUE if own.weight > 0 else ORANGE, 0.4 + abs(own.weight) / 4
        sheet.lines.append(Line(_arc(place[own.source], place[own.target]), colour, width, 0.45))
    inputs, sent = set(layers[0]), {neuron: _some(own) for neuron, own in leaving.items()}
    room = 10 * LETTER_WIDTH * max((len(sent.get(neuron, "")) for neuron in inputs), default=0)
    for neuron in design.neurons:
        (x, y), size = place[neuron.id], 13 if neuron.id in inputs else 24
        sheet.boxes.append(Box(x, y, size, size, "#dcebf7" if neuron.id in votes else PAPER, size / 2))
        if neuron.id in fed or neuron.id not in inputs:
            sheet.texts.append(Text(x, y, str(neuron.threshold), "middle", size / 2 + 1))
        if neuron.id in inputs:
            sheet.texts.append(
                Text(-room - 24, y, f"n{neuron.id}: " * (neuron.id in fed) + plain(labels[neuron.id], 44), "end", 11)
            )
            sheet.lines.append(Line([(-room - 20, y + 8), (-10, y + 8)], FAINT, 0.2))
            sheet.texts.append(Text(-12, y, sent.get(neuron.id, ""), "end", 10, FAINT))
            continue
        name = f"n{neuron.id}" + (f" votes {plain(votes[neuron.id], 30)}" if neuron.id in votes else "")
        for line, text, points in ((-6, name, 12), (7, sent.get(neuron.id, ""), 10)):
            if text:
                wide = 0.9 * LETTER_WIDTH * points * len(text)
                sheet.boxes.append(Box(x + 16 + wide / 2, y + line, wide, points + 2, outline=PAPER))
                sheet.texts.append(Text(x + 16, y + line, text, size=points))
    key = "A neuron shows its threshold. Blue adds charge and orange takes it. n3 +2@5 sends +2 to n3 after 5 cycles."
    sheet.texts.append(Text(sheet.bounds()[0] + 10, height + 16, key, size=10, colour=FAINT))
    return sheet


def _some(entries: list[str]) -> str:
    more = f", and {len(entries) - _MOST_LISTED} more" * (len(entries) > _MOST_LISTED)
    return ", ".join(entries[:_MOST_LISTED]) + more


def _layers(design: MrdannaBlueprint) -> list[list[int]]:
    """Return the inputs, the hidden neurons by their distance from those, and the outputs."""
    outputs = set(design.outputs)
    layers = [[own.neuron for own in design.inputs if own.neuron not in outputs]]
    left = {own.id for own in design.neurons} - outputs - set(layers[0])
    while left:
        reached = left & {own.target for own in design.synapses if own.source in set(layers[-1])}
        layers.append(sorted(reached if reached and len(layers) < _MOST_LAYERS else left))
        left -= set(layers[-1])
    return [*layers, design.outputs]


def _arc(start: Point, end: Point) -> list[Point]:
    """A synapse that runs forward is straight. Others bow out, and one to its own neuron is a loop."""
    if start[0] < end[0]:
        return [start, end]
    turns = np.linspace(0, 1, 13).tolist()
    if start == end:
        return [(start[0] + 8 * math.sin(math.tau * t), start[1] - 10 + 10 * math.cos(math.tau * t)) for t in turns]
    (x, y), across, down = start, end[0] - start[0], end[1] - start[1]
    bow = 120 / math.hypot(across, down)
    return [(x + t * across + bow * t * (1 - t) * down, y + t * down - bow * t * (1 - t) * across) for t in turns]


def raster(design: MrdannaBlueprint, values: Floats, labels: Ints) -> Drawing:
    """Return a panel for the first row of a few classes, with a line for each neuron that fires and each output."""
    sheet, names, votes = Drawing(), design.labels(), dict(zip(design.outputs, design.classes, strict=True))
    names |= {neuron: f"n{neuron} votes {label}" for neuron, label in votes.items()}
    rows = np.unique(labels, return_index=True)[1][:_MOST_PANELS]
    spikes, step = spike_raster(design.network(), design.rows(values[rows])), min(240 / design.cycles, 22)
    ids, top, bottom = [own.id for own in design.neurons], 0.0, 0.0
    for panel, (row, fired) in enumerate(zip(rows, spikes, strict=True)):
        left, top = 500 * (panel % 2), top if panel % 2 else bottom
        winner = design.classes[int(fired.sum(axis=0)[[ids.index(own) for own in design.outputs]].argmax())]
        title = f"A row of {plain(design.classes[labels[row]], 24)}, classed as {plain(winner, 24)}"
        sheet.texts.append(Text(left - 150, top, title, size=13))
        shown = [at for at, neuron in enumerate(ids) if neuron not in votes and fired[:, at].any()]
        for line, at in enumerate([*shown, *map(ids.index, design.outputs)]):
            y, colour = top + 22 + 14 * line, ORANGE if ids[at] in votes else BLUE
            sheet.texts.append(Text(left - 10, y, plain(names[ids[at]], 34), "end", 10))
            sheet.lines.append(Line([(left - 4, y), (left + step * (design.cycles - 1) + 4, y)], FAINT, 0.3))
            ticks = left + step * np.flatnonzero(fired[:, at])
            sheet.lines += [Line([(x, y - 5), (x, y + 5)], colour, min(3, step)) for x in ticks.tolist()]
        marked = range(0, design.cycles, math.ceil(22 / step))
        sheet.texts += [Text(left + step * cycle, y + 16, str(cycle), "middle", 10, FAINT) for cycle in marked]
        sheet.texts.append(Text(left - 10, y + 16, "cycle", "end", 10, FAINT))
        bottom = max(bottom, y + 50)
    return sheet

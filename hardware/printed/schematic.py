"""Draw a printed circuit as it is laid out: a line for each signal, crossed by a line for each neuron."""

import numpy as np

from hardware.arrays import Floats
from hardware.drawing import BLUE, FAINT, ORANGE, Box, Drawing, Line, Text, plain
from hardware.printed.curves import CIRCUITS, ETAS, curve
from hardware.printed.design import BIAS_NAME, GROUND_NAME, Block, PrintedBlueprint
from hardware.units import ohms

_PITCH, _FIRST_COLUMN, _WIRE_ROW, _BLOCK_ROW = 100, 110, 30, 52
_BLOCK_WIDTH, _BLOCK_HEIGHT, _RESISTOR_WIDTH = 48, 36, 44
_SWEEP_V = np.linspace(-0.2, 1, 25)


def schematic(design: PrintedBlueprint) -> Drawing:
    """Return the picture."""
    sheet, y = Drawing(), 0.0
    starts: dict[tuple[str, bool], tuple[float, float]] = {}  # where the line of each signal begins
    negation_of = {own.source: own for own in design.negations}
    read = {resistor.source for own in design.neurons for resistor in own.resistors()}

    def negate(source: str, x: float, y: float) -> float:
        if source not in negation_of:
            return y
        sheet.lines.append(Line([(x, starts[source, False][1]), (x, y + 10)]))
        _block(sheet, x, y + 10, f"not {source}", "negation", negation_of[source])
        starts[source, True] = x, y + 10
        return y + _BLOCK_ROW

    terminals = [(rail, rail, "") for rail in (BIAS_NAME, GROUND_NAME) if rail in read]
    for own in design.inputs:
        meaning = f"1 V if {plain(own.equals, 24)}" if own.equals is not None else f"{own.low:.4g} to {own.high:.4g}"
        terminals.append((own.name, f"{own.name}: {plain(own.column, 36)}", meaning))
    for name, label, meaning in terminals:
        starts[name, False] = 0, y
        sheet.boxes.append(Box(0, y, 7, 7, radius=3.5))
        sheet.texts += [Text(-10, y - 6 * bool(meaning), label, "end"), Text(-10, y + 7, meaning, "end", 10, FAINT)]
        y = negate(name, 0, y + _WIRE_ROW)

    ends = {signal: x for signal, (x, _) in starts.items()}
    votes = dict(zip(design.outputs, design.classes, strict=True))
    for column, neuron in enumerate(design.neurons):
        x, resistors, y = _FIRST_COLUMN + _PITCH * column, neuron.resistors(), y + (10 if column else 20)
        for source, ohm, negated in resistors:
            share = min(own.ohm for own in resistors) / ohm
            ends[source, negated] = _resistor(sheet, x, starts[source, negated][1], ohm, share)
        sheet.lines.append(Line([(x, min(starts[own.source, own.negated][1] for own in resistors) + 14), (x, y)], BLUE))
        _block(sheet, x, y, neuron.name, neuron.title, neuron)
        if parts := neuron.filter_parts():
            sheet.lines.append(Line([(x, y), (x, y + _BLOCK_ROW - 6)]))
            y += _BLOCK_ROW - 6
            values = f"R {ohms(parts[0])}, C {1e6 * parts[1]:.3g} µF", f"RC {1e3 * parts[0] * parts[1]:.3g} ms"
            _box(sheet, x, y, 1 - np.exp(-4 * _SWEEP_V.clip(0)), f"{plain(neuron.name, 30)}: filter", *values)
        starts[neuron.name, False] = x, y
        y = negate(neuron.name, x, y + _BLOCK_ROW - 10)
    right = _FIRST_COLUMN + _PITCH * len(design.neurons) - 45
    for name, label in votes.items():
        ends[name, False] = right
        sheet.boxes.append(Box(right, starts[name, False][1], 7, 7, radius=3.5))
        sheet.texts.append(Text(right + 10, starts[name, False][1], f"votes {plain(label, 30)}"))
    sheet.lines += [Line([(x, at), (ends.get(signal, x), at)]) for signal, (x, at) in starts.items()]
    key = "Resistors are in ohms, and darker the more they weigh. Transfer curves span inputs of -0.2 V to 1 V."
    sheet.texts.append(Text(sheet.bounds()[0] + 10, y + 4, key, size=10, colour=FAINT))
    return sheet


def _resistor(sheet: Drawing, x: float, y: float, ohm: float, share: float) -> float:
    """Join the signal at the height y to the crossbar at x. Return where it taps the signal."""
    tap, middle, tint = x - _RESISTOR_WIDTH - 18, x - _RESISTOR_WIDTH / 2 - 9, 0.6 * share
    fill = "#" + "".join(f"{round(255 - tint * (255 - full)):02x}" for full in (70, 150, 220))
    sheet.lines.append(Line([(tap, y), (tap, y + 14), (x, y + 14)]))
    sheet.boxes.append(Box(middle, y + 14, _RESISTOR_WIDTH, 14, fill))
    sheet.dot(tap, y)
    sheet.dot(x, y + 14, BLUE)
    sheet.texts.append(Text(middle, y + 14, ohms(ohm), "middle", 11))
    return tap


def _block(sheet: Drawing, x: float, y: float, name: str, circuit: str, block: Block) -> None:
    """Draw a transistor circuit as its curve. One that has no curve fires spikes."""
    title = f"{plain(name, 30)}: {circuit}"
    if circuit not in CIRCUITS:
        _box(sheet, x, y, 0.1 + 0.8 * (np.arange(len(_SWEEP_V)) % 8 > 5), title, "", "")
        return
    volts = np.clip(curve(CIRCUITS.index(circuit), tuple([*block.eta, 0.0][:ETAS]), _SWEEP_V), -1, 1)  # type: ignore[arg-type]
    resistors = ", ".join(f"{name.upper()} {ohms(ohm)}" for name, ohm in block.own_resistors().items())
    sizes = ", ".join(f"{1e6 * width:.0f}/{1e6 * length:.0f}" for width, length in block.transistors().values())
    _box(sheet, x, y, volts, title, resistors, f"W/L {sizes} µm" * bool(sizes))


def _box(sheet: Drawing, x: float, y: float, volts: Floats, title: str, first: str, second: str) -> None:
    across = np.linspace(x - _BLOCK_WIDTH / 2 + 4, x + _BLOCK_WIDTH / 2 - 4, len(volts)).tolist()
    left = x - _BLOCK_WIDTH / 2 - 8
    sheet.boxes.append(Box(x, y, _BLOCK_WIDTH, _BLOCK_HEIGHT, "#f6f7f9", 4))
    sheet.curves.append(Line([(across[0], y), (across[-1], y)], FAINT, 0.5))
    sheet.curves.append(Line(list(zip(across, (y - 14 * volts).tolist(), strict=True)), ORANGE, 1.5))
    sheet.texts += [
        Text(left, y - 12, title, "end"),
        Text(left, y + 2, first, "end", 10, FAINT),
        Text(left, y + 14, second, "end", 10, FAINT),
    ]

"""Draw the voltages of a circuit over time."""

from collections.abc import Mapping

import numpy as np

from hardware.arrays import Floats
from hardware.drawing import BLUE, FAINT, ORANGE, Drawing, Line, Text, plain

_WIDTH, _ROW, _MOST_POINTS = 220, 34, 200


def waveforms(titles: list[str], signals: Mapping[str, Floats], outputs: int, step_s: float) -> Drawing:
    """Return a panel per title. Each signal is (panels, steps) volts, and the last ones are the outputs."""
    sheet = Drawing()
    for line, (name, volts) in enumerate(signals.items()):
        y, low, high = _ROW * (line + 1), float(volts.min()), float(volts.max())
        sheet.texts += [
            Text(-10, y - 6, plain(name, 36), "end", 11),
            Text(-10, y + 7, f"{low:.2f} to {high:.2f} V", "end", 10, FAINT),
        ]
        heights = y + 13 - 26 * (volts[:, :: -(-volts.shape[1] // _MOST_POINTS)] - low) / max(high - low, 0.05)
        for panel, own in enumerate(heights.tolist()):
            across = (panel * (_WIDTH + 24) + np.linspace(0, _WIDTH, len(own))).tolist()
            sheet.lines.append(
                Line(list(zip(across, own, strict=True)), ORANGE if line >= len(signals) - outputs else BLUE)
            )
    for panel, title in enumerate(titles):
        left, bottom = panel * (_WIDTH + 24), _ROW * (len(signals) + 0.6)
        sheet.lines.append(Line([(left, bottom), (left + _WIDTH, bottom)], FAINT, 0.5))
        sheet.texts += [Text(left, 0, title, size=12), Text(left, bottom + 10, "0", size=10, colour=FAINT)]
        sheet.texts.append(Text(left + _WIDTH, bottom + 10, f"{step_s * volts.shape[1]:.4g} s", "end", 10, FAINT))
    return sheet

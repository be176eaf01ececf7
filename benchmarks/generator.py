"""The spike generator's model on waveforms that it was not fitted to: python -m benchmarks.generator DATA_FOLDER

Each third of the waveforms is predicted by a fit to the others. The overlay goes to results/generator.png.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.measuring import markdown
from hardware.spiking.fitting import fit, read_waveforms, responses
from hardware.spiking.generator import STEP_S

FOLDS, SPIKE_V = 3, 0.5
SHOWN = (5, 7, 11, 21, 22, 27, 41, 42, 44)


def spikes(volts: np.ndarray) -> np.ndarray:
    """Return the milliseconds at which each spike passes 0.5 V, and its width: (spikes, 2)."""
    padded = np.append(volts, 0)
    before = np.flatnonzero(np.diff(padded > SPIKE_V))
    rise, fall = (1e3 * STEP_S * (before + (SPIKE_V - padded[before]) / np.diff(padded)[before])).reshape(-1, 2).T
    return np.column_stack([rise, fall - rise])


def main(data: Path) -> None:
    """Print the errors by kind of input. Timing and width are over the spikes of waveforms whose count is right."""
    kinds, inputs, outputs = read_waveforms(data)
    predicted, fold = np.zeros_like(outputs), np.arange(len(inputs)) % FOLDS
    for held_out in range(FOLDS):
        predicted[fold == held_out] = responses(fit(inputs, outputs, fold != held_out), inputs)[fold == held_out]
    rows = []
    for kind, ours, theirs in zip(kinds, map(spikes, predicted), map(spikes, outputs), strict=True):
        gaps = np.abs(ours - theirs).mean(axis=0) if len(ours) == len(theirs) > 0 else (np.nan, np.nan)
        right = float(len(ours) == len(theirs))
        rows.append((kind, right, right if len(theirs) else np.nan, abs(len(ours) - len(theirs)), *gaps))
    names = ["right count", "of those that spike", "count error", "timing error, ms", "width error, ms"]
    table = pd.DataFrame(rows, columns=["input", *names]).set_index("input")
    print(markdown(pd.concat([table.groupby("input", sort=False).mean(), table.mean().to_frame("**All**").T])))

    figure, seconds = Figure((10, 5), layout="constrained"), STEP_S * np.arange(inputs.shape[1])
    for axes, at in zip(figure.subplots(3, 3, sharex=True).flat, SHOWN, strict=True):
        axes.plot(seconds, inputs[at], color="0.75", lw=0.8, label="input")
        axes.plot(seconds, outputs[at], lw=1.6, label="SPICE")
        axes.plot(seconds, predicted[at], "--", lw=1.2, label="model, held out")
        axes.set_title(kinds[at], size=9)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    figure.supxlabel("seconds", size=10)
    figure.supylabel("volts", size=10)
    Path("results").mkdir(exist_ok=True)
    figure.savefig("results/generator.png", dpi=100)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Refit the generator: python -m hardware.spiking.fitting DATA_FOLDER > hardware/spiking/generator.json"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import differential_evolution

from hardware.arrays import Bools, Floats
from hardware.kernels import kernel
from hardware.lanes import LANES, lane_array, load, spread, store, total
from hardware.spiking.generator import Coefficients, generate

CREDIT = (
    "Coefficients fitted by the evocircuit project to SPICE waveforms by P. Pal, H. Zhao, M. Hefenbrock, M. Beigl, "
    "M. Tahoori and co-authors (the repository Neuromophic/Printed_Spiking_NN on GitHub)."
)
_CENTRE, _SLOPE, _RATE = (0.05, 0.95), (1, 12), (0.03, 0.4)
_BOUNDS = [
    (0.5, 1.3),
    (0.7, 5),
    (0.02, 0.6),
    (0.001, 0.3),
    (0.03, 0.9),
    *[_CENTRE, _SLOPE, _RATE, _RATE] * 2,
    *[_CENTRE, _SLOPE] * 2,
]
_BOUNDS += [(0.1, 0.106), (0.82, 0.86)]
_STARTS, _STAGES = 6, ((80, 400), (150, 200), (300, 500))  # steps, and rounds
_OPTIONS = {"strategy": "randtobest1bin", "popsize": 6, "recombination": 0.95, "mutation": (0.5, 0.9), "tol": 1e-4}
_OPTIONS |= {"vectorized": True, "updating": "deferred", "polish": False}


def read_waveforms(data: Path) -> tuple[pd.Series, Floats, Floats]:
    """Return the kinds, and the input and output volts, (waveforms, steps)."""
    rows = pd.read_csv(data / "spike" / "spice_output.csv.gz")
    return rows["kind"], rows.filter(regex="^in_").to_numpy(), rows.filter(regex="^out_").to_numpy()


def _blocks(volts: Floats) -> Floats:
    """Return (steps, blocks, LANES). The spare lanes rest at 0."""
    blocks = lane_array(volts.shape[1], -(-len(volts) // LANES))
    blocks.reshape(len(blocks), -1)[:, : len(volts)] = volts.T
    return blocks


def responses(own: Coefficients, inputs: Floats) -> Floats:
    """Return the model's outputs for (waveforms, steps) input volts."""
    room = _blocks(inputs)
    _misfit(own, room.copy(), room.copy(), lane_array(room.shape[1]), room)
    return room.reshape(len(room), -1).T[: len(inputs)]


@kernel
def _misfit(own: Coefficients, inputs: Floats, outputs: Floats, weight: Floats, room: Floats) -> float:
    """Add up the squared gaps, and those of slower copies, which also reward a spike that is only near its place."""
    squares = spread(0.0)
    for block in range(inputs.shape[1]):
        for step in range(len(inputs)):
            store(load(inputs, step, block), room, step, block)
        generate(own, room, block)
        slow, slower = spread(0.0), spread(0.0)
        for step in range(len(inputs)):
            gap = load(room, step, block) - load(outputs, step, block)
            slow, slower = slow + 0.15 * (gap - slow), slower + 0.02 * (gap - slower)
            squares += load(weight, block) * (gap * gap + slow * slow + 10 * slower * slower)
    return total(squares)


def fit(inputs: Floats, outputs: Floats, used: Bools) -> Coefficients:
    """Fit to the waveforms that are `used`. Over 3 s all wrong rates look alike, so their starts come first."""
    given, wanted, weight = _blocks(inputs[used]), _blocks(outputs[used]), _blocks(np.ones((used.sum(), 1)))[0]
    room, found = given.copy(), []

    def misfits(trials: Floats, steps: int) -> list[float]:
        return [_misfit(Coefficients(*own), given[:steps], wanted, weight, room[:steps]) for own in trials.T.tolist()]

    for seed in range(_STARTS):
        population = "latinhypercube"
        for steps, rounds in _STAGES:
            result = differential_evolution(
                misfits, _BOUNDS, (steps,), maxiter=rounds, seed=seed, init=population, **_OPTIONS
            )
            population = result.population
        found.append(result)
    return Coefficients(*min(found, key=lambda own: own.fun).x.round(5).tolist())


if __name__ == "__main__":
    _, given, wanted = read_waveforms(Path(sys.argv[1]))
    coefficients = fit(given, wanted, np.full(len(given), True))._asdict()
    sys.stdout.write(json.dumps({"credit": CREDIT, "coefficients": coefficients}, indent=1) + "\n")

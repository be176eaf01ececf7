"""Measure spiking printed circuits on labelled rows, which stay on the inputs for all steps.

To the printed model, a generator is a circuit whose curve passes its input on. So it has an area, a power and a load,
varies in its input's gain, and breaks by sticking at a drive of 0 V or 2 V. The spikes are made from that drive.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from hardware.arrays import Floats
from hardware.kernels import inline, kernel
from hardware.lanes import load, store
from hardware.measurements import Measurements
from hardware.printed import in_time
from hardware.printed.circuits import FIRST_INPUT, Circuits
from hardware.printed.curves import CIRCUITS, NEGATION, RELU
from hardware.printed.effects import Conditions
from hardware.printed.forward import crossbar_of, forward_node, mix
from hardware.printed.in_time import AS_DESIGNED, Rig, Series, blocks_of, feed_copy, set_up, take_down
from hardware.printed.process import Parts, Process, ProcessChanges, process_of
from hardware.printed.support import BALLS
from hardware.printed.surrogate import SIZES, TARGETS
from hardware.spiking.generator import DEVICES, Coefficients, generate
from hardware.strict import Strict

PASSES_ON = (1.0, 0.0, 0.0, 0.0, 1.0)
"""The eta of a ReLU that gives its input."""
RESISTOR_OHM = 1e4


class Spiking(Strict):
    """How long a row is shown, and what neither source says of a generator."""

    steps: int = Field(100, ge=10, le=2000, description="Steps of 10 ms for which a row stays on the inputs")
    generator_area_mm2: float = Field(90, gt=0, description="The area of a spike generator")
    generator_power_uw: float = Field(200, gt=0, description="Its power")


def generator_process(
    changes: ProcessChanges, spiking: Spiking, kind: int = RELU, eta: Sequence[float] = PASSES_ON
) -> Process:
    """Return the process with a generator in place of its activations, as a circuit of this kind and curve.

    Its one resistor stands for all that varies, and scales eta1 of a ReLU or else eta3.
    """
    return _generator_process(
        changes.as_key(), spiking.generator_area_mm2, spiking.generator_power_uw, kind, tuple(eta)
    )


@functools.lru_cache(maxsize=8)
def _generator_process(changes: str, area_mm2: float, power_uw: float, kind: int, eta: Sequence[float]) -> Process:
    linear = np.zeros((TARGETS, SIZES + 1))
    linear[:, -1] = [*eta, math.log(1e-6 * power_uw)]
    linear[0 if kind == RELU else 2, 0] = eta[0] if kind == RELU else -eta[2]
    faults = (
        [[0, 0, 0, 0, 1], [0, 0, 0, 2, 1]] if kind == RELU else [[eta[0], 0, 0, 1, 0], [eta[0] + eta[1], 0, 0, 1, 0]]
    )
    generator = {
        "area_mm2": area_mm2,
        "output": "r1_ohm",
        "ranges": {"r1_ohm": (RESISTOR_OHM / math.e, RESISTOR_OHM * math.e)},
        "into": [[0] * (SIZES + 1)],
        "out": [[0] * TARGETS],
        "linear": linear.tolist(),
        "balls": [[0] * (SIZES + 1)] * BALLS,
        "faults": faults,
        "devices": sum(DEVICES.values()),
    }
    own = ProcessChanges.model_validate_json(changes).model_dump()
    for table in (own["process"]["circuits"], own["circuit_area_mm2"], own["output_resistor"]):
        for name in CIRCUITS[:NEGATION]:
            table.pop(name, None)
    own["process"]["circuits"][CIRCUITS[kind]] = generator
    return process_of(ProcessChanges(**own))


def measure(
    process: Process,
    conditions: Conditions,
    own: Coefficients,
    circuits: Circuits,
    series: Series,
    rng: np.random.Generator,
    copies: int,
    turns: int = 1,
) -> Measurements:
    """See `in_time.measure`."""
    simulate = functools.partial(_simulate, own)
    return in_time.measure(
        simulate, process, conditions, circuits, series, rng, 0 if conditions.ideal else copies, turns
    )


def respond(process: Process, own: Coefficients, circuits: Circuits, series: Series, traced: bool = False) -> Floats:
    """See `in_time.respond`."""
    return in_time.respond(functools.partial(_simulate, own), process, circuits, series, traced)


@kernel
def _simulate(coefficients: Coefficients, parts: Parts, circuits: Circuits, series: Series, rig: Rig) -> None:
    bench = rig.by_step
    for circuit in range(len(circuits.outputs)):
        first = circuits.node_start[circuit]
        for copy in range(AS_DESIGNED, rig.draws.copies):
            set_up(parts, circuits, circuit, copy, rig)
            for block in blocks_of(series, copy, rig):
                feed_copy(series, block, copy, rig)
                for own in range(circuits.node_start[circuit + 1] - first):
                    steps = 1 if _reads_only_inputs(circuits, first + own) else series.steps
                    signal = FIRST_INPUT + circuits.inputs + own
                    if circuits.kind[first + own] == NEGATION:
                        forward_node(circuits, circuit, own, bench.weight, bench.eta, bench.signals, steps)
                        _hold(bench.signals.volts, signal, steps)
                        continue
                    sources, weight = crossbar_of(circuits, circuit, own, bench.weight)
                    for step in range(steps):
                        mix(sources, weight, bench.signals, step, own)
                    _hold(bench.signals.crossbar, own, steps)
                    gain, stuck = bench.eta[own, 0], bench.eta[own, 3]  # all that is left of a ReLU with no knee
                    for step in range(series.steps):
                        store(gain * load(bench.signals.crossbar, step, own) + stuck, bench.signals.volts, step, signal)
                    generate(coefficients, bench.signals.volts, signal)
                take_down(circuits, circuit, copy, series, block, rig)


@inline
def _reads_only_inputs(circuits: Circuits, node: int) -> bool:
    """Such a node's drive is the same at every step."""
    last = 0
    for branch in range(circuits.branch_start[node], circuits.branch_start[node + 1]):
        last = max(last, circuits.source[branch])
    return last < FIRST_INPUT + circuits.inputs


@inline
def _hold(volts: Floats, signal: int, known: int) -> None:
    for step in range(known, len(volts)):
        store(load(volts, 0, signal), volts, step, signal)

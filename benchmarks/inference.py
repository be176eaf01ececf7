"""mrDANNA inferences per second beside TENNLab's RISP: python -m benchmarks.inference

The networks are random, with the input layers of MAGIC and Satellite, and run for 100 cycles on one core. RISP's
figures were measured once on this kind of machine (C++, -O3 -march=native), for such networks.
"""

import os
import time

import numpy as np

from hardware.design import read_blueprint
from hardware.mrdanna.design import MrdannaBlueprint
from hardware.mrdanna.simulate import tally

NETWORKS, ROWS, BINS = 40, 8192, 8
# Columns, outputs, synapses, whether all weights are +7, and RISP's inferences per second.
CASES = ((10, 2, 120, False, 435e3), (36, 6, 300, False, 212e3), (10, 2, 120, True, 12e3), (36, 6, 300, True, 26e3))


def random_design(columns: int, outputs: int, synapses: int, strongest: bool, seed: int) -> MrdannaBlueprint:
    """Return a network in which any neuron may feed any other. Nothing is pruned."""
    rng, neurons = np.random.default_rng(seed), columns * BINS + outputs
    pairs = np.divmod(rng.choice(neurons**2, synapses, replace=False), neurons)
    weights = np.full(synapses, 7) if strongest else rng.integers(-7, 8, synapses)
    rows = np.column_stack([*pairs, weights, rng.integers(1, 8, synapses)]).tolist()
    record = {
        "format": 1,
        "hardware": "mrdanna",
        "classes": list(range(outputs)),
        "outputs": list(range(neurons - outputs, neurons)),
        "cycles": 100,
        "inputs": [
            {"neuron": at, "column": f"x{at // BINS}", "low": at % BINS, "high": at % BINS + 1}
            for at in range(columns * BINS)
        ],
        "neurons": [{"id": at, "threshold": int(rng.integers(1, 8))} for at in range(neurons)],
        "synapses": [dict(zip(("source", "target", "weight", "delay"), own, strict=True)) for own in rows],
    }
    design = read_blueprint(record)
    assert isinstance(design, MrdannaBlueprint)
    return design


def main() -> None:
    """Print a row per kind of network."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print("| Neurons | Synapses | Weights | Spikes | RISP | evocircuit | Ratio |\n|---|---|---|---|---|---|---|")
    for columns, outputs, synapses, strongest, theirs in CASES:
        values, seconds, spikes = np.random.default_rng(0).uniform(0, BINS, (ROWS, columns)), 0.0, 0
        for seed in range(NETWORKS):
            design = random_design(columns, outputs, synapses, strongest, seed)
            network, rows = design.network(), design.rows(values)
            phases, start = tally(network, rows)[1], time.perf_counter()
            tally(network, rows)
            seconds, spikes = seconds + time.perf_counter() - start, spikes + (phases.injected + phases.firing)[0]
        ours, weights = NETWORKS * ROWS / seconds, "+7" if strongest else "random"
        print(
            f"| {len(design.neurons)} | {synapses} | {weights} | {spikes / NETWORKS / ROWS:.0f} "
            f"| {theirs:,.0f} | {round(ours, -4):,.0f} | {ours / theirs:.0f} |"
        )


if __name__ == "__main__":
    main()

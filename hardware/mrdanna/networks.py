"""What the chip can hold, and many networks as a few arrays, which is what the simulator takes."""

from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.kernels import inline

MAX_WEIGHT, MAX_DELAY, MAX_THRESHOLD, MIN_CHARGE = 7, 7, 15, -15
CORE_SYNAPSES = 8
MAX_FAN_IN, MAX_CYCLES = 4000, 10_000  # so that any charge and any count of spikes fits into 16 bits
NO_COLUMN = -1


class Networks(NamedTuple):
    """Network n owns the neurons neuron_start[n]:neuron_start[n + 1], and numbers them from 0.

    An input neuron fires in cycle 0 if its column's level is at least `low` and below `high`.
    """

    neuron_start: Ints  # (networks + 1,)
    threshold: Ints  # (neurons,)
    column: Ints
    low: Ints
    high: Ints
    fan_in: Ints
    synapse_start: Ints  # (neurons + 1,): the synapses that leave each neuron
    target: Ints  # (synapses,)
    weight: Ints
    delay: Ints
    outputs: Ints  # (networks, classes)
    cycles: Ints  # (networks,)

    def source(self) -> Ints:
        """Return the neuron that each synapse leaves, counted over all networks."""
        return np.arange(len(self.threshold)).repeat(np.diff(self.synapse_start))


@inline
def cores_for(fan_in: Ints | int) -> Ints:
    """Return the cores that a neuron takes. A core is one neuron and its incoming synapses."""
    cores: Ints = np.maximum((fan_in + CORE_SYNAPSES - 1) // CORE_SYNAPSES, 1)
    return cores


def count_parts(networks: Networks) -> dict[str, Floats]:
    """Return the sizes of each network that do not depend on the rows."""
    start = networks.neuron_start
    counts = {
        "synapses": np.diff(networks.synapse_start[start]),
        "neurons": np.diff(start),
        "cycles": networks.cycles,
        "cores": np.add.reduceat(cores_for(networks.fan_in), start[:-1]),
        "fan_in": np.maximum.reduceat(networks.fan_in, start[:-1]),
    }
    return {name: count.astype(float) for name, count in counts.items()}

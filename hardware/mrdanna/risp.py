"""A mrDANNA network for TENNLab's RISP simulator, which has the same steps but no refractory period.

In the cycle after a neuron fires, a large negative charge hides whatever else arrives, and leaves the neuron at the
floor. One cycle later the floor's worth of charge brings it back to 0. A pair of neurons can have only one synapse,
so that charge comes from a relay.
"""

import json
from collections import defaultdict
from typing import Any

from hardware.mrdanna.design import MrdannaBlueprint
from hardware.mrdanna.networks import MAX_DELAY, MAX_THRESHOLD, MIN_CHARGE

_INTEGER = 73  # RISP's code for the type of a property


def risp_network(design: MrdannaBlueprint) -> str:
    """Return the JSON. Neurons are numbered as they are listed in the design, and relays follow them."""
    number = {own.id: at for at, own in enumerate(design.neurons)}
    thresholds = [own.threshold for own in design.neurons]
    edges = {(number[own.source], number[own.target]): (own.weight, own.delay) for own in design.synapses}
    excitation: dict[int, int] = defaultdict(int)
    for (_, target), (weight, _) in edges.items():
        excitation[target] += max(weight, 0)

    def relay(neuron: int, weight: int, delay: int) -> None:
        edges[neuron, len(thresholds)], edges[len(thresholds), neuron] = (1, 1), (weight, delay - 1)
        thresholds.append(1)

    for neuron in (number[own] for own in _refractory(design)):
        weight, delay = edges.get((neuron, neuron), (0, 1))  # what it sends itself for the next cycle is lost anyway
        edges[neuron, neuron] = (MIN_CHARGE - excitation[neuron], 1)
        relay(neuron, weight * (delay == 2) - MIN_CHARGE, 2)
        if delay > 2:
            relay(neuron, weight, delay)
    most = max([MAX_THRESHOLD, *(abs(weight) for weight, _ in edges.values())])
    parameters = {"discrete": True, "min_weight": -most, "max_weight": most, "max_delay": MAX_DELAY}
    parameters |= {"min_threshold": 1, "max_threshold": MAX_THRESHOLD, "min_potential": MIN_CHARGE}
    network = {
        "Properties": {
            "network_properties": [],
            "node_properties": [_property("Threshold", 0, 1, MAX_THRESHOLD)],
            "edge_properties": [_property("Delay", 1, 1, MAX_DELAY), _property("Weight", 0, -most, most)],
        },
        "Nodes": [{"id": at, "values": [own]} for at, own in enumerate(thresholds)],
        "Edges": [{"from": source, "to": target, "values": own} for (source, target), own in edges.items()],
        "Inputs": [number[own.neuron] for own in design.inputs],
        "Outputs": [number[own] for own in design.outputs],
        "Network_Values": [],
        "Associated_Data": {
            "other": {"proc_name": "risp", "sim_time": design.cycles},
            "proc_params": parameters | {"spike_value_factor": MAX_THRESHOLD},
            "evocircuit": design.model_dump(include={"classes", "cycles", "inputs"}, exclude_none=True),
        },
    }
    return json.dumps(network, indent=1) + "\n"


def _property(name: str, index: int, least: int, most: int) -> dict[str, Any]:
    return {"name": name, "type": _INTEGER, "index": index, "size": 1, "min_value": least, "max_value": most}


def _refractory(design: MrdannaBlueprint) -> list[int]:
    """Return the neurons at which charge may arrive in the cycle after they fire. Bit c of a mask is cycle c."""
    may_get = {own.id: 0 for own in design.neurons}
    may_fire = may_get | {own.neuron: 1 for own in design.inputs}
    for _ in range(design.cycles):
        before = dict(may_fire)
        for own in design.synapses:
            arrivals = (may_fire[own.source] << own.delay) % (1 << design.cycles)
            may_get[own.target] |= arrivals
            may_fire[own.target] |= arrivals * (own.weight > 0)
        if may_fire == before:
            break
    return [own.id for own in design.neurons if may_fire[own.id] << 1 & may_get[own.id]]

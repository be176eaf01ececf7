"""Write what the simulator takes as the entries of a design file."""

from collections.abc import Sequence
from typing import Any

from hardware.arrays import Floats
from hardware.printed.circuits import BIAS, FIRST_INPUT, GROUND, Circuits
from hardware.printed.curves import CIRCUITS, NEGATION, eta_count
from hardware.printed.inputs import Input
from hardware.printed.process import Process


def parts_record(circuits: Circuits, process: Process, inputs: Sequence[Input]) -> dict[str, Any]:
    """Write the first of `circuits` as the entries of a design file that list its parts."""
    read = {at + FIRST_INPUT: (entry.name, False) for at, entry in enumerate(inputs)}
    neurons: list[dict[str, Any]] = []
    negations = []
    for node in range(circuits.node_start[1]):
        kind, signal = int(circuits.kind[node]), FIRST_INPUT + circuits.inputs + node
        branches = range(circuits.branch_start[node], circuits.branch_start[node + 1])
        ohm = {int(circuits.source[at]): written(1 / circuits.siemens[at]) for at in branches}
        block = block_record(process, kind, circuits.sizing[node], circuits.nominal[node])
        if kind == NEGATION:
            read[signal] = (read[next(iter(ohm))][0], True)
            negations.append({"source": read[signal][0], **block})
            continue
        read[signal] = (f"n{len(neurons)}", False)
        rails = {"bias_ohm": ohm.pop(BIAS, None), "ground_ohm": ohm.pop(GROUND, None)}
        edges = [{"source": read[source][0], "ohm": value, "negated": read[source][1]} for source, value in ohm.items()]
        neurons.append({"name": read[signal][0], "circuit": CIRCUITS[kind], **block, **rails, "edges": edges})
    used = {edge["source"] for neuron in neurons for edge in neuron["edges"]}
    return {
        "outputs": [read[int(signal)][0] for signal in circuits.outputs[0]],
        "inputs": [entry for entry in inputs if entry.name in used],
        "negations": negations,
        "neurons": neurons,
    }


def block_record(process: Process, kind: int, sizing: Floats, eta: Floats) -> dict[str, Any]:
    """Write a transistor circuit as the entries of a `Block`."""
    q = {key: written(value) for key, value in process.components[kind].values(sizing).items()}
    return {"q": q, "eta": [written(value) for value in eta[: eta_count(kind)]]}


def written(value: float) -> float:
    """Return a value with the digits that a file gets."""
    return float(f"{value:.6g}")

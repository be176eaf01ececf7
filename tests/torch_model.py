"""Printed circuits in torch and float64, written from the equations and sharing no code with the kernels.

A circuit is a list of nodes. A node's branches are (source, siemens), where a source is "0V", "1V", an input's
number or an earlier node.
"""

import json
from dataclasses import dataclass

import torch

from tests.support import ROOT

PROCESS = json.loads((ROOT / "hardware/printed/process.json").read_text())["circuits"]
NAMES = ["ptanh", "sigmoid", "clipped_relu", "relu", "negation"]
GENE_COLUMNS = {"ptanh": (2, 6), "sigmoid": (6, 10), "clipped_relu": (10, 12), "relu": (12, 17)}


def tensor(values):
    return torch.tensor(values, dtype=torch.float64)


@dataclass(eq=False)
class Node:
    circuit: str
    sizing: torch.Tensor
    branches: list


def surrogate(circuit, sizing):
    """Return eta (5, ...) and watts for sizings (..., 6)."""
    into, out, linear = (tensor(PROCESS[circuit][key]) for key in ("into", "out", "linear"))
    hidden = sizing @ into[:, :6].T + into[:, 6]
    raw = list((hidden / (1 + hidden**2).sqrt() @ out + sizing @ linear[:, :6].T + linear[:, 6]).unbind(-1))
    if circuit in ("ptanh", "sigmoid", "negation"):
        raw[3] = raw[3].exp()
    return raw[:5], raw[5].exp()


def transfer(circuit, eta, x):
    a, b, c, d, e = eta
    match circuit:
        case "ptanh":
            return a + b * torch.tanh((x - c) * d)
        case "negation":
            return -(a + b * torch.tanh((x - c) * d))
        case "sigmoid":
            return a + b * torch.sigmoid((x - c) * d)
        case "clipped_relu":
            return a + (b - a) * ((x - c) / (d - c)).clamp(0, 1)
    return a * (x - c) + b * torch.nn.functional.softplus(e * (x - c)) / e + d


def simulate(nodes, inputs):
    """Return each node's volts on `inputs` (rows, inputs), and the mean power in watts."""
    volts = {"0V": torch.zeros(len(inputs)), "1V": torch.ones(len(inputs)), **dict(enumerate(inputs.T))}
    watts = 0
    for node in nodes:
        middle = sum(volts[source] * g for source, g in node.branches) / sum(g for _, g in node.branches)
        eta, own_watts = surrogate(node.circuit, node.sizing)
        volts[node] = transfer(node.circuit, eta, middle)
        watts = (
            watts + own_watts.mean() + sum(((volts[source] - middle) ** 2 * g).mean() for source, g in node.branches)
        )
    return volts, watts


def backed(circuit, genes):
    sizing, balls = tensor([*genes.tolist(), 0, 0, 0, 0][:6]), tensor(PROCESS[circuit]["balls"])
    *centre, radius = balls[((balls[:, :6] - sizing).norm(dim=1) - balls[:, 6]).argmin()].tolist()
    offset = sizing - tensor(centre)
    return sizing if offset.norm() <= radius else tensor(centre) + offset * radius / offset.norm()


def nodes_of_genome(genome):
    """Build a single genome from its outputs back. Return its nodes, sources first, and its output nodes."""
    built = {}

    def signal(key, negated):
        if negated and (key, True) not in built:
            built[key, True] = Node("negation", backed("negation", genome.traits[0, :6]), [(signal(key, False), 1)])
        if not negated and key in genome.node_key and (key, False) not in built:
            built[key, False] = neuron(key)
        return built.get((key, negated), key)

    def neuron(key):
        at = genome.node_key.tolist().index(key)
        circuit, genes = NAMES[genome.node_kind[at]], genome.node_values[at]
        wanted = {"0V": max(float(genes[0]), 0), "1V": max(float(genes[1]), 0)}
        for edge, enabled, (value,) in zip(genome.edge_key, genome.edge_enabled, genome.edge_values, strict=True):
            if enabled and edge // 2**32 == key:
                wanted[int(edge % 2**32), bool(value < 0)] = abs(float(value))
        kept = {source: g for source, g in wanted.items() if g and g >= max(wanted.values()) / 100} or {"0V": 1}
        scale = 1e-7 / min(kept.values())
        branches = [(own if isinstance(own, str) else signal(*own), g * scale) for own, g in kept.items()]
        return Node(circuit, backed(circuit, genes[slice(*GENE_COLUMNS[circuit])]), branches)

    outputs = [signal(int(key), False) for key in genome.output_key[0]]
    return list(built.values()), outputs

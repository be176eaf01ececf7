"""How a printed circuit is shown and handed on."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from hardware.arrays import Floats, Ints
from hardware.drawing import Drawing, plain
from hardware.ngspice import steady_outputs
from hardware.printed.circuits import FIRST_INPUT
from hardware.printed.curves import CIRCUITS, NEGATION
from hardware.printed.design import BIAS_NAME, GROUND_NAME, Block, Neuron, PrintedBlueprint
from hardware.printed.inputs import input_volts
from hardware.printed.schematic import schematic
from hardware.printed.spice import netlist
from hardware.printed.surrogate import POWER
from hardware.printed.waveforms import waveforms
from hardware.units import ohms
from hardware.views import Views

if TYPE_CHECKING:
    import networkx as nx
    import torch


class PrintedViews(Views[PrintedBlueprint]):
    """Parts have the same names in the netlist and the parts list."""

    def assumptions(self) -> list[str]:
        parts, conditions = self.design.printing().parts, self.design.conditions
        process = self.design.process.process
        areas = ", ".join(
            f"{name} {area:g}" for name, area in zip(CIRCUITS, parts.area_mm2, strict=True) if name in process.circuits
        )
        return [
            f"Curves and power come from surrogates, not from this circuit as printed. {process.credit}",
            "Each circuit's output is an ideal source. The load is the largest share by which one could sag.",
            f"Crossbar resistors are between {ohms(1 / parts.max_siemens)}Ω and {ohms(1 / parts.min_siemens)}Ω.",
            f"Area leaves out wiring. In mm²: {areas}, a crossbar resistor {parts.resistor_area_mm2:g}. "
            "The built-in figure for the activations was measured for ptanh, and is assumed for the others.",
            "Power is as designed, and averaged over the rows. Sensors and the read-out are not counted.",
            f"A row is right when its output leads all others by {1e3 * conditions.margin:g} mV.",
            "Variation is uniform, and independent between parts. The built-in aging law spans 37 days.",
        ]

    def drawing(self) -> Drawing:
        return schematic(self.design)

    def breakdown(self, values: Floats) -> dict[str, dict[str, float]]:
        design, circuits, parts = self.design, self.design.circuits(), self.design.printing().parts
        whole = design.measure(values, np.zeros(len(values), int), _IDEAL, np.random.default_rng(0), 1)
        titles = {CIRCUITS.index(own.circuit): own.title for own in design.neurons}
        shares: dict[str, dict[str, float]] = {"area_mm2": {}, "power_uw": {}}
        for kind, count in sorted(Counter(circuits.kind.tolist()).items()):
            name = f"{count} {titles.get(kind, CIRCUITS[kind])}"
            shares["area_mm2"][name] = count * float(parts.area_mm2[kind])
            shares["power_uw"][name] = 1e6 * float(circuits.nominal[circuits.kind == kind, POWER].sum())
        rest = f"{sum(len(own.resistors()) for own in design.neurons)} crossbar resistors"
        rest += (
            f" and {filters} filters" if (filters := sum(bool(own.filter_parts()) for own in design.neurons)) else ""
        )
        return {term: own | {rest: max(float(whole[term][0]) - sum(own.values()), 0)} for term, own in shares.items()}

    def parts(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for at, negation in enumerate(self.design.negations):
            rows += _components(f"XN{at}", "negation", f"not {negation.source}", negation)
        columns = {own.name: own.feature.label for own in self.design.inputs}
        for at, neuron in enumerate(self.design.neurons):
            for place, (source, ohm, negated) in enumerate(neuron.resistors()):
                joins = {"belongs_to": neuron.name, "source": "not " * negated + source, "column": columns.get(source)}
                rows.append({"part": f"R{at}_{place}", "type": "resistor", "circuit": "crossbar", "ohm": ohm, **joins})
            rows += self._circuit_parts(f"XA{at}", neuron)
            if parts := neuron.filter_parts():
                common = {"circuit": "filter", "belongs_to": neuron.name}
                rows.append({"part": f"XF{at}.R", "type": "resistor", "ohm": parts[0], **common})
                rows.append({"part": f"XF{at}.C", "type": "capacitor", "farad": parts[1], **common})
        return [{key: row.get(key) for key in _PART_COLUMNS} for row in rows]

    def graph(self) -> "nx.DiGraph[Any]":
        import networkx as nx  # noqa: PLC0415 (slow to import)

        design = self.design
        graph: nx.DiGraph[Any] = nx.DiGraph(hardware="printed")
        for own in design.inputs:
            graph.add_node(own.name, role="input", **own.model_dump(exclude={"name", "columns"}, exclude_none=True))
        for negation in design.negations:
            graph.add_node(f"not {negation.source}", role="negation", circuit="negation", **_attributes(negation))
            graph.add_edge(negation.source, f"not {negation.source}")
        for neuron in design.neurons:
            graph.add_node(neuron.name, role="hidden", circuit=neuron.title, **_attributes(neuron))
            if parts := neuron.filter_parts():
                graph.add_node(neuron.name, filter_ohm=parts[0], filter_farad=parts[1])
            for source, ohm, negated in neuron.resistors():
                graph.add_edge("not " * negated + source, neuron.name, ohm=ohm)
        nx.set_node_attributes(graph, {rail: {"role": "rail"} for rail in (BIAS_NAME, GROUND_NAME)})
        for name, label in zip(design.outputs, design.classes, strict=True):
            graph.add_node(name, role="output", votes=label)
        return graph

    def torch_module(self) -> "torch.nn.Module":
        from hardware.printed.torch_model import PrintedModule  # noqa: PLC0415 (torch is optional)

        return PrintedModule(self.design)

    def netlists(self) -> Mapping[str, Callable[[], str]]:
        return {"spice": lambda: netlist(self.design)}

    def in_ngspice(self, values: Floats) -> Floats:
        return steady_outputs(netlist(self.design), input_volts(self.design.inputs, values), len(self.design.classes))

    def _circuit_parts(self, instance: str, neuron: Neuron) -> Iterator[dict[str, Any]]:
        return _components(instance, neuron.circuit, neuron.name, neuron)

    def _waveforms(
        self, values: Floats, labels: Ints, traces: Callable[[Floats], Floats], step_s: float, with_inputs: bool
    ) -> Drawing:
        """Draw the neurons over time for the first row of a few classes."""
        design, rows = self.design, np.unique(labels, return_index=True)[1][:4]
        volts, circuits = traces(values[rows]).transpose(2, 0, 1)[FIRST_INPUT:], design.circuits()
        neurons = dict(
            zip(
                (own.name for own in design.neurons),
                volts[len(design.inputs) :][circuits.kind != NEGATION],
                strict=True,
            )
        )
        shown = {own.column: line for own, line in zip(design.inputs[: 8 * with_inputs], volts, strict=False)}
        shown |= {f"neuron {name}": line for name, line in neurons.items() if name not in design.outputs}
        shown |= {
            f"{name} votes {label}": neurons[name] for name, label in zip(design.outputs, design.classes, strict=True)
        }
        pairs = zip(labels[rows], design.scores(values[rows]).argmax(axis=1), strict=True)
        titles = [
            f"{plain(design.classes[own], 12)}, classed as {plain(design.classes[vote], 12)}" for own, vote in pairs
        ]
        return waveforms(titles, shown, len(design.outputs), step_s)


VIEWS = PrintedViews
_IDEAL = {"variation": 0, "aging": False, "age_days": None, "noise": 0, "faults": 0}
_PART_COLUMNS = ("part", "type", "circuit", "belongs_to", "source", "column", "ohm", "farad", "width_um", "length_um")


def _components(instance: str, circuit: str, owner: str, block: Block) -> Iterator[dict[str, Any]]:
    common = {"circuit": circuit, "belongs_to": owner}
    for name, ohm in block.own_resistors().items():
        yield {"part": f"{instance}.{name.upper()}", "type": "resistor", "ohm": ohm, **common}
    for name, (width, length) in block.transistors().items():
        sizes = {"width_um": round(1e6 * width, 6), "length_um": round(1e6 * length, 6)}
        yield {"part": f"{instance}.{name.upper()}", "type": "transistor", **sizes, **common}


def _attributes(block: Block) -> dict[str, float]:
    stated = block.model_dump(include={"q", "eta"})
    return dict(stated.get("q", {})) | {f"eta{at}": value for at, value in enumerate(stated.get("eta", ()), 1)}

"""How a mrDANNA network is shown and handed on."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from hardware.arrays import Floats, Ints
from hardware.drawing import Drawing
from hardware.mrdanna.design import MrdannaBlueprint
from hardware.mrdanna.energy import energy_by_phase
from hardware.mrdanna.networks import count_parts
from hardware.mrdanna.pictures import network_graph, raster
from hardware.mrdanna.risp import risp_network
from hardware.mrdanna.simulate import tally
from hardware.views import Views

if TYPE_CHECKING:
    import networkx as nx
    import torch

_PART_COLUMNS = (
    "part",
    "type",
    "role",
    "threshold",
    "fires_for",
    "votes",
    "source",
    "target",
    "weight",
    "delay_cycles",
)


class MrdannaViews(Views[MrdannaBlueprint]):
    """See `Views`."""

    def assumptions(self) -> list[str]:
        model = self.design.energy
        return [
            "The simulation is exact to the cycle (50 ns). The memristors' variation is not modelled.",
            "Assumed: weights from -7 to 7, thresholds from 1 to 15, a floor of -15 on the charge, and no leak.",
            "Assumed: charge that arrives in the cycle after a spike is lost.",
            f"Assumed energy per cycle, in pJ: a neuron takes {model.neuron_idle_pj:g} idle, "
            f"{model.neuron_accumulating_pj:g} accumulating and {model.neuron_firing_pj:g} firing; "
            f"a synapse {model.synapse_idle_pj:g} idle and {model.synapse_active_pj:g} active.",
            "Energy is that of the neurons in use, for the cycles needed. The paper's accounting has all input neurons "
            "and 100 cycles. Neither counts the binning of the inputs or the vote.",
            "A core is one neuron with 8 synapses, so a larger fan-in takes several cores or a custom chip.",
            "The output with the most spikes wins, and a tie goes to the first.",
        ]

    def drawing(self) -> Drawing:
        return network_graph(self.design)

    def activity(self, values: Floats, labels: Ints) -> Drawing:
        return raster(self.design, values, labels)

    def breakdown(self, values: Floats) -> dict[str, dict[str, float]]:
        network = self.design.network()
        phases = tally(network, self.design.rows(values))[1]
        picojoules = energy_by_phase(self.design.energy, count_parts(network), phases, len(values))
        return {
            "energy_nj": {name: float(own[0]) / 1e3 for name, own in picojoules.items()},
            "neurons": dict(Counter(own["role"] for own in self._neurons().values())),
        }

    def parts(self) -> list[dict[str, Any]]:
        rows = [{"part": f"n{neuron}", "type": "neuron", **own} for neuron, own in self._neurons().items()]
        for at, own in enumerate(self.design.synapses):
            ends = {"source": f"n{own.source}", "target": f"n{own.target}"}
            rows.append({"part": f"s{at}", "type": "synapse", **ends, "weight": own.weight, "delay_cycles": own.delay})
        return [{key: row.get(key) for key in _PART_COLUMNS} for row in rows]

    def graph(self) -> "nx.DiGraph[Any]":
        import networkx as nx  # noqa: PLC0415 (slow to import)

        graph: nx.DiGraph[Any] = nx.DiGraph(hardware="mrdanna", cycles=self.design.cycles)
        graph.add_nodes_from(self._neurons().items())
        for entry in self.design.inputs:
            graph.add_node(entry.neuron, **entry.model_dump(exclude={"neuron"}, exclude_none=True))
        for own in self.design.synapses:
            graph.add_edge(own.source, own.target, weight=own.weight, delay_cycles=own.delay)
        return graph

    def torch_module(self) -> "torch.nn.Module":
        from hardware.mrdanna.torch_model import MrdannaModule  # noqa: PLC0415 (torch is optional)

        return MrdannaModule(self.design)

    def netlists(self) -> Mapping[str, Callable[[], str]]:
        return {"tennlab": lambda: risp_network(self.design)}

    def _neurons(self) -> dict[int, dict[str, Any]]:
        neurons: dict[int, dict[str, Any]] = {
            own.id: {"role": "hidden", "threshold": own.threshold} for own in self.design.neurons
        }
        for entry in self.design.inputs:
            neurons[entry.neuron] |= {"role": "input", "fires_for": entry.text("")}
        for neuron, label in zip(self.design.outputs, self.design.classes, strict=True):
            neurons[neuron] |= {"role": "output", "votes": label}
        return neurons


VIEWS = MrdannaViews

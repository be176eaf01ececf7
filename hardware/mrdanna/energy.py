"""Energy, as the sum over parts and cycles of the energy of the phase that each is in."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from hardware.arrays import Floats, Ints
from hardware.strict import Strict

PAPER_CYCLES = 100
Picojoules = Annotated[float, Field(ge=0, le=1e9)]


class Phases(NamedTuple):
    """How often the parts of each network were not idle, summed over the rows."""

    injected: Ints  # input neurons that fired in cycle 0
    firing: Ints  # in the later cycles
    accumulating: Ints
    synapse_active: Ints


class EnergyModel(Strict):
    """The paper gives only totals, so the energy of each phase is assumed."""

    neuron_idle_pj: Picojoules = Field(7.2, description="Per cycle")
    neuron_accumulating_pj: Picojoules = Field(9.81, description="Per cycle in which its charge is added to")
    neuron_firing_pj: Picojoules = Field(12.5, description="Per spike")
    synapse_idle_pj: Picojoules = Field(0.002, description="Per cycle")
    synapse_active_pj: Picojoules = Field(0.48, description="Per spike that it carries")
    accounting: Literal["built", "paper"] = Field("built", description="What `energy_uj` adds up")


class Task(Strict):
    """What the accounts need to know of the data."""

    training_rows: int = Field(1, ge=1)
    input_neurons: int = Field(0, ge=0)  # that the paper charges for, in use or not
    input_spikes: int = Field(0, ge=0)  # of those, per row


def energy_by_phase(model: EnergyModel, parts: dict[str, Floats], phases: Phases, rows: int) -> dict[str, Floats]:
    """Return the picojoules per inference of each network as built."""
    firing, accumulating = (phases.injected + phases.firing) / rows, phases.accumulating / rows
    active = phases.synapse_active / rows
    return {
        "neurons idle": model.neuron_idle_pj * (parts["neurons"] * parts["cycles"] - firing - accumulating),
        "neurons accumulating": model.neuron_accumulating_pj * accumulating,
        "neurons firing": model.neuron_firing_pj * firing,
        "synapses idle": model.synapse_idle_pj * (parts["synapses"] * parts["cycles"] - active),
        "synapses active": model.synapse_active_pj * active,
    }


def energy_terms(
    model: EnergyModel, task: Task, parts: dict[str, Floats], inputs: Ints, phases: Phases, rows: int
) -> dict[str, Floats]:
    """Return both accountings. The paper's has all input neurons, of which a network uses `inputs`, and 100 cycles."""
    unused = (task.input_neurons - inputs).clip(0)
    in_paper = {**parts, "neurons": parts["neurons"] + unused, "cycles": parts["cycles"].clip(PAPER_CYCLES)}
    all_inputs = phases._replace(injected=phases.injected.clip(task.input_spikes * rows))
    built, paper = (
        sum(energy_by_phase(model, own_parts, own_phases, rows).values(), 0 * parts["cycles"]) / 1e3
        for own_parts, own_phases in ((parts, phases), (in_paper, all_inputs))
    )
    counted = paper if model.accounting == "paper" else built
    return {"energy_nj": built, "paper_energy_nj": paper, "energy_uj": counted * task.training_rows / 1e3}

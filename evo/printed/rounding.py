"""Round a circuit's resistors to the values that can be had, and win back what that costs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evo.rounding import Rounding
from fitness.goal import Goal, make_goal
from hardware.arrays import Floats, Ints
from hardware.printed.circuits import Circuits
from hardware.printed.curves import CIRCUITS, NEGATION, eta_count
from hardware.printed.design import PrintedBlueprint
from hardware.printed.process import Process
from hardware.printed.records import written
from hardware.printed.surrogate import characterise

_SWEEPS, _COPIES = 30, 32
# Accuracy moves in steps, so a little cross-entropy shows the way between them.
_FITNESS, _GAIN = "accuracy - 0.2*cross_entropy", 50.0


def rounded(
    design: PrintedBlueprint, rounding: Rounding, rows: tuple[Floats, Ints] | None, budgets: Mapping[str, float]
) -> PrintedBlueprint:
    """Return the design on the grid. With `rows`, resistors then move until it does as well on them as before."""
    process, record = design.printing(), design.model_dump(exclude_unset=True)
    if rounding.series:
        for block in (*record["neurons"], *record["negations"]):
            if "q" in block:
                _round_components(block, rounding, process)
    coarse = type(design).model_validate(record)
    circuit = coarse.circuits()
    is_resistor = (circuit.kind != NEGATION).repeat(np.diff(circuit.branch_start))
    ohms = 1 / circuit.siemens[is_resistor].astype(float)
    grid = rounding.grid(1 / process.parts.max_siemens, 1 / process.parts.min_siemens, ohms)
    steps = np.abs(np.log(ohms[:, None] / grid)).argmin(axis=1)
    if rows is not None:
        goal = make_goal(
            _FITNESS,
            {name: most for name, most in budgets.items() if name in design.sizes},
            [*design.sizes, "accuracy", "cross_entropy"],
        )
        steps = _repaired(design, circuit, is_resistor, grid, steps, rows, goal)
    values = iter(grid[steps].tolist())
    for neuron in record["neurons"]:  # in the order of `Neuron.resistors`
        neuron |= {rail: next(values) for rail in ("ground_ohm", "bias_ohm") if neuron[rail]}
        for edge in neuron["edges"]:
            edge["ohm"] = next(values)
    return type(design).model_validate(record)


def _round_components(block: dict[str, Any], rounding: Rounding, process: Process) -> None:
    """Round a transistor circuit's resistors within the range of its SPICE table, and move its curve with them."""
    kind = CIRCUITS.index(block.get("circuit", "negation"))
    components, before = process.components[kind], dict(block["q"])
    for name in components.resistors:
        if len(grid := rounding.grid(min(components.ranges[name]), max(components.ranges[name]))):
            block["q"][name] = float(grid[np.abs(np.log(grid / before[name])).argmin()])
    sizings = np.array([components.sizing(before), components.sizing(block["q"])], np.float32)
    old, new = characterise(process.parts.surrogates, np.full(2, kind), sizings)[:, : eta_count(kind)]
    block["eta"] = [written(value) for value in block["eta"] + (new - old)]


def _repaired(
    design: PrintedBlueprint,
    circuit: Circuits,
    is_resistor: Any,
    grid: Floats,
    steps: Ints,
    rows: tuple[Floats, Ints],
    goal: Goal,
) -> Ints:
    """Crossbar by crossbar, make the best move of one resistor, or of all, to a neighbouring value."""
    packed = design.rows(*rows)
    conditions = design.conditions.model_copy(update={"cross_entropy_gain": _GAIN})

    def scored(circuits: Circuits) -> Floats:
        return goal.score(
            design.simulate(conditions, circuits, packed, np.random.default_rng(0), max(_COPIES // design.effort, 4))
        )

    wanted, counts = scored(design.circuits())[0], [len(own.resistors()) for own in design.neurons]
    for _ in range(_SWEEPS):
        moved = False
        for crossbar in np.split(np.arange(len(steps)), np.cumsum(counts)[:-1]):
            moves = np.vstack([np.eye(len(crossbar), dtype=int), np.ones(len(crossbar), int)])
            trials = np.tile(steps, (1 + 2 * len(moves), 1))
            trials[1:, crossbar] = (steps[crossbar] + np.vstack([moves, -moves])).clip(0, len(grid) - 1)
            siemens = np.tile(circuit.siemens, (len(trials), 1))
            siemens[:, is_resistor] = 1 / grid[trials]
            score = scored(circuit.repeated(siemens))
            if score[0] >= wanted:
                return steps
            steps, moved = trials[score.argmax()], moved or bool(score.argmax())
        if not moved:
            break
    return steps

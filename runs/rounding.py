"""Round a design's resistors, and say what that did to its accuracy."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from evo.family import family_class
from evo.rounding import Rounding
from hardware.design import Blueprint
from hardware.errors import EvocircuitError
from hardware.units import quantity
from runs.accuracy import copies_for
from runs.design_rows import Labelled

log = logging.getLogger("evocircuit")
_REPAIR_ROWS, _REPORT_ROWS = 2048, 100_000


def round_design(
    blueprint: Blueprint, rounding: Rounding, splits: Sequence[Labelled], budgets: Mapping[str, float]
) -> Blueprint:
    """Repair on the first of the `splits`, if there is any, and log the accuracy on each."""
    family = family_class(blueprint.hardware)
    coarse = family.rounded(blueprint, rounding, None, budgets)
    if not splits:
        log.warning("Without labelled data, the rounding is neither repaired nor measured.")
        return coarse
    repaired = family.rounded(
        blueprint, rounding, splits[0].at_most(max(_REPAIR_ROWS // blueprint.effort, 512))[:2], budgets
    )
    for rows in splits:
        values, labels, name = rows.at_most(_REPORT_ROWS)
        measured = [
            own.measure(values, labels, {}, np.random.default_rng(1), copies_for(len(labels), blueprint))
            for own in (blueprint, coarse, repaired)
        ]
        accuracies = (own["accuracy"][0] for own in measured)
        log.info("Accuracy on %s rows: %.3f as designed, %.3f rounded, %.3f repaired.", name, *accuracies)
        if rows is splits[0]:
            sizes = {term: float(measured[-1][term][0]) for term in blueprint.sizes}
    if over := [quantity(term, sizes[term]) for term in sizes if sizes[term] > budgets.get(term, np.inf)]:
        raise EvocircuitError(f"Rounded so coarsely, the design is over its budget: {', '.join(over)}.")
    log.info("Costs after rounding: %s.", ", ".join(quantity(term, size) for term, size in sizes.items()))
    return repaired

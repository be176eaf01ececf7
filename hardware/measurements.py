"""What a simulator reports about a batch of designs."""

import numpy as np

from hardware.arrays import Floats, Ints

Measurements = dict[str, Floats]
"""Arrays by name, with one entry or one row per design."""

ACCURACY_TERMS = ("accuracy", "balanced_accuracy")


def accuracy_terms(by_copy: Floats, by_class: Floats, rows_per_class: Ints) -> Measurements:
    """Turn counts of right rows, (designs, copies) and (designs, classes), into accuracies.

    A class with no rows has no bearing on `balanced_accuracy`, and a recall of 1.
    """
    copies, rows, present = by_copy.shape[1], rows_per_class.sum(), rows_per_class > 0
    recall = by_class / (copies * np.maximum(rows_per_class, 1))
    return {
        "accuracy": np.einsum("dc->d", by_class) / (copies * rows),
        "balanced_accuracy": np.einsum("dc->d", recall) / present.sum(),
        "recall": recall + ~present,
        "copy_accuracy": by_copy / rows,
    }

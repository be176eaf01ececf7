"""Divide rows into training, validation and test rows."""

import warnings

import numpy as np
import pandas as pd

from hardware.arrays import Ints
from hardware.errors import InputError
from runs.data.cells import spellings
from runs.data.table import Table

SPLITS = ("train", "valid", "test")
TRAIN, VALID, TEST = range(3)
_SPELLINGS = {"train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
_SPELLINGS |= dict.fromkeys(["valid", "val", "validation", "dev"], VALID)


def read_split(table: Table, column: pd.Series) -> Ints:
    """Return the split that a column states."""
    codes, texts = spellings(column)
    split = np.array([_SPELLINGS.get(text.casefold(), -1) for text in texts])[codes]
    if (strange := split < 0).any():
        raise InputError(
            f"{table.where(column, strange)}: {texts[codes[strange.argmax()]]!r} is not train, valid or test. "
            "Rename the column if it is not meant as the split."
        )
    return split


def split_rows(labels: Ints, groups: Ints | None, chronological: bool, seed: int, given: Ints | None) -> Ints:
    """Return a 60/20/20 split. A `given` one is kept, but lends a quarter of `train` to `valid` if that is empty."""
    if given is None:
        return _deal(labels, groups, chronological, seed, (TRAIN, TRAIN, TRAIN, VALID, TEST))
    if groups is not None and len(np.unique(groups * len(SPLITS) + given)) > len(np.unique(groups)):
        raise InputError("The `split` column puts rows of one group in different splits. Drop it, or drop --group.")
    split, train = given.copy(), given == TRAIN
    if train.any() and not (given == VALID).any():
        own_groups = None if groups is None else groups[train]
        split[train] = _deal(labels[train], own_groups, chronological, seed, (TRAIN, TRAIN, TRAIN, VALID))
    return split


def _deal(labels: Ints, groups: Ints | None, chronological: bool, seed: int, parts: tuple[int, ...]) -> Ints:
    """Cut the rows into equal parts, each of which goes to the split that `parts` names."""
    rng = np.random.default_rng(seed)
    if groups is not None:
        groups = pd.factorize(groups)[0]
        if (count := groups.max() + 1) < len(set(parts)):
            raise InputError(f"There are {count} group(s); a split by group needs at least {len(set(parts))}.")
        parts = parts[-count:]
        if chronological:
            return np.array(parts)[groups * len(parts) // count]
        return np.array(parts)[_group_folds(labels, groups, len(parts), rng)]
    if chronological:
        return np.array(parts)[np.arange(len(labels)) * len(parts) // len(labels)]
    split = np.full(len(labels), TRAIN)
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        share = round(len(rows) / len(parts))
        for turn, part in enumerate(parts[parts.count(TRAIN) :]):
            split[rows[turn * share : (turn + 1) * share]] = part
    return split


def _group_folds(labels: Ints, groups: Ints, folds: int, rng: np.random.Generator) -> Ints:
    from sklearn.model_selection import StratifiedGroupKFold  # noqa: PLC0415 (slow to import)

    if np.bincount(labels).max() < folds:
        raise InputError(f"{len(labels)} rows are too few to split by group.")
    # Stratifying takes time per group. Many groups balance out anyway, so they are dealt in bundles.
    bundles, fold = rng.permutation(groups.max() + 1)[groups] % 1000, np.zeros(len(labels), int)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # rare classes are reported later
        for at, (_, rows) in enumerate(StratifiedGroupKFold(folds).split(labels, labels, bundles)):
            fold[rows] = folds - 1 - at
    return np.array(rng.permutation(folds))[fold]

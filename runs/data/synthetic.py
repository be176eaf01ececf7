"""Model-labelled rows to search on. A network with many free parts would learn a few thousand real ones by heart."""

import numpy as np

from hardware.arrays import Floats, Ints
from runs.data.blur import continuous_columns

_FEWEST_ROWS, _MOST_CELLS = 4096, 8_000_000
_NEIGHBOURS, _REACH = 10, 0.7


def synthetic_rows(
    values: Floats, labels: Ints, copies: int, most: int, rng: np.random.Generator
) -> tuple[Floats, Ints]:
    """Return about `copies` rows near each real one, labelled by a forest that is fitted to the real ones.

    A row moves by a share of the difference between two of its nearest classmates, which keeps it where the data
    is. The rows come back as they are if there is no room for two copies, or no column is continuous.
    """
    count = min(max(copies * len(labels), _FEWEST_ROWS), most, _MOST_CELLS // values.shape[1])
    if count < 2 * len(labels) or not (continuous := continuous_columns(values)).any():
        return values, labels
    from sklearn.ensemble import ExtraTreesClassifier  # noqa: PLC0415 (slow to import)
    from sklearn.neighbors import NearestNeighbors  # noqa: PLC0415
    from sklearn.preprocessing import RobustScaler  # noqa: PLC0415

    scaled, chosen = RobustScaler().fit_transform(values).clip(-1e6, 1e6), rng.permutation(count) % len(labels)
    moved = scaled[chosen]
    made = values[chosen]
    for label in np.unique(labels):
        own, rows = np.flatnonzero(labels == label), np.flatnonzero(labels[chosen] == label)
        if len(own) > 2:
            near = own[NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(own) - 1)).fit(scaled[own]).kneighbors()[1]]
            one, two = near[own.searchsorted(chosen[rows]), rng.integers(near.shape[1], size=(2, len(rows)))]
            made[rows] += _REACH * continuous * (values[one] - values[two])
            moved[rows] += _REACH * continuous * (scaled[one] - scaled[two])
    forest = ExtraTreesClassifier(
        64,
        min_samples_leaf=2,
        max_features=max(0.3, values.shape[1] ** -0.5),
        max_leaf_nodes=2048,
        random_state=int(rng.integers(1 << 31)),
    )
    return made, forest.fit(scaled, labels).predict(moved)

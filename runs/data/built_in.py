"""scikit-learn's small data sets, read from its files: importing it would double the time of a short command."""

import importlib.util
import itertools
from pathlib import Path

import numpy as np
import pandas as pd

_NUCLEUS = (
    *("radius", "texture", "perimeter", "area", "smoothness"),
    *("compactness", "concavity", "concave points", "symmetry", "fractal dimension"),
)
_WINE = (
    *("alcohol", "malic_acid", "ash", "alcalinity_of_ash", "magnesium", "total_phenols", "flavanoids"),
    *("nonflavanoid_phenols", "proanthocyanins", "color_intensity", "hue", "od280/od315_of_diluted_wines", "proline"),
)


def _names(patterns: tuple[str, ...], parts: tuple[str, ...]) -> list[str]:
    return [pattern.format(part) for pattern, part in itertools.product(patterns, parts)]


BUILT_IN = {  # the file, and its columns
    "iris": ("iris.csv", _names(("sepal {} (cm)", "petal {} (cm)"), ("length", "width"))),
    "wine": ("wine_data.csv", list(_WINE)),
    "breast_cancer": ("breast_cancer.csv", _names(("mean {}", "{} error", "worst {}"), _NUCLEUS)),
    "digits": ("digits.csv.gz", [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]),
}


def built_in(name: str) -> pd.DataFrame:
    """Return a set, with the column `label`. Each plain file begins with its sizes and the names of its classes."""
    package, (file, columns) = importlib.util.find_spec("sklearn"), BUILT_IN[name]
    path = Path(str(package and package.origin)).with_name("datasets") / "data" / file
    named = path.suffix == ".csv"
    rows = np.loadtxt(path, delimiter=",", skiprows=int(named))
    labels = rows[:, -1].astype(int)
    classes = np.loadtxt(path, str, delimiter=",", max_rows=1)[2:] if named else np.unique(labels)
    return pd.DataFrame(rows[:, :-1], columns=columns).assign(label=classes[labels])

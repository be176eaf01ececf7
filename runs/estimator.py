"""A search as a scikit-learn classifier."""

import tempfile
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from evo.family import family_class
from hardware.arrays import Floats
from hardware.errors import InputError
from runs.design import Design
from runs.launch import evolve

_RESERVED = ("label", "split")


class CircuitClassifier(ClassifierMixin, BaseEstimator):
    """Evolves a design in `fit`, on all the rows given. It takes numbers, with NaN for a missing one.

    The parameters are settings of `evolve`, and `settings` holds any others. After `fit`, `design_` is the best
    design, `designs_` and `front_` are the Pareto front, and `metrics_` has the costs.
    """

    def __init__(
        self,
        hardware: str = "printed",
        preset: str = "default",
        fitness: object = None,
        max: Mapping[str, float] | None = None,  # noqa: A002 (the setting's name)
        variation: float | None = None,
        population: int | None = None,
        generations: int | None = None,
        settings: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.hardware, self.preset, self.fitness, self.max, self.variation = hardware, preset, fitness, max, variation
        self.population, self.generations, self.settings = population, generations, settings
        self.n_jobs, self.random_state = n_jobs, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803 (scikit-learn's name)
        """Search. A quarter of the rows serve only to choose among designs."""
        values, y = validate_data(self, X, y, ensure_all_finite="allow-nan", ensure_min_samples=3, dtype=float)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("A classifier needs at least two classes, but the labels hold 1 class.")
        labels = _names(self.classes_, "class ", ())
        prefix = "t" if family_class(self.hardware).reads_series else "x"
        columns = _names(getattr(self, "feature_names_in_", [""] * values.shape[1]), prefix, _RESERVED)
        table = pd.DataFrame(values, columns=columns).assign(label=np.array(labels)[codes], split="train")
        given = self.get_params(deep=False)
        state, jobs, more = given.pop("random_state"), given.pop("n_jobs"), given.pop("settings") or {}
        given["seed"] = int(state if isinstance(state, int | np.integer) else check_random_state(state).randint(2**31))
        given |= {"workers": jobs if jobs and jobs > 0 else None, "columns": columns, "letter_case": "keep"}
        with tempfile.TemporaryDirectory() as folder:
            result = evolve(table, "label", **{"out": folder, "progress": False, "report": False, **given, **more})
            self.design_, self.front_, self.metrics_ = Design(result.best.blueprint), result.front, result.metrics
            self.designs_ = [Design(design.blueprint) for design in result.designs]
        self._output_of_class = np.array([self.design_.classes.index(label) for label in labels])
        return self

    def decision_function(self, X: Any) -> Floats:  # noqa: N803
        """Return the outputs in the order of `classes_`; for two classes, the lead of the second."""
        outputs = self._outputs(X)[:, self._output_of_class]
        return outputs[:, 1] - outputs[:, 0] if len(self.classes_) == 2 else outputs

    def predict(self, X: Any) -> Any:  # noqa: N803
        """Return the class of each row, as the design gives it without variation."""
        votes = self._outputs(X).argmax(axis=1)
        return self.classes_[self._output_of_class.argsort()[votes]]

    def _outputs(self, rows: Any) -> Floats:
        check_is_fitted(self)
        return self.design_.outputs(validate_data(self, rows, reset=False, ensure_all_finite="allow-nan", dtype=float))


def _names(given: Any, prefix: str, reserved: tuple[str, ...]) -> list[str]:
    """Return the caller's names if a table can tell them apart, or else numbered ones."""
    names = [str(name).strip() for name in given]
    distinct = len({name.casefold() for name in names} - {"", *reserved}) == len(names)
    return names if distinct else [f"{prefix}{at}" for at in range(len(names))]

"""The models that a level may fix, and what there is to know of each without importing it."""

import importlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from featdojo.errors import did_you_mean
from featdojo.tasks.metrics import Problem

# How `explain` draws and describes a model.
Family = Literal["tree", "forest", "boosting", "linear", "neighbours", "kernel", "bayes"]


@dataclass(frozen=True)
class Estimator:
    module: str
    family: Family
    problem: Problem = "classification"
    takes_nan: bool = False
    takes_empty_columns: bool = True  # that are NaN in every training row
    takes_weights: bool = True
    casts_to_float32: bool = False
    minds_scale: bool = True  # a column's unit changes the answers
    is_quadratic: bool = False  # it compares each sample with many training samples
    is_random: bool = False
    random_solvers: tuple[str, ...] = ()

    @property
    def is_tree(self) -> bool:
        """It is one of scikit-learn's decision trees, or a forest of them."""
        return self.family in ("tree", "forest")

    def needs_random_state(self, params: Mapping[str, Any]) -> bool:
        return self.is_random or params.get("solver") in self.random_solvers


def _both(stem: str, classifier: Estimator) -> dict[str, Estimator]:
    regressor = replace(classifier, problem="regression")
    return {f"{stem}Classifier": classifier, f"{stem}Regressor": regressor}


_CUTS: dict[str, Any] = {"takes_nan": True, "minds_scale": False, "is_random": True}
_TREE = Estimator("sklearn.tree", "tree", casts_to_float32=True, **_CUTS)
_BOOSTING = Estimator("sklearn.ensemble", "boosting", takes_empty_columns=False, **_CUTS)
_LINEAR = Estimator("sklearn.linear_model", "linear", random_solvers=("sag", "saga", "liblinear"))
_NEAR = Estimator("sklearn.neighbors", "neighbours", takes_weights=False, is_quadratic=True)

ESTIMATORS = {
    **_both("DecisionTree", _TREE),
    **_both("RandomForest", replace(_TREE, module="sklearn.ensemble", family="forest")),
    **_both("HistGradientBoosting", _BOOSTING),
    "LogisticRegression": _LINEAR,
    "LinearRegression": replace(_LINEAR, problem="regression", minds_scale=False),
    "Ridge": replace(_LINEAR, problem="regression"),
    **_both("KNeighbors", _NEAR),
    "SVC": Estimator("sklearn.svm", "kernel", is_quadratic=True),
    "GaussianNB": Estimator("sklearn.naive_bayes", "bayes"),
}


def parameter_faults(estimator: str, params: Mapping[str, Any]) -> Iterator[str]:
    """Each name or value that scikit-learn refuses. This imports it, which takes a second."""
    kind = getattr(importlib.import_module(ESTIMATORS[estimator].module), estimator)
    known = kind().get_params()
    for key, value in params.items():
        if key not in known:
            yield f'{estimator} has no parameter "{key}".{did_you_mean(key, known)}'
            continue
        try:
            kind(**{key: value})._validate_params()  # the first step of `fit`
        except ValueError as error:
            yield str(error)

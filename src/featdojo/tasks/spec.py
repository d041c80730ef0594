"""What a `task.toml` may say, and what it means when it is silent."""

import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.tasks.estimators import ESTIMATORS, Estimator, parameter_faults
from featdojo.tasks.keys import key_faults, shown
from featdojo.tasks.metrics import METRICS, Metric, Problem
from featdojo.text import listed

FORMAT = 1
MAX_TOML_BYTES = 1 << 20
MAX_FAULTS = 50
NEEDS_FORMAT = f"it needs the line `format = {FORMAT}`."
# The time and memory that tomllib needs grow with the square of a dotted key's length.
DEEP_KEY = re.compile(rb"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")

Difficulty = Literal["warm-up", "easy", "medium", "olympiad"]
DIFFICULTIES = get_args(Difficulty)
Count = Annotated[int, Meta(gt=0, le=10**12)]
Score = Annotated[float, Meta(ge=-1e300, le=1e300, description="a finite number")]
LevelName = Annotated[
    str, Meta(pattern=r"\A[\w.-]{1,40}\Z", description='1 to 40 letters, digits, "_", "." or "-"')
]


class Limits(Struct, frozen=True):
    seconds: Annotated[float, Meta(gt=0, le=86_400)] = 300
    memory_mib: Count = 4096
    features: Count = 2000
    copies: Annotated[int, Meta(ge=0)] = 64
    rows: Count | None = None  # that the model is trained on
    cells: Count = 50_000_000
    code_kib: Count = 256
    notebook_mib: Count = 20
    output_mib: Count = 8
    disk_mib: Count = 256


class Level(Struct, frozen=True):
    """An estimator with every hyperparameter fixed."""

    name: LevelName
    estimator: str
    params: dict[str, Any] = {}
    target: str | None = None
    weight: Annotated[float, Meta(gt=0, le=1e9)] = 1.0

    @property
    def traits(self) -> Estimator:
        return ESTIMATORS[self.estimator]

    @property
    def is_tree(self) -> bool:
        return self.traits.is_tree

    def __str__(self) -> str:
        arguments = ", ".join(f"{key}={value!r}" for key, value in self.params.items())
        return f"{self.estimator}({arguments})"


class Landmarks(Struct, frozen=True):
    """Validation scores that a task publishes, so that nobody has to run the solutions for them."""

    baseline: Score
    reference: Score | None = None


class Scale(Struct, frozen=True):
    """The scores that earn 0 and 100 points."""

    zero: Score
    full: Score


class TaskSpec(Struct, frozen=True):
    """The contents of a `task.toml`. `parse_spec` fills in `metric` and `levels`."""

    format: int
    title: str
    summary: str = ""
    difficulty: Difficulty = "medium"
    problem: Problem = "classification"
    classes: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    metric: str = ""
    seed: Annotated[int, Meta(ge=0)] = 0
    practice_only: bool = False
    credit: str = ""
    fit_sees_labels: bool = False
    allow_batch_dependence: bool = True
    allow_resample: bool = False
    intended_giveaways: tuple[str, ...] = ()
    landmarks: Landmarks | None = None
    points: Scale | None = None
    limits: Limits = Limits()
    levels: tuple[Level, ...] = ()

    def scale(self, landmarks: Landmarks | None) -> Scale | None:
        """The fixed scale, or else that from the baseline to the reference, if both are known."""
        if self.points or landmarks is None or landmarks.reference is None:
            return self.points
        return Scale(landmarks.baseline, landmarks.reference)


def parse_spec(content: bytes, origin: str) -> TaskSpec:
    """Read a `task.toml`, or raise an error that lists its faults."""
    if len(content) > MAX_TOML_BYTES:
        raise FeatdojoError(f"{origin} is larger than {MAX_TOML_BYTES >> 20} MiB.")
    if DEEP_KEY.search(content):
        raise FeatdojoError(f"{origin} has a key of more than 32 parts with dots between.")
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
        faults = list(islice(_faults(table), MAX_FAULTS + 1))
    except UnicodeDecodeError as error:
        raise FeatdojoError(f"{origin} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise FeatdojoError(f"{origin}: {error}") from error
    if len(faults) > MAX_FAULTS:
        faults[-1] = "there are more faults."
    if faults:
        raise FeatdojoError("\n".join(f"{origin}: {fault}" for fault in faults))
    return _with_defaults(msgspec.convert(table, TaskSpec))


def default_levels(problem: Problem) -> tuple[Level, ...]:
    tree = "DecisionTreeRegressor" if problem == "regression" else "DecisionTreeClassifier"
    return tuple(
        Level(f"depth{depth}", tree, {"max_depth": depth, "random_state": 2024})
        for depth in (4, 20)
    )


def _with_defaults(spec: TaskSpec) -> TaskSpec:
    if spec.problem == "regression":
        metric = "rmse"
    else:
        metric = "roc_auc" if len(spec.classes) == 2 else "balanced_accuracy"
    levels = spec.levels or default_levels(spec.problem)
    return msgspec.structs.replace(spec, metric=spec.metric or metric, levels=levels)


def _faults(table: dict[str, Any]) -> Iterator[str]:
    version = table.get("format")
    if isinstance(version, int) and version > FORMAT:
        yield f"format {version} is from a newer featdojo. Upgrade featdojo to open this task."
        return
    faults = [] if type(version) is int and version == FORMAT else [NEEDS_FORMAT]
    table["format"] = FORMAT
    # A value that `key_faults` refuses becomes None, and what depends on it goes unchecked.
    found = chain(key_faults(table, TaskSpec), _meaning_faults(table))
    faults += islice(found, MAX_FAULTS + 1)
    yield from faults
    if faults:  # a sound file must not wait for scikit-learn; `task verify` asks it too
        for level, where in _levels(table):
            if level.get("estimator") in ESTIMATORS and isinstance(level.get("params"), dict):
                wrong = parameter_faults(level["estimator"], level["params"])
                yield from (f"{where}: {fault}" for fault in wrong)


def _levels(table: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each level, and how to mention it."""
    levels = table.get("levels")
    for number, level in enumerate(levels if isinstance(levels, list) else (), 1):
        if isinstance(level, dict):
            yield level, f"level {shown(level.get('name') or number)}"


def _meaning_faults(table: dict[str, Any]) -> Iterator[str]:
    problem = table.get("problem", "classification")
    classes, targets = table.get("classes", []), table.get("targets", [])
    if problem == "classification" and classes is not None and len(classes) < 2:
        yield "a classification task names two or more `classes`."
    if problem == "classification" and targets:
        yield 'a classification task has no `targets`. They are for `problem = "regression"`.'
    if problem == "regression" and classes:
        yield "a regression task has no `classes`."
    levels = [level["name"] for level, _ in _levels(table) if level["name"]]
    for key, names in {"classes": classes, "targets": targets, "levels": levels}.items():
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            yield f"two {key} share a name: {shown(twice[0])}."
    yield from _metric_faults(table, problem, classes or [])
    if problem == "regression" and targets and table.get("levels", []) == []:
        yield "a task with `targets` needs [[levels]], each with a `target`."
    for level, where in _levels(table):
        yield from (f"{where}{fault}" for fault in _level_faults(level, problem, targets))


def _metric_faults(table: dict[str, Any], problem: str | None, classes: list[str]) -> Iterator[str]:
    fitting = {key: known for key, known in METRICS.items() if problem in (None, known.problem)}
    name = table.get("metric")
    if name and name not in fitting:
        advice = did_you_mean(name, fitting)
        yield f"metric {shown(name)} is not one of: {', '.join(fitting)}.{advice}"
    elif name and fitting[name].needs_two_classes and len(classes) > 2:
        others = [key for key, known in fitting.items() if not known.needs_two_classes]
        yield f"{name} needs two classes. Use one of: {', '.join(others)}."
    if metric := fitting.get(name or "") or (problem and next(iter(fitting.values()))):
        yield from _points_faults(table.get("points") or {}, metric)


def _points_faults(points: dict[str, Any], metric: Metric) -> Iterator[str]:
    ends = {key: points[key] for key in ("zero", "full") if points.get(key) is not None}
    low, high = sorted((metric.worst, metric.perfect))
    for key, score in ends.items():
        if not low <= score <= high:
            span = f"from {low:g} to {high:g}" if high < math.inf else f"from {low:g} up"
            yield f"`points.{key}` is {score:g}, but scores run {span}."
    if len(ends) == 2 and metric.merit(ends["full"]) <= metric.merit(ends["zero"]):
        yield f"`points.full` must be the better score, so {metric.better} than `points.zero`."


def _level_faults(
    level: dict[str, Any], problem: str | None, targets: list[str] | None
) -> Iterator[str]:
    fitting = [name for name, known in ESTIMATORS.items() if problem in (None, known.problem)]
    name, params, target = level["estimator"], level.get("params", {}), level.get("target")
    if name is not None and name not in fitting:
        yield f": {shown(name)} is not one of: {', '.join(fitting)}.{did_you_mean(name, fitting)}"
    is_random = name in ESTIMATORS and ESTIMATORS[name].needs_random_state(params or {})
    if is_random and params is not None and not isinstance(params.get("random_state"), int):
        yield " needs a whole number as `random_state` in its `params`, so that scores repeat."
    if problem == "regression" and targets and target not in targets:
        yield f" needs a `target`, one of: {listed(list(map(shown, targets)))}."
    elif targets == [] and target is not None:
        yield " has a `target`, but the task lists no `targets`."

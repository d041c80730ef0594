"""What a `task.toml` may say, and what it means when it is silent."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.tasks.estimators import ESTIMATORS as ESTIMATORS
from featdojo.tasks.estimators import Estimator
from featdojo.tasks.metrics import METRICS as METRICS
from featdojo.tasks.metrics import Metric as Metric
from featdojo.tasks.metrics import Problem as Problem

FORMAT = 1
MAX_TOML_BYTES = 1 << 20
MAX_FAULTS = 20
# The time and memory that tomllib needs grow with the square of a dotted key's length.
DEEP_KEY = re.compile(rb"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){32}""")

Difficulty = Literal["warm-up", "easy", "medium", "olympiad"]
DIFFICULTIES = get_args(Difficulty)
Count = Annotated[int, Meta(gt=0, le=10**12)]
Score = Annotated[float, Meta(ge=-1e300, le=1e300)]  # neither inf nor nan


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

    name: Annotated[str, Meta(pattern=r"\A[\w.-]{1,40}\Z")]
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
    limits: Limits = Limits()
    levels: tuple[Level, ...] = ()


def parse_spec(content: bytes, origin: str) -> TaskSpec:
    """Read a `task.toml`, or raise an error that lists its faults."""
    if len(content) > MAX_TOML_BYTES:
        raise FeatdojoError(f"{origin} is larger than {MAX_TOML_BYTES >> 20} MiB.")
    if DEEP_KEY.search(content):
        raise FeatdojoError(f"{origin} has a key of more than 32 parts with dots between.")
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
        _refuse(origin, _format_faults(table) or _unknown_keys(table))
        spec = _with_defaults(msgspec.convert(table, TaskSpec))
    except UnicodeDecodeError as error:
        raise FeatdojoError(f"{origin} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise FeatdojoError(f"{origin}: {str(error).replace('`$.', '`')}") from error
    _refuse(origin, chain(_problem_faults(spec), _level_faults(spec)))
    return spec


def _refuse(origin: str, faults: Iterable[str]) -> None:
    if lines := [f"{origin}: {fault}" for fault in islice(faults, MAX_FAULTS)]:
        raise FeatdojoError("\n".join(lines))


def _format_faults(table: dict[str, Any]) -> list[str]:
    version = table.get("format")
    if isinstance(version, int) and version > FORMAT:
        return [f"format {version} is from a newer featdojo. Upgrade featdojo to open this task."]
    return [] if version == FORMAT else [f"it needs the line `format = {FORMAT}`."]


def _unknown_keys(table: dict[str, Any]) -> Iterator[str]:
    levels = table["levels"] if isinstance(table.get("levels"), list) else []
    sections: list[tuple[Any, type[Struct], str]] = [
        (table, TaskSpec, ""),
        (table.get("limits"), Limits, " under [limits]"),
        (table.get("landmarks"), Landmarks, " under [landmarks]"),
        *((level, Level, " under [[levels]]") for level in levels),
    ]
    for section, kind, place in sections:
        for key in section if isinstance(section, dict) else ():
            if key not in kind.__struct_fields__:
                yield f'unknown key "{key}"{place}.{did_you_mean(key, kind.__struct_fields__)}'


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


def _problem_faults(spec: TaskSpec) -> Iterator[str]:
    if spec.problem == "classification" and (len(spec.classes) < 2 or spec.targets):
        yield "a classification task names two or more `classes`, and no `targets`."
    if spec.problem == "regression" and spec.classes:
        yield "a regression task has no `classes`."
    levels = tuple(level.name for level in spec.levels)
    for key, names in {"classes": spec.classes, "targets": spec.targets, "levels": levels}.items():
        if len(set(names)) < len(names):
            yield f"two {key} share a name."
    fitting = [name for name, metric in METRICS.items() if metric.problem == spec.problem]
    if spec.metric not in fitting:
        yield f'metric "{spec.metric}" is not one of: {", ".join(fitting)}.'
    elif METRICS[spec.metric].needs_two_classes and len(spec.classes) > 2:
        yield f'{spec.metric} needs two classes. Use "balanced_accuracy".'


def _level_faults(spec: TaskSpec) -> Iterator[str]:
    fitting = [name for name, known in ESTIMATORS.items() if known.problem == spec.problem]
    targets = set(spec.targets)
    for level in spec.levels:
        where = f'level "{level.name}"'
        if level.estimator not in fitting:
            advice = did_you_mean(level.estimator, fitting)
            yield f'{where}: "{level.estimator}" is not one of: {", ".join(fitting)}.{advice}'
        elif _is_random(level) and not isinstance(level.params.get("random_state"), int):
            yield f"{where} needs a whole number as `random_state`, so that scores repeat."
        if targets and level.target not in targets:
            yield f"{where} needs a `target`, one of: {', '.join(spec.targets)}."
        elif not targets and level.target is not None:
            yield f"{where} has a `target`, but the task lists no `targets`."


def _is_random(level: Level) -> bool:
    return level.traits.needs_random_state(level.params)

"""A result on part of the test split, such as a contest's public or private rows."""

from msgspec.structs import replace

from featdojo.evaluator import scoring
from featdojo.evaluator.predictions import pack, unpack
from featdojo.evaluator.result import Result
from featdojo.tasks import Task
from featdojo.tasks.storage import Array


def restrict(task: Task, result: Result, y: Array, rows: Array) -> Result:
    """The result as if `rows` (indices or a mask) were the whole test split, whose labels are `y`.

    No score or prediction of the other rows is left in it. A failure stays as it is.
    """
    if result.score is None:
        return result
    kept = {name: unpack(packed)[rows] for name, packed in result.predictions.items()}
    scores = {
        level.name: scoring.metric_score(
            task.spec, scoring.labels(task.spec, level, y[rows]), kept[level.name]
        )
        for level in task.levels
    }
    return replace(
        result,
        score=scoring.mean_score(task.spec, list(scores.values())),
        levels={name: replace(result.levels[name], score=score) for name, score in scores.items()},
        predictions={name: pack(predicted) for name, predicted in kept.items()},
    )

"""One job on this machine, from the submission's code to its result."""

import hashlib
import math

import msgspec
import numpy as np
from msgspec.structs import replace

from featdojo.errors import JudgeError
from featdojo.evaluator import cache, predictions, scoring
from featdojo.evaluator.extraction import Extraction, extract
from featdojo.evaluator.fitters import Fitters, OutOfTime
from featdojo.evaluator.job import Fitted, Job, Outcome
from featdojo.evaluator.matrix import Matrix
from featdojo.evaluator.models import Fit, Training, Unfittable
from featdojo.evaluator.probes import require_same_predictions
from featdojo.evaluator.reruns import settled
from featdojo.evaluator.result import Fault, LevelResult, Result, Sealed
from featdojo.evaluator.sandbox.launcher import Sandbox
from featdojo.evaluator.signature import column_signatures
from featdojo.evaluator.verdict import Rejected, Verdict, invalid, judge_error
from featdojo.tasks import Level
from featdojo.tasks.splits import SplitName
from featdojo.tasks.storage import Array

TOP_COLUMNS = 10


def execute(job: Job, sandbox: Sandbox, fitters: Fitters) -> Outcome:
    outcome = _once(job, sandbox, fitters)
    if job.kind != "submit":
        return outcome
    return Outcome(
        settled(job, outcome.result, lambda again: _once(again, sandbox, fitters).result)
    )


def _once(job: Job, sandbox: Sandbox, fitters: Fitters) -> Outcome:
    out, fitted = Extraction(job.data.train.y), {}
    result = Result(Verdict.OK, job.provenance(sandbox.isolation.name))
    rejection, is_secret, fit_seconds = None, True, 0.0
    try:
        if job.kind != "check":
            fitters.prepare(job.spec.levels)
        extract(sandbox, job, out)
        if job.kind == "check":
            result = _with_columns(result, out)
        else:
            fit = _fit(job, out, fitters)
            fitted = {level.name: _scored(job, level, out, fit) for level in job.spec.levels}
            result = _with_scores(_with_columns(result, out), job, out, fit, fitted)
            fit_seconds = fit.public_seconds
    except Rejected as error:
        rejection = error
    except Unfittable as error:
        rejection, is_secret = invalid(str(error)), False
    except OutOfTime:
        rejection, is_secret = _too_slow_to_fit(job), False
        fit_seconds = job.spec.limits.seconds - out.usage.seconds
    except (JudgeError, OSError, MemoryError) as error:
        rejection = judge_error(error)
    fault = Fault.of(rejection) if rejection else None
    is_sealed = out.saw_test and is_secret
    result = replace(
        result,
        verdict=rejection.verdict if rejection else Verdict.OK,
        fault=None if is_sealed else fault,
        warnings=tuple(out.warnings),
        skipped=tuple(out.skipped),
        reached_test=out.saw_test,
        output=out.usage.output,
        seconds=round(out.usage.seconds + fit_seconds, 3),
        peak_memory_mib=out.usage.peak_memory_mib,
        sealed=Sealed(fault if is_sealed else None, warnings=tuple(out.sealed_warnings)),
    )
    return Outcome(result, out, fitted) if job.kind in ("check", "explain") else Outcome(result)


def _fit(job: Job, out: Extraction, fitters: Fitters) -> Fit:
    """Matrices that were fitted before are not fitted again, but are charged the same time."""
    inputs = {
        level: {name: matrix.values for name, matrix in matrices.items()}
        | ({"again": out.again[level].values} if level in out.again else {})
        for level, matrices in out.matrices.items()
    }
    keep_models = job.kind == "explain"
    training = Training(job.spec, inputs, out.y, out.weights, job.data.train.y, keep_models)
    key, allowance = _digest(training), job.spec.limits.seconds - out.seconds
    if not (job.reads_cache and (fit := cache.lookup("fits", key, Fit))):
        fit = fitters.fit(training, allowance, out.size)
        if job.writes_cache:
            cache.store("fits", key, replace(fit, models={}))
    if fit.seconds > allowance:
        raise OutOfTime
    return fit


def _digest(training: Training) -> str:
    """A hash of all that the fit depends on. Levels that share a matrix hash it once."""
    digests: dict[int, str] = {}

    def of(array: Array) -> str:
        if id(array) not in digests:
            digests[id(array)] = hashlib.sha256(array.ravel("K").view(np.uint8).data).hexdigest()
        return f"{array.dtype.str} {array.shape} {array.strides} {digests[id(array)]}"

    spec, weights = training.spec, training.weights
    inputs = {level: {n: of(X) for n, X in Xs.items()} for level, Xs in training.inputs.items()}
    labels = [of(training.y), None if weights is None else of(weights)]
    return msgspec.json.encode([spec.levels, spec.targets, inputs, labels]).decode()


def _too_slow_to_fit(job: Job) -> Rejected:
    return Rejected(
        Verdict.TIME_LIMIT,
        f"the model was still being fitted when the {job.spec.limits.seconds:g} seconds were up. "
        "That time counts too, and grows with the size of the matrix: return fewer columns, or "
        "fewer copies.",
    )


def _scored(job: Job, level: Level, out: Extraction, fit: Fit) -> Fitted:
    packed, splits = fit.predictions[level.name], job.data.splits
    names: list[SplitName] = [name for name in splits if name != "train"]
    predicted = {name: predictions.unpack(packed[name]) for name in names}
    if "again" in packed:
        first, again = predicted[job.scored][out.again_rows], predictions.unpack(packed["again"])
        require_same_predictions(job.spec, first, again)
    with np.errstate(all="ignore"):
        scores = {
            name: scoring.metric_score(job.spec, scoring.labels(job.spec, level, splits[name].y), p)
            for name, p in predicted.items()
        }
    if not all(map(math.isfinite, scores.values())):
        raise Unfittable.by(level)
    return Fitted(fit.models.get(level.name), predicted, scores)


def _with_columns(result: Result, out: Extraction) -> Result:
    validation = {name: matrices["validation"] for name, matrices in out.matrices.items()}
    signatures = {matrix: column_signatures(matrix) for matrix in set(validation.values())}
    return replace(
        result,
        levels={name: LevelResult(matrix.width) for name, matrix in validation.items()},
        signatures={name: signatures[matrix] for name, matrix in validation.items()},
    )


def _with_scores(
    result: Result, job: Job, out: Extraction, fit: Fit, fitted: dict[str, Fitted]
) -> Result:
    levels = {
        name: replace(
            result.levels[name],
            score=level.scores[job.scored],
            validation_score=level.scores["validation"],
            importances=_top_columns(fit.importances[name], out.matrices[name]["train"]),
        )
        for name, level in fitted.items()
    }
    scores = [level.scores for level in fitted.values()]
    return replace(
        result,
        levels=levels,
        score=scoring.mean_score(job.spec, [score[job.scored] for score in scores]),
        validation_score=scoring.mean_score(job.spec, [score["validation"] for score in scores]),
        predictions={name: fit.predictions[name][job.scored] for name in fitted},
    )


def _top_columns(importances: list[float], train: Matrix) -> dict[str, float]:
    """The columns that a tree or forest leans on most. Other models have none."""
    order = sorted(range(len(importances)), key=lambda column: -importances[column])
    names = train.labels
    return {names[at]: importances[at] for at in order[:TOP_COLUMNS] if importances[at] > 0}

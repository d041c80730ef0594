"""The calls that turn a submission into checked matrices, in the order that keeps test secret.

One process computes the features that are scored. Two more may run beside it, and nothing passes
between them: one for `resample`, which gets the labels and never the rows to score, and on a strict
task one that computes half of those rows again.
"""

import contextlib
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from featdojo.evaluator import probes, resampling
from featdojo.evaluator.advice import column_warnings
from featdojo.evaluator.job import Job
from featdojo.evaluator.loading import load
from featdojo.evaluator.matrix import Matrix, align, check_shape, check_training, check_values
from featdojo.evaluator.sandbox.launcher import Sandbox
from featdojo.evaluator.sandbox.run import Run, Usage
from featdojo.evaluator.verdict import Rejected, invalid
from featdojo.tasks import Level, Limits
from featdojo.tasks.splits import SplitName
from featdojo.tasks.storage import Array, Split

PROBE_SECONDS = 5


@dataclass
class Extraction:
    """What a submission has produced so far. Levels that share their features share a `Matrix`."""

    y: Array  # the labels of the rows in `train`,
    weights: Array | None = None  # and their weights, if `resample` gave any
    # By level, then split. In `train`, the rows of the augmented copies follow the original ones.
    matrices: dict[str, dict[SplitName, Matrix]] = field(default_factory=dict)
    copies: int = 0
    defined: Container[str] = ()  # the optional functions
    # By level: these scored rows as a fresh process computed them, if not to the last bit the same.
    again: dict[str, Matrix] = field(default_factory=dict)
    again_rows: Array | None = None
    warnings: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # a notebook's statements, each with why
    seconds: float = 0.0  # all that counts toward the limit
    usage: Usage = field(default_factory=Usage)  # up to the test split
    saw_test: bool = False  # if so, a rejection is for the coach only, as are `sealed_warnings`
    sealed_warnings: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        """The bytes of all matrices."""
        distinct = {matrix for splits in self.matrices.values() for matrix in splits.values()}
        return sum(matrix.values.nbytes for matrix in distinct)


def extract(sandbox: Sandbox, job: Job, out: Extraction) -> None:
    """Fill `out`. Raises `Rejected`, and then `out` holds what there is to show."""
    if job.submission.problem:
        raise invalid(job.submission.problem)
    with _started(sandbox, job, out) as run:
        groups = _train(run, job, out)
        if resampling.is_wanted(job.spec, out.defined, out.warnings):
            _resample(sandbox, job, groups, out)
        resampling.check_rows(len(out.y), job.spec)
        for group in groups:
            check_training(group.matrices["train"], group.levels)
            out.warnings += group.column_warnings()
        _scored_splits(run, job, groups, out)

        # Probes come last, because code that learns from its first or latest call must not notice.
        run.shorten(run.seconds + PROBE_SECONDS)
        for group in groups:
            (out.sealed_warnings if out.saw_test else out.warnings).extend(group.probe(job))
    if not job.spec.allow_batch_dependence:
        _compute_again(sandbox, job, out)


@contextlib.contextmanager
def _started(sandbox: Sandbox, job: Job, out: Extraction) -> Iterator[Run]:
    with sandbox.start(job.submission.text, job.spec.limits, tables=job.data.train.is_table) as run:
        try:
            yield run
        except Rejected:
            if not out.saw_test and out.usage == Usage():
                out.usage = run.usage()
            raise


def _train(run: Run, job: Job, out: Extraction) -> list["_Group"]:
    """Load, fit, augment and compute the training matrix. One group per set of features."""
    train, spec = job.data.train, job.spec
    loaded = load(run, job, out.warnings, out.skipped)
    out.defined = loaded.defined
    if "augment" in loaded.defined:
        out.copies = run.call("augment", run.hand_over(train), spec.limits.copies).count
    if out.copies > spec.limits.copies:
        raise invalid(f"augment() returned more copies than the {spec.limits.copies} allowed.")
    groups = [_Group(run, spec.limits, spec.levels, None)]
    if loaded.flag:
        groups = [_Group(run, spec.limits, (level,), level.name) for level in spec.levels]
    for group in groups:
        group.add_train(train, out.copies)
        out.matrices.update((level.name, group.matrices) for level in group.levels)
    out.y = np.concatenate([train.y] * (1 + out.copies))
    return groups


def _scored_splits(run: Run, job: Job, groups: list["_Group"], out: Extraction) -> None:
    """Beside the judge's own sample validation comes last, since its labels are known too."""
    names: list[SplitName] = [name for name in job.data.splits if name != "train"]
    for name in reversed(names) if job.data.published else names:
        if name == "test":
            _note_usage(run, out)
            out.saw_test = True
        for group in groups:
            group.add(name, job.data.splits[name])
    if out.saw_test:
        run.check_limits()
    else:
        _note_usage(run, out)
    out.seconds = run.seconds


def _note_usage(run: Run, out: Extraction) -> None:
    run.check_limits()
    usage = run.usage()
    out.usage = replace(usage, output=out.usage.output or usage.output)  # as `resample` printed it


def _resample(sandbox: Sandbox, job: Job, groups: list["_Group"], out: Extraction) -> None:
    """Replace the training rows by those that `resample` returns, in a process of its own."""
    main = groups[0].run
    with _started(sandbox, job, out) as run:
        run.charge(main.seconds)
        twins = _train(run, job, Extraction(out.y))
        out.y, out.weights = resampling.receive_labels(run, job.spec, job.data.train)
        if [twin.levels for twin in twins] != [group.levels for group in groups]:
            raise invalid("features() must have the same parameters each time the file is run.")
        for group, twin in zip(groups, twins, strict=True):
            twin.first = group.first
            group.matrices["train"] = twin.call("the resampled rows", 0, len(out.y))
        run.check_limits()
        main.charge(run.seconds - main.seconds)
        out.usage = run.usage()


def _compute_again(sandbox: Sandbox, job: Job, out: Extraction) -> None:
    """The same calls in a fresh process, but with a secret half of the scored rows."""
    rows = out.again_rows = probes.secret_half(job.data, job.submission.digest)
    data, half = job.data, job.data.scored.take(rows)
    if job.scored == "test":
        data = replace(data, test=half)
    else:
        data = replace(data, validation=half, published=data.public)
    job, again = replace(job, data=data), Extraction(out.y)
    try:
        with _started(sandbox, job, again) as run:
            _scored_splits(run, job, _train(run, job, again), again)
    except Rejected as rejection:
        raise probes.fails_on_half(rejection) from None
    for level, matrices in out.matrices.items():
        first = matrices[job.scored]
        second = align(again.matrices[level][job.scored], first, "half of the rows")
        if not np.array_equal(first.values[rows], second.values, equal_nan=True):
            probes.require_same_values(first, rows, second)
            out.again[level] = second


@dataclass
class _Group:
    """Levels that share one set of features: all of them, unless `features` asks for `level`."""

    run: Run
    limits: Limits
    levels: tuple[Level, ...]
    argument: str | None
    matrices: dict[SplitName, Matrix] = field(default_factory=dict)
    first: Matrix | None = None  # starts with the task's own training rows

    def add_train(self, split: Split, copies: int) -> None:
        self.first = self.call("train", split, len(split), copies)
        if copies:
            parts = [self.call(f"augmented copy {i + 1}", i, len(split)) for i in range(copies)]
            rows = np.concatenate([part.values for part in (self.first, *parts)])
            self.first = Matrix(rows, self.first.names)
        self.matrices["train"] = self.first

    def add(self, name: SplitName, split: Split) -> None:
        self.matrices[name] = self.call(name, split, len(split))

    def column_warnings(self) -> list[str]:
        for_tree = any(level.traits.casts_to_float32 for level in self.levels)
        return self._marked(column_warnings(self.matrices["train"], for_tree=for_tree))

    def probe(self, job: Job) -> list[str]:
        assert self.first
        warnings = probes.probe(
            lambda sample: self.call("the probe", sample, len(sample)),
            job.data.train,
            self.first,
            allow_batch_dependence=job.spec.allow_batch_dependence,
        )
        return self._marked(warnings)

    def _marked(self, warnings: list[str]) -> list[str]:
        return [f"At level {self.argument}: {w}" if self.argument else w for w in warnings]

    def call(self, where: str, rows: Split | int, samples: int, copies: int = 0) -> Matrix:
        """`rows` is a split, or the number of a copy that the child holds."""
        inputs = rows if isinstance(rows, int) else self.run.hand_over(rows)
        where += f" at level {self.argument}" if self.argument else ""
        columns = min(self.limits.features, self.limits.cells // (samples * (1 + copies)))
        reply = self.run.call("features", inputs, self.argument, samples, columns)
        check_shape(reply.shape, samples, copies, self.limits)
        matrix = Matrix(self.run.receive_values(reply), reply.names)
        check_values(matrix, where, self.levels)
        return align(matrix, self.first, where) if self.first else matrix

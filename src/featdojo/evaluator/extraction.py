"""The calls that turn a submission into checked matrices, in the order that keeps test secret."""

from dataclasses import dataclass, field

import numpy as np

from featdojo.evaluator.advice import column_warnings
from featdojo.evaluator.matrix import Matrix, align, check_shape, check_values
from featdojo.evaluator.probes import probe
from featdojo.evaluator.sandbox.launcher import Sandbox
from featdojo.evaluator.sandbox.run import Run, Usage
from featdojo.evaluator.submission import Submission
from featdojo.evaluator.verdict import Rejected, invalid
from featdojo.tasks import Level, Task
from featdojo.tasks.splits import SplitName, TaskData
from featdojo.tasks.storage import Inputs, Split

PROBE_SECONDS = 5


@dataclass
class Extraction:
    """What one run produced. Levels that share their features share the same `Matrix`."""

    # By level, then split. In `train`, the rows of the augmented copies follow the original ones.
    matrices: dict[str, dict[SplitName, Matrix]] = field(default_factory=dict)
    copies: int = 0
    warnings: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    rejection: Rejected | None = None
    saw_test: bool = False  # if so, the rejection is for the coach only, as are `sealed_warnings`
    sealed_warnings: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        """The bytes of all matrices."""
        distinct = {matrix for splits in self.matrices.values() for matrix in splits.values()}
        return sum(matrix.values.nbytes for matrix in distinct)


def extract(sandbox: Sandbox, task: Task, data: TaskData, submission: Submission) -> Extraction:
    extraction = Extraction()
    if submission.problem:
        extraction.rejection = invalid(submission.problem)
        return extraction
    with sandbox.start(submission.code, task.limits, tables=data.train.is_table) as run:
        try:
            _extract(run, task, data, submission, extraction)
        except Rejected as rejection:
            extraction.rejection = rejection
            if not extraction.saw_test:
                extraction.usage = run.usage()
    return extraction


def _extract(run: Run, task: Task, data: TaskData, submission: Submission, out: Extraction) -> None:
    groups = _prepare(run, task, data, submission, out)
    for group in groups:
        group.add_train(data.train, out.copies)
        out.matrices.update((level.name, group.matrices) for level in group.levels)
        out.warnings += group.column_warnings()
    for group in groups:
        group.add("validation", data.validation)
    run.check_limits()
    out.usage = run.usage()

    if data.test is not None:
        out.saw_test = True
        for group in groups:
            group.add("test", data.test)
        run.check_limits()

    # Probes come last, because code that learns from its first or latest call must not notice.
    run.shorten(run.seconds + PROBE_SECONDS)
    for group in groups:
        (out.sealed_warnings if out.saw_test else out.warnings).extend(group.probe(data))


def _prepare(
    run: Run, task: Task, data: TaskData, submission: Submission, out: Extraction
) -> list["_Group"]:
    """Load, fit and augment. Returns one group per set of features to compute."""
    needs_inputs = run.call("load", submission.code, submission.entry).flag
    labels = data.train.y if task.spec.fit_sees_labels else None
    by_level = run.call("fit", run.hand_over(data.train) if needs_inputs else None, labels).flag
    if run.call("has_augment").flag:
        out.copies = run.call("augment", run.hand_over(data.train), task.limits.copies).count
    if out.copies > task.limits.copies:
        raise invalid(f"augment() returned more copies than the {task.limits.copies} allowed.")
    if by_level:
        return [_Group(run, task, (level,), level.name) for level in task.levels]
    return [_Group(run, task, task.levels, None)]


@dataclass
class _Group:
    """Levels that share one set of features: all of them, unless `features` asks for `level`."""

    run: Run
    task: Task
    levels: tuple[Level, ...]
    argument: str | None
    matrices: dict[SplitName, Matrix] = field(default_factory=dict)

    def add_train(self, split: Split, copies: int) -> None:
        inputs = self.run.hand_over(split)
        train = self.matrices["train"] = self._call("train", inputs, len(split), copies)
        if copies:
            parts = [self._call(f"augmented copy {i + 1}", i, len(split)) for i in range(copies)]
            rows = np.concatenate([part.values for part in (train, *parts)])
            self.matrices["train"] = Matrix(rows, train.names)

    def add(self, name: SplitName, split: Split) -> None:
        self.matrices[name] = self._call(name, self.run.hand_over(split), len(split))

    def column_warnings(self) -> list[str]:
        for_tree = any(level.is_tree for level in self.levels)
        return self._marked(column_warnings(self.matrices["train"], for_tree=for_tree))

    def probe(self, data: TaskData) -> list[str]:
        warnings = probe(
            lambda inputs: self._call("the probe", inputs, len(inputs)),
            data.train,
            self.matrices["train"],
            allow_batch_dependence=self.task.spec.allow_batch_dependence,
        )
        return self._marked(warnings)

    def _marked(self, warnings: list[str]) -> list[str]:
        return [f"At level {self.argument}: {w}" if self.argument else w for w in warnings]

    def _call(self, where: str, inputs: Inputs | int, samples: int, copies: int = 0) -> Matrix:
        """`inputs` is a batch, its file, or the number of a copy that the child holds."""
        where += f" at level {self.argument}" if self.argument else ""
        offer = self.run.call("features", inputs, self.argument, self.task.limits.features)
        check_shape(offer.shape, samples, copies, self.task.limits)
        matrix = Matrix(self.run.receive_values(offer.shape), offer.names)
        check_values(matrix, where, self.levels)
        return align(matrix, self.matrices["train"], where) if self.matrices else matrix

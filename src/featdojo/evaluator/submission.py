"""A contestant's code, and how to point at a place in it."""

import codecs
import hashlib
import importlib.util
import io
import itertools
import tokenize
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Self

from featdojo.errors import FeatdojoError
from featdojo.evaluator.result import Fault
from featdojo.evaluator.verdict import Frame
from featdojo.tasks import Limits
from featdojo.text import printable

MAX_FRAMES = 8
MAX_PROBLEM = 4_000  # characters: it quotes names, which may be of any length
NOTEBOOK_CODE_FACTOR = 4  # a notebook's cells may hold this many times the code that is judged


@dataclass(frozen=True)
class Submission:
    filename: str  # as shown in messages
    code: str = ""
    entry: str = "features"
    problem: str = ""  # why the file is unusable, if it is; the verdict is then `invalid`
    origins: tuple[str, ...] = ()  # for code taken from cells: where each of its lines stood
    saved_score: str = ""  # the last one that a notebook's outputs show for its entry function,
    saved_task: str = ""  # and what that task was loaded from. Neither is part of the digest

    @classmethod
    def of_lines(cls, filename: str, lines: Sequence[tuple[str, str]], entry: str) -> Self:
        """From the text and the origin of each line."""
        code = "".join(f"{text}\n" for text, _ in lines)
        return cls(filename, code, entry, origins=tuple(origin for _, origin in lines))

    @property
    def digest(self) -> str:
        return hashlib.sha256(ascii((self.code, self.entry, self.problem)).encode()).hexdigest()

    def disagreement(self, task: str, score: float) -> str:
        """A warning, if the notebook showed its author another validation score than this."""
        if not self.saved_score or float(self.saved_score) == float(f"{score:.4f}"):
            return ""
        saved = f"The last score of `{self.entry}` that is saved in the notebook"
        loaded = PureWindowsPath(self.saved_task).name.removesuffix(".featdojo")
        if loaded and loaded.casefold() != task.casefold():
            return printable(
                f'{saved}, {self.saved_score}, is for the task "{loaded}". This is "{task}", where '
                f"the file scores {score:.4f} on validation. Is it the right notebook? If so, "
                "choose Restart and Run All, then save."
            )
        return (
            f"{saved} is {self.saved_score}, but the file scores {score:.4f} on validation. The "
            "judge reads each cell once, from the top, as it stands now. Score below your last "
            "change, choose Restart and Run All, then save. (Another version of scikit-learn can "
            "also move a score a little.)"
        )

    def locate(self, line: int) -> str:
        if not self.origins:
            return f"{self.filename}, line {line}"
        origin = self.origins[line - 1] if 0 < line <= len(self.origins) else ""
        return f"{self.filename}, {origin}" if origin else self.filename

    def describe(self, fault: Fault) -> str:
        """Where and what, followed by the traceback through the contestant's own lines."""
        return printable("\n".join(self._account(fault)))

    def _account(self, fault: Fault) -> list[str]:
        lines = self.code.split("\n")
        known = (frame for frame in fault.frames if 0 < frame[0] <= len(lines))
        frames = [frame for frame, _ in itertools.groupby(known)][-MAX_FRAMES:]
        if not frames:
            return [f"{self.filename}: {fault.reason}"]
        steps = [self._step(frame, lines[frame[0] - 1]) for frame in frames]
        return [f"{self.locate(frames[-1][0])}: {fault.reason}", "", *steps]

    def _step(self, frame: Frame, source: str) -> str:
        line, function = frame
        inside = "" if function == "<module>" else f", in {function}"
        return f"  {self.locate(line)}{inside}\n    {source.strip()[:200]}"


def is_notebook(filename: str) -> bool:
    return filename.casefold().endswith(".ipynb")


def max_bytes(filename: str, limits: Limits) -> int:
    return limits.notebook_mib << 20 if is_notebook(filename) else limits.code_kib << 10


def read_submission(path: Path, limits: Limits, entry: str = "features") -> Submission:
    try:
        with open(path, "rb") as file:
            content = file.read(max_bytes(path.name, limits) + 1)
    except OSError as error:
        raise FeatdojoError(f"Cannot read {path}: {error.strerror}.") from error
    return parse_submission(path.name, content, limits, entry)


def parse_submission(
    filename: str, content: bytes, limits: Limits, entry: str = "features"
) -> Submission:
    """Never raises: an unusable file becomes a submission that says why."""
    if is_notebook(filename):
        return _parse_notebook(filename, content, limits, entry)
    if len(content) > limits.code_kib << 10:
        return Submission(filename, problem=f"the code is larger than {limits.code_kib:,} KiB.")
    try:
        code = _decoded(content)
    except (SyntaxError, ValueError, LookupError):
        problem = "this is not a UTF-8 text file. In your editor, save it with the encoding UTF-8."
        return Submission(filename, problem=problem)
    return Submission(filename, code, entry)


def _decoded(content: bytes) -> str:
    """As Python reads a file, whose first lines may name its encoding."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
    if codecs.lookup(encoding).name in ("punycode", "idna"):  # they take quadratic time
        raise LookupError(encoding)
    code = importlib.util.decode_source(content)
    code.encode()  # UTF-7 can spell half a character, which nothing can store or run
    return code


def _parse_notebook(filename: str, content: bytes, limits: Limits, entry: str) -> Submission:
    from featdojo.evaluator.notebook.cells import Unusable, read_cells
    from featdojo.evaluator.notebook.listing import listing
    from featdojo.evaluator.notebook.saved import last_score
    from featdojo.evaluator.notebook.slicing import needed_statements

    try:
        if len(content) > max_bytes(filename, limits):
            raise Unusable(
                f"the notebook is larger than {limits.notebook_mib:,} MiB. Clear all its outputs "
                "and save it again."
            )
        cells = read_cells(content, NOTEBOOK_CODE_FACTOR * limits.code_kib << 10)
        submission = Submission.of_lines(filename, listing(needed_statements(cells, entry)), entry)
        if len(submission.code.encode()) > limits.code_kib << 10:
            raise Unusable(f"the code that `{entry}` needs is larger than {limits.code_kib:,} KiB.")
    except Unusable as error:
        return Submission(filename, entry=entry, problem=str(error)[:MAX_PROBLEM])
    score, task = last_score(cells, entry)
    return replace(submission, saved_score=score, saved_task=task)

"""A contestant's code, and how to point at a place in it."""

import codecs
import hashlib
import importlib.util
import io
import itertools
import re
import tokenize
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.evaluator.notebook import listing
from featdojo.evaluator.notebook.reading import BadNotebook, read_notebook
from featdojo.evaluator.result import Fault
from featdojo.evaluator.verdict import Frame
from featdojo.tasks import Limits
from featdojo.text import listed, printable

MAX_FRAMES = 8
NOTEBOOK_CODE_FACTOR = 4  # a notebook's cells may hold this many times the code of a script


@dataclass(frozen=True)
class Submission:
    filename: str  # as shown in messages
    code: str = ""
    entry: str = "features"
    problem: str = ""  # why the file is unusable, if it is; the verdict is then `invalid`
    origins: tuple[str, ...] = ()  # where each line stood, in a notebook stored before 0.3
    saved_score: str = ""  # the last one that a notebook's outputs show for its entry function,
    saved_task: str = ""  # and what that task was loaded from. Neither is part of the digest

    @property
    def is_notebook(self) -> bool:
        return self.code.startswith(listing.HEADER)

    @property
    def text(self) -> str:
        """The text whose lines a fault's frames count."""
        return self.code

    @property
    def digest(self) -> str:
        return hashlib.sha256(ascii((self.code, self.entry, self.problem)).encode()).hexdigest()

    def disagreement(self, task: str, score: str) -> str:
        """A warning, if the notebook showed its author another validation score than this."""
        if not self.saved_score or float(self.saved_score) == float(score):
            return ""
        saved = f"The last score of `{self.entry}` that is saved in the notebook"
        loaded = PureWindowsPath(self.saved_task).name.removesuffix(".featdojo")
        if loaded and loaded.casefold() != task.casefold():
            return printable(
                f'{saved}, {self.saved_score}, is for the task "{loaded}". This is "{task}", where '
                f"the file scores {score} on validation. Is it the right notebook? If so, "
                "choose Restart and Run All, then save."
            )
        return (
            f"{saved} is {self.saved_score}, but the file scores {score} on validation. The "
            "judge runs each cell once, from the top, as it stands now. Score below your last "
            "change, choose Restart and Run All, then save. (Rounding, as in a PCA, or another "
            "version of scikit-learn can also move a score a little.)"
        )

    def locate(self, line: int) -> str:
        if self.text.startswith(listing.HEADER):
            return f"{self.filename}, {listing.place(listing.split(self.text)[0], line)}"
        if not self.origins:
            return f"{self.filename}, line {line}"
        origin = self.origins[line - 1] if 0 < line <= len(self.origins) else ""
        return f"{self.filename}, {origin}" if origin else self.filename

    def describe(self, fault: Fault) -> str:
        """Where and what, followed by the traceback through the contestant's own lines."""
        return printable("\n".join(self._account(fault)))

    def _account(self, fault: Fault) -> list[str]:
        lines = self.text.split("\n")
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


@dataclass(frozen=True)
class LiveSubmission(Submission):
    """The functions of the user's own Python session. `code` is only what the history keeps.

    It is a class of its own, so that nothing read from a file or an upload can hold a pickle.
    """

    pickled: bytes = b""
    sources: str = ""  # the cells that the pickled code points into
    uses_task: bool = False

    @property
    def text(self) -> str:
        return self.sources

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"live" + self.pickled).hexdigest()


def is_notebook(filename: str) -> bool:
    return filename.casefold().endswith(".ipynb")


def max_bytes(filename: str, limits: Limits) -> int:
    return limits.notebook_mib << 20 if is_notebook(filename) else _cell_bytes(limits)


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
    is_listing = content.startswith(listing.HEADER.strip().encode())  # as the history gives back
    if len(content) > (_cell_bytes(limits) if is_listing else limits.code_kib << 10):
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
    if len(content) > max_bytes(filename, limits):
        size = f"the notebook is larger than {limits.notebook_mib:,} MiB."
        return Submission(filename, problem=f"{size} Clear all its outputs and save it again.")
    try:
        code, score, task = read_notebook(content, entry, _cell_bytes(limits))
    except BadNotebook as error:
        return Submission(filename, entry=entry, problem=str(error))
    if entry.partition(".")[0] not in re.findall(r"\w+", code.removeprefix(listing.HEADER)):
        own = re.findall(r"^def (\w{1,60})\(", code, re.MULTILINE)[-8:]
        others = f" The notebook defines {listed(own)}; `--entry NAME` picks one." if own else ""
        problem = f"no cell defines `{entry}`.{did_you_mean(entry, own)} Add `def {entry}(X):`."
        return Submission(filename, entry=entry, problem=problem + others)
    return Submission(filename, code, entry, saved_score=score, saved_task=task)


def _cell_bytes(limits: Limits) -> int:
    return NOTEBOOK_CODE_FACTOR * limits.code_kib << 10

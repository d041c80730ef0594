"""From an exception to a verdict, the contestant's own lines, and what to try."""

import errno
import traceback

from featdojo.evaluator.child.wire import SOURCE_NAME
from featdojo.evaluator.verdict import Frame, Rejected, Verdict, invalid

MAX_REASON = 2000
MAX_FRAMES = 50

ONE_PROCESS = (
    "A submission is one process, so multiprocessing and subprocess do not work. Use NumPy on all "
    "samples at once, or concurrent.futures.ThreadPoolExecutor."
)
NO_FILES = (
    "A submission runs in an empty folder, without your files or a network. Its data arrives as X. "
    "Put code that loads or plots under `if __name__ == '__main__':`."
)
NO_MODULE = (
    "A submission is a single file. It can import NumPy, pandas, SciPy, scikit-learn and "
    "featdojo.features."
)
NAME_CLASH = "Your function hides the library of the same name: `import featdojo.features as F`."
NO_MAGIC = "Lines that start with % or ! work only in notebooks. Delete it, or hand in the .ipynb."
NOT_FITTED = "Fit it in `def fit(X):`, which the judge calls first with the training data."
NO_LABELS = "This task gives no labels to a submission, so only unsupervised methods work."
OUT_OF_MEMORY_SIGNS = ("failed to map segment", "can't start new thread", "Cannot allocate memory")


def blame(error: BaseException) -> Rejected:
    if isinstance(error, Rejected):
        return error
    walked = [(frame, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    frames: list[Frame] = [
        (line, frame.f_code.co_name[:100])
        for frame, line in walked
        if frame.f_code.co_filename == SOURCE_NAME and line
    ][-MAX_FRAMES:]
    if isinstance(error, SyntaxError) and error.filename == SOURCE_NAME:
        hint = f"\n{NO_MAGIC}" * (error.text or "").lstrip().startswith(("%", "!"))
        frame = (error.lineno or 0, "<module>")
        return invalid(f"{type(error).__name__}: {error.msg}{hint}", [frame])
    if isinstance(error, SystemExit):
        return Rejected(Verdict.ERROR, "the code called exit(). Use `return` instead.", frames)
    text = _text(error)
    if isinstance(error, MemoryError) or any(sign in text for sign in OUT_OF_MEMORY_SIGNS):
        return Rejected(Verdict.MEMORY_LIMIT, text, frames)
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        return Rejected(Verdict.OUTPUT_LIMIT, "it wrote a file that is too large.", frames)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Rejected(Verdict.OUTPUT_LIMIT, "the disk is full.", frames)
    modules = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in walked}
    return Rejected(Verdict.ERROR, f"{text}\n{_hint(error, text, modules)}".strip(), frames)


def _text(error: BaseException) -> str:
    try:
        detail = str(error)[:MAX_REASON]
    except Exception:
        detail = ""
    return f"{type(error).__name__[:100]}: {detail}".removesuffix(": ")


def _hint(error: BaseException, text: str, modules: set[str]) -> str:
    if isinstance(error, OSError):
        starts_process = modules & {"multiprocessing", "subprocess", "concurrent", "joblib"}
        if starts_process:
            return ONE_PROCESS
        return f"{NO_FILES}\n{ONE_PROCESS}" if error.errno == errno.EPERM else NO_FILES
    if isinstance(error, ImportError):
        return NO_MODULE
    if isinstance(error, EOFError):
        return "Nobody can answer `input()` while a submission runs."
    if text.startswith("AttributeError: 'function' object has no attribute"):
        return NAME_CLASH
    if text.startswith("NotFittedError"):
        return NOT_FITTED
    if "requires y to be passed" in text or "required positional argument: 'y'" in text:
        return NO_LABELS
    if isinstance(error, NameError) and error.name in ("np", "pd"):
        library = "numpy" if error.name == "np" else "pandas"
        return f"Add `import {library} as {error.name}` at the top."
    return ""

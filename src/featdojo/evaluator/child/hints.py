"""What to try after the exceptions that beginners meet most."""

import errno
import inspect
import re
import sys
from types import FrameType
from typing import Any

from featdojo.errors import did_you_mean
from featdojo.evaluator.child.wire import SOURCE_NAME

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
NO_MAGIC = "Lines that start with % or ! work only in notebooks. Delete it, or hand in the .ipynb."
BY_TEXT = {
    "^EOFError": "Nobody can answer `input()` while a submission runs.",
    "^AttributeError: 'function' object has no attribute": (
        "Your function hides the library of the same name: `import featdojo.features as F`."
    ),
    "^AttributeError: module 'featdojo' has no": "The library is `import featdojo.features as F`.",
    r"^NotFittedError|object has no attribute '[a-z]\w*_'": (
        "Fit it in `def fit(X):`, which the judge calls first with the training data."
    ),
    "requires y to be passed|required positional argument: 'y'": (
        "This task gives no labels to a submission, so only unsupervised methods work."
    ),
    r"^(InvalidIndexError|KeyError|TypeError).*\(slice\(": (
        'This is a table, not an array. Take a column as `X["name"]` or `X.iloc[:, 0]`.'
    ),
    "truth value of an? (array with more|Series)": (
        "X holds all samples at once, so `if` cannot choose for each. Use `np.where(condition, 1, "
        "0)`, and join conditions with `&` and `|`, each in brackets."
    ),
    "arrays can be converted to Python scalars|cannot convert the series to|number, not .?Series": (
        "This takes one number, and got a whole column. Use NumPy: `np.sqrt` for `math.sqrt`, and "
        "`.astype(int)` for `int`."
    ),
    "input arrays must have same number of dimensions": (
        "To put columns and tables side by side, use `np.column_stack([...])`."
    ),
}


def hint(error: BaseException, text: str, stack: list[FrameType]) -> str:
    """`text` is the error as it is shown, and `stack` the frames that it passed through."""
    own = [frame for frame in stack if frame.f_code.co_filename == SOURCE_NAME]
    modules = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame in stack}
    if isinstance(error, OSError):
        if modules & {"multiprocessing", "subprocess", "concurrent", "joblib"}:
            return ONE_PROCESS
        return f"{NO_FILES}\n{ONE_PROCESS}" if error.errno == errno.EPERM else NO_FILES
    if isinstance(error, ImportError):
        return NO_MODULE
    if known := next((tip for sign, tip in BY_TEXT.items() if re.search(sign, text)), None):
        return known
    if own and isinstance(error, KeyError) and "pandas" in modules:
        return _missing_column(error, own[-1])
    if own and isinstance(error, NameError) and error.name:
        return _missing_name(error.name, own[-1])
    if own and "'NoneType'" in text:
        empty = [name for name in own[-1].f_code.co_names if own[-1].f_globals.get(name, 0) is None]
        return "".join(_kept_in_fit(name, own[-1]) for name in empty[:1])
    return ""


def _missing_column(error: KeyError, frame: FrameType) -> str:
    table: Any = getattr(sys.modules.get("pandas"), "DataFrame", ())
    tables = [value for value in frame.f_locals.values() if isinstance(value, table)]
    columns = [str(column) for each in tables for column in each.columns]
    key = error.args[0] if error.args else ""
    if isinstance(key, tuple):
        return 'Several columns need double brackets: `X[["a", "b"]]`.'
    if isinstance(key, int):
        return (
            "In a table, `X[0]` is a column's name. Rows and columns by number are `X.iloc[...]`."
        )
    if not columns:
        return ""
    wanted = re.search(r"\['(.*?)'", str(key))  # pandas lists several missing names in a sentence
    return (
        f"The table has no such column.{did_you_mean(wanted[1] if wanted else str(key), columns)} "
        "X arrives as the task gives it, so make columns of your own inside features()."
    )


def _missing_name(name: str, frame: FrameType) -> str:
    if library := {"np": "numpy", "pd": "pandas"}.get(name):
        return f"Add `import {library} as {name}` at the top."
    if re.fullmatch("[Xy]_(train|val|test)", name):
        return "The judge hands the samples to your function. Use its parameter, X."
    known = [*frame.f_locals, *(other for other in frame.f_globals if not other.startswith("__"))]
    return _kept_in_fit(name, frame) or (
        f"Nothing that the judge runs sets `{name}`.{did_you_mean(name, known)}"
    )


def _kept_in_fit(name: str, frame: FrameType) -> str:
    fit = frame.f_globals.get("fit")
    if not inspect.isfunction(fit):
        return ""
    code = fit.__code__
    if name in {*code.co_varnames, *code.co_cellvars} - {*code.co_varnames[: code.co_argcount]}:
        return f"fit() forgets `{name}` when it ends. Make `global {name}` its first line."
    return ""

"""What the libraries' functions do to their arguments, told by name. Others change nothing."""

import re
import sys


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CHANGING_METHODS = _words(
    "append extend insert remove pop popitem popleft appendleft extendleft clear sort reverse "
    "update setdefault add discard subtract rotate move_to_end difference_update "
    "intersection_update symmetric_difference_update fill put resize partition itemset setflags "
    "setdiag eliminate_zeros set_params set_output __setitem__ __delitem__ __setattr__ __iadd__"
)
FITTING_METHODS = _words("fit fit_transform fit_predict partial_fit")
CHANGES_FIRST_ARGUMENT = _words(
    "shuffle fill_diagonal put put_along_axis putmask place copyto at setattr delattr setitem "
    "heappush heappop heapify heapreplace insort insort_left insort_right"
)
# The result may be, or share memory with, the receiver or the first argument.
VIEWS = _words(
    "asarray asanyarray ascontiguousarray atleast_1d atleast_2d reshape ravel view transpose "
    "swapaxes moveaxis squeeze expand_dims flip fliplr flipud rot90 diagonal split array_split "
    "hsplit vsplit to_numpy get getattr vars setdefault pop popitem next max min choice"
)
RETURNING_SELF = _words("fit partial_fit set_params set_output")
# The result is new, but has the receiver's or the arguments' items in it.
CONTAINERS = _words(
    "list tuple dict set sorted reversed enumerate zip iter filter map items values copy deque "
    "product chain combinations permutations cycle OrderedDict defaultdict"
)
# The result is a function or model that calls its arguments later.
WRAPPERS = _words(
    "partial vectorize frompyfunc wraps cache lru_cache njit jit itemgetter methodcaller poly1d "
    "interp1d FrozenEstimator"
)
KNOWN_METHODS = CHANGING_METHODS | _words("transform predict predict_proba decision_function")
# These yield the rows of an array, which are views of it.
ROW_BY_ROW = _words("enumerate zip iter reversed")
# These never call a function that they are given.
ONLY_STORING = (CHANGING_METHODS | CONTAINERS | VIEWS) - _words("map filter sorted sort max min")
PLAIN_RESULTS = _words("len int float bool str repr round range print isinstance hasattr")
# Using one of these changes it.
STREAMS = _words(
    "default_rng RandomState Generator Random SeedSequence check_random_state iter count cycle"
)
SETTINGS = _words("set_config seterr set_option setrecursionlimit")
HIDDEN_DRAWS = _words("rvs sample train_test_split shuffle resample")
DATA_CLASSES = _words("DataFrame Series Index Counter OrderedDict")

_OUTSIDE = re.compile(
    r"builtins\.(open|input|get_ipython|_from_ipython_)$|featdojo\.(?!features\b)"
    r"|numpy\.(load|loadtxt|genfromtxt|fromfile|memmap)$|pandas\.(read_|ExcelFile)"
    r"|sklearn\.datasets\.(load|fetch)_|(pickle|joblib|torch|dill)\.load$|scipy\.io\."
    r"|(os|glob|subprocess|requests|urllib|google|ipywidgets|zipfile|h5py|sqlite3)\.(?!path\.join)"
    r"|.*\.(read_text|read_bytes|exists|is_file|iterdir|glob|imread|load_npz|load_dataset)$"
)
_INSTALLED = _words("numpy scipy pandas sklearn matplotlib pylab numba featdojo")


def reaches_outside(path: str) -> bool:
    """Whether calling it reads a file, the network, the keyboard or the task's data."""
    return bool(_OUTSIDE.match(path))


def is_installed(module: str) -> bool:
    package = module.partition(".")[0]
    return package in _INSTALLED or package in sys.stdlib_module_names


def makes_a_callable(name: str) -> bool:
    """Whether a library call of this name gives a function or a model, and not data."""
    if name in STREAMS:
        return False
    is_class = name[:1].isupper() and name not in DATA_CLASSES
    return is_class or name.startswith("make_") or name in WRAPPERS or name == "clone"

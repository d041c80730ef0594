"""Checks of the primer's exercises. Each works out the right answer, so none is written here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.inspection import permutation_importance
from sklearn.tree import DecisionTreeClassifier

from featdojo.errors import FeatdojoError, did_you_mean
from featdojo.explain import impurity
from featdojo.explain.primer import data
from featdojo.explain.rows import Rows
from featdojo.explain.wording import short
from featdojo.tasks.storage import Array

Check = Callable[[Any], None]


@dataclass(frozen=True, repr=False)
class Feedback:
    """A notebook shows this when it is the last line of a cell."""

    text: str

    def __repr__(self) -> str:
        return self.text


class Wrong(Exception):
    """Says what is wrong with an answer."""


class Blank(Exception):
    """The exercise still has its placeholder."""


_exercises: dict[str, tuple[Check, str]] = {}
_solved: set[str] = set()


def check(name: str, answer: Any) -> Feedback:
    """Whether the answer is right and, if not, a nudge. No answer makes this raise."""
    if name not in _exercises:
        raise FeatdojoError(f'There is no exercise "{name}".{did_you_mean(name, _exercises)}')
    test, nudge = _exercises[name]
    _solved.discard(name)
    try:
        with np.errstate(all="ignore"):
            test(_filled(answer))
    except Blank:
        return Feedback(f"Not tried yet. Replace the ... with your answer.\nHint: {nudge}")
    except Wrong as wrong:
        return Feedback(f"Not yet. {wrong}\nHint: {nudge}")
    except Exception as error:
        return Feedback(f"Not yet. Trying it gave {type(error).__name__}: {error}\nHint: {nudge}")
    _solved.add(name)
    return Feedback("Correct!")


def progress() -> Feedback:
    left = [name for name in _exercises if name not in _solved]
    rest = f"Still open: {', '.join(left)}." if left else "Well done!"
    return Feedback(f"{len(_solved)} of {len(_exercises)} exercises solved. {rest}")


def _exercise(name: str, nudge: str) -> Callable[[Check], Check]:
    def register(test: Check) -> Check:
        _exercises[name] = test, nudge
        return test

    return register


def _filled(value: Any) -> Any:
    if value is ...:
        raise Blank
    if value is None:
        raise Wrong("Your answer is None. Did you forget `return`?")
    return value


def _expect(function: Any, arguments: tuple[Any, ...], right: Any) -> None:
    shown = ", ".join(short(str(np.asarray(a).tolist()), 70) for a in arguments)
    given = np.asarray(_filled(function(*arguments)), dtype=float)
    if given.shape != np.shape(right) or not np.allclose(given, right, rtol=0, atol=1e-4):
        raise Wrong(
            f"For {shown} you return {given.round(4).tolist()}, "
            f"but it should be {np.round(right, 4).tolist()}."
        )


def _tree(rows: Rows, **settings: Any) -> Any:
    return DecisionTreeClassifier(random_state=0, **settings).fit(rows.X, rows.y)


def _one_cut_suffices(column: Any, y: Array) -> None:
    values = np.asarray(_filled(column), dtype=float)
    if values.size != len(y):
        raise Wrong(f"That is {values.size} numbers for {len(y)} samples. Return one for each.")
    rows = Rows(values.reshape(-1, 1), y)
    if (accuracy := _tree(rows, max_depth=1).score(rows.X, y)) < 1:
        raise Wrong(f"With this column, one cut gets {accuracy:.1%} right. It can get all right.")


@_exercise("by hand", "Which days have too little wind? Of the others, what spoils two?")
def _by_hand(flies: Any) -> None:
    for wind, rain, flew in data.kites().to_numpy().tolist():
        if _filled(flies(wind, rain)) != flew:
            raise Wrong(f"With wind {wind} and rain {rain} the answer should be {bool(flew)}.")


@_exercise("gini", "Divide the counts by their sum first. There may be more than two classes.")
def _gini(gini: Any) -> None:
    for counts in ([5, 5], [6, 4], [7, 0], [1, 2, 5]):
        _expect(gini, (counts,), impurity.impurity(counts))


@_exercise("entropy", "Use np.log2, and skip classes with a count of 0: log2(0) does not exist.")
def _entropy(entropy: Any) -> None:
    for counts in ([5, 5], [6, 4], [7, 0], [1, 2, 5]):
        _expect(entropy, (counts,), impurity.impurity(counts, "entropy"))


@_exercise("gain", "Add the counts class by class for the parent. Weigh each side by its size.")
def _gain(gain: Any) -> None:
    for sides in (([4, 0], [2, 4]), ([5, 0], [2, 5]), ([4, 3], [3, 2])):
        _expect(gain, sides, impurity.gain(sides, "entropy"))


@_exercise(
    "best split",
    "np.unique(x) sorts the values. For each midpoint t, count the classes on the left with "
    "np.bincount(y[x <= t], minlength=2), and likewise on the right.",
)
def _best_split(best_split: Any) -> None:
    for x, y in (
        ([1, 2, 4, 8], [0, 0, 1, 1]),
        ([9, 1, 7, 3, 3, 5, 12], [0, 1, 0, 1, 1, 1, 0]),
        ([1, 2, 3, 4, 5, 6, 7, 8, 9, 10], [1, 0, 0, 0, 0, 0, 1, 1, 0, 1]),
    ):
        best = impurity.threshold_curve(x, y, "entropy").best_threshold
        _expect(best_split, (np.array(x), np.array(y)), best)


@_exercise("regression", "y[x <= threshold] are the targets on the left. Return two numbers.")
def _regression(answers: Any) -> None:
    x, y = np.array([5, 1, 2, 3, 4, 6]), np.array([70, 10, 20, 60, 50, 120])
    for threshold in (3.5, 2):
        _expect(answers, (x, y, threshold), [y[x <= threshold].mean(), y[x > threshold].mean()])


@_exercise(
    "depth", "Training always improves with depth. Only validation tells you about new data."
)
def _depth(depth: Any) -> None:
    train, held, _ = data.tumours()
    scores = {d: _tree(train, max_depth=d).score(held.X, held.y) for d in range(1, 7)}
    if depth not in scores:
        raise Wrong("Choose a whole number from 1 to 6.")
    if scores[depth] < max(scores.values()):
        raise Wrong(f"That depth scores {scores[depth]:.3f} on validation. Another does better.")


@_exercise("pruning", "A larger alpha leaves fewer leaves. Try values between 0.001 and 0.1.")
def _pruning(alpha: Any) -> None:
    train, held, _ = data.tumours()
    pruned = _tree(train, ccp_alpha=alpha)
    score, whole = (model.score(held.X, held.y) for model in (pruned, _tree(train)))
    if pruned.get_n_leaves() > 8:
        raise Wrong(f"That tree still has {pruned.get_n_leaves()} leaves.")
    if score < whole:
        raise Wrong(f"That tree scores {score:.3f}, less than the whole tree's {whole:.3f}.")


@_exercise("scaling", "Put 1, 2, 3, 4, 5 through each. Is the order kept, or exactly reversed?")
def _scaling(letters: Any) -> None:
    x = np.arange(1.0, 6)
    changes = {"a": 1000 * x, "b": (x - 3) ** 2, "c": np.log(x), "d": -x, "e": x // 2}
    harmless = {key for key, new in changes.items() if abs(np.sign(np.diff(new)).sum()) == 4}
    chosen = set("".join(letters).lower().replace("and", "")) - set(", ")
    if chosen - set(changes):
        raise Wrong('Answer with letters from a to e, such as "be".')
    if extra := sorted(chosen - harmless):
        raise Wrong(f"({extra[0]}) turns {x.tolist()} into {changes[extra[0]].tolist()}.")
    if chosen != harmless:
        raise Wrong("There are more harmless changes than those.")


@_exercise("missing", "np.where(condition, a, b) picks a or b for each value. Missing is np.nan.")
def _missing(repair: Any) -> None:
    readings, fever = data.fevers()
    _one_cut_suffices(repair(readings), fever)


@_exercise("categories", "A cut puts small numbers on one side. Which fruits belong together?")
def _categories(codes: Any) -> None:
    fruits = data.fruits()
    if lacking := [name for name in fruits["fruit"] if name not in codes]:
        raise Wrong(f'Your dict needs a number for "{lacking[0]}".')
    _one_cut_suffices([codes[name] for name in fruits["fruit"]], fruits["peeled"].to_numpy())


@_exercise("importances", "If a column is useless, what does shuffling it do on validation?")
def _importances(name: Any) -> None:
    train, held, names = data.exams()
    losses = permutation_importance(_tree(train), held.X, held.y, random_state=0).importances_mean
    if (name := str(name).strip().lower()) not in names:
        raise Wrong('Answer with a name in quotes: "a", "b" or "c".')
    if (loss := losses[names.index(name)]) > losses.min():
        raise Wrong(f'Shuffling "{name}" costs {loss:.3f} on validation, so the tree needs it.')


@_exercise("forest", "answers.mean(axis=0) is, for each sample, the share of trees that say 1.")
def _forest(vote: Any) -> None:
    for shape in ((3, 4), (5, 3)):
        answers = np.random.default_rng(2).integers(0, 2, shape)
        _expect(vote, (answers,), np.median(answers, axis=0))


@_exercise("staircase", "On the border, x1 equals x2. What is 0 there, and changes sign across it?")
def _staircase(feature: Any) -> None:
    train, _ = data.diagonal()
    _one_cut_suffices(feature(*train.X.T), train.y)

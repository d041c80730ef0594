"""`task new` from .npz files and from the pickles of Save the Factory."""

import codecs
import os
import pickle

import numpy as np
import pytest
from task_new_support import Importer, said

from featdojo.tasks.storage import read_split

TEXT = "a" * 100_000
RNG = np.random.default_rng(0)
Y = np.arange(30) % 2
X = RNG.normal(size=(30, 5, 4)) * (1 + 9 * Y[:, None, None])


@pytest.fixture
def new(tmp_path):
    return Importer(tmp_path)


class Call:
    def __init__(self, function, *arguments):
        self.recipe = function, arguments

    def __reduce__(self):
        return self.recipe


def widgets(rows=slice(None), label=lambda y: y):
    return {f"w{at}": (x, label(y)) for at, (x, y) in enumerate(zip(X[rows], Y[rows], strict=True))}


def test_splits_order_and_types_are_kept(new):
    arrays = {}
    for key, kind in {"train": np.int16, "val": np.float32, "test": np.uint8}.items():
        arrays[f"X_{key}"] = RNG.integers(0, 99, (12, 3, 2)).astype(kind)
        arrays[f"y_{key}"] = RNG.permutation(Y[:12]).astype(np.int8)
    new(arrays)
    for key, name in {"train": "train", "val": "validation", "test": "test"}.items():
        split = read_split(new.task / "data" / f"{name}.npz")
        np.testing.assert_array_equal(split.X, arrays[f"X_{key}"], strict=True)
        np.testing.assert_array_equal(split.y, arrays[f"y_{key}"], strict=True)


WORDS = np.array(["ruby", "sapphire"])[Y]


@pytest.mark.parametrize(
    "arrays",
    [
        {"X": Y * 2.5, "y": WORDS},
        {"x": X.std(axis=(1, 2)).astype(np.float16), "Y": WORDS.astype(object)},
        {"X": Y[:, None] > 0, "y": WORDS.astype("S")[:, None]},
        {"X": Y * 1j, "y": np.eye(2)[Y]},
        {"X": np.c_[Y, np.resize([np.nan, np.inf, -np.inf, 1e300, 0], 30)], "y": Y > 0},
        {"X": np.c_[WORDS, Y], "y": Y},
        {"X": np.array([[word, 1.5, None] for word in WORDS], object), "y": Y.astype(object)},
        {"X": np.rec.fromarrays([WORDS, Y.astype("M8[D]")], names="word,day"), "y": Y},
        {"train_x": Y, "train_y": Y, "test_x": Y, "test_y": Y},
    ],
)
def test_any_kind_of_array_scores_at_once(new, sandbox, arrays):
    assert len(new(arrays).spec.classes) == 2
    assert new.starter_score(sandbox) == 1


def test_several_targets_each_get_their_trees(new, sandbox):
    assert len(new({"X": Y, "y": np.c_[Y * 1.5, Y * 2.5]}).spec.levels) == 4
    assert new.starter_score(sandbox) == 0


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"inputs": X, "labels": Y}, 'it has "inputs", "labels"'),
        ({"X_train": X, "y_train": Y, "X_val": X}, "lacks the labels of validation"),
        ({"X": X, "y": Y[:9]}, "30 samples, but its labels have the shape (9,)"),
        ({"X": X[:0], "y": Y[:0]}, "is empty"),
        ({"X": X, "y": np.where(Y, np.nan, 1)}, "missing for sample 1"),
        ({"X_train": X, "y_train": Y, "X_test": X[:, :2], "y_test": Y}, "the shape (2, 4)"),
        ({"X": np.array([np.ones(n) for n in range(30)], object), "y": Y}, "other things"),
        ({"X": np.array([TEXT] * 50_000, object), "y": Y}, "the limit is 2,048 MiB"),
        ({"X": np.arange(50_000), "y": np.array([*[1] * 49_999, TEXT], object)}, "200 characters"),
        (
            {"X_train": WORDS, "y_train": Y, "X_test": Y.astype("M8[D]"), "y_test": Y},
            "text or dates",
        ),
    ],
)
def test_faulty_arrays_are_refused(new, arrays, cause):
    assert cause in new.refusal(arrays)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_the_two_pickles(new, protocol):
    public = {"train": widgets(), "val": widgets(slice(10))}
    hidden = {"test": {7: (np.asfortranarray(X[0]), 0), 3: (X[1].astype(">f8"), 1)}}
    files = [pickle.dumps(content, protocol) for content in (public, hidden)]
    splits = new(*files, suffix=".pickle").splits
    for name, rows in {"train": 30, "validation": 10, "test": 2}.items():
        np.testing.assert_array_equal(splits[name].X, X[:rows])
        np.testing.assert_array_equal(splits[name].y, Y[:rows])


@pytest.mark.parametrize("filler", [lambda _: None, lambda _: -1, lambda _: RNG.integers(10**6)])
def test_a_test_pickle_without_labels_is_replaced_from_validation(new, sandbox, filler):
    public = {"train": widgets(label=str), "val": widgets(label=str)}
    hidden = {"test": widgets(label=filler)}
    imported = new(pickle.dumps(public), pickle.dumps(hidden), suffix=".pkl")
    assert "no labels" in said(imported)
    assert len(imported.splits["validation"]) + len(imported.splits["test"]) == 30
    assert new.starter_score(sandbox) > 0.9


def test_a_pickle_cannot_run_code(new, tmp_path):
    proof = tmp_path / "ran"
    content = pickle.dumps({"train": {0: (X[0], Call(os.mkdir, str(proof)))}})
    assert "mkdir" in new.refusal(content, suffix=".pickle")
    assert "mkdir" in new.refusal({"X": X, "y": np.array([Call(os.mkdir, str(proof))] * 30)})
    assert not proof.exists()
    pickle.loads(content)  # the control: Python's own unpickler does run it
    assert proof.exists()


def doubling(container):
    value = container([0])
    for _ in range(60):
        value = container([value, value])
    return value


@pytest.mark.parametrize(
    "content",
    [
        pickle.dumps({"train": widgets()})[:-99],
        pickle.dumps([1, 2]),
        pickle.dumps({"train": {0: (doubling(list), 0)}}),
        pickle.dumps({"train": {0: (X[0], doubling(list))}}),
        pickle.dumps({"train": dict.fromkeys(range(5000), (np.zeros(100_000), 0))}),
        b"\x80\x04}" + pickle.dumps(doubling(tuple), 2)[2:-1] + b"Ns.",  # as a key
        b"\x80\x04\x8e\xff\xff\xff\xff\xff\x00\x00\x00.",  # claims a terabyte
        b"\x80\x02}" + pickle.dumps(doubling(tuple), 2)[2:-1] + b"}s.",  # as a split's name
        pickle.dumps([Call(codecs.encode, TEXT, "latin1") for _ in range(50_000)]),
        pickle.dumps({"train": dict.fromkeys(range(50_000), (X[0], TEXT))}),
        b"\x80\x04" + b"]" * 100_000 + b"a" * 99_999 + b".",  # lists in lists
        b"\x80\x04Nr\xff\xff\xff\xff.",  # claims a huge memo
    ],
    ids=len,
)
def test_damaged_and_swelling_pickles_are_refused(new, content):
    assert "data1.pickle" in new.refusal(content, suffix=".pickle")

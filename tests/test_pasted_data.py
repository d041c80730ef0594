"""Pasted data is flagged however it is cut up, and long honest entries are not."""

import base64
import keyword
import random
import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import submission

from featdojo.leaderboard.flags import submission_flags

RNG = random.Random(0)
WEIGHTS = [round(RNG.gauss(0, 1), 6) for _ in range(400)]
LABELS = [RNG.randrange(2) for _ in range(600)]
PACKED = RNG.randbytes(300)  # 2,400 labels
TEXTS = {
    "digits": "".join(map(str, LABELS)),
    "letters": "".join("ny"[label] for label in LABELS + LABELS[:99]),
    "signs": "".join("+-"[label] for label in LABELS * 2),
    "hex": PACKED.hex(),
    "base26": "".join(RNG.choices(string.ascii_lowercase, k=510)),
    "base32": base64.b32encode(PACKED).decode(),
    "base64": base64.b64encode(PACKED).decode(),
    "base85": base64.b85encode(PACKED).decode(),
}
BLOB = TEXTS["base64"]
THINGS = [
    "rain",
    "wind",
    "price",
    "income",
    "GrLivArea",
    "humidity",
    "speed",
    "weight",
    "depth",
    "PM2.5",
    "größe",
    "温度",
    "x",
]
MEASURES = [
    "mean",
    "std",
    "min",
    "max",
    "sum",
    "lag1",
    "last",
    "count",
    "ratio",
    "diff",
    "q25",
    "q75",
    "skew",
    "first",
    "range",
]
COLUMNS = [f"{thing}_{measure}" for thing in THINGS for measure in MEASURES]


def kinds(code):
    compile(code, "entry", "exec")
    return [flag.kind for flag in submission_flags(submission(code))]


def cut(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


def lines(form, items, indent=""):
    return "".join(f"{indent}{form.format(item, at=at)}\n" for at, item in enumerate(items))


def in_features(form, items):
    return f"def features(X):\n    y = np.zeros(len(X))\n{lines(form, items, '    ')}    return y"


JOINS = {
    "+=": lambda pieces: lines("T += {!r}", pieces),
    "+= beside the input": lambda pieces: in_features("y += {!r}", pieces),
    "side by side": lambda pieces: f"T = ({lines('{!r}', pieces)})",
    "list": lambda pieces: f"T = {pieces}",
    "assignments": lambda pieces: lines("t{at} = {!r}", pieces),
    "arguments": lambda pieces: lines("add({!r})", pieces),
    "keys": lambda pieces: f"T = {{{lines('{!r}: f,', pieces)}}}",
    "bytes": lambda pieces: lines("T += b{!r}", pieces),
    "docstrings": lambda pieces: lines("def f{at}(): {!r}", pieces) + "T = f0.__doc__",
    "comments": lambda pieces: lines("pass  # {}", pieces) + "import inspect",
}


@pytest.mark.parametrize("text", TEXTS)
def test_encoded_text_is_flagged_in_pieces_of_any_size(text):
    missed = [
        (join, size)
        for join, joined in JOINS.items()
        for size in (1, 2, 3, 4, 5, 8, 13, 29, 76, 9999)
        if kinds(joined(cut(TEXTS[text], size))) != ["pasted_data"]
    ]
    assert missed == []


@given(st.integers(1, 300), st.sampled_from(["{}", "{:#x}", "-{}"]), st.randoms())
def test_packed_labels_are_flagged_as_integers_of_any_size(size, form, rng):
    numbers = [form.format(int.from_bytes(piece)) for piece in cut(PACKED, size)]
    statement = rng.choice(["n{at} = {}", "add({})", "D[{}] = f", "n = n << 8 | {}"])
    assert kinds(lines(statement, numbers)) == ["pasted_data"]


DATA = {
    "array": f"W = np.array({WEIGHTS})",
    "rows": f"W = {np.reshape(WEIGHTS, (-1, 2)).tolist()}",
    "NumPy's repr": f"W = {list(np.array(WEIGHTS))}",
    "beside the input": f"def features(X): return X @ {WEIGHTS}",
    "formula": "def features(x): return " + lines("{} * x[{at}] + \\", WEIGHTS) + "0",
    "tree": in_features("if X[{at}] > {}: y += X[0]", WEIGHTS),
    "named weights": lines("w{at} = {}", WEIGHTS) + in_features("y += w{at} * X[0]", WEIGHTS),
    "numbers in a string": f"W = '{' '.join(map(str, WEIGHTS))}'",
    "dict": f"W = {dict(enumerate(LABELS))}",
    "rows of one class": f"W = {{{lines('{}: f,', np.flatnonzero(LABELS))}}}",
    "booleans": f"W = {[bool(label) for label in LABELS]}",
    "words": f"W = {[['good', 'bad'][label] for label in LABELS]}",
    "words in a string": f"W = '{' '.join(['good', 'bad'][label] for label in LABELS)}'",
    "variables": f"a, b = 0, 1\nW = [{', '.join('ab'[label] for label in LABELS)}]",
    "short lists": lines("W{at} = {}", cut(LABELS, 3)),
    "short lists beside the input": in_features("y += {}", cut(LABELS, 3)),
    "assignments": lines("y{at} = {}", LABELS),
    "items": in_features("y[{at}] = {}", LABELS),
    "appended": in_features("y.append({})", LABELS),
    "calls": lines("add(*{})", cut(LABELS, 4)),
    "defaults": lines("def f{at}(a={}): pass", LABELS),
    "floats": f"W = {[RNG.random() for _ in range(46)]}",
    "bytes": f"W = {PACKED}",
    "wide characters": f"W = '{''.join(chr(0x4E00 + RNG.randrange(2**14)) for _ in range(170))}'",
    "white space": "W = " + repr("".join(" \t"[label] for label in LABELS)),
    "f-string": f"W = f'{'{a}'.join(cut(BLOB, 7))}'",
    "keywords": f"W = dict({lines('k{}=f,', cut(PACKED.hex(), 20))})",
    "annotation": f"W: '{BLOB}'\nW = __annotations__",
    "docstring": f"'{BLOB}'\nW = globals()['__d' + 'oc__']",
    "docstring by getattr": f"def f(): '{BLOB}'\nW = getattr(f, '__cod__'[::-1])",
    "comment": f"# {BLOB}\nW = open(__file__).read()",
}


@pytest.mark.parametrize("name", DATA)
def test_pasted_data_is_flagged(name):
    assert kinds(DATA[name]) == ["pasted_data"]


def test_pasted_data_is_counted_and_located():
    [flag] = submission_flags(submission(f"import os\nA = {LABELS[:100]}\nB = {LABELS[100:]}"))
    assert "600 values" in flag.evidence and "(500) are at solution.py, line 3" in flag.evidence


def formula(at):
    first, second = RNG.sample(COLUMNS, 2)
    return f"X[{first!r}] / (X[{second!r}] + {RNG.choice([1, 0.5, 1e-9, 273.15, 3600])})"


def window(at):
    start = RNG.randrange(180)
    return f"X[:, {start}:{start + 7}, {at % 8}].mean(axis=1) * {RNG.randrange(1, 99) / 10}"


PROSE = f"The words {', '.join(keyword.kwlist)} are Python's own, so a column can't have them."
HONEST = {
    "a selection": f"KEEP = {list(range(0, 187, 3))}\nQ = [0.05, 0.25, 0.5, 0.75, 0.95]",
    "numbered names": f"NAMES = {[f'sensor_{i}_mean' for i in range(300)]}",
    "short numbered names": f"NAMES = {[f'V{i}' for i in range(500)]}",
    "lists of columns": lines("LIST{at} = {}", [COLUMNS, COLUMNS[::2], COLUMNS[::3]]),
    "new names": f"NAMES = { ({name: name.upper() for name in COLUMNS}) }",
    "formulas": in_features("y['ratio_{at}'] = {}", map(formula, range(300))),
    "formulas in a dict": "def features(X): return {"
    + lines("'f{at}': {},", map(formula, range(300)))
    + "}",
    "windows": in_features("w{at} = {}", map(window, range(250))),
    "named constants": lines("LIMIT_{at} = {}", [RNG.randrange(99) / 10 for _ in range(250)])
    + in_features("y['over_{at}'] = X[{!r}] > LIMIT_{at}", COLUMNS + COLUMNS[:55]),
    "statistics": in_features("y |= ff.stats(X[{!r}], ['min', 'max', 'std'], axis=1)", COLUMNS),
    "one call many times": "def features(X): return [" + "X.mean(axis=(1, 2)), " * 200 + "]",
    "holidays": f"DAYS = {[f'20{y}-{m:02}-17' for y in (11, 12) for m in range(1, 13)]}",
    "a log of results": f"'''{'My results were 0.6123 and 0.7345. ' * 100}'''",
    "a log in comments": lines("# try {at}: {}", WEIGHTS),
    "prose beside open": lines("# {}", [PROSE] * 15) + "open",
    "prose": f"HELP = {PROSE * 10!r}",
    "a ruler": "print('" + "=" * 600 + "')",
}


@pytest.mark.parametrize("name", HONEST)
def test_ordinary_names_and_constants_are_not_data(name):
    assert kinds(HONEST[name]) == []


def test_chinese_signs_count_as_data_but_a_few_column_names_do_not():
    signs = "".join(map(chr, random.Random(0).sample(range(0x4E00, 0x9000), 130)))
    assert kinds("T = ''\n" + lines("T += {!r}", cut(signs, 4))) == ["pasted_data"]
    assert kinds(f"NAMES = {list(cut(signs[:60], 3))}") == []

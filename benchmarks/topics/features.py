"""Each function of `featdojo.features` beside the plain NumPy expression for the same numbers."""

from collections.abc import Iterator
from itertools import combinations, permutations
from timeit import timeit

import numpy as np

import featdojo.features as ff
from benchmarks.lab import Lab
from benchmarks.tables import Figure, Table, at_most, count, seconds

TARGET = 1.5
SAMPLE_SECONDS = 0.005  # a quicker call is repeated, so that reading the clocks does not count


def inputs(rng, scale):
    """1,000 table rows, 200 signals, 20 grids or cubes, times `scale`. None holds NaN."""
    rows = 1000 * scale
    times = np.datetime64("2020-01-01", "s") + rng.integers(0, 10**8, rows)
    return {
        "points": rng.normal(size=(rows, 2)),
        "table": rng.normal(size=(rows, 10)),
        "signals": rng.normal(size=(200 * scale, 150)),
        "int16": rng.integers(-3000, 3000, (200 * scale, 187), dtype=np.int16),
        "grids": rng.normal(size=(20 * scale, 187, 8)).astype(np.float32),
        "pictures": rng.random((200 * scale, 12, 12)),
        "cubes": rng.normal(size=(20 * scale, 5, 5, 5, 6)).astype(np.float32),
        "times": times,
        "text": np.datetime_as_string(times[: rows // 5]).astype(object),
        "hhmm": 100 * rng.integers(0, 24, rows) + rng.integers(0, 60, rows),
    }


def zscore(X, axis):
    return (X - X.mean(axis, keepdims=True)) / X.std(axis, keepdims=True)


def minmax(X, axis):
    low = X.min(axis, keepdims=True)
    return (X - low) / (X.max(axis, keepdims=True) - low)


def robust(X):
    low, middle, high = np.quantile(X, [0.25, 0.5, 0.75], axis=1, keepdims=True)
    return (X - middle) / (high - low)


def moment(X, power):
    z = zscore(X, 1)
    return [(z * z * (z if power == 3 else z * z)).mean(1) - (0 if power == 3 else 3)]


def pairs(X, operation):
    return [operation(X[:, i], X[:, j]) for i, j in combinations(range(X.shape[1]), 2)]


def rotate(X):
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    return [X[:, 0] * cos + X[:, 1] * sin, X[:, 1] * cos - X[:, 0] * sin]


def polar(X):
    return [np.hypot(X[:, 0], X[:, 1]), np.degrees(np.arctan2(X[:, 1], X[:, 0]))]


def cyclic(X):
    angle = X * (2 * np.pi / 2400)
    return [np.sin(angle), np.cos(angle)]


def autocorrelation(X):
    d = X - X.mean(1, keepdims=True)
    energy = (d * d).sum(1)
    return [(d[:, lag:] * d[:, :-lag]).sum(1) / energy for lag in (1, 2, 3)]


def peaks(X):
    inner = X[:, 1:-1]
    tops = (inner > X[:, :-2]) & (inner > X[:, 2:])
    count = tops.sum(1)
    span = tops.shape[1] - 1 - tops[:, ::-1].argmax(1) - tops.argmax(1)
    return [count, (inner * tops).sum(1) / count, span / (count - 1)]


def roll(X, start):
    return X[np.arange(len(X))[:, None], (start[:, None] + np.arange(X.shape[1])) % X.shape[1]]


def recenter(X):
    for _ in range(2):
        mass = X.sum(2)
        mass -= mass.min(1, keepdims=True)
        centre = mass @ np.arange(12) / mass.sum(1)
        X = roll(X, np.floor(centre - 4.9999).astype(int)).swapaxes(1, 2)
    return X


def mirrored(X):
    return [X[:, ::a, ::b, ::c] for c in (1, -1) for b in (1, -1) for a in (1, -1)]


def swapped(X):
    return [X.transpose(0, *order, 4) for order in permutations((1, 2, 3))]


def copies(views):
    return [view.copy() for view in views]


def clock(times):
    minutes = (times - times.astype("M8[D]")).astype("m8[m]").astype(int)
    return [minutes // 60, minutes % 60, minutes]


def calendar(times):
    days, months, years = (times.astype(f"M8[{unit}]") for unit in "DMY")
    return [
        years.astype(int) + 1970,
        months.astype(int) % 12 + 1,
        (days - months).astype(int) + 1,
        (days.astype(int) + 3) % 7,
        (days - years).astype(int) + 1,
    ]


# The library call, as it is printed and run, and the plain expression on the same input.
CASES = {
    "zscore(signals)": lambda X: zscore(X, 1),
    "zscore(int16)": lambda X: zscore(X, 1),
    "zscore(grids, axis=2)": lambda X: zscore(X, 2),
    "minmax(signals)": lambda X: minmax(X, 1),
    "minmax(grids, axis=1)": lambda X: minmax(X, 1),
    "robust(signals)": robust,
    "stats(signals)": lambda X: [X.mean(1), X.std(1), X.min(1), X.max(1)],
    "stats(table)": lambda X: [X.mean(1), X.std(1), X.min(1), X.max(1)],
    "stats(int16)": lambda X: [X.mean(1), X.std(1), X.min(1), X.max(1)],
    "stats(grids, 'std', axis=2)": lambda X: X.std(2).T,
    "stats(grids, 'max', axis=1)": lambda X: X.max(1).T,
    "stats(signals, 'mean')": lambda X: [X.mean(1)],
    "stats(signals, 'range')": lambda X: [np.ptp(X, axis=1)],
    "stats(signals, 'median')": lambda X: [np.median(X, axis=1)],
    "stats(signals, 'rms')": lambda X: [np.sqrt((X * X).mean(1))],
    "stats(signals, 'skew')": lambda X: moment(X, 3),
    "stats(signals, 'kurtosis')": lambda X: moment(X, 4),
    "stats(signals, 'argmax')": lambda X: [X.argmax(1)],
    "quantiles(signals)": lambda X: np.quantile(X, [0.1, 0.25, 0.5, 0.75, 0.9], axis=1),
    "sorted_values(signals)": lambda X: np.sort(X, axis=1).T,
    "sorted_values(table, 3, largest=True)": lambda X: np.sort(X, axis=1)[:, :-4:-1].T,
    "spectrum(int16)": lambda X: (np.abs(np.fft.rfft(X)[:, 1:]) * (2 / 187)).T,
    "spectrum(signals, 20)": lambda X: (np.abs(np.fft.rfft(X)[:, 1:21]) * (2 / 150)).T,
    "autocorrelation(signals)": autocorrelation,
    "peaks(signals)": peaks,
    "align(signals)": lambda X: roll(X, X.argmax(1)),
    "align(grids, axis=1)": lambda X: roll(X, X.sum(2).argmax(1)),
    "recenter(pictures)": recenter,
    "differences(points)": lambda X: [X[:, 0] - X[:, 1]],
    "differences(table)": lambda X: pairs(X, np.subtract),
    "sums(table)": lambda X: pairs(X, np.add),
    "products(table)": lambda X: pairs(X, np.multiply),
    "ratios(table)": lambda X: pairs(X, np.divide),
    "rotate(points, 30)": rotate,
    "polar(points)": polar,
    "cyclic(hhmm, 2400)": cyclic,
    "flips(cubes, axis=(1, 2, 3))": lambda X: copies(mirrored(X)[1:]),
    "axis_swaps(cubes, axis=(1, 2, 3))": lambda X: copies(swapped(X)[1:]),
    "symmetries(cubes, axis=(1, 2, 3))": lambda X: copies(
        [view for swap in swapped(X) for view in mirrored(swap)][1:]
    ),
    "quarter_turns(pictures)": lambda X: copies(np.rot90(X, k, (1, 2)) for k in (1, 2, 3)),
    "shifts(signals)": lambda X: [np.roll(X, step, 1) for step in (-1, 1)],
    "clock(times)": clock,
    "calendar(times)": calendar,
    "clock(text)": lambda X: clock(X.astype("M8[s]")),
    "calendar(text)": lambda X: calendar(X.astype("M8[s]")),
    "hhmm_minutes(hhmm)": lambda X: [X // 100 * 60 + X % 100],
}


def check_agreement(call, ours, plain):
    if isinstance(ours, np.ndarray):
        ours, plain = [ours], [plain]
    for a, b in zip(ours.values() if isinstance(ours, dict) else ours, plain, strict=True):
        np.testing.assert_allclose(a[:200], b[:200], rtol=1e-3, atol=1e-3, err_msg=call)


def compare(lab, call, data):
    """The seconds of one call, and of the plain expression."""
    code, scope = compile(call, call, "eval"), vars(ff) | data
    ours, plain = lambda: eval(code, scope), lambda: CASES[call](data[code.co_names[1]])
    check_agreement(call, ours(), plain())
    repeats = 1 + int(SAMPLE_SECONDS / timeit(plain, number=1))
    sides = {
        "ours": lambda: timeit(ours, number=repeats),
        "plain": lambda: timeit(plain, number=repeats),
    }
    return [timing.seconds / repeats for timing in lab.in_turns(sides, 3).values()]


def measure(lab: Lab) -> Iterator[Table]:
    summary, details = [], {call: [f"`{call}`"] for call in CASES}
    for size, scale in {"Small": 1, "Large": lab.size(200, 2)}.items():
        data, within = inputs(lab.rng("features"), scale), 0
        for call, row in details.items():
            ours, plain = compare(lab, call, data)
            row += [seconds(ours), seconds(plain), *at_most(Figure(ours / plain, "x"), TARGET)]
            within += ours <= TARGET * plain
        summary.append(
            [size, count(len(data["table"])), count(len(data["signals"])), count(within)]
        )
    yield Table(
        "The feature library",
        f"{len(CASES)} calls, each beside the plain NumPy expression that gives the same numbers.",
        ["Inputs", "Table rows", "Signals", f"Calls within {TARGET}x"],
        summary,
    )
    yield Table(
        "The feature library, call by call",
        "From the same run.",
        ["Call", "Small", "NumPy", "Ratio", "Target", "Large", "NumPy", "Ratio", "Target"],
        list(details.values()),
    )

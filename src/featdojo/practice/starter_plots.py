"""The notebook's first plot, as plain code that a student can change. It suits the data's shape."""

import textwrap

from featdojo.tasks import Task
from featdojo.tasks.storage import Split

MAX_PANELS = 12
MAX_LINES = 10

PLANE = """
    dots = plt.scatter(X_train[:, 0], X_train[:, 1], c={y}, s=8, cmap="coolwarm")
    plt.colorbar(dots, label="label")
    plt.xlabel("X[:, 0]")
    plt.ylabel("X[:, 1]")
    plt.show()
"""
COLUMNS = """
    table = {table}
    display(table.head())

    columns = table.columns[:{panels}]
    figure = plt.figure(figsize=(12, {height}), layout="constrained")
    for panel, column in enumerate(columns):
        axes = figure.add_subplot({rows}, 4, panel + 1)
        axes.set_title(column, parse_math=False)
        values = table[column]
        if values.dtype.kind not in "iuf":  # text, dates, yes or no: the most common values
            common = values.value_counts().index[:10]
            means = pd.Series({y}).groupby(values, observed=True).mean()[common]
            axes.barh([str(value)[:20].replace("$", r"\\$") for value in common], means)
            axes.set_xlabel("mean label")
            continue
        {numbers}
    plt.show()
"""
HISTOGRAMS = """known = np.isfinite(values.astype(float))
    groups = [values[known & (y_train == label)] for label in np.unique(y_train)]
    axes.hist(groups, bins=20, histtype="step", label=[f"y = {c}" for c in np.unique(y_train)])
    axes.legend(fontsize="x-small")"""
SCATTER = """axes.scatter(values.astype(float), {y}, s=4)
    axes.set_ylabel("label")"""
SAMPLES = """
    # Eight samples, from the lowest label to the highest. Try others.
    shown = np.argsort({y}, kind="stable")[np.linspace(0, len(y_train) - 1, 8).astype(int)]
    figure, grid = plt.subplots(2, 4, figsize=(12, 5), layout="constrained")
    for axes, index in zip(grid.flat, shown):
        sample = X_train[index]
        {draw}
        axes.set_title(f"sample {{index}}: y = {{np.round(y_train[index], 1)}}", fontsize="medium")
    plt.show()
"""


def plot_code(task: Task, train: Split) -> str:
    """As a function, so that its variables cannot get mixed up with the student's."""
    body = textwrap.indent(_plot(task, train).strip(), "    ")
    return f"def plot_data():\n{body}\n\n\nplot_data()"


def _plot(task: Task, train: Split) -> str:
    y = "y_train[:, 0]" if task.spec.targets else "y_train"
    shape = train.X.shape[1:]
    width = train.X.size // len(train)
    if train.is_table:
        return _columns(task, "X_train", width, y)
    if train.X.dtype.kind not in "biuf" or (len(shape) < 2 and width != 2 and width <= MAX_PANELS):
        return _columns(task, "pd.DataFrame(X_train.reshape(len(X_train), -1))", width, y)
    if shape == (2,):
        return textwrap.dedent(PLANE).format(y=y)
    return textwrap.dedent(SAMPLES).format(y=y, draw=_draw_sample(shape))


def _columns(task: Task, table: str, width: int, y: str) -> str:
    rows = -(-min(width, MAX_PANELS) // 4)
    numbers = HISTOGRAMS if task.spec.classes else SCATTER.format(y=y)
    return textwrap.dedent(COLUMNS).format(
        table=table, panels=MAX_PANELS, rows=rows, height=2.5 * rows, y=y, numbers=numbers
    )


def _draw_sample(shape: tuple[int, ...]) -> str:
    if len(shape) == 1 or (len(shape) == 2 and shape[1] <= MAX_LINES < shape[0]):
        return "axes.plot(sample, linewidth=0.8)"
    if len(shape) == 2 and shape[0] <= MAX_LINES < shape[1]:
        return "axes.plot(sample.T, linewidth=0.8)"
    if len(shape) == 2:
        return 'axes.imshow(sample, cmap="Greys")'
    return f"axes.imshow(sample[:, :{', 0' * (len(shape) - 2)}])  # one slice of the sample"

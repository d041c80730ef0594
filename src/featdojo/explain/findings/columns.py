"""Rules on single columns: which to combine, to rescale, to leave out or to build on."""

from featdojo.explain.findings.finding import Finding, Found, guesses, quoted
from featdojo.explain.study import FeatureStudy
from featdojo.explain.whatifs import Trial
from featdojo.explain.wording import counted
from featdojo.text import MAX_LISTED


def staircase(part: FeatureStudy) -> Found:
    if not (stairs := part.staircase):
        return
    a, b = (quoted(part, [column]) for column in stairs.columns)
    evidence = (
        f"It goes back and forth between them {stairs.steps} times. A tree cuts one column at a "
        "time, so it needs many small steps to follow a slanted or curved border."
    )
    weight = 28.0
    advice = (
        "Combine the two into one column. Their sum, difference, product and ratio gave no clear "
        "gain in a what-if, so plot one against the other and describe the border that you see."
    )
    if part.combined and part.combined.helps:
        weight = _proven(part, part.combined)
        advice = (
            f"Combine them: add the column `{part.formula}`, where a is {a} and b is {b}. "
            f"{_measured(part, part.combined)}."
        )
    title = f"The tree builds a staircase from {a} and {b}"
    yield Finding("staircase", weight, title, evidence, advice, "model")


def too_many(part: FeatureStudy) -> Found:
    if part.fewer and part.fewer.trial.helps:
        kept, trial = part.fewer.kept, part.fewer.trial
        advice = f"Keep only {quoted(part, kept)}."
        if len(kept) > MAX_LISTED:
            advice += " The report lists them under What-ifs."
        if len(part.levels) < len(part.dataset.task.levels):
            advice += " With `def features(X, level)`, each level can have its own columns."
        yield Finding(
            "fewer",
            _proven(part, trial),
            "Fewer columns would score better",
            f"{_measured(part, trial)} with only the top {len(kept)} of your "
            f"{part.dataset.width:,} columns. Each weak column is one more chance to learn a "
            "coincidence.",
            advice,
            "whatifs",
        )


def unscaled(part: FeatureStudy) -> Found:
    if part.standardised and part.standardised.helps:
        yield Finding(
            "scale",
            _proven(part, part.standardised),
            "Columns with large numbers drown out the others",
            f"This model minds the scale. {_measured(part, part.standardised)} "
            "once all columns had the same spread.",
            "In `fit(X)`, store each column's mean and standard deviation. In `features`, "
            "subtract the first and divide by the second.",
            "whatifs",
        )


def in_step(part: FeatureStudy) -> Found:
    if part.in_step > 0.8 and all(part.dataset.skill(one.score) < 0.75 for one in part.levels):
        yield Finding(
            "in step",
            62,
            "Your top columns rise and fall together",
            f"{quoted(part, list(part.close_ups))} have correlations of {part.in_step:.2f} or "
            "more. They mostly measure one thing, perhaps a sample's overall size or level, and "
            "that can hide what matters.",
            "Take the shared part out: use differences or ratios of such columns, or bring each "
            "sample to the same mean and spread before you measure it.",
            "close",
        )


def decoy(part: FeatureStudy) -> Found:
    advice = "Leave it out, and see whether the score rises."
    if part.dataset.task.spec.fit_sees_labels:
        advice += " If you made it from the labels, a row's own label may be showing through."
    for one in part.levels:
        largest = max((item.loss for item in one.importances), default=0)
        for item in one.importances:
            if one.tree and item.share >= 0.1 and item.loss <= max(0, 0.03 * largest):
                yield Finding(
                    "decoy",
                    50 + 19 * item.share,
                    f"{quoted(part, [item.column])} helps in training only",
                    f"It has {item.share:.0%} of the impurity importance at {one.level.name}, yet "
                    "shuffling it does next to no harm on new samples.",
                    advice,
                    "columns",
                )


def dead_weight(part: FeatureStudy) -> Found:
    if part.constant:
        yield Finding(
            "constant",
            48,
            f"{counted(len(part.constant), 'column never changes', 'columns never change')}",
            f"{quoted(part, part.constant)}: the same value in every training row.",
            "That is often a slip. Check the formula and its `axis=`, or leave it out.",
            "columns",
        )
    if part.twins and all(level.tree for level in part.levels):
        yield Finding(
            "twins",
            47,
            f"{quoted(part, part.twins[0])} are twins",
            "They put the samples in the same or the opposite order, and order is all that a tree "
            "sees. Scaling a column or taking its logarithm gives it nothing new.",
            "Keep one of them. For something new, combine different measurements.",
            "columns",
        )
    if unused := sorted(set.intersection(*(set(level.unused) for level in part.levels))):
        yield Finding(
            "unused",
            25,
            f"{counted(len(unused), 'column is', 'columns are')} never used",
            f"No split asks about {quoted(part, unused)}.",
            "Leave out what is unused, or combine it with a column that is used.",
            "columns",
        )


def mainstay(part: FeatureStudy) -> Found:
    items = [(item, one.level) for one in part.levels for item in one.importances if item.loss > 0]
    if items and not all(guesses(part, level) for level in part.levels):
        item, level = max(items, key=lambda pair: pair[0].loss)
        loss = part.dataset.metric.text(item.loss)
        advice = "Work out why it works, and measure that same thing more exactly."
        if not part.dataset.matrix.names:
            advice += ' To see names here, return a dict: `{"width": ..., "height": ...}`.'
        yield Finding(
            "mainstay",
            40,
            f"{quoted(part, [item.column])} matters most",
            f"With its values shuffled, {level.name} scores {loss} worse.",
            advice if part.mistakes else "Explain to a friend why it works. The idea will return.",
            "close",
        )


def _measured(part: FeatureStudy, trial: Trial) -> str:
    rows, score = part.dataset.small_train, part.dataset.metric.text
    where = "" if rows is part.dataset.train else f" on {len(rows):,} of the training rows"
    return f"In a what-if{where}, the score went from {score(trial.before)} to {score(trial.after)}"


def _proven(part: FeatureStudy, trial: Trial) -> float:
    """The weight of a proven gain. It grows with the share of the way to a perfect score."""
    covered = (trial.after - trial.before) / (part.dataset.metric.perfect - trial.before)
    return 70 + 19 * covered if covered >= 0.05 else 41

"""Advice from a study's numbers. Each rule below yields a finding when it applies.

Weights order them: 90 and up for what changes how to read all the rest, 70 to 89 for a change
that a what-if proved, 40 to 69 for a diagnosis, and less for what is merely good to know.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from featdojo.evaluator.matrix import MAX_LISTED, listed
from featdojo.explain.study import FeatureStudy, LevelStudy, Study
from featdojo.explain.whatifs import Trial
from featdojo.explain.wording import counted, score, short


@dataclass(frozen=True)
class Finding:
    kind: str
    weight: float
    title: str
    evidence: str
    advice: str
    section: str  # the part of the page that shows it


Found = Iterator[Finding]


def findings(study: Study) -> list[Finding]:
    """The most useful first, and the strongest one of each kind only. Three at least."""
    found = [*_change(study), *_standing(study), *_noise(study)]
    for position, part in enumerate(study.features):
        whose = f"Level {_level_names(part)}: " if len(study.features) > 1 else ""
        found += [
            replace(one, title=whose + one.title, section=f"{one.section}-{position}")
            for rule in _RULES
            for one in rule(part)
        ]
    strongest: dict[str, Finding] = {}
    for finding in sorted(found, key=lambda one: -one.weight):
        strongest.setdefault(finding.kind, finding)
    return list(strongest.values())


def _level_names(part: FeatureStudy) -> str:
    return listed([level.name for level in part.bench.levels])


def _who(part: FeatureStudy, one: LevelStudy, article: str = "the") -> str:
    return f"{article} {one.level.name} model" if len(part.levels) > 1 else f"{article} model"


def _quoted(part: FeatureStudy, columns: Sequence[int]) -> str:
    return listed([f'"{part.bench.names[column]}"' for column in columns])


def _measured(part: FeatureStudy, trial: Trial) -> str:
    rows = part.bench.small_train
    where = "" if rows is part.bench.train else f" on {len(rows):,} of the training rows"
    return f"In a what-if{where}, the score went from {score(trial.before)} to {score(trial.after)}"


def _proven(part: FeatureStudy, trial: Trial) -> float:
    """By how much of the way to a perfect score it covers. A real but tiny gain is no headline."""
    covered = (trial.after - trial.before) / (float(part.bench.classifies) - trial.before)
    return 70 + 19 * covered if covered >= 0.05 else 41


def _guesses(part: FeatureStudy, level: LevelStudy) -> bool:
    return min(map(part.bench.skill, level.interval)) <= 1e-9


def _change(study: Study) -> Found:
    if not (change := study.comparison):
        return
    title, advice = {
        "better": ("really is better than", "Keep the change, and take the same idea further."),
        "worse": ("really is worse than", "Go back, then change one thing at a time."),
        "within noise": ("is too close to call against", "Keep the simpler one. Try a new idea."),
        "the same": (
            "gives the same answers as",
            "Give the model something that it could not see before. A tree does not notice "
            "when a column is rescaled, or when a column that it never uses is added.",
        ),
    }[change.outcome]
    low, high = (score(end, "+") for end in (change.difference.low, change.difference.high))
    evidence = (
        f"The score went from {score(change.old)} to {score(change.new)}. On other samples like "
        f"these, the change would probably lie between {low} and {high}."
    )
    yield Finding(
        "change", 100, f"This version {title} {change.filename}", evidence, advice, "change"
    )


def _standing(study: Study) -> Found:
    marks, merit = study.task.spec.landmarks, study.task.metric.merit

    def reached(mark: float) -> bool:  # a published score is rounded
        return merit(study.score) >= merit(mark) or score(study.score) == score(mark)

    if not any(part.mistakes for part in study.features):
        yield Finding(
            "standing",
            95,
            "A perfect score",
            f"All {len(study.validation):,} validation samples come out right.",
            "See how few columns can do the same, or move on to a harder task.",
            "score",
        )
    elif marks and marks.reference is not None and reached(marks.reference):
        yield Finding(
            "standing",
            90,
            "You have reached the reference solution",
            f"It scores {score(marks.reference)}, and you score {score(study.score)}.",
            "Move on to a harder task. The mistakes that are left may be noise in the labels.",
            "score",
        )


def _noise(study: Study) -> Found:
    low, high = study.interval
    if score(low) == score(high):
        title, evidence = "The final score comes from other samples", "They are hidden from you."
    else:
        title = "Small changes in the score can be luck"
        evidence = f"On other samples like these it could be {score(low)} to {score(high)}."
    advice = "Keep a copy of this file, and test your next idea against it with `--against`."
    yield Finding("noise", 20, title, evidence, advice, "score")


def _no_signal(part: FeatureStudy) -> Found:
    if not all(_guesses(part, level) for level in part.levels):
        return
    title = "The model does no better than guessing"
    evidence = f"Without any features it would score {score(part.bench.chance)}."
    advice = (
        "Plot a few samples with different answers, and put what differs into one number. "
        "The answer may depend on several values together, and on none of them alone."
    )
    if not part.ranking:
        evidence = "Every column has the same value in every row, so all samples look alike."
        advice = "Print `features(X)[:5]`: the rows must differ. Check your formula and `axis=`."
    elif all(level.tree and level.tree.leaves == 1 for level in part.levels):
        evidence = "The tree found no place to cut, so it gives every sample the same answer."
        advice = (
            "Print `features(X)[:5]`. A tree cannot see differences below 1e-7 or past the 7th "
            "digit, so multiply tiny values by a large number, and subtract any huge offset."
        )
    yield Finding("no signal", 92, title, evidence, advice, "columns")


def _staircase(part: FeatureStudy) -> Found:
    if not (stairs := part.staircase):
        return
    a, b = (_quoted(part, [column]) for column in stairs.columns)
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


def _too_many(part: FeatureStudy) -> Found:
    if part.fewer and part.fewer[1].helps:
        kept, trial = part.fewer
        advice = f"Keep only {_quoted(part, kept)}."
        if len(kept) > MAX_LISTED:
            advice += " The report lists them under What-ifs."
        if len(part.levels) < len(part.bench.task.levels):
            advice += " With `def features(X, level)`, each level can have its own columns."
        yield Finding(
            "fewer",
            _proven(part, trial),
            "Fewer columns would score better",
            f"{_measured(part, trial)} with only the top {len(kept)} of your {part.bench.width:,} "
            "columns. Each weak column is one more chance to learn a coincidence.",
            advice,
            "whatifs",
        )


def _unscaled(part: FeatureStudy) -> Found:
    if part.standardised and part.standardised.helps:
        yield Finding(
            "scale",
            _proven(part, part.standardised),
            "Columns with large numbers drown out the others",
            f"Unlike a tree, this model minds the scale. {_measured(part, part.standardised)} "
            "once all columns had the same spread.",
            "In `fit(X)`, store each column's mean and standard deviation. In `features`, "
            "subtract the first and divide by the second.",
            "whatifs",
        )


def _its(part: FeatureStudy, value: float) -> str:
    """A "score" of 0 sounds bad, though it is perfect where lower is better."""
    word = "score" if part.bench.task.metric.higher_is_better else "error"
    return f"its {word} is {score(value)}"


def _overfitting(part: FeatureStudy) -> Found:
    for one in part.levels:
        gap = part.bench.skill(one.train_score) - part.bench.skill(one.score)
        if gap > 0.12:
            yield Finding(
                "overfitting",
                42 + 25 * min(1, gap),
                f"{_who(part, one, 'The')} learns its training samples by heart",
                f"On them {_its(part, one.train_score)}, but on new samples {score(one.score)}. "
                "Much of what it learned was coincidence. This is called overfitting.",
                "Give it fewer and cleaner columns: average values that measure the same thing, "
                "and remove what differs between samples but has nothing to do with the answer."
                if part.bench.width > 3
                else "Give it less detail to memorise: round your columns into a few steps, and "
                "leave out any that does not help on new samples.",
                "whatifs",
            )


def _underfitting(part: FeatureStudy) -> Found:
    for one in part.levels:
        skill = part.bench.skill(one.train_score)
        # A model that fits training far better than validation has the opposite problem.
        if skill > 0.75 or not part.ranking or part.bench.skill(one.score) < skill - 0.25:
            continue
        if one.tree:
            column, curve = max(part.close_ups.items(), key=lambda item: item[1].removed)
            why = (
                f"One cut on {_quoted(part, [column])}, the best of your top columns, removes "
                f"{curve.removed:.1%} of the impurity (how mixed the answers are)."
            )
            advice = (
                "Build a column that answers the question in one cut. Compare the worst mistakes "
                "with samples that go well, and turn the difference that you see into a number."
            )
        elif hasattr(part.bench.model(one.level), "coef_"):
            why = "A linear model can only weigh your columns and add them up."
            advice = "Add what a sum cannot make: a square, a product, a maximum or a distance."
        else:
            why = "Samples that are close in your columns often have different answers."
            advice = "Look at the worst mistakes, and add a column for what sets them apart."
        title = f"Your columns tell {_who(part, one)} too little"
        evidence = f"Even on its training samples, {_its(part, one.train_score)}. {why}"
        yield Finding("underfitting", 45 + 24 * min(1, 1 - skill), title, evidence, advice, "close")


def _in_step(part: FeatureStudy) -> Found:
    if part.in_step > 0.8 and all(part.bench.skill(one.score) < 0.75 for one in part.levels):
        yield Finding(
            "in step",
            62,
            "Your top columns rise and fall together",
            f"{_quoted(part, list(part.close_ups))} have correlations of {part.in_step:.2f} or "
            "more. They mostly measure one thing, perhaps a sample's overall size or level, and "
            "that can hide what matters.",
            "Take the shared part out: use differences or ratios of such columns, or bring each "
            "sample to the same mean and spread before you measure it.",
            "close",
        )


def _decoy(part: FeatureStudy) -> Found:
    advice = "Leave it out, and see whether the score rises."
    if part.bench.task.spec.fit_sees_labels:
        advice += " If you made it from the labels, a row's own label may be showing through."
    for one in part.levels:
        largest = max((item.loss for item in one.importances), default=0)
        for item in one.importances:
            if one.tree and item.share >= 0.1 and item.loss <= max(0, 0.03 * largest):
                yield Finding(
                    "decoy",
                    50 + 19 * item.share,
                    f"{_quoted(part, [item.column])} helps in training only",
                    f"It has {item.share:.0%} of the impurity importance at {one.level.name}, yet "
                    "shuffling it does next to no harm on new samples.",
                    advice,
                    "columns",
                )


def _weak_class(part: FeatureStudy) -> Found:
    classes = part.bench.task.spec.classes
    for one in part.levels:
        if not one.confusion or _guesses(part, one):
            continue
        rates = one.confusion.rates
        label = min(rates, key=rates.__getitem__)
        if (gap := max(rates.values()) - rates[label]) > 0.12:
            weak, other = (
                f'"{short(classes[c])}"' for c in (label, one.confusion.mistaken_for(label))
            )
            yield Finding(
                "weak class",
                42 + 25 * gap,
                f"{weak} is often taken for {other}",
                f"{_who(part, one, 'The')} recognises {rates[label]:.0%} of {weak}, against "
                f"{max(rates.values()):.0%} of its best class. Every class counts equally.",
                f"Look at samples of {weak} and {other} side by side, and add a column whose only "
                "job is to tell these two apart.",
                "mistakes",
            )


def _dead_weight(part: FeatureStudy) -> Found:
    if part.constant:
        yield Finding(
            "constant",
            48,
            f"{counted(len(part.constant), 'column never changes', 'columns never change')}",
            f"{_quoted(part, part.constant)}: the same value in every training row.",
            "That is often a slip. Check the formula and its `axis=`, or leave it out.",
            "columns",
        )
    if part.twins and all(level.tree for level in part.levels):
        yield Finding(
            "twins",
            47,
            f"{_quoted(part, part.twins[0])} are twins",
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
            f"No split asks about {_quoted(part, unused)}.",
            "Leave out what is unused, or combine it with a column that is used.",
            "columns",
        )


def _mainstay(part: FeatureStudy) -> Found:
    items = [(item, one.level) for one in part.levels for item in one.importances if item.loss > 0]
    if items and not all(_guesses(part, level) for level in part.levels):
        item, level = max(items, key=lambda pair: pair[0].loss)
        advice = "Work out why it works, and measure that same thing more exactly."
        if not part.bench.matrix.names:
            advice += ' To see names here, return a dict: `{"width": ..., "height": ...}`.'
        yield Finding(
            "mainstay",
            40,
            f"{_quoted(part, [item.column])} matters most",
            f"With its values shuffled, {level.name} scores {score(item.loss)} worse.",
            advice if part.mistakes else "Explain to a friend why it works. The idea will return.",
            "close",
        )


def _errors(part: FeatureStudy) -> Found:
    if part.mistakes:
        yield Finding(
            "mistakes",
            30,
            "The worst mistakes show what is missing",
            f"Validation row {part.mistakes[0].row} is one of them. The report shows it beside a "
            "sample that goes well.",
            "Ask how you would get it right yourself, and whether any of your columns says that.",
            "mistakes",
        )
    else:
        yield Finding(
            "mistakes",
            10,
            "There are no mistakes to learn from",
            "The model has no trouble with these features.",
            "Read what it learned, and check that it is the rule that you had in mind.",
            "model",
        )


_RULES = (
    _no_signal,
    _staircase,
    _too_many,
    _unscaled,
    _overfitting,
    _underfitting,
    _in_step,
    _decoy,
    _weak_class,
    _dead_weight,
    _mainstay,
    _errors,
)

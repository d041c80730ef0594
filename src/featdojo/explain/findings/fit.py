"""Rules on how well the model learns, and where it fails."""

from featdojo.explain.findings.finding import Finding, Found, guesses, quoted, who
from featdojo.explain.study import FeatureStudy
from featdojo.explain.wording import short


def no_signal(part: FeatureStudy) -> Found:
    if not all(guesses(part, level) for level in part.levels):
        return
    title = "The model does no better than guessing"
    chance = part.dataset.metric.text(part.dataset.chance)
    evidence = f"A good guess that ignores the features scores {chance}."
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


def overfitting(part: FeatureStudy) -> Found:
    score = part.dataset.metric.text
    for one in part.levels:
        gap = part.dataset.skill(one.train_score) - part.dataset.skill(one.score)
        if gap > 0.12:
            yield Finding(
                "overfitting",
                42 + 25 * min(1, gap),
                f"{who(part, one, 'The')} learns its training samples by heart",
                f"On them {_its(part, one.train_score)}, but on new samples {score(one.score)}. "
                "Much of what it learned was coincidence. This is called overfitting.",
                "Give it fewer and cleaner columns: average values that measure the same thing, "
                "and remove what differs between samples but has nothing to do with the answer."
                if part.dataset.width > 3
                else "Give it less detail to memorise: round your columns into a few steps, and "
                "leave out any that does not help on new samples.",
                "whatifs",
            )


def underfitting(part: FeatureStudy) -> Found:
    for one in part.levels:
        skill = part.dataset.skill(one.train_score)
        # A model that fits training far better than validation has the opposite problem.
        if skill > 0.75 or not part.ranking or part.dataset.skill(one.score) < skill - 0.25:
            continue
        if one.tree:
            column, curve = max(part.close_ups.items(), key=lambda item: item[1].removed)
            why = (
                f"One cut on {quoted(part, [column])}, the best of your top columns, removes "
                f"{curve.removed:.1%} of the impurity (how mixed the answers are)."
            )
            advice = (
                "Build a column that answers the question in one cut. Compare the worst mistakes "
                "with samples that go well, and turn the difference that you see into a number."
            )
        elif hasattr(part.dataset.model(one.level), "coef_"):
            why = "A linear model can only weigh your columns and add them up."
            advice = "Add what a sum cannot make: a square, a product, a maximum or a distance."
        elif one.level.traits.family == "bayes":
            why = "Naive Bayes looks at one column at a time, and expects one bump for each class."
            advice = "Combine columns into one in which each class has its own typical value."
        else:
            why = "Samples that are close in your columns often have different answers."
            advice = "Look at the worst mistakes, and add a column for what sets them apart."
        title = f"Your columns tell {who(part, one)} too little"
        evidence = f"Even on its training samples, {_its(part, one.train_score)}. {why}"
        yield Finding("underfitting", 45 + 24 * min(1, 1 - skill), title, evidence, advice, "close")


def weak_class(part: FeatureStudy) -> Found:
    classes = part.dataset.task.spec.classes
    for one in part.levels:
        if not one.confusion or guesses(part, one):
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
                f"{who(part, one, 'The')} recognises {rates[label]:.0%} of {weak}, against "
                f"{max(rates.values()):.0%} of its best class."
                + " Every class counts equally."
                * part.dataset.metric.is_mean_of_classes,
                f"Look at samples of {weak} and {other} side by side, and add a column whose only "
                "job is to tell these two apart.",
                "mistakes",
            )


def errors(part: FeatureStudy) -> Found:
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


def _its(part: FeatureStudy, value: float) -> str:
    """A "score" of 0 sounds bad, though it is perfect where lower is better."""
    metric = part.dataset.metric
    word = "score" if metric.higher_is_better else "error"
    return f"its {word} is {metric.text(value)}"

"""Rules on the score as a whole."""

from featdojo.explain.findings.finding import Finding, Found
from featdojo.explain.study import Study

NEAR_REFERENCE = 95  # percent of the way from the baseline


def change(study: Study) -> Found:
    if not (change := study.comparison):
        return
    score = study.task.metric.text
    unnoticed = " A tree does not notice when a column is rescaled, or when an unused one is added."
    title, advice = {
        "better": ("really is better than", "Keep the change, and take the same idea further."),
        "worse": ("really is worse than", "Go back, then change one thing at a time."),
        "within noise": ("is too close to call against", "Keep the simpler one. Try a new idea."),
        "the same": (
            "gives the same answers as",
            "Give the model something that it could not see before."
            + unnoticed * all(level.is_tree for level in study.task.levels),
        ),
    }[change.outcome]
    low, high = (score(end, "+") for end in change.difference)
    evidence = (
        f"The score went from {score(change.old)} to {score(change.new)}. On other samples like "
        f"these, the change would probably lie between {low} and {high}."
    )
    yield Finding(
        "change", 100, f"This version {title} {change.filename}", evidence, advice, "change"
    )


def standing(study: Study) -> Found:
    metric, marks = study.task.metric, study.task.spec.landmarks
    score, merit = metric.text, metric.merit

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
    elif marks and marks.reference is not None:
        scale = study.task.spec.scale(marks)
        if scale and metric.points(study.score, marks.baseline, marks.reference) >= NEAR_REFERENCE:
            points = metric.points(study.score, scale.zero, scale.full)
            yield Finding(
                "standing",
                90,
                "You are close to the reference solution",
                f"It scores {score(marks.reference)}, and you score {score(study.score)}: "
                f"{points:.1f} points of 100.",
                "Expect little from the other findings: nobody may be able to fix what they show. "
                "Polish if you like, or move on to a harder task.",
                "score",
            )


def noise(study: Study) -> Found:
    score, (low, high) = study.task.metric.text, study.interval
    if score(low) == score(high):
        title, evidence = "The final score comes from other samples", "They are hidden from you."
    else:
        title = "Small changes in the score can be luck"
        evidence = f"On other samples like these it could be {score(low)} to {score(high)}."
    advice = "Keep a copy of this file, and test your next idea against it with `--against`."
    yield Finding("noise", 20, title, evidence, advice, "score")

"""Judging a draw in this process, the cheapest checks first, before `verify` has the last word."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import tomli_w
from scipy.stats import ks_2samp, spearmanr

from featdojo.authoring.verify.blind import Trial, blind_scores
from featdojo.evaluator.scoring import mean_score
from featdojo.forge import code
from featdojo.forge.entries import Array, Idea, Rng, draw_idea
from featdojo.forge.recipe import GRADES, Recipe
from featdojo.forge.source import run
from featdojo.tasks.metrics import METRICS
from featdojo.tasks.spec import FORMAT, TaskSpec, parse_spec
from featdojo.tasks.splits import SplitName, Splits
from featdojo.tasks.storage import Split

SCREENED = 200  # samples
PILOT = 2000
MIN_HARM = 0.22  # of the samples, which a disguise must move across a quantity's median
MAX_HARM = 0.08  # and that may stay there once it is undone
MIN_TELL = 0.75  # the Kolmogorov-Smirnov distance between disguised and clean samples
GUESSES = 5
GOOD_GUESS = 0.65  # a rank correlation
MIN_CLASS = 0.42
MAX_BASELINE = 0.65
MIN_REFERENCE = 0.96
MIN_STEP = 7  # points


class Unfit(Exception):
    """A draw makes no good task. The text says why, and gives nothing away."""


class Mismatch(Unfit):
    """Its entries do not go together, which is seen at a glance."""


@dataclass(frozen=True)
class Draw:
    """A recipe that has passed the trial, with its code and what was measured."""

    recipe: Recipe
    generator: str
    starter: str
    steps: tuple[Idea, ...]  # in the order of the ladder
    train: Split
    scores: list[float]  # on validation: the starter's, then the ladder's
    blind_points: float

    @property
    def points(self) -> list[float]:
        return _points(self.scores, self.scores)


def settings(recipe: Recipe) -> dict[str, Any]:
    """The task's task.toml, without its landmarks."""
    no, yes = recipe.story.classes
    return {
        "format": FORMAT,
        "title": recipe.title,
        "summary": f'Tell "{no}" from "{yes}" for each {recipe.story.words["sample"]}.',
        "difficulty": recipe.difficulty,
        "classes": [no, yes],
        "seed": recipe.data_seed,
        "limits": {"seconds": 60, "features": GRADES[recipe.difficulty].features},
    }


def try_recipe(recipe: Recipe, rng: Rng) -> Draw:
    """Raises `Unfit`, unless every step earns points and blind recipes earn few."""
    grade, functions = GRADES[recipe.difficulty], code.functions_of(recipe.ideas)
    clean = recipe.kind.module.draw_samples(SCREENED, rng).round(2)
    if grade.needs_study and all(_is_guessable(idea, clean, rng) for idea in recipe.quantities):
        raise Mismatch("a guess at the parameters is good enough")
    _screen(recipe, functions, clean, rng)
    pilot = recipe.kind.module.draw_samples(PILOT, rng).round(2)
    generator = code.generator_text(recipe, _measure(recipe, functions, pilot))
    splits = public_splits(generator, recipe.data_seed)
    spec = parse_spec(tomli_w.dumps(settings(recipe)).encode(), "The new task.toml")
    starter = code.starter_text(recipe, grade.features)
    steps, scores = _rising_ladder(recipe, starter, partial(score_solution, spec, splits))
    blind_points = max(_points(list(blind_scores(spec, splits).values()), scores))
    if blind_points > grade.blind_points:
        raise Unfit(f"a task-blind recipe earns over {grade.blind_points} points")
    return Draw(recipe, generator, starter, steps, splits["train"], scores, blind_points)


def score_solution(spec: TaskSpec, splits: Splits, text: str) -> float:
    """As the judge would, for code that the forge wrote."""
    features, parts = run(text)["features"], (splits["train"], splits["validation"])
    outputs = [features(split.X) for split in parts]
    columns = np.vstack([np.column_stack([named[key] for key in named]) for named in outputs])
    if (np.abs(columns) > 1e30).any():
        raise Unfit("a step divides by zero")
    y = np.concatenate([split.y for split in parts])
    scores = [Trial(spec, level, y, len(parts[0])).score(columns) for level in spec.levels]
    return mean_score(spec, scores)


def _is_guessable(idea: Idea, clean: Any, rng: Rng) -> bool:
    """Whether other parameters mostly put the samples in the same order, or the opposite one."""
    guesses = [draw_idea(idea.entry, idea.words, rng) for _ in range(GUESSES)]
    own, *others = (code.functions_of([one])[idea.name](clean) for one in (idea, *guesses))
    return bool(np.median([abs(spearmanr(own, other).statistic) for other in others]) > GOOD_GUESS)


def _screen(recipe: Recipe, functions: dict[str, Any], clean: Any, rng: Rng) -> None:
    truth = _measure(recipe, functions, clean)
    if not all(np.isfinite(q).all() and np.ptp(np.quantile(q, [0.3, 0.7])) > 0 for q in truth):
        raise Mismatch("a quantity hardly varies, or is not finite")

    def harms(X: Any) -> list[float]:
        pairs = zip(_measure(recipe, functions, X), truth, strict=True)
        return [np.mean((a > np.median(b)) != (b > np.median(b))) for a, b in pairs]

    both, cases = clean, [clean]
    for idea in reversed(recipe.disguises):
        assert idea.entry.apply
        apply = functions[idea.entry.apply.__name__]
        alone, both = apply(clean.copy(), rng), apply(both.copy(), rng)
        if max(harms(alone)) < MIN_HARM:
            raise Mismatch("a disguise hides nothing")
        cases.append(alone)
        tells = (idea.told(X).ravel() for X in (clean, alone))
        if not ks_2samp(*tells, method="asymp").statistic >= MIN_TELL:
            raise Mismatch("a disguise does not show in its `tell`")
    if recipe.disguises and min(harms(both)) < MIN_HARM:
        raise Mismatch("a quantity escapes every disguise")
    for X in (both, *cases):
        for idea in recipe.disguises:
            X = functions[idea.name](X)
        if max(harms(X)) > MAX_HARM:
            raise Mismatch("undoing a disguise does not bring a quantity back")


def _measure(recipe: Recipe, functions: dict[str, Any], X: Any) -> list[Array]:
    return [np.asarray(functions[idea.name](X), float) for idea in recipe.quantities]


def public_splits(generator: str, seed: int) -> Splits:
    """Seeded as the kit will seed them, so that the scores here are those that pupils get."""
    generate, splits = run(generator)["generate"], Splits()
    names: tuple[SplitName, ...] = ("train", "validation")
    for at, name in enumerate(names):
        X, y = generate(name, np.random.default_rng([seed, at]))
        if len(y) < code.SIZES[name] or not MIN_CLASS < y.mean() < 1 - MIN_CLASS:
            raise Unfit("the classes are uneven")
        splits[name] = Split(X if isinstance(X, np.ndarray) else X.reset_index(drop=True), y)
    return splits


def _rising_ladder(
    recipe: Recipe, starter: str, score: Callable[[str], float]
) -> tuple[tuple[Idea, ...], list[float]]:
    """An order of the ideas in which each earns points, and the scores from the starter's on."""
    if (baseline := score(starter)) > MAX_BASELINE:
        raise Unfit("the starter does too well")
    known: dict[frozenset[str], float] = {}

    def score_of(ideas: tuple[Idea, ...]) -> float:
        if (key := frozenset(idea.name for idea in ideas)) not in known:
            known[key] = score(code.solution_text(ideas))
        return known[key]

    if (reference := score_of(recipe.ideas)) < MIN_REFERENCE:
        raise Unfit("the reference falls short")
    for steps in recipe.ladders:
        scores = [baseline]
        for count in range(1, len(steps) + 1):
            scores.append(score_of(steps[:count]))
            if scores[-1] - scores[-2] < MIN_STEP / 100 * (reference - baseline):
                break
        else:
            return steps, scores
    raise Unfit("a step earns too little")


def _points(scores: list[float], ladder: list[float]) -> list[float]:
    return [METRICS["roc_auc"].points(score, ladder[0], ladder[-1]) for score in scores]

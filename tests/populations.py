"""Generated test splits with two models' answers, from a population with known scores."""

from dataclasses import dataclass

import numpy as np

from featdojo.evaluator.uncertainty import Uncertainty
from featdojo.tasks import Level, TaskSpec
from featdojo.tasks.metrics import METRICS


@dataclass(frozen=True)
class Population:
    metric: str
    rows: int = 500
    groups: int = 0  # if any, they are of unequal size and differ in class shares and difficulty
    rare: float = 0.5  # the share of the last class
    wrong: float = 0.2  # about the share of wrong answers of the first model
    skew: float = 0.0  # of a regression's errors: the spread of the logarithm of their scale

    @property
    def spec(self):
        return TaskSpec(1, "", metric=self.metric, levels=(Level("only", "SVC"),))

    def draw(self, rng, times=1):
        """The labels, the groups, and the answers of two models that tend to err together."""
        count = (self.groups or self.rows) * times
        sizes = 1 + rng.geometric(1 / 15, count) if self.groups else np.ones(count, int)
        groups = np.repeat(np.arange(count), sizes)
        size, effect = len(groups), 0.5 * bool(self.groups)
        hard, lean, *own = np.exp(effect * rng.normal(size=(4, count)) - effect**2 / 2)[:, groups]
        if METRICS[self.metric].problem == "regression":
            y, draw = rng.normal(size=size), lambda: rng.normal(size=size)
            hard = np.sqrt(hard) * np.exp(self.skew * draw())
        else:
            classes = 2 if METRICS[self.metric].needs_two_classes else 3
            draw = lambda: rng.random(size)  # noqa: E731
            y = np.where(draw() < self.rare * lean, classes - 1, rng.integers(0, classes - 1, size))
        shared, answers = draw(), []
        for factor, weakness in zip((1, 1.3), own, strict=True):
            luck = np.where(rng.random(size) < 0.6, shared, draw())
            scale = factor * hard * np.sqrt(weakness)
            if METRICS[self.metric].problem == "regression":
                answers.append(y + scale * luck)
            else:
                answers.append(np.where(luck < self.wrong * scale, (y + 1) % classes, y))
        return y, groups if self.groups else None, answers

    def true_scores(self, rows=400_000):
        times = rows // (self.groups * 16 or self.rows)
        y, _, answers = self.draw(np.random.default_rng(10**6), times)
        return [METRICS[self.metric].score(y, predicted) for predicted in answers]

    def coverage(self, rounds, rows=400_000):
        """How often the intervals hold the first model's true score, and its lead."""
        (first, second), rng, held = self.true_scores(rows), np.random.default_rng(1), np.zeros(2)
        for _ in range(rounds):
            y, groups, answers = self.draw(rng)
            uncertainty, entries = Uncertainty(self.spec, y, groups), [{"only": a} for a in answers]
            (own, _), lead = uncertainty.intervals(entries), uncertainty.difference(*entries)
            held += [own.low <= first <= own.high, lead.low <= first - second <= lead.high]
        return held / rounds


def cases(metric):
    harder = [{"rare": 0.05}, {"wrong": 0.01}]
    if METRICS[metric].problem == "regression":
        harder = [{"skew": 0.4}, {"skew": 0.8}]
    return [Population(metric, groups=n, **how) for n in (0, 30, 250) for how in ({}, *harder)]


if __name__ == "__main__":
    for population in (case for metric in METRICS for case in cases(metric)):
        print(population, (100 * population.coverage(4000, 8_000_000)).round(1), flush=True)

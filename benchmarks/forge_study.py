"""`python -m benchmarks.forge_study`: what forged tasks yield to those who do not read them.

For each draw it prints the points of the blind recipes, of the references of the other draws of its
kind, and of a search through the public catalogue. It takes about seven minutes.
"""

import statistics
import time
import warnings
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import tomli_w
from sklearn.tree import DecisionTreeClassifier

from featdojo.forge import trial
from featdojo.forge.catalogue import public_entries
from featdojo.forge.code import functions_of, solution_text
from featdojo.forge.entries import Idea, draw_idea
from featdojo.forge.forging import Order, fit_draws
from featdojo.forge.recipe import GRADES, pick
from featdojo.tasks.metrics import METRICS
from featdojo.tasks.spec import parse_spec

SEARCHED_ROWS = 800
MOST = {False: 2, True: 3}  # quantities and repairs that the search holds at a time


def points_of(ideas: list[Idea], draw: trial.Draw) -> float:
    spec = parse_spec(tomli_w.dumps(trial.settings(draw.recipe)).encode(), "task.toml")
    splits = trial.public_splits(draw.generator, draw.recipe.data_seed)
    try:
        score = trial.score_solution(spec, splits, solution_text(ideas))
    except trial.Unfit:
        return 0
    return METRICS[spec.metric].points(score, draw.scores[0], draw.scores[-1])


def accuracy(ideas: list[Idea], X, y) -> float:
    """Of a small tree, on held-out training rows."""
    functions, half = functions_of(ideas), len(y) // 2
    for repair in (idea for idea in ideas if idea.entry.is_disguise):
        X = functions[repair.name](X)
    columns = [functions[idea.name](X) for idea in ideas if not idea.entry.is_disguise]
    if not columns:
        return 0
    F = np.nan_to_num(np.column_stack(columns).astype(float)).clip(-1e30, 1e30)
    tree = DecisionTreeClassifier(max_depth=4, min_samples_leaf=10, random_state=0)
    return tree.fit(F[:half], y[:half]).score(F[half:], y[half:])


def changed(ideas: list[Idea], entries: list, words: dict, rng) -> list[Idea]:
    """With one parameter drawn again, one entry fewer, or one entry put in."""
    ideas, move = list(ideas), rng.random()
    if ideas and move < 0.5:
        at = rng.integers(len(ideas))
        old, new = ideas[at], draw_idea(ideas[at].entry, words, rng)
        if move < 0.1 or not old.values:
            return ideas[:at] + ideas[at + 1 :]
        name = pick(list(old.values), rng)
        ideas[at] = replace(old, values={**old.values, name: new.values[name]})
        return ideas
    new = draw_idea(pick(entries, rng), words, rng)
    ideas = [idea for idea in ideas if idea.entry is not new.entry]
    alike = [idea for idea in ideas if idea.entry.is_disguise == new.entry.is_disguise]
    if len(alike) == MOST[new.entry.is_disguise]:
        ideas.remove(pick(alike, rng))
    ideas.insert(rng.integers(len(ideas) + 1), new)
    return ideas


def search(draw: trial.Draw, seconds: float) -> list[Idea]:
    """Hill climbing over the entries of the task's kind and their parameters, on train alone."""
    entries = [entry for entry in public_entries() if draw.recipe.kind.name in entry.kinds]
    words, rng = draw.recipe.story.vocabulary, np.random.default_rng(0)
    X, y = draw.train.X[:SEARCHED_ROWS], draw.train.y[:SEARCHED_ROWS]
    best, ideas, end = 0.0, [], time.process_time() + seconds
    while time.process_time() < end and best < 0.99:
        tried = changed(ideas, entries, words, rng)
        if (score := accuracy(tried, X, y)) >= best:
            best, ideas = score, tried
    return ideas


@click.command(help=__doc__)
@click.option("--difficulty", type=click.Choice(list(GRADES)), default="olympiad")
@click.option("--seeds", default=20, help="How many tasks to draw.")
@click.option("--seconds", default=20.0, help="Of processor time, for each search.")
@click.option("--catalogue", multiple=True, type=Path, help="Entries that the search lacks.")
def main(difficulty: str, seeds: int, seconds: float, catalogue: tuple[Path, ...]) -> None:
    warnings.simplefilter("ignore")
    orders = (Order(difficulty, None, seed, catalogue) for seed in range(seeds))
    draws = [next(fit_draws(order, lambda _: None)) for order in orders]
    click.echo("| Seed | Kind | Blind | Other references | The best of them | Search |")
    click.echo("|---" * 6 + "|")
    rows = []
    for seed, draw in enumerate(draws):
        alike = [one for one in draws if one.recipe.kind == draw.recipe.kind and one is not draw]
        others = [points_of(one.steps, draw) for one in alike] or [0]
        searched = points_of(search(draw, seconds), draw)
        rows.append([draw.blind_points, statistics.median(others), max(others), searched])
        click.echo(f"| {seed} | {draw.recipe.kind.name} | {cells(rows[-1])} |")
    click.echo(f"| Median | | {cells(np.median(rows, axis=0))} |")


def cells(points) -> str:
    return " | ".join(f"{value:.0f}" for value in points)


if __name__ == "__main__":
    main()

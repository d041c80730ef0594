"""A recipe as Python files: the generator, the starter and the ladder."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from featdojo.forge.entries import Array, Idea, rounded
from featdojo.forge.recipe import Leaning, Recipe
from featdojo.forge.source import Script, run

SIZES = {"train": 2000, "validation": 1500, "test": 3000}
LEFT_OUT = 0.26  # the share of samples that are too near the boundary

MERIT = '''
def merit(X):
    """High for class 1 and low for class 0."""
{scaled}
    return np.asarray({formula})
'''
GENERATE = """

def generate(split, rng):
    count = {sizes}[split]
    X = draw_samples(count * 8 // 5, rng).round(2)
    merits = merit(X)
    # Samples near the boundary are left out, so that a close guess at the rule scores well.
    clear = np.flatnonzero((merits < {low}) | (merits > {high}))[:count]
    X, y = X.take(clear, axis=0), (merits[clear] > {high}).astype(int)
{disguising}    return X.round(2){cast}, y
"""
DISGUISING = """\
    chosen = rng.random(len(X)) < {share}
    X[chosen] = {function}(X[chosen], rng)
"""
STARTER = '''\
"""A first try, which knows nothing of the story. What would {experts} look at?"""


def features(X):
    # Return at most {limit} numbers for each {sample}.
    {body}
'''


def functions_of(ideas: Iterable[Idea]) -> dict[str, Any]:
    """By name, with the drawn parameters put in. They run from the text that a task would get."""
    script = Script()
    for idea in ideas:
        for function in filter(None, [idea.entry.function, idea.entry.apply]):
            script.add(function, idea.values, idea.words)
    return run(script.text("", ""))


def generator_text(recipe: Recipe, measured: Sequence[Array]) -> str:
    """`measured` holds each quantity on clean samples, which set the scales and the boundary."""
    script = Script()
    script.add(recipe.kind.module.draw_samples, {}, {})
    for idea in recipe.quantities:
        script.add(idea.entry.function, idea.values, idea.words)
    disguising = ""
    for idea, share in reversed(list(zip(recipe.disguises, recipe.shares, strict=True))):
        assert idea.entry.apply
        script.add(idea.entry.apply, idea.values, idea.words)
        disguising += DISGUISING.format(share=share, function=idea.entry.apply.__name__)
    merit = _merit(recipe, measured)
    stand_ins = {idea.name: (lambda X, at=at: X[at]) for at, idea in enumerate(recipe.quantities)}
    merits = run(merit, np=np, **stand_ins)["merit"](measured)
    low, high = np.quantile(merits, [0.5 - LEFT_OUT / 2, 0.5 + LEFT_OUT / 2]).round(3)
    ending = GENERATE.format(
        sizes=str(SIZES).replace("'", '"'),
        low=low,
        high=high,
        disguising=disguising,
        cast="" if recipe.kind.name == "table" else ".astype(np.float32)",
    )
    about = "Clean samples are drawn and labelled"
    about += ", and then some are disguised." if recipe.disguises else "."
    return script.text(f"{recipe.title}. {about}", merit + ending)


def _merit(recipe: Recipe, measured: Sequence[Array]) -> str:
    lines = [
        f"    {letter} = {_scaled(idea, leaning, values)}"
        for letter, idea, leaning, values in zip(
            "ab", recipe.quantities, recipe.leanings, measured, strict=False
        )
    ]
    formula = recipe.rule.formula.format(weight=recipe.weight)
    return MERIT.format(scaled="\n".join(lines), formula=formula)


def _scaled(idea: Idea, leaning: Leaning, values: Array) -> str:
    """An expression for the quantity, with a median near 0 and quartiles about 1 apart."""
    # Between these quantiles, so that both extremes occur even if the quantity is skewed.
    middle = rounded(np.quantile(values, [0.15, 0.85] if leaning == "middling" else 0.5).mean())
    centred = f"({idea.name}(X) {'+' if middle < 0 else '-'} {abs(middle)})"
    if leaning == "middling":
        values = np.abs(values - middle)
        centred = f"({rounded(np.median(values))} - np.abs{centred})"
    spread = rounded(np.ptp(np.quantile(values, [0.25, 0.75])))
    return f"{'-' * (leaning == 'low')}{centred} / {spread}"


def starter_text(recipe: Recipe, limit: int) -> str:
    return STARTER.format(limit=limit, body=recipe.kind.starter, **recipe.story.words)


def ladder_texts(steps: Sequence[Idea]) -> dict[str, str]:
    """By file name. Each solution has one idea more than the one before."""
    texts = {}
    for count, idea in enumerate(steps, 1):
        name = "reference" if count == len(steps) else f"step{count}_{idea.name}"
        texts[f"{name}.py"] = solution_text(steps[:count])
    return texts


def solution_text(ideas: Sequence[Idea]) -> str:
    script = Script()
    repairs = [idea for idea in ideas if idea.entry.is_disguise]
    quantities = [idea for idea in ideas if not idea.entry.is_disguise]
    for idea in [*repairs, *quantities]:
        script.add(idea.entry.function, idea.values, idea.words)
    columns = ", ".join(f'"{idea.name}": {idea.name}(X)' for idea in quantities)
    lines = [*(f"X = {idea.name}(X)" for idea in repairs), f"return {{{columns}}}"]
    ending = "\n    ".join(["def features(X):", *lines])
    return script.text(ideas[-1].say(ideas[-1].entry.why), ending)

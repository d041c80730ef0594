"""Every entry of the catalogue does what it says, from the text that a task would get."""

import re

import numpy as np
import pytest
from scipy.stats import ks_2samp, spearmanr

from featdojo.cli import task_forge
from featdojo.forge.catalogue import public_entries
from featdojo.forge.code import functions_of
from featdojo.forge.entries import draw_idea
from featdojo.forge.kinds import kinds
from featdojo.forge.recipe import GRADES

CASES = [(entry, kind) for entry in public_entries() for kind in entry.kinds]
QUANTITIES = [case for case in CASES if not case[0].is_disguise]
DISGUISES = [case for case in CASES if case[0].is_disguise]


def each(cases):
    return pytest.mark.parametrize(
        ("entry", "kind"), cases, ids=[f"{k}-{e.name}" for e, k in cases]
    )


def drawn(entry, kind, seed):
    """The idea, its functions, some clean samples, and the generator that drew them."""
    rng = np.random.default_rng(seed)
    idea = draw_idea(entry, kinds()[kind].stories[0].vocabulary, rng)
    return idea, functions_of([idea]), kinds()[kind].module.draw_samples(150, rng).round(2), rng


def measure(entry, kind, X):
    return np.asarray(drawn(entry, kind, 0)[1][entry.name](X), float)


def test_the_catalogue_is_wide_and_the_command_offers_all_of_it():
    names = [entry.name for entry in public_entries()]
    assert len(set(names)) == len(names)
    assert len(QUANTITIES) >= 30 and len({entry for entry, _ in DISGUISES}) >= 15
    assert tuple(kinds()) == task_forge.KINDS and tuple(GRADES) == task_forge.DIFFICULTIES


@each(QUANTITIES)
def test_a_quantity_is_a_steady_number_of_its_sample_alone(entry, kind):
    for seed in range(3):
        _, functions, X, rng = drawn(entry, kind, seed)
        before, values = X.copy(), np.asarray(functions[entry.name](X), float)
        assert np.isfinite(values).all() and len(np.unique(values)) >= 15
        assert np.array_equal(X, before)
        assert np.allclose(functions[entry.name](X[:7]), values[:7])
        shaken = functions[entry.name](X + rng.normal(0, 0.01, X.shape))
        assert spearmanr(shaken, values).statistic > 0.9


@each(QUANTITIES)
def test_no_other_quantity_measures_the_same(entry, kind):
    X = drawn(entry, kind, 0)[2]
    others = [other for other, its_kind in QUANTITIES if its_kind == kind and other is not entry]
    own = measure(entry, kind, X)
    assert max(abs(spearmanr(own, measure(other, kind, X)).statistic) for other in others) < 0.9


@each(DISGUISES)
def test_a_disguise_shows_and_is_undone(entry, kind):
    for seed in range(3):
        idea, functions, X, rng = drawn(entry, kind, seed)
        disguised, undo = functions[entry.apply.__name__](X.copy(), rng), functions[entry.name]
        tells = (idea.told(samples).ravel() for samples in (X, disguised))
        assert ks_2samp(*tells, method="asymp").statistic > 0.75

        def distance(samples, clean=X):
            return np.abs(np.nan_to_num(np.asarray(samples)) - np.asarray(clean)).mean()

        assert max(distance(undo(disguised)), distance(undo(X))) < distance(disguised) / 4


@each(DISGUISES)
def test_a_disguise_spoils_a_quantity_but_never_makes_one_infinite(entry, kind):
    _, functions, X, rng = drawn(entry, kind, 0)
    disguised = functions[entry.apply.__name__](X.copy(), rng).round(2)
    quantities = [other for other, its_kind in QUANTITIES if its_kind == kind]
    pairs = [(measure(other, kind, X), measure(other, kind, disguised)) for other in quantities]
    assert not any(np.isinf(spoilt).any() for _, spoilt in pairs)
    assert min(spearmanr(clean, np.nan_to_num(spoilt)).statistic for clean, spoilt in pairs) < 0.8


@each(CASES)
def test_its_texts_suit_every_story_and_its_clue_gives_no_parameter_away(entry, kind):
    for story in kinds()[kind].stories:
        idea = draw_idea(entry, story.vocabulary, np.random.default_rng(0))
        for text in (*map(idea.say, (entry.clue, entry.hint, entry.why)), idea.answer):
            assert re.fullmatch(r"[^a-z{}][^{}]+[.?]", text)
    assert not set(re.findall(r"{(\w+)", entry.clue)) & set(entry.parameters)

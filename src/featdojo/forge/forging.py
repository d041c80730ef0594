"""Drawing tasks until one is fit, and putting that one in its place."""

import itertools
import secrets
import shutil
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from featdojo.authoring import outcome, writing
from featdojo.authoring.verify import verify_task
from featdojo.errors import FeatdojoError
from featdojo.evaluator.runner import Runner
from featdojo.forge.catalogue import private_entries, public_entries
from featdojo.forge.entries import Rng
from featdojo.forge.folder import write_task
from featdojo.forge.leads import fresh_lead, possible_leads, remember_used
from featdojo.forge.recipe import GRADES, Recipe, draw_recipe, pick
from featdojo.forge.trial import Draw, Mismatch, Unfit, try_recipe
from featdojo.home import SECRET_BYTES
from featdojo.practice.workspace import workspace_files
from featdojo.tasks import Task, load_task

MAX_DRAWS = 150
MAX_VERIFIED = 4
DRAWS_PER_LEAD = 6
MISMATCHES_PER_DRAW = 30  # they are that much cheaper


@dataclass(frozen=True)
class Order:
    """What is asked of the forge."""

    difficulty: str
    kind: str | None = None
    seed: int | None = None
    catalogues: Sequence[Path] = ()


def forge_task(
    place: Callable[[str], Path], order: Order, runner: Runner, notify: Callable[[str], None]
) -> tuple[Task, Draw]:
    """Make a verified task in the folder that `place` gives for its name."""
    for draw in itertools.islice(fit_draws(order, notify), MAX_VERIFIED):
        with tempfile.TemporaryDirectory(prefix="featdojo-") as scratch:
            write_task(draft := Path(scratch), draw)
            # Not this installation's secret, or the same seed could end otherwise elsewhere.
            secret = np.random.default_rng(draw.recipe.data_seed).bytes(SECRET_BYTES)
            faults = verify_task(load_task(draft), secret, runner, workspace_files).faults
            if not faults:
                remember_used(idea.name for idea in draw.steps)
                return _move(draft, place(draw.recipe.name)), draw
        notify(f"It fails the check `{faults[0].check}`.")
    raise FeatdojoError(f"{MAX_VERIFIED} draws failed `verify`. The last: {faults[0].evidence}")


def _move(draft: Path, folder: Path) -> Task:
    with writing.new_folder(folder) as new:
        for path in draft.iterdir():
            shutil.move(path, new)
    task = load_task(folder)
    outcome.remember(outcome.outcome_file(task), [])
    return task


def fit_draws(order: Order, notify: Callable[[str], None]) -> Iterator[Draw]:
    """The draws that pass the trial, until there have been too many to hope for more."""
    draws, reasons = 0, Counter[str]()
    for recipe, rng in _recipes(order, lambda: draws + reasons.total() // MISMATCHES_PER_DRAW):
        try:
            draw = _tried(recipe, rng)
        except Unfit as unfit:
            reasons[str(unfit)] += 1
            if not isinstance(unfit, Mismatch):
                notify(f"Draw {(draws := draws + 1)}: {unfit}.")
        else:
            notify(f"Draw {(draws := draws + 1)}: every step earns points. Verifying it.")
            yield draw
    advice = "Change your entries, or the difficulty." if order.catalogues else "Try another seed."
    raise FeatdojoError(f"No draw was fit. Most often, {reasons.most_common(1)[0][0]}. {advice}")


def _recipes(order: Order, effort: Callable[[], int]) -> Iterator[tuple[Recipe, Rng]]:
    """The first lead is kept for a while, or those that are easiest to fit would crowd it out."""
    seed = secrets.randbits(128) if order.seed is None else order.seed
    rng = np.random.default_rng([list(GRADES).index(order.difficulty), seed])
    private = private_entries(order.catalogues)
    entries = [*public_entries(), *private]
    wanted = private or [entry for entry in entries if not entry.is_disguise]
    leads = possible_leads(wanted, order.difficulty, order.kind)
    first = fresh_lead(leads, rng) if order.seed is None else leads[seed % len(leads)]
    others = leads if private else [lead for lead in leads if lead.kinds == first.kinds]
    while effort() < MAX_DRAWS:
        lead = first if effort() < DRAWS_PER_LEAD else pick(others, rng)
        kind = order.kind or pick(lead.kinds, rng)
        yield draw_recipe(order.difficulty, lead, kind, entries, rng), rng


def _tried(recipe: Recipe, rng: Rng) -> Draw:
    try:
        with warnings.catch_warnings(action="ignore"):
            return try_recipe(recipe, rng)
    except (Unfit, FeatdojoError, MemoryError):
        raise
    except Exception as error:  # one entry need not expect what another does to the samples
        raise Mismatch(f"an entry fails with {type(error).__name__}: {error}") from error

"""From an edit to its score: a cold `score` and `score --watch`, beside a plain script."""

import json
import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks import entries, sides, tasks
from benchmarks.lab import KIT, Lab, Scores, running
from benchmarks.tables import Figure, Table, at_least, at_most, ratio, seconds

THINKING_SECONDS = 1.0  # nobody saves again at once; a spare process starts meanwhile


def compare(lab: Lab, task: Path, rounds: int, *, isolated: bool) -> list[Figure | str]:
    entry, watched = (entries.write_one(entries.program(*entries.BY_WIDTH[16])) for _ in range(2))

    def think() -> None:
        entries.edit(entry)
        time.sleep(THINKING_SECONDS)

    def save() -> Scores:
        entries.edit(watched)
        result = json.loads(watcher.stdout.readline())
        return Scores({watched.stem: sides.judged_afresh(result, isolated=isolated)})

    ways = {
        "plain": partial(sides.script, task, entry),
        "cold": partial(sides.score, task, entry, isolated=isolated),
        "watch": save,
    }
    with (
        mock.patch.dict(os.environ, {} if isolated else {"FEATDOJO_SANDBOX": "off"}),
        running(*KIT, "score", task, watched, "--watch", "--json") as watcher,
    ):
        watcher.stdout.readline()
        plain, cold, watch = lab.in_turns(ways, rounds, before=think).values()
    return [
        *(seconds(plain.seconds), seconds(cold.seconds), *at_most(ratio(cold, plain), 1.15)),
        *(seconds(watch.seconds), *at_least(ratio(plain, watch), 5)),
    ]


def measure(lab: Lab) -> Iterator[Table]:
    usual, large = tasks.redrawn(lab, "factory", 1), tasks.redrawn(lab, "factory", 10)
    headings = ["Case", "Plain script", "Cold `score`", "As long", "Target"]
    yield Table(
        "The contestant's loop",
        "A `factory` entry of 16 features, edited before each run so that the cache never answers.",
        [*headings, "Save to score with `--watch`", "As fast", "Target"],
        [
            ["In the sandbox", *compare(lab, usual, 3, isolated=True)],
            ["Without it", *compare(lab, usual, 2, isolated=False)],
            ["In the sandbox, ten times the rows", *compare(lab, large, 1, isolated=True)],
        ],
    )

"""The commands that score, ours and the floor's. Each returns its scores, to be compared."""

import json
import sys
from functools import partial
from pathlib import Path

from benchmarks.entries import edit, write
from benchmarks.lab import CORES, FLOORS, Lab, Scores, Timing, kit_json, require, run

RANK, POOL = "`rank`", "process pool"


def judged_afresh(result: dict, *, isolated: bool = True) -> float:
    """The score of a result that cost a real run."""
    require(result["verdict"] == "ok", f"An entry failed: {result['message']}")
    require(not result["cached"], "The cache answered.")
    require(result["isolated"] == isolated, "The sandbox is not as stated: see `featdojo doctor`.")
    return result["score"]


def board_scores(board: dict) -> Scores:
    return Scores({entry["name"]: entry["score"] for entry in board["entries"]})


def rank_again(task: Path, entries: Path, *options: object) -> dict:
    """The board of entries that have not changed since they were ranked."""
    board = kit_json("rank", task, entries, *options)
    require(all(entry["cached"] for entry in board["entries"]), "An entry was judged again.")
    return board


def rank(task: Path, entries: Path, *options: object) -> Scores:
    board = kit_json("rank", task, entries, *options)
    return Scores({entry["name"]: judged_afresh(entry) for entry in board["entries"]})


def score(task: Path, entry: Path, *, isolated: bool = True) -> Scores:
    return Scores({entry.stem: judged_afresh(kit_json("score", task, entry), isolated=isolated)})


def rank_and_pool(lab: Lab, task: Path, codes: list[str], rounds: int) -> dict[str, Timing]:
    folder = write(codes)
    pair = {RANK: partial(rank, task, folder), POOL: partial(pool, task, folder)}
    return lab.in_turns(pair, rounds, before=partial(edit, folder))


def pool_command(task: Path, entries: Path, processes: int) -> list[object]:
    files = sorted(entries.glob("*.py"))
    return [sys.executable, FLOORS / "plain.py", task, "test", processes, *files]


def pool(task: Path, entries: Path, processes: int = CORES) -> Scores:
    """The floor of `rank`."""
    return Scores(json.loads(run(*pool_command(task, entries, processes))))


def script(task: Path, entry: Path) -> Scores:
    """The floor of `score`."""
    printed = run(sys.executable, FLOORS / "plain.py", task, "validation", 1, entry)
    return Scores(json.loads(printed))

"""What a board costs beside the judging, and how much faster unchanged entries are ranked again.

python benchmarks/standings.py [ENTRIES]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from factory_entries import write_entries

from featdojo.evaluator.judge import Judge
from featdojo.evaluator.landmarks import landmark_submissions
from featdojo.evaluator.sandbox.launcher import Sandbox
from featdojo.evaluator.submission import read_submission
from featdojo.leaderboard.debrief import debriefs
from featdojo.leaderboard.flags import find_flags
from featdojo.leaderboard.honest import with_honest_ranks
from featdojo.leaderboard.judging import ladder_steps, ranking_secret
from featdojo.leaderboard.page import board_page
from featdojo.leaderboard.standings import TaskResults, fingerprint, standings
from featdojo.tasks import load_task
from featdojo.tasks.splits import load_data

ROUNDS = 3


def timed(function, *arguments):
    start = time.perf_counter()
    value = function(*arguments)
    return time.perf_counter() - start, value


def rank(entries):
    command = [sys.executable, "-m", "featdojo", "rank", "factory", str(entries), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["entries"]


def rank_again(folder):
    """The first time is timed with the data, the landmarks and the ladder already cached."""
    rank(write_entries(folder / "warm-up", 25)[-1])
    write_entries(folder / "class", 24)
    first, judged = timed(rank, folder / "class")
    runs = [timed(rank, folder / "class") for _ in range(ROUNDS)]
    assert not any(entry["cached"] for entry in judged)
    assert all([e["score"] for e in board] == [e["score"] for e in judged] for _, board in runs)
    again = statistics.median(seconds for seconds, _ in runs)
    print(f"24 entries: {first:.2f} s the first time, {again:.2f} s again: {first / again:.1f}x")


def board_beside_judging(folder, count):
    task = load_task("factory")
    paths = write_entries(folder / "many", count)
    for path in paths:  # none may come from the cache
        path.write_text(f"{path.read_text('utf-8')}# {path.stem}\n", encoding="utf-8")
    submissions = [read_submission(path, task.limits) for path in paths]
    with Sandbox() as sandbox:
        judge = Judge(task, load_data(task, ranking_secret(task)), sandbox)
        marks = [(name, s, judge.evaluate(s)) for name, s in landmark_submissions(task).items()]
        steps = [(step.name, step.submission, step.result) for step in ladder_steps(judge)]
        judging, results = timed(dict, judge.evaluate_all(submissions))
    assert all(result.ok and not result.cached for result in results.values())
    entries = [(path.stem, submissions[at], results[at]) for at, path in enumerate(paths)]
    test = judge.data.test
    part = TaskResults(
        task,
        fingerprint(test),
        test.y,
        len(judge.data.validation),
        {name: result for name, _, result in marks},
        {name: result for name, _, result in entries},
    )
    seconds = {}
    seconds["standings"], board = timed(standings, [part])
    seconds["honest ranks"], board = timed(with_honest_ranks, board, 4)
    seconds["flags"], _ = timed(find_flags, task, entries, marks + steps)
    seconds["debrief"], _ = timed(debriefs, board)
    seconds["HTML page"], _ = timed(board_page, board)
    print(f"{count:,} entries on {len(test):,} test samples: judged in {judging:.1f} s")
    for name, taken in {**seconds, "together": sum(seconds.values())}.items():
        print(f"  {name:13}{taken:7.3f} s  {taken / judging:6.2%} of the judging")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FEATDOJO_HOME"] = os.path.join(scratch, "home")
        rank_again(Path(scratch))
        board_beside_judging(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1000)

"""Every page of a large class at the end of its season, while its last round runs."""

import json
import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks import contests, entries
from benchmarks.contests import UPLOAD, Browser, Contest, Server
from benchmarks.lab import Lab, kit, kit_json, require, timed, unused
from benchmarks.tables import Table, at_most, count, mib, seconds
from featdojo.contest import participations, publishing, results, roster, schedule, submissions
from featdojo.contest.folder import Classroom, Round

TARGET_SECONDS = 0.2
PUPILS = {
    "Tasks": "/",
    "Statement": "/tasks/diagonal/statement?round={any}",
    "Own submissions": "/tasks/diagonal?round={any}",
    "One submission": "/submissions/{own}",
    "Hints": "/tasks/diagonal/hints?round={past}",
    "Editorial": "/tasks/diagonal/editorial?round={past}",
    "Live board": "/board?round={last}",
    "Final board": "/final?round={past}",
    "Feedback": "/feedback?round={past}",
    "Questions": "/questions",
    "`/api/contest`": "/api/contest",
}
COACH = {
    "Overview": "/coach/",
    "Roster": "/coach/roster",
    "One pupil": "/coach/roster/{pupil}",
    "Questions": "/coach/questions",
    "Season": "/coach/season",
    "All submissions": "/coach/submissions",
    "One submission": "/coach/submissions/{own}",
    "Log": "/coach/log",
    "Add a round": "/coach/rounds/new",
    "Round": "/coach/round?round={any}",
    "Task": "/coach/tasks/diagonal?round={any}",
    "Progress": "/coach/progress?round={any}",
    "Results": "/coach/boards/final?round={any}",
    "Leading code": "/coach/leaders?round={any}",
    "Flags": "/coach/flags?round={any}",
    "Rejudge": "/coach/rejudge?round={any}",
}
PAGES = PUPILS | {f"Coach: {name}": path for name, path in COACH.items()}


def played(lab: Lab, pupils: int, rounds: int, each: int) -> Contest:
    """In each round, a tenth of the pupils hand in for real. All else copy their results."""
    folder = Path(unused("class"))
    coach_code = kit_json("contest", "init", folder)["coach_code"]
    names = [f"student{number}" for number in range(pupils)]
    codes = list(kit_json("contest", "join", folder, *names).values())
    programs = entries.light(lab, "diagonal", pupils)
    real = entries.write(programs[: max(1, pupils // 10)])
    for number in range(rounds):
        name = ("--round", f"week{number}")
        kit("contest", "init", folder, *name, "--task", "diagonal", "--duration", "3h")
        kit("contest", "add", folder, "diagonal", real, *name)
    last = folder / "rounds" / name[1] / "tasks" / "diagonal" / "task.toml"
    last.write_bytes(last.read_bytes().replace(b'title = "', b'title = "New: '))  # for the hints
    with Classroom(folder) as classroom:
        for round_ in classroom.rounds.values():
            fill(lab, round_, programs, each)
        for round_ in list(classroom.rounds.values())[:-1]:
            schedule.end_now(round_)
            publishing.publish(round_)
        publishing.back_up_finished(classroom)
    return Contest(folder, coach_code, codes)


def fill(lab: Lab, round_: Round, programs: list[str], each: int) -> None:
    room, rng = round_.classroom, lab.rng(round_.name)
    judged = submissions.listing(room, round_=round_)
    parts = [[submissions.result(room, r, p) for p in ("public", "private")] for r in judged]
    model = submissions.program(room, judged[0].id)
    with room.db.writing():
        for at, person in enumerate(roster.everyone(room)):
            participations.note_opening(round_, person)
            for turn in range(at < len(judged), each):
                program = replace(model, code=f"{programs[at]}# try {turn}\n")
                packed = submissions.Packed.of("diagonal", program, program.code.encode())
                _, judgement = submissions.store(room, round_.id, packed, time.time(), person)
                results.store(room.db, judgement, *parts[rng.integers(len(parts))])


def keep_submitting(server: Server, codes: list[str], over: threading.Event) -> int:
    sent = 0
    while not over.wait(1):
        Browser(server, codes[sent % len(codes)]).ask(UPLOAD, contests.new_entry())
        sent += 1
    return sent


def browse(lab: Lab, contest: Contest, server: Server, rounds: int) -> Iterator[tuple[str, float]]:
    """One pass over all pages, as another pupil and in other rounds each time."""
    rng, coach = lab.rng(unused("visit")), Browser(server, contest.coach_code)
    pupil = Browser(server, contest.codes[number := rng.integers(len(contest.codes))])
    own = json.loads(pupil.ask("/api/contest"))["tasks"][0]["submissions"][0]["id"]
    for name, path in PAGES.items():
        weeks = {"any": rng.integers(rounds), "past": rng.integers(rounds - 1), "last": rounds - 1}
        url = path.format(own=own, pupil=number + 1, **{k: f"week{n}" for k, n in weeks.items()})
        yield name, timed(partial((coach if "/coach" in path else pupil).ask, url)).seconds


def wait_until_idle(process: psutil.Process) -> None:
    while process.cpu_percent(2) > 15:
        pass


def measure(lab: Lab) -> Iterator[Table]:
    pupils, rounds, each = lab.size(300, 10), lab.size(20, 2), lab.size(10, 2)
    contest, waits, memory = played(lab, pupils, rounds, each), defaultdict(list), []
    total = len(kit_json("contest", "submissions", contest.folder)["submissions"])
    require(total == pupils * rounds * each, "A submission is missing.")
    opening = timed(partial(kit, "contest", "rounds", contest.folder)).seconds
    start, over = time.perf_counter(), threading.Event()
    with contests.serving(contest) as server, ThreadPoolExecutor(1) as thread:
        wait_until_idle(process := psutil.Process(server.pid))
        warming = time.perf_counter() - start
        sent = thread.submit(keep_submitting, server, contest.codes, over)
        try:
            for _ in range(lab.size(500, 5)):
                for name, took in browse(lab, contest, server, rounds):
                    waits[name].append(took)
                memory.append(process.memory_info().rss)
        finally:
            over.set()
    rows = [
        [
            *(name, count(len(own)), seconds(statistics.median(own)), seconds(max(own))),
            *at_most(seconds(float(np.percentile(own, 95))), TARGET_SECONDS),
        ]
        for name, own in waits.items()
    ]
    fifths = ", ".join(str(mib(int(np.median(part)))) for part in np.array_split(memory, 5))
    size = mib((contest.folder / "contest.sqlite").stat().st_size)
    yield Table(
        "A season's pages",
        f"{pupils} pupils, {rounds} rounds of `diagonal` and {total:,} submissions, in {size}. One "
        "in a hundred was judged; the others hold copies of those results. The last round runs, "
        f"and gets a new entry each second ({sent.result()} in all). One visitor goes through all "
        "pages without a pause, each time as another pupil and in other rounds, once the server "
        f"has worked out the past rounds' boards, {warming:.0f} s after its start. In each fifth "
        f"of the time the server held {fifths}. A command opens and checks this class in "
        f"{opening:.1f} s.",
        ["Page", "Count", "Median", "Slowest", "95th percentile", "Target"],
        rows,
    )

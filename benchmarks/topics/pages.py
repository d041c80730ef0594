"""A contest's pages, and the commands and calls that talk to its server, one client at a time."""

from collections.abc import Iterator
from functools import partial

import featdojo
from benchmarks import contests, entries, tasks
from benchmarks.contests import Browser, Contest, Server, new_entry
from benchmarks.floors import plain
from benchmarks.lab import SCALES, Lab, Timing, floor, kit, kit_json, require
from benchmarks.tables import SCALING, Table, scaling_rows

PAGES = {
    "Home": "/",
    "Statement": "/tasks/diagonal/statement",
    "Task, with own submissions": "/tasks/diagonal",
    "One submission": "/submissions/{number}",
    "Live board": "/board",
    "Coach's home": "/coach/",
    "Coach's submissions": "/coach/submissions",
    "Coach's roster": "/coach/roster",
    "Coach's final board": "/coach/boards/final",
}
CLIENTS = {
    "`status`": "a script's request",
    "`submit`": "a script that scores",
    "`featdojo.connect`": "a request",
    "`contest.submit`": "scikit-learn",
}


def time_pages(lab: Lab, contest: Contest, server: Server, bare: Server) -> dict[str, Timing]:
    student, coach = Browser(server, contest.codes[0]), Browser(server, contest.coach_code)
    listed = kit_json("contest", "submissions", contest.folder, "--name", "student0")
    visitor, took = Browser(bare), {}
    for name, path in PAGES.items():
        browser = coach if path.startswith("/coach") else student
        page = partial(browser.ask, path.format(number=listed["submissions"][-1]["id"]))
        pair = {name: page, f"floor of {name}": partial(visitor.ask, f"/{len(page())}")}
        took |= lab.in_turns(pair, 15)
    return took


def time_clients(lab: Lab, contest: Contest, server: Server, bare: Server) -> dict[str, Timing]:
    task, entry = tasks.redrawn(lab, "diagonal", 1), entries.write_one(new_entry())
    splits, code = plain.read(task, tasks.SPLITS), contest.codes[0]
    joined, access = featdojo.connect(server.url, code), ("--server", server.url, "--code", code)
    plain.score(entry, splits)  # imports scikit-learn
    request = f"import urllib.request as web; web.urlopen('{bare.url}/1000').read()"
    score = f"import plain; plain.score('{entry}', plain.read('{task}', {tasks.SPLITS}))"
    clients = {
        "a script's request": partial(floor, request),
        "`status`": partial(kit, "status", *access),
        "a script that scores": partial(floor, score),
        "`submit`": partial(kit, "submit", "diagonal", entry, *access),
        "a request": lambda: Browser(bare).ask("/1000"),
        "`featdojo.connect`": partial(featdojo.connect, server.url, code),
        "scikit-learn": partial(plain.score, entry, splits),
        "`contest.submit`": lambda: require(joined.submit("diagonal", entry).score, "No score."),
    }
    return lab.in_turns(clients, 3, before=partial(entries.edit, entry))


def time_all(lab: Lab, scale: int) -> dict[str, Timing]:
    contest = contests.played(lab, scale).copy()
    with contests.serving(contest) as server, contests.serving(None) as bare:
        student = Browser(server, contest.codes[0])
        for _ in range(lab.size(10, 1) * (scale - 1)):
            student.submit(new_entry())
        return time_pages(lab, contest, server, bare) | time_clients(lab, contest, server, bare)


def measure(lab: Lab) -> Iterator[Table]:
    took = [time_all(lab, scale) for scale in SCALES]
    rows = scaling_rows({name: f"floor of {name}" for name in PAGES}, *took)
    yield Table(
        "A contest's pages",
        f"{contests.describe(lab)} In the larger contest the visitor has ten times as many, too. "
        "Nothing changes between requests, so a board may come from the server's cache: `load` "
        "has one that changes. The floor is a bare Flask and waitress route with as many bytes.",
        [SCALING[0], *SCALING[2:]],
        [[case, *figures] for case, _, *figures in rows],
    )
    yield Table(
        "Taking part from a terminal or a notebook",
        "In the same contests. Submitting waits for the verdict. A contest draws its own test "
        "split, so no scores are compared here.",
        SCALING,
        scaling_rows(CLIENTS, *took),
    )

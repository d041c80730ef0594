"""Write a class as a coach would store it, with the featdojo of this Python (0.4.0 or later).

    python tests/data/make_stored_class.py NEW_FOLDER

`club` has a published contest with a counted make-up and an upsolve, homework with personal clocks,
practice, a question, and its receipts. `early.sqlite` is its database before anything was sent.
All data is generated.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from make_stored import drop_kit, figures, make_tasks, printed, run, tilted, write

from featdojo.remote import Server

ROUNDS = {
    "one": ["--task", "dots", "--duration", "3h", "--timezone", "Europe/Sofia"],
    "two": ["--task", "clinic", "--kind", "homework", "--duration", "7d", "--personal", "1h"],
    "drill": ["--task", "river", "--kind", "practice"],
}


def play(address, codes):
    def line(name, round_name):
        return Server(address, codes[name], round_name)

    def send(name, round_name, slope):
        task = ROUNDS[round_name][1]
        return line(name, round_name).submit(task, "a.py", tilted(slope).encode())["id"]

    line("ana", "one").pick(send("ana", "one", 0.5))
    send("ana", "one", 0.9)
    send("ben", "one", "nothing")
    line("ben", "one").ask("May I use pandas?")
    run("contest", "answer", "club", "1", "Yes.", "--all")
    line("ben", "two").start()
    send("ben", "two", 0.7)
    send("cy", "drill", 1)
    run("contest", "set", "club", "--round", "two", "--weight", "2")
    for name in ("one", "two"):
        run("contest", "publish", "club", "--round", name, "--anyway")
    send("ben", "one", 1)
    run("contest", "make-up", "club", "cy", "--round", "one", "--counts")
    line("cy", "one").start()
    send("cy", "one", 0.8)
    for name in ("one", "drill"):
        run("contest", "end", "club", "--round", name)
    return {name: figures(line(name, "one").overview()["tasks"]) for name in codes}


def make_class(out):
    make_tasks()
    write("dots/hints.md", "## Look\n\nPlot them.\n")
    write("dots/solutions/editorial.md", "Subtract one column from the other.\n")
    found = {"coach": printed("contest", "init", "club")["coach_code"]}
    found["codes"] = printed("contest", "join", "club", "ana", "ben", "cy")
    for name, options in ROUNDS.items():
        run("contest", "init", "club", "--round", name, *options, "--trust")
        drop_kit(Path("club", "rounds", name, "tasks", options[1], "workspace.zip"))
    shutil.copy("club/contest.sqlite", out / "early.sqlite")
    serve = [
        sys.executable,
        "-um",
        "featdojo",
        "contest",
        "serve",
        "club",
        "--port",
        "0",
        "--trust",
    ]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            found["tasks"] = play(server.stdout.readline().split()[-1], found["codes"])
        finally:
            server.terminate()
    for command in ("rounds", "season", "submissions"):
        found[command] = figures(printed("contest", command, "club"))
    shutil.copytree("club", out / "club", ignore=shutil.ignore_patterns("backups"))
    return found


def main(out):
    out.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["FEATDOJO_HOME"] = str(Path("home").resolve())
        (kept := Path("kept")).mkdir()
        found = make_class(kept)
        shutil.make_archive(str(out / "files"), "zip", kept)
        os.chdir(out)
    write("printed.json", json.dumps(found) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

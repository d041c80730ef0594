"""`python -m benchmarks`, from the root of a checkout."""

import contextlib
import importlib
import importlib.metadata
import os
import platform
import signal
import subprocess
import tempfile
import time
import traceback
from dataclasses import replace
from pathlib import Path

import click
import msgspec
import psutil

from benchmarks.lab import CORES, Lab

TOPICS = [
    *("judging", "fixed_cost", "large_class", "growth", "memory", "startup", "commands"),
    *(
        "edit_loop",
        "notebooks",
        "explain",
        "api",
        "boards",
        "flags",
        "static",
        "contest",
        "pages",
        "load",
        "season",
    ),
    *("importing", "forge", "features"),
]
LIBRARIES = ("featdojo", "numpy", "pandas", "scikit-learn", "flask", "waitress")


@click.command(epilog=f"Topics: {', '.join(TOPICS)}.")
@click.argument("topics", metavar="[TOPIC]...", nargs=-1, type=click.Choice(TOPICS))
@click.option("--quick", is_flag=True, help="A smoke run on tiny inputs: the figures mean nothing.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Draws the data and the entries.")
@click.option("--rounds", type=click.IntRange(1), help="Repeats, instead of each topic's own.")
@click.option("--json", "out", type=click.Path(dir_okay=False, path_type=Path), metavar="OUT")
def main(
    topics: tuple[str, ...], quick: bool, seed: int, rounds: int | None, out: Path | None
) -> None:
    """Measure the topics, by default all, and print Markdown tables. --json keeps the numbers.

    The exit status is 1 if a command failed or two sides disagreed, but not for a missed target.
    """
    setting = {**describe_machine(), "seed": seed, "quick": quick}
    print(", ".join(f"{key}: {value}" for key, value in setting.items()), flush=True)
    record = {"setting": setting, "tables": [], "seconds": {}, "failed": []}
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # servers and files go too
    out = out and out.absolute()
    with tempfile.TemporaryDirectory(prefix="featdojo-") as scratch, contextlib.chdir(scratch):
        os.environ["FEATDOJO_HOME"] = str(Path("home").absolute())
        lab = Lab(seed, quick, rounds)
        for topic in topics or TOPICS:
            run_topic(topic, lab, record)
            if out:
                out.write_bytes(msgspec.json.format(msgspec.json.encode(record)))
    if record["failed"]:
        raise click.ClickException(f"These topics failed: {', '.join(record['failed'])}.")


def run_topic(topic: str, lab: Lab, record: dict) -> None:
    start = time.perf_counter()
    lab.rounds_taken.clear()
    try:
        for table in importlib.import_module(f"benchmarks.topics.{topic}").measure(lab):
            table = replace(table, method=table.method + describe_rounds(lab.rounds_taken))
            lab.rounds_taken.clear()
            print(f"\n## {table.title} (`{topic}`)\n\n{table.markdown()}", flush=True)
            record["tables"].append({"topic": topic, **vars(table)})
    except Exception as error:  # an unattended run goes on to the next topic
        traceback.print_exc()
        if isinstance(error, subprocess.SubprocessError):
            click.echo(f"{error.stdout or ''}"[-2000:] + f"{error.stderr or ''}"[-2000:], err=True)
        record["failed"].append(topic)
    record["seconds"][topic] = round(time.perf_counter() - start)
    click.echo(f"[{topic} took {record['seconds'][topic]} s]", err=True)


def describe_rounds(taken: set[int]) -> str:
    if len(taken) > 1:
        return f" Medians of {max(taken)} rounds; the slowest cases have {min(taken)}."
    return "".join(" One round." if n == 1 else f" Medians of {n} rounds." for n in taken)


def describe_machine() -> dict[str, object]:
    processor = platform.processor()
    with contextlib.suppress(OSError, IndexError):
        listing = Path("/proc/cpuinfo").read_text(encoding="utf-8")
        processor = listing.split("model name")[1].splitlines()[0].strip("\t: ")
    return {
        "processor": processor,
        "cores": CORES,
        "memory": f"{psutil.virtual_memory().total / 2**30:.0f} GiB",
        "system": platform.platform(),
        "load at the start": round(psutil.getloadavg()[0], 2),
        "Python": platform.python_version(),
        **{name: importlib.metadata.version(name) for name in LIBRARIES},
    }


if __name__ == "__main__":
    main()

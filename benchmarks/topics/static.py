"""The pages that are files, opened in Chromium. This needs the `test` extra and the browser."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks import entries, rankings, tasks
from benchmarks.lab import SCALES, Lab, Timing, floor, kit
from benchmarks.tables import SCALING, Table, scaling_rows

FLOORS = {"Board": "pandas' table", "Report": "empty page"}
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def show(tab: Page, file: str) -> None:
    tab.goto(Path(file).absolute().as_uri())
    tab.evaluate(PAINTED)


def time_pages(lab: Lab, tab: Page, scale: int) -> dict[str, Timing]:
    board, entry = rankings.school(lab, scale), entries.write_one(entries.light(lab, "table", 1)[0])
    kit("board", board.saved, "--html", "board.html")
    floor(rankings.pandas_page(board, "plain.html"))
    kit("explain", tasks.own(lab, "table", scale), entry, "--html", "report.html")
    Path("empty.html").write_text("<!doctype html>", encoding="utf-8")
    files = {"Board": "board", "pandas' table": "plain", "Report": "report", "empty page": "empty"}
    pages = {name: partial(show, tab, f"{file}.html") for name, file in files.items()}
    return lab.in_turns(pages, 3, before=partial(show, tab, "empty.html"))


def measure(lab: Lab) -> Iterator[Table]:
    with sync_playwright() as playwright:
        program = shutil.which(os.environ.get("CHROMIUM", "chromium"))  # else Playwright's own
        tab = playwright.chromium.launch(executable_path=program).new_page()
        took = [time_pages(lab, tab, scale) for scale in SCALES]
    size = len(rankings.school(lab, 1).judging.value)
    yield Table(
        "Static pages",
        f"From opening the file in headless Chromium until it is painted. The board has {size} "
        f"entries, and the report is on the table task. {tasks.describe(lab, 'table')}",
        SCALING,
        scaling_rows(FLOORS, *took),
    )

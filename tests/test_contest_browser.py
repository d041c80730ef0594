"""A short season in Chromium, as the coach and three pupils.

With FEATDOJO_SCREENSHOTS set to a folder, each page is saved there, at laptop and phone width.
"""

import contextlib
import json
import os
import signal
import zipfile
from datetime import datetime, timedelta

import pytest
from contest_support import free_port, run_here, serving, tilted
from support import launch_chromium, wait_until

from featdojo.tasks import load_task

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)


def notebook(code):
    cells = ["%matplotlib inline\n!ls", code]
    cells = [{"cell_type": "code", "source": c, "metadata": {}, "outputs": []} for c in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def look(page, name):
    """No page may be wider than a phone."""
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        if folder := os.environ.get("FEATDOJO_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}-{width}.png", full_page=True)


def click(page, name, role="link"):
    page.get_by_role(role, name=name, exact=True).first.click()


def follow(page, is_there):
    """The page updates by itself. Coming back to its window spares the wait for that."""

    def nudged():
        with contextlib.suppress(playwright.Error):  # it may be on its way to another page
            return page.evaluate("dispatchEvent(new Event('focus'))") and is_there()

    wait_until(nudged)


def shows(page, selector, words):
    follow(page, lambda: words in page.locator(selector).text_content())


def upload(page, name, text):
    page.set_input_files("[type=file]", {"name": name, "mimeType": "", "buffer": text.encode()})
    click(page, "Submit", "button")
    expect(page.locator(".message.good")).to_contain_text("Received as submission")
    follow(page, lambda: not page.locator("[data-waiting]").count())


def names(page):
    return page.locator(".board tr.entry th")


@pytest.fixture
def sign_in():
    """Gives a new browser's page. No page may fail, break its policy or load from elsewhere."""
    complaints = []

    def new_page(url, code=None):
        page = browser.new_context(timezone_id="Europe/Sofia").new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda m: "Security Policy" in m.text and complaints.append(m.text))
        here = ("http://127.0.0.1:", "data:")
        page.on("request", lambda r: r.url.startswith(here) or complaints.append(r.url))
        page.goto(url)
        if code:
            look(page, "sign-in")
            page.get_by_label("access code").fill(code)
            click(page, "Sign in", "button")
        return page

    with playwright.sync_playwright() as driver:
        browser = launch_chromium(driver)
        yield new_page
    assert not complaints


def add_round(coach, name, task, kind="contest", **fields):
    click(coach, "Overview")
    click(coach, "Add a round")
    coach.get_by_text("Personal clocks").click()
    coach.select_option("[name=kind]", kind)
    for key, value in {"name": name, **fields}.items():
        coach.fill(f"[name={key}]", value)
    if task == "easy":
        coach.select_option("[name=forge_difficulty]", task)
    else:
        coach.check(f"[name=task][value={task}]")
    look(coach, "coach-new-round")
    coach.get_by_role("button", name="Add the round").dblclick()
    follow(coach, lambda: "preparing" in coach.url and not coach.locator("[data-waiting]").count())
    look(coach, f"coach-preparing-{task}")
    click(coach, "Preview it")


def card(page, title):
    click(page, "Tasks")
    return page.locator(".card", has=page.get_by_role("heading", name=title))


def test_a_short_season(tmp_path, sign_in):
    folder, port = tmp_path / "Olympiad club", free_port()
    code = json.loads(run_here("contest", "init", folder, "--json"))["coach_code"]
    with serving(folder, port=port) as server:
        coach = sign_in(server.url, code)
        click(coach, "Roster")
        coach.get_by_label("one name per line").fill("ana\n\nteam <b>Ω</b>\ncy")
        coach.get_by_role("button", name="Add, and show").dblclick()
        expect(coach.locator(".slip")).to_have_count(3)
        coach.reload()
        look(coach, "coach-codes")
        codes = coach.locator(".slip code").all_inner_texts()
        ana, team, cy = (sign_in(server.url, code) for code in codes)
        click(coach, "Back to the roster")
        look(coach, "coach-roster")
        do_homework(coach, ana, cy)
    with serving(folder, port=port):  # sign-ins outlast a restart
        hold_a_contest(coach, ana, team, sign_in)
        run_the_jury(coach)
        upsolve(ana)
        make_up(coach, cy)
        add_round(coach, "Drill", "easy", "practice", start="")
        card(cy, "Drill").get_by_role("link", name="Submit").click()
        upload(cy, "try.py", "features = lambda X: [0] * len(X)")
        look(cy, "practice")
        click(cy, "Hints")
        cy.get_by_role("button", name="Open hint 1").click()
        expect(cy.locator("#latest")).to_contain_text("Hint 1")
        click(cy, "Tasks")
        look(cy, "tasks-season")
        read_the_season(coach)


def do_homework(coach, ana, cy):
    add_round(coach, "Homework", "rings", "homework", duration="7d", personal="2h", start="")
    for pupil in (ana, cy):
        shows(pupil, "#tasks", "Start my clock")
        look(pupil, "tasks-ready")
        click(pupil, "Start my clock", "button")
        expect(pupil.locator("#clock")).to_contain_text("left")
        click(pupil, "Statement")
    assert ana.locator("article img").evaluate("picture => picture.naturalWidth")
    look(ana, "statement")
    with ana.expect_download() as download:
        click(ana, "Download the workspace")
    assert "rings_workspace/solution.py" in zipfile.ZipFile(download.value.path()).namelist()
    click(ana, "Submit and see results")
    upload(ana, "radius.py", load_task("rings").reference.read_text(encoding="utf-8"))
    click(cy, "Submit and see results")
    upload(cy, "work.ipynb", notebook("def features(X):\n    return X / nothing\n"))
    expect(cy.locator("#attempts")).to_contain_text("60")
    click(cy, "why?")
    expect(cy.locator("#outcome")).to_contain_text("cell 2, line 2: NameError")
    expect(cy.locator("[data-line]", has_text="nothing")).to_have_attribute("data-line", "2")
    look(cy, "submission")
    click(coach, "Progress")
    expect(coach.locator(".stuck")).to_contain_text("NameError")
    look(coach, "coach-progress")
    click(coach, "Homework")
    click(coach, "End now", "button")
    click(coach, "Publish", "button")


def hold_a_contest(coach, ana, team, sign_in):
    add_round(coach, "Contest", "diagonal", duration="3h", weight="2")
    look(coach, "coach-round-before")
    click(coach, "diagonal")
    coach.get_by_text("Edit the statement").click()
    text = coach.locator("[name=statement]")
    text.fill(f"{text.input_value()}\nBring a pencil.")
    look(coach, "coach-task")
    click(coach, "Save the statement", "button")
    expect(coach.locator("#statement")).to_contain_text("Bring a pencil.")
    expect(card(ana, "Contest").get_by_role("link")).to_have_count(0)
    expect(ana.locator("#clock")).to_contain_text("Starts in")
    click(coach, "Contest")
    click(coach, "Start now", "button")
    projector = sign_in(coach.get_by_role("link", name="projector").evaluate("link => link.href"))
    for pupil, slope in ((ana, 0.9), (team, 0.5)):
        card(pupil, "Contest").get_by_role("link", name="Submit").click()
        upload(pupil, "first.py", tilted(slope))

    click(ana, "Questions")
    ana.get_by_label("Ask your coach").fill("May I use pandas?")
    click(ana, "Ask", "button")
    shows(coach, "#nav", "Questions (1)")
    click(coach, "Questions (1)")
    coach.get_by_label("Your answer").fill("Yes, you may.")
    look(coach, "coach-questions")
    click(coach, "Answer to all", "button")
    for page in (ana, team, projector):
        shows(page, "#announcements", "Yes, you may.")
    look(ana, "questions")
    expect(names(projector)).to_have_text(["ana", "team <b>Ω</b>"])
    look(projector, "projector")

    click(coach, "Overview")
    look(coach, "coach-overview")
    click(coach, "Contest")
    coach.fill("[name=freeze]", coach.input_value("[name=start]"))
    earlier = datetime.fromisoformat(coach.input_value("[name=start]")) - timedelta(hours=1)
    coach.fill("[name=start]", f"{earlier:%Y-%m-%dT%H:%M}")
    coach.get_by_label("Announce to those").fill("A draft")
    click(coach, "Save", "button")
    expect(coach.locator(".message.good")).to_contain_text("freeze")
    expect(coach.get_by_label("Announce to those")).to_have_value("A draft")
    look(coach, "coach-round")
    upload(team, "late.py", tilted(1))
    click(team, "Pick", "button")
    expect(team.locator("#submissions")).to_contain_text("your pick")
    look(team, "task")
    card(ana, "Contest").get_by_role("link", name="Live board").click()
    expect(ana.locator("#board")).to_contain_text("Frozen")
    expect(names(ana)).to_have_count(0)
    look(ana, "live-board")
    ana.goto(ana.url.replace("/board", "/final"))
    expect(ana.locator("main")).to_contain_text("not published yet")
    look(ana, "error")


def run_the_jury(coach):
    click(coach, "Submissions")
    look(coach, "coach-submissions")
    coach.locator("tr", has_text="ana").get_by_role("link").click()
    expect(coach.locator("pre.code")).to_contain_text("0.9 * X")
    look(coach, "coach-submission")
    click(coach, "Refund the attempt", "button")
    click(coach, "Preview a rejudge", "button")
    shows(coach, "#preview", "1 of 1 judged; 0 would change")
    look(coach, "coach-rejudge")
    click(coach, "Apply", "button")
    click(coach, "Progress")
    click(coach, "ana")
    coach.get_by_label("Extra time").fill("15m")
    click(coach, "Set extra time", "button")
    look(coach, "coach-participation")
    click(coach, "Contest")
    click(coach, "End now", "button")
    click(coach, "Flags")
    look(coach, "coach-flags")
    click(coach, "Results")
    expect(names(coach)).to_have_text(["team <b>Ω</b>", "ana"])
    look(coach, "coach-results")
    click(coach, "Leading code")
    expect(coach.locator("pre.code")).to_have_count(2)
    look(coach, "coach-leaders")
    coach.goto(coach.url.replace("/leaders", "/compare/1/2"))
    look(coach, "coach-compare")
    click(coach, "Overview")
    click(coach, "Contest")
    click(coach, "Publish", "button")
    click(coach, "Log")
    for deed in ("Refunded", "Rejudged 1", "15m of extra time", "Published"):
        expect(coach.locator("main")).to_contain_text(deed)
    look(coach, "coach-log")


def upsolve(ana):
    card(ana, "Contest").get_by_role("link", name="Your feedback").click()
    expect(ana.locator("main")).to_contain_text("Rank 2 of 2")
    look(ana, "feedback")
    click(ana, "hints")
    ana.get_by_role("button", name="Open hint 1").click()
    expect(ana.locator("#latest")).to_contain_text("Hint 1")
    look(ana, "hints")
    click(ana, "Editorial")
    look(ana, "editorial")
    click(ana, "Submit and see results")
    upload(ana, "now.py", tilted(1))
    look(ana, "upsolving")
    click(ana, "Final board")
    expect(names(ana)).to_have_text(["team <b>Ω</b>", "ana"])
    expect(ana.locator("#clock")).to_have_text("Finished")
    look(ana, "final-board")


def make_up(coach, cy):
    expect(card(cy, "Contest").get_by_role("link")).to_have_count(0)
    look(cy, "tasks-missed")
    click(cy, "Make it up now", "button")
    card(cy, "Contest").get_by_role("link", name="Submit").click()
    upload(cy, "mine.py", tilted(0.97))
    expect(cy.get_by_role("link", name="board")).to_have_count(0)
    expect(cy.get_by_role("link", name="Editorial")).to_have_count(0)
    click(coach, "Roster")
    click(coach, "cy")
    look(coach, "coach-person")
    coach.locator("tr", has_text="Contest").get_by_role("link").click()
    click(coach, "Let it count", "button")
    look(coach, "coach-make-up")
    click(coach, "End their make-up now", "button")


def read_the_season(coach):
    click(coach, "Season")
    expect(coach.locator("tr", has_text="ana")).not_to_contain_text("(")
    coach.get_by_label("best rounds").fill("1")
    click(coach, "Save", "button")
    expect(names(coach)).to_have_text(["team <b>Ω</b>", "cy", "ana"])
    expect(coach.locator("tr", has_text="ana")).to_contain_text("(")
    coach.get_by_label("Chance of the top").fill("2")
    click(coach, "Show", "button")
    look(coach, "coach-season")
    with coach.expect_download() as download:
        click(coach, "CSV")
    assert "chance_top_2,round_" in download.value.path().read_text(encoding="utf-8")


def test_an_open_page_follows_the_clock_the_news_and_the_sign_in(round_, sign_in):
    codes = round_.join("ana", "ben")
    round_.reschedule(start=-60, end=-1)
    with serving(round_.folder) as server:
        statement = sign_in(server.url, codes["ana"])
        click(statement, "Statement")
        board = statement.context.new_page()
        board.goto(f"{server.url}/board")
        board.get_by_role("button", name="Name").dblclick()
        expect(statement.locator("#clock")).to_have_text("Finished")
        round_.run("extend", "--all", "10m")
        round_.join("cy")
        shows(statement, "#clock", "left")
        shows(statement, "#spoken", "10m more")
        shows(board, "#board", "cy")
        expect(board.locator("tr.unranked th")).to_have_text(["cy", "ben", "ana"])
        expect(board.get_by_role("button", name="Name")).to_be_focused()

        if hasattr(signal, "SIGSTOP"):
            server.send_signal(signal.SIGSTOP)
            try:
                follow(board, board.locator("#offline").is_visible)
            finally:
                server.send_signal(signal.SIGCONT)
        board.goto(f"{server.url}/sign-in")
        board.get_by_label("access code").fill(codes["ben"])
        click(board, "Sign in", "button")
        follow(statement, lambda: statement.url == f"{server.url}/")
        expect(statement.locator("#me")).to_have_text("ben")

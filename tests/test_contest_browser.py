"""A whole contest in Chromium, as the coach and two contestants.

With FEATDOJO_SCREENSHOTS set to a folder, each page is saved there, at laptop and phone width.
"""

import json
import os
import zipfile

import pytest
from contest_support import free_port, serving, tilted
from support import launch_chromium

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


def upload(page, name, text):
    page.set_input_files("[type=file]", {"name": name, "mimeType": "", "buffer": text.encode()})
    click(page, "Submit", "button")
    expect(page.locator(".message.good")).to_contain_text("Received as submission")
    expect(page.locator("[data-waiting]")).to_have_count(0)  # the page updates by itself


def names(page):
    return page.locator(".board tr.entry th")


def test_a_whole_contest(round_):
    port, complaints = free_port(), []
    url = f"http://127.0.0.1:{port}"

    def sign_in(code):
        page = browser.new_context().new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda m: "Security Policy" in m.text and complaints.append(m.text))
        page.on("request", lambda r: r.url.startswith((url, "data:")) or complaints.append(r.url))
        page.goto(url)
        look(page, "sign-in")
        page.get_by_label("access code").fill(code)
        click(page, "Sign in", "button")
        return page

    with playwright.sync_playwright() as driver:
        browser = launch_chromium(driver)
        round_.reschedule(start=30, end=210)
        with serving(round_.folder, port=port):
            coach = sign_in(round_.coach_code)
            click(coach, "Roster")
            coach.get_by_label("one name per line").fill("ana\n\nteam <b>Ω</b>\n")
            click(coach, "Add, and show their codes", "button")
            expect(coach.locator(".slip")).to_have_count(2)
            look(coach, "coach-codes")
            ana, team = map(sign_in, coach.locator(".slip code").all_inner_texts())
            expect(ana.locator("#clock")).to_contain_text("Starts in 0:2")
            expect(ana.get_by_role("link", name="Statement")).to_have_count(0)
            look(ana, "before-start")

        round_.reschedule(start=-1, end=180)
        with serving(round_.folder, port=port):  # sessions outlast a restart
            coach.goto(url)
            coach.get_by_label("Announce to everyone").fill("Good luck!")
            click(coach, "Announce", "button")
            look(coach, "coach-overview")
            ana.reload()
            expect(ana.locator("#clock")).to_contain_text("left")
            expect(ana.locator("#announcements")).to_contain_text("Good luck!")
            look(ana, "tasks")
            click(ana, "Statement")
            assert ana.locator("article img").evaluate("picture => picture.naturalWidth")
            look(ana, "statement")
            with ana.expect_download() as download:
                click(ana, "Download the workspace")
            assert (
                "diagonal_workspace/solution.py"
                in zipfile.ZipFile(download.value.path()).namelist()
            )
            click(ana, "Submit and see results")
            upload(ana, "first.py", "def features(X):\n    return X / nothing\n")
            click(ana, "why?")
            expect(ana.locator("#outcome")).to_contain_text("first.py, line 2: NameError")
            look(ana, "submission")
            click(ana, "diagonal")
            upload(ana, "second.py", tilted(0.9))
            expect(ana.locator("#attempts")).to_contain_text("58")
            team.goto(f"{url}/tasks/diagonal")
            upload(team, "work.ipynb", notebook(tilted(0.5)))
            click(team, "Live board")
            expect(names(team)).to_have_text(["ana", "team <b>Ω</b>"])
            expect(team.locator("tr.own")).to_contain_text("team")

        round_.reschedule(freeze=0)
        with serving(round_.folder, port=port):
            team.goto(f"{url}/tasks/diagonal")
            upload(team, "late.py", tilted(1))
            click(team, "Pick", "button")
            expect(team.locator("#submissions")).to_contain_text("your pick")
            look(team, "task")
            click(ana, "Live board")
            expect(ana.locator("#board")).to_contain_text("Frozen")
            expect(names(ana)).to_have_text(["ana", "team <b>Ω</b>"])
            look(ana, "live-board")
            ana.goto(f"{url}/final")
            expect(ana.locator("main")).to_contain_text("not published yet")
            look(ana, "error")
            run_the_jury(coach)
            click(ana, "Back to the contest")
            click(ana, "Final board")
            expect(names(ana)).to_have_text(["team <b>Ω</b>", "ana"])
            expect(ana.locator("#clock")).to_have_text("Finished")
            look(ana, "final-board")
            click(ana, "Your feedback")
            expect(ana.locator("main")).to_contain_text("Rank 2 of 2")
            look(ana, "feedback")
    assert not complaints


def run_the_jury(coach):
    click(coach, "Submissions")
    look(coach, "coach-submissions")
    coach.locator("tr", has_text="second.py").get_by_role("link").click()
    expect(coach.locator("pre.code")).to_contain_text("0.9 * X")
    look(coach, "coach-submission")
    click(coach, "Refund the attempt", "button")
    click(coach, "Preview a rejudge", "button")
    expect(coach.locator("#preview")).to_contain_text("1 of 1 judged; 0 would change")
    look(coach, "coach-rejudge")
    click(coach, "Apply", "button")
    click(coach, "Roster")
    click(coach, "ana")
    look(coach, "coach-person")
    coach.get_by_label("Extra time").fill("15m")
    click(coach, "Set extra time", "button")
    look(coach, "coach-roster")
    click(coach, "Flags")
    look(coach, "coach-flags")
    click(coach, "Results")
    click(coach, "See the final results")
    look(coach, "coach-results")
    click(coach, "Overview")
    click(coach, "Publish anyway", "button")
    click(coach, "Log")
    for deed in ("Refunded", "Rejudged 1", "15m of extra time", "Published"):
        expect(coach.locator("main")).to_contain_text(deed)
    look(coach, "coach-log")

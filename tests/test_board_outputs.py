"""A board in each format: what users wrote stays text, and what is private stays out."""

import csv
import io
import json
from dataclasses import replace

import pytest
from boards import DIABETES, failed, simulated
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace as changed
from playwright.sync_api import sync_playwright
from support import launch_chromium

from featdojo.cli.board_report import say_board
from featdojo.evaluator.result import Fault, LevelResult, Sealed
from featdojo.evaluator.verdict import Verdict
from featdojo.leaderboard.columns import public_reason
from featdojo.leaderboard.exports import board_csv, board_json, board_markdown
from featdojo.leaderboard.feedback import debrief_page, feedback_pages, file_names
from featdojo.leaderboard.intervals import with_intervals
from featdojo.leaderboard.page import board_html, board_page
from featdojo.leaderboard.standings import standings
from featdojo.text import one_line

HOSTILE = [
    "=1+1",
    " @SUM(A1)",
    "x;=1+1",
    "007",
    "<b>x</b>",
    "</script><img src=x onerror=alert(1)>",
    "\x1b[2Jred\x07",
    "a|b\\|*c* `d` [e](f) ![g](h) &amp; www.example.org",
    "two\nlines\r# up",
    "[bold]rich[/bold]",
    "\u202eright",
    "half \udcff",
    "陈伟",
]


@pytest.fixture(scope="module")
def hostile():
    part = simulated({name: 0.95 - 0.03 * at for at, name in enumerate(HOSTILE)})
    text = "<b>x</b>\x1b[2J"
    levels = dict.fromkeys(("depth4", "depth20"), LevelResult(1, 0.5, 0.5, {text: 1.0}))
    results = {
        name: changed(result, levels=levels, warnings=(text,), output=text)
        for name, result in part.results.items()
    }
    results["=failed <b>"] = failed(Verdict.INVALID, fault=Fault(f"so {text}"), message=text)
    return with_intervals(standings([replace(part, results=results)]), select=2)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


def opened(browser, folder, html):
    """The page in Chromium, and a growing list of what it requested or threw."""
    path, page, events = folder / "page.html", browser.new_page(), []
    path.write_text(html, encoding="utf-8")
    page.on("request", lambda request: request.url == path.as_uri() or events.append(request.url))
    page.on("pageerror", lambda error: events.append(error))
    page.goto(path.as_uri())
    return page, events


def shown_names(board):
    return [one_line(line.name) for line in board.entries]


def test_hostile_text_stays_text_in_every_page(hostile, browser, tmp_path):
    page, events = opened(browser, tmp_path, debrief_page(hostile))
    assert page.locator("tr:not(.landmark) > th[scope]").all_text_contents() == shown_names(hostile)
    assert page.locator("b, img").count() == 0 and page.locator("script").count() == 1
    assert "<b>x</b>\\x1b[2J" in page.locator(".used td").all_text_contents()
    assert events == []
    for _, html in feedback_pages(hostile):
        assert "&lt;b&gt;x&lt;/b&gt;\\x1b[2J" in html
        assert not any(raw.encode() in html.encode() for raw in ("<b>x", "<img", "\x1b", "\u202e"))


def test_hostile_names_stay_text_in_the_terminal(hostile, capsys):
    say_board(hostile)
    printed = capsys.readouterr().out
    assert all(name in printed for name in shown_names(hostile))
    assert not set(printed) & set("\x1b\x07\r\u202e")


def test_hostile_names_stay_text_in_markdown(hostile):
    parser = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
    text = board_markdown(hostile)
    inline = [token.children for token in parser.parse(text) if token.children]
    plain = [parts[0].content for parts in inline if [part.type for part in parts] == ["text"]]
    assert {name.strip() for name in shown_names(hostile)} <= set(plain)
    assert "<b>" not in parser.render(text) and "\x1b" not in text and "www." not in text


@pytest.mark.parametrize("decimal_comma", [False, True])
def test_the_csv_has_no_formula_whichever_separator_excel_expects(hostile, decimal_comma):
    content = board_csv(hostile, decimal_comma=decimal_comma)
    assert content.startswith(b"\xef\xbb\xbf") and b"\x1b" not in content
    text = content.decode("utf-8-sig")
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    rows = list(csv.DictReader(io.StringIO(text), delimiter=";" if decimal_comma else ","))
    assert {"'=1+1", "'007", "陈伟", "<b>x</b>"} <= {row["name"] for row in rows}
    assert ("," in rows[0]["score"]) == decimal_comma
    assert float(rows[0]["score"].replace(",", ".")) == pytest.approx(hostile.lines[0].scores[0])


def test_json_keeps_names_exactly(hostile):
    entries = json.loads(json.dumps(board_json(hostile), allow_nan=False))["entries"]
    assert {entry["name"] for entry in entries} == {*HOSTILE, "=failed <b>"}


@given(
    st.sets(st.sampled_from([*HOSTILE, "..", "CON", "ana", "Ana", "ana-2", "é" * 300]) | st.text())
)
def test_feedback_files_are_safe_and_distinct(names):
    files = list(file_names(names).values())
    assert len({file.casefold() for file in files}) == len(names)
    for file in files:
        stem = file.removesuffix(".html")
        assert stem and stem.upper() != "CON" and len(file.encode()) < 140
        assert not set(stem) & set('<>:"/\\|?*. ') and min(stem) > " "


@pytest.mark.parametrize(
    ("verdict", "reason", "expected"),
    [
        ("error", "NameError: name 'trick' is not defined", "Error: NameError"),
        ("error", "Trick: of my own", "Error"),
        ("invalid", "SyntaxError: invalid syntax: trick", "Invalid: SyntaxError"),
        ("invalid", 'Column "a. Trick" is infinite. Why?', "Invalid: Column … is infinite."),
        ("memory_limit", "it needs more.\ntrick", "Out of memory"),
    ],
)
def test_a_public_reason_quotes_nothing_from_the_code(verdict, reason, expected):
    assert public_reason(failed(Verdict(verdict), fault=Fault(reason))) == expected


def test_nothing_sealed_reaches_anyone_but_the_coach():
    sealed = Sealed(Fault("ValueError: LEAK"), "LEAK", ("LEAK",))
    part = simulated({"ana": 0.9})
    results = {"ana": changed(part.results["ana"], sealed=sealed), "dan": failed(sealed=sealed)}
    board = with_intervals(standings([replace(part, results=results)]))
    public = [debrief_page(board), board_markdown(board), board_csv(board), board_json(board)]
    assert "LEAK" not in str([public, list(feedback_pages(board))])
    assert "LEAK" in str(board_json(board, for_coach=True))


def test_every_format_names_the_split_and_the_cautions(capsys):
    part = simulated({"ana": 1.0}, task=DIABETES, landmarks=[2.0])
    ana = part.results["ana"]
    results = {"ana": changed(ana, provenance=changed(ana.provenance, isolation="none"))}
    board = standings([replace(part, results=results)])
    say_board(board)
    printed = capsys.readouterr().out
    for text in (printed, board_page(board), board_markdown(board), board_csv(board).decode()):
        assert part.fingerprint in text and "practice-only" in text and "not isolated" in text


@pytest.mark.parametrize("width", [80, 160])
def test_the_terminal_table_fits(width, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    part = simulated({f"Maria Antonescu {i}": 0.8 for i in range(12)})
    say_board(with_intervals(standings([part]), select=4))
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= width
    assert "too close" in printed and ("depth20" in printed) == (width == 160)


def test_a_contest_can_include_the_board_with_a_column_of_its_own():
    tasks = [simulated({"ana": 0.9, "bo": 0.7}), simulated({"bo": 0.5}, task=DIABETES)]
    board = standings(tasks, names=["idle"], extra={"Submissions": {"ana": 41, "idle": 0}})
    html = board_html(board)
    assert not any(tag in html for tag in ("<html", "<script", "<style", "style=", "<svg"))
    assert ">41<" in html and "Nothing handed in" in html
    submissions = {e["name"]: e["submissions"] for e in board_json(board)["entries"]}
    assert submissions == {"ana": 41, "bo": None, "idle": 0}


def test_the_page_sorts_and_requests_nothing(browser, tmp_path):
    part = simulated({"team 10": 9.0, "zoe": 5.0, "team 9": 11.0}, task=DIABETES, landmarks=[20])
    part = replace(part, results={"ana": failed(), **part.results})
    page, events = opened(browser, tmp_path, board_page(with_intervals(standings([part]))))

    def after_click(heading):
        page.get_by_role("button", name=heading).click()
        return page.locator("tr:not(.landmark) > th[scope]").all_text_contents()

    assert after_click("Name") == ["ana", "team 9", "team 10", "zoe"]
    assert after_click("Score") == ["zoe", "team 10", "team 9", "ana"]
    assert after_click("Score") == ["team 9", "team 10", "zoe", "ana"]
    assert after_click("Points") == ["zoe", "team 10", "team 9", "ana"]
    dots = [dot.bounding_box()["x"] for dot in page.locator(".entry circle").all()]
    assert len(dots) == 3 and dots == sorted(dots, reverse=True)  # better is to the right
    assert events == []

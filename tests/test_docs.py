"""The manual's examples run as typed, its commands exist, and its links lead somewhere."""

import re
import shutil

import click
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from contest_support import Mock
from manual import PAGES, Reader, blocks_to_follow, commands, tokens
from support import ROOT

from featdojo.cli.commands import featdojo

# These two describe measurements, and show nothing for a reader to type into a fresh folder.
MEASUREMENTS = ("docs/benchmarks.md", "docs/sandbox.md")
WITH_EXAMPLES = [page for page in PAGES if page not in MEASUREMENTS and blocks_to_follow(page)]
ENTRIES = {
    "ana": '{"burden": X["debt"] / X["income"]}',
    "ben": '{"share": X["income"] / X["debt"], "age": X["age"]}',
    "chen": '{"left": X["income"] - X["debt"]}',
}


def a_running_contest(reader, _request):
    Mock.copied_to(reader.folder / "mock")
    reader.follow("sh", "featdojo contest join mock ana && featdojo contest serve mock --trust")


def a_table_and_a_class(reader, request):
    request.getfixturevalue("confining")
    rng = np.random.default_rng(0)
    income = rng.lognormal(8, 1.5, size=3000).round()
    burden = rng.uniform(0.3, 0.7, size=3000)
    repaid = burden + rng.normal(0, 0.03, size=3000) < 0.5
    table = {"income": income, "age": rng.integers(18, 70, 3000), "debt": (income * burden).round()}
    table["repaid"] = np.where(repaid, "yes", "no")
    pd.DataFrame(table).to_csv(reader.folder / "loans.csv", index_label="id")
    for name, result in ENTRIES.items():
        reader.follow("python", f"# handed_in/{name}.py\ndef features(X): return {result}")
    second = ["rank", "diagonal", f"{ROOT}/solutions/diagonal/reference.py", "--save"]
    assert CliRunner().invoke(featdojo, [*second, f"{reader.folder}/round2.json"]).exit_code == 0


PRESUMED = {"docs/contestant.md": a_running_contest, "docs/coach.md": a_table_and_a_class}


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_examples_run_as_typed(page, tmp_path, monkeypatch, request):
    (tmp_path / "work").mkdir()
    with Reader(tmp_path / "work") as reader:
        if page in PRESUMED:
            PRESUMED[page](reader, request)
        monkeypatch.setenv("FEATDOJO_HOME", str(tmp_path / "home"))  # a new reader has no history
        for block in blocks_to_follow(page):
            reader.follow(block.info, block.content)


def test_the_readmes_first_command_ranks_the_worked_solutions(tmp_path):
    first = next(token for token in tokens("README.md") if token.type == "fence")
    *_installing, (_program, *arguments) = commands(first.content)
    shutil.copytree(ROOT / "solutions" / "factory", tmp_path / "solutions" / "factory")
    with Reader(tmp_path) as reader:
        reader.type(["featdojo", *arguments])
        reader.expect("1 reference 0.9872 0.9836–0.9901 1 clear 100.0")


@pytest.mark.parametrize(
    ("kind", "text"),
    [("sh", "featdojo hints"), ("sh", "ls"), ("text", "Never printed"), ("bash", "featdojo")],
)
def test_a_wrong_or_unmarked_example_fails(kind, text, tmp_path):
    with Reader(tmp_path) as reader, pytest.raises(AssertionError):
        reader.follow(kind, text)


def command_options(command=featdojo, path=("featdojo",)):
    """The options of each command and group, by the words that call it."""
    context = click.Context(command)
    found = {path: {name for option in command.get_params(context) for name in option.opts}}
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            found |= command_options(command.get_command(context, name), (*path, name))
    return found


def inline(page, *kinds):
    return [part for token in tokens(page) for part in token.children or () if part.type in kinds]


def calls(page):
    """The words of each featdojo command in a page's shell blocks and code spans."""
    spans = [span.content.split() for span in inline(page, "code_inline")]
    typed = [words for t in tokens(page) if t.info == "sh" for words in commands(t.content)]
    for program, *words in filter(None, spans + typed):
        if program in ("featdojo", ".venv/bin/featdojo"):
            yield ["featdojo", *words]
        elif program in ("task", "contest") and words:
            yield ["featdojo", program, *words]


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_options_exist(page):
    known = command_options()
    groups = {path[:-1] for path in known}
    for words in calls(page):
        path = ("featdojo",)
        while path in groups and words[len(path) :] and not words[len(path)].startswith("-"):
            path = tuple(words[: len(path) + 1])
        assert path in known, words
        assert {word for word in words if word.startswith("--")} <= known[path], words
    if page not in MEASUREMENTS:
        other_programs = " ".join(token.content for token in tokens(page) if token.info == "sh")
        options = set(other_programs.split()).union(*known.values())
        for span in inline(page, "code_inline"):
            assert not span.content.startswith("--") or span.content.split()[0] in options


def test_every_command_is_mentioned():
    mentioned = {tuple(w[:size]) for page in PAGES for w in calls(page) for size in (1, 2, 3)}
    assert set(command_options()) - mentioned == set()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each file that a page links to, with the anchor if there is one."""
    for link in inline(page, "link_open", "image"):
        path, _, anchor = (link.attrs.get("href") or link.attrs["src"]).partition("#")
        if "://" not in path:
            yield ((ROOT / page).parent / path).resolve() if path else ROOT / page, anchor


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_to_every_page():
    assert {ROOT / page for page in PAGES[1:]} <= {target for target, _ in links("README.md")}


def test_the_pages_that_the_source_names_exist():
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("src/**/*.py"))
    assert set(re.findall(r"docs/[\w/-]+\.md", source)) <= set(PAGES)

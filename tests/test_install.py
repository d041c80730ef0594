"""The kit works when installed, far from the checkout, and keeps its answers from submissions."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support import ROOT

pytestmark = pytest.mark.usefixtures("confining")
PARTS = "src tasks starter_kits solutions evaluator features pyproject.toml README.md LICENSE"


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel_from_sdist(project):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=project)
    return next(project.glob("dist/*.whl"))


def git_url(project):
    if not shutil.which("git"):
        pytest.skip("needs git")
    identity = "-c user.name=test -c user.email=test@example.invalid"
    for command in ("init -q", "add -A", f"{identity} commit -qm test"):
        run("git", *command.split(), cwd=project)
    return f"git+{project.as_uri()}"


@pytest.mark.parametrize("source", [wheel_from_sdist, git_url])
def test_an_installed_kit(tmp_path, source):
    (project := tmp_path / "project").mkdir()
    run("cp", "-a", *PARTS.split(), project, cwd=ROOT)
    work = tmp_path / "coach's földer"
    venv.create(work / ".venv")  # among the entries, which must stay closed all the same
    python = work / ".venv" / "bin" / "python"
    site = next(work.glob(".venv/lib/*/site-packages"))
    options = ["--no-deps", "--no-build-isolation", "--no-compile", "--target"]
    run(sys.executable, "-m", "pip", "install", *options, site, source(project), cwd=tmp_path)
    shutil.rmtree(project)
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    assert {path.name for path in site.iterdir() if "-" not in path.name} <= {
        "featdojo",
        "bin",
        "libraries.pth",
    }

    def featdojo(*arguments):
        return run(python, "-m", "featdojo", *arguments, cwd=work)

    featdojo("start", "diagonal")
    assert json.loads(featdojo("score", "diagonal", "diagonal/solution.py", "--json"))["isolated"]
    content = site / "featdojo" / "_content"
    closed = {
        "generator": content / "tasks" / "diagonal" / "generator.py",
        "solution": content / "solutions" / "diagonal" / "reference.py",
        "neighbour": work / "diagonal" / "solution.py",
    }
    entries = {n: f"open({str(path)!r}).read()\nfeatures = abs" for n, path in closed.items()}
    entries["honest"] = "from featdojo.features import differences as features"
    (work / "class").mkdir()
    for name, code in entries.items():
        Path(work, "class", f"{name}.py").write_text(code, encoding="utf-8")
        run(python, "-c", code, cwd=work)  # the control
    first, *others = json.loads(featdojo("rank", "diagonal", "class", "--json"))["entries"]
    assert (first["name"], first["validation_score"]) == ("honest", 1.0)
    assert ["PermissionError" in entry["message"] for entry in others] == [True] * 3

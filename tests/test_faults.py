"""Commands on machines as they really are: interrupted, shared, locked down and oddly named."""

import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

ENTRY = "def features(X):\n    return X[:, 0] - X[:, 1]\n"

# Presses Ctrl-C while a module is being imported, as only chance could from outside.
PRESS_AT_IMPORT = """
    import signal, sys

    def plainly():
        signal.raise_signal(signal.SIGINT)

    def in_a_destructor():
        type("Doomed", (), dict(__del__=lambda _: plainly()))()

    def in_disguise():
        try:
            plainly()
        except KeyboardInterrupt:
            raise ImportError("initialisation failed") from None

    class Presser:
        def find_spec(self, name, *_):
            if name == {module!r}:
                sys.meta_path.remove(self)
                {how}()

    sys.meta_path.insert(0, Presser())
    """


@pytest.mark.parametrize(
    ("module", "how"),
    [
        ("click", "plainly"),
        ("numpy", "in_disguise"),
        ("numpy", "in_a_destructor"),
        ("msgspec", "plainly"),
    ],
)
def test_ctrl_c_stops_quietly_and_leaves_nothing(kit, module, how):
    kit.write("site/sitecustomize.py", PRESS_AT_IMPORT.format(module=module, how=how))
    (temp := kit.folder / "temp").mkdir()
    entry = kit.write("a.py", f"{ENTRY}# {module} {how}")
    env = {"PYTHONPATH": str(kit.folder / "site"), "TMPDIR": str(temp)}
    done = kit.run("score", "diagonal", entry, env=env, status=130)
    assert (done.stderr.strip(), list(temp.iterdir())) == ("Stopped.", [])


def test_two_first_runs_at_once_in_folders_with_spaces_and_accents(kit, confining):
    (temp := kit.folder / "tämp ördner").mkdir()
    env = {"FEATDOJO_HOME": str(kit.folder / "Zoé's höme"), "TMPDIR": str(temp)}
    kit.write("la clase/élève 1.py", "features = abs")
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(kit.json, "rank", "diagonal", "la clase", env=env) for _ in range(2)]
    first, second = (run.result()["entries"][0] for run in runs)
    assert (first["name"], first["verdict"], first["isolated"]) == ("élève 1", "ok", True)
    assert (first["score"], first["provenance"]) == (second["score"], second["provenance"])
    assert not list(temp.iterdir())


def test_a_read_only_home_scores_and_tells_the_coach_what_to_do(kit):
    (home := kit.folder / "home").mkdir(mode=0o500)
    entry = kit.write("a.py", ENTRY)
    humble = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []  # root ignores modes
    if humble and not shutil.which("setpriv"):
        pytest.skip("as root, this needs setpriv")
    scored, ranked = (
        subprocess.run(
            humble + kit.command(*command, "diagonal", entry, "--json"),
            env={**os.environ, "FEATDOJO_HOME": str(home)},
            capture_output=True,
        )
        for command in (["score"], ["rank", "--trust"])
    )
    assert (scored.returncode, json.loads(scored.stdout)["score"]) == (0, 1.0)
    assert ranked.returncode == 2 and "Set FEATDOJO_HOME" in json.loads(ranked.stdout)["error"]


def test_the_sandbox_works_when_started_as_a_daemon_would(kit, confining):
    def detach():
        import resource

        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        files = resource.RLIMIT_NOFILE
        resource.setrlimit(files, (64, resource.getrlimit(files)[1]))
        os.close(0)
        os.close(2)

    command = kit.command("check", "diagonal", kit.write("a.py", ENTRY), "--json")
    result = json.loads(subprocess.check_output(command, preexec_fn=detach))
    assert (result["verdict"], result["isolated"]) == ("ok", True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["rings", "solution.py"], 'Did you mean "rings/solution.py"?'),
        (["rings/solution.py", "rings"], "then the file: rings rings/solution.py"),
        (["rings/solution.py"], "Name the task, then your file"),
    ],
)
def test_a_muddled_command_is_put_right(kit, arguments, words):
    for task in ("diagonal", "rings"):
        kit.write(f"{task}/solution.py", ENTRY)
    assert words in kit.run("score", *arguments, status=2).stderr

import os
import signal

# Before NumPy loads: its idle threads spin, which starves the tests that run beside them.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from contest_support import Mock
from hypothesis import settings
from support import SECRET, Kit

from featdojo.evaluator.runner import LocalRunner
from featdojo.home import write_atomically

# A shell starts background jobs deaf to Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=30)
settings.register_profile("long", deadline=None, database=None, max_examples=20_000)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """One FEATDOJO_HOME for the run, so that generated data is made once."""
    folder = tmp_path_factory.mktemp("home")
    os.environ["FEATDOJO_HOME"] = str(folder)
    write_atomically(folder / "secret" / "key", SECRET)  # so that test splits are the same each run
    return folder


@pytest.fixture(scope="session")
def sandbox(home):
    """One warm sandbox: a submission then costs milliseconds, where a command costs seconds."""
    with LocalRunner() as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def portable(home):
    """The path that Windows, macOS and Colab take: a plain subprocess."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEATDOJO_SANDBOX", "off")
        sandbox = LocalRunner()
        assert not sandbox.isolation.works
    with sandbox:
        yield sandbox


@pytest.fixture
def confining(sandbox):
    """Skips a test that needs real isolation, on a system that has none."""
    if not sandbox.isolation.works:
        pytest.skip("this system has no sandbox")


@pytest.fixture
def kit(tmp_path):
    """The real command line, run in an empty folder."""
    return Kit(tmp_path)


@pytest.fixture
def round_(tmp_path):
    """A running contest on `diagonal` and `rings`, with nobody in it yet."""
    return Mock.copied_to(tmp_path / "mock")


@pytest.fixture
def season(tmp_path):
    """An empty class with the running rounds "one" and "two", and "drill" for practice."""
    return Mock.copied_to(tmp_path / "class", is_season=True)

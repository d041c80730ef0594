"""A saved ranking with any damage is refused with a message, or else shows in every form."""

import base64
import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from featdojo.cli.board_options import Outputs
from featdojo.cli.board_report import report
from featdojo.errors import FeatdojoError
from featdojo.leaderboard.ranking import read_ranking

SAVED = (ROOT / "tests" / "data" / "ranking_format_1.json").read_text("utf-8")
LABELS = base64.b64decode(json.loads(SAVED)["labels"])
ROWS = len(np.load(io.BytesIO(LABELS)))


def places(node, path=()):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield (*path, key)
        yield from places(node[key], (*path, key))


def packed(array):
    file = io.BytesIO()
    np.save(file, array)
    return base64.b64encode(file.getvalue()).decode()


ARRAYS = [np.full(ROWS, value) for value in (0, -1, 0.5, np.nan, 1e300, "a", 1j)]
ARRAYS = [
    *map(packed, [*ARRAYS, np.zeros(()), np.zeros(0), np.zeros((ROWS, 1)), np.ones((ROWS, 2))])
]
ARRAYS += [
    base64.b64encode(LABELS.replace(old, new, 1)).decode()
    for old, new in [(b",), }" + b" " * 12, b"000000000000,), }"), (b"}", b"("), (b"\x93N", b"PK")]
]
NUMBERS = [0, -1, 2, 10**30, 10**400, 1e-320, 1e100, 1e308, float("nan"), float("inf")]
WORDS = ["", "\ud800", "ana", "baseline", "ok", "error", "regression", "rmse", "depth4"]


@st.composite
def damaged(draw):
    document = json.loads(SAVED)
    *path, key = draw(st.sampled_from(list(places(document))))
    node = document
    for step in path:
        node = node[step]
    is_array = key == "labels" or path[-1:] == ["predictions"]
    fitting = ARRAYS if is_array else WORDS if isinstance(node[key], str) else NUMBERS
    node[key] = draw(st.sampled_from([*fitting, None, [], {}, ...]))
    if node[key] is ...:
        del node[key]
    return json.dumps(document)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rankings")


@given(damaged(), st.booleans())
def test_a_damaged_ranking_is_refused_or_shown(folder, text, as_json):
    saved, page = folder / "saved.json", folder / "debrief.html"
    saved.write_text(text, encoding="utf-8")
    page.unlink(missing_ok=True)
    try:
        ranking = read_ranking(saved)
    except FeatdojoError as error:
        assert "saved.json" in str(error)
        return
    files = {name: folder / name for name in ("csv", "markdown", "feedback")}
    report([ranking], Outputs(as_json=as_json, debrief=page, **files))
    assert "baseline" in page.read_text("utf-8")

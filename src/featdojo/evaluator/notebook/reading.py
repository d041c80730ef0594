"""From a notebook file to its listing, and the last score that its outputs show."""

import contextlib
import re
from typing import Any, NamedTuple

import msgspec

from featdojo.evaluator.notebook import listing
from featdojo.evaluator.notebook.magics import as_python

MAX_CELLS = 10_000

_SCORE = re.compile(
    r"^Score (-?\d{1,30}(?:\.\d{1,9})?(?:e[-+]\d{1,3})?) \([^\n]{1,60} on validation", re.MULTILINE
)
_SCORING = re.compile(r"^([^#\n]*?)\b(\w++)\.(?:score|explain)\(\s*+(\w*+)(.?)", re.MULTILINE)
_LOADING = re.compile(r"""^(\w++) *= *\w++\.load\(r?["']([^"'\n]++)""", re.MULTILINE)


class BadNotebook(Exception):
    """Why a file cannot be read as a notebook, in words for the student."""


class Reading(NamedTuple):
    code: str
    saved_score: str  # as it was shown,
    saved_task: str  # and what its task was loaded from. Either is "" if that is not certain


class _Metadata(msgspec.Struct):
    tags: Any = None


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    execution_count: int | None = None
    metadata: _Metadata | None = None
    outputs: msgspec.Raw = msgspec.Raw(b"[]")  # a damaged output is no reason to refuse the code


class _Data(msgspec.Struct):
    text: str | list[str] = msgspec.field(name="text/plain", default="")


class _Output(msgspec.Struct):
    output_type: str  # required, so that a file cannot hold millions of empty outputs
    text: str | list[str] = ""  # what was printed
    data: _Data | None = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


class _Scoring(NamedTuple):
    run: int
    score: str
    task: str


def read_notebook(content: bytes, entry: str, code_bytes: int) -> Reading:
    """Cells are numbered as editors do: from 1, and counting text cells too."""
    try:
        stored = msgspec.json.decode(content.decode("utf-8-sig"), type=_Notebook).cells
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise BadNotebook(
            f"this is not a notebook, or it is damaged ({str(error)[:200]}). Open it in Jupyter or "
            "Colab and save it again as .ipynb."
        ) from None
    if len(stored) > MAX_CELLS:
        raise BadNotebook(f"the notebook has more than {MAX_CELLS:,} cells.")
    code = {n: cell for n, cell in enumerate(stored, start=1) if cell.cell_type == "code"}
    if sum(len("".join(cell.source)) for cell in code.values()) > code_bytes:
        raise BadNotebook(f"its cells hold more than {code_bytes >> 10:,} KiB of code.")
    cells, loaded, scorings = [], dict[str, str](), []
    for number, cell in code.items():
        source, outputs = as_python("".join(cell.source)), _outputs(cell)
        tags = cell.metadata.tags if cell.metadata else None
        note = "failed" * any(output.output_type == "error" for output in outputs)
        note = listing.SKIP if isinstance(tags, list) and listing.SKIP in tags else note
        cells.append(listing.Cell(f"cell {number}", source, note))
        loaded.update(_LOADING.findall(source))
        calls = list(_SCORING.finditer(source)) if cell.execution_count else []
        if own := [call for call in calls if call[3] == entry and call[4] in ",)"]:
            shown = _SCORE.findall("\n".join("".join((out.data or out).text) for out in outputs))
            # Among several runs of one cell, as in a loop, nobody can tell whose score is shown.
            is_plain = len(calls) == len(shown) == 1 and not re.match(r"\s|for ", own[0][1])
            task = loaded.get(own[0][2], "")[-200:]
            scorings.append(_Scoring(cell.execution_count or 0, shown[0] if is_plain else "", task))
    runs = [cell.execution_count for cell in code.values() if cell.execution_count]
    if len(set(runs)) == len(runs):  # else the kernel was restarted, and counts tell no order
        scorings.sort(key=lambda scoring: scoring.run)
    last = scorings[-1] if scorings else _Scoring(0, "", "")
    return Reading(listing.join(cells), last.score, last.task)


def _outputs(cell: _Cell) -> list[_Output]:
    with contextlib.suppress(ValueError, RecursionError, msgspec.DecodeError):
        return msgspec.json.decode(cell.outputs, type=list[_Output])
    return []

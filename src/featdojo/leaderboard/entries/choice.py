"""Which of a student's files is the submission. No score and no file date has a say."""

import ast
import contextlib
import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from featdojo.evaluator.notebook import listing
from featdojo.evaluator.notebook.listing import Cell
from featdojo.evaluator.submission import Submission, read_submission
from featdojo.leaderboard.entries.search import Code, Findings
from featdojo.leaderboard.flags.syntax import needed_statements, parse
from featdojo.tasks import Task, builtin_tasks
from featdojo.text import listed

_DISCARDED = re.compile(r"(?<![a-z])(old|backups?|bak|drafts?)(?![a-z])")
_IMPERSONAL = {"solution", "submission", "features", "main", "starter", "notebook", "untitled"}
_IMPERSONAL |= {"src", "code"}
_MAX_PARSED = 2 << 20  # characters, for one entry; a file past its share is compared as text


class Chooser:
    def __init__(self, task: Task) -> None:
        self._task = task.name.casefold()
        self._limits, self._starter = task.limits, task.starter

    @cached_property
    def _other_tasks(self) -> set[str]:
        return {other.name for other in builtin_tasks()} - {self._task}

    @cached_property
    def _untouched(self) -> set[bytes]:
        """The starter as a file, and as a notebook, of which only the needed part counts."""
        starter = read_submission(self._starter, self._limits)
        forms = (starter, replace(starter, code=listing.join([Cell("cell 1", starter.code)])))
        return {_essence(form) for form in forms if not form.problem}

    def is_impersonal(self, stem: str) -> bool:
        """Whether any student might have given a file or folder this name."""
        names = {*_IMPERSONAL, self._task, *self._other_tasks, ""}
        return _DISCARDED.sub("", stem.casefold()).strip(" _-.") in names

    def choose(self, name: str, findings: Findings) -> tuple[Submission, str]:
        """The submission, and a note that names it if there was a choice."""
        if len(findings.code) == 1 and not findings.obstacles:
            return findings.code[0].submission, ""
        candidates = [code for code in findings.code if code.is_candidate]
        candidates = _prefer(candidates, lambda code: self._other_tasks.isdisjoint(code.places))
        share = _MAX_PARSED // max(1, len(candidates))
        essences = {code: _essence(code.submission, share) for code in candidates}
        edited = [code for code in candidates if essences[code] not in self._untouched]
        if not findings.is_complete and not any(map(self._is_named_for_it, edited)):
            return findings.obstacles[-1].submission, ""  # the limit that ended the search
        if not edited and findings.obstacles:  # the work may be in what could not be read
            return findings.obstacles[0].submission, ""
        if not (pool := edited or candidates or findings.code):
            return Submission(name, problem=_nothing_in(name, findings)), ""
        best = self._most_plain(pool)
        if not candidates and len(best) > 1:
            problem = f"none of {_paths(pool)} defines `features`. Add `def features(X):`."
            return Submission(name, problem=problem), ""
        if len({essences.get(code) for code in best}) > 1:
            problem = (
                f"it is ambiguous which file is the submission: {_paths(best)} differ. Keep one "
                "of them. If this is a whole class, give its own path to `rank`."
            )
            return Submission(name, problem=problem), ""
        chosen = min(best, key=lambda code: not code.submission.filename.endswith(".py"))
        untouched = [code for code in candidates if code not in edited]
        return chosen.submission, _note(chosen, findings, untouched)

    def _most_plain(self, pool: list[Code]) -> list[Code]:
        pool = _prefer(pool, lambda code: not any(map(_DISCARDED.search, code.places)))
        pool = _prefer(pool, lambda code: self._task in code.places[:-1])
        named = list(filter(self._is_named_for_it, pool))
        # Depth decides only between files that are named as a solution.
        depth = min((len(code.places) for code in named), default=0)
        return [code for code in named if len(code.places) == depth] or pool

    def _is_named_for_it(self, code: Code) -> bool:
        words = ("solution", "submission", "final", "notebook", self._task)
        return any(word in stem for stem in code.places[-1:] for word in words)


def _prefer(pool: list[Code], is_better: Callable[[Code], bool]) -> list[Code]:
    return list(filter(is_better, pool)) or pool


def _essence(submission: Submission, longest: int = _MAX_PARSED) -> bytes:
    """Equal for files that differ only in comments, layout, imports or being a notebook."""
    text = submission.problem + submission.code
    if not submission.problem and len(text) <= longest and (statements := _statements(submission)):
        with contextlib.suppress(RecursionError, ValueError):
            text = "\n".join(ast.dump(statement) for statement in statements if _acts(statement))
    return hashlib.sha256(text.encode(errors="replace")).digest()


def _statements(submission: Submission) -> list[ast.stmt]:
    """Nothing if the features cannot be read."""
    if not submission.is_notebook:
        return tree.body if (tree := parse(submission.code)) else []
    cells = listing.split(submission.code)[0]
    if all(parse(cell.source) for cell in cells if "def features" in cell.source):
        return needed_statements(submission.code, submission.entry)
    return []


def _acts(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant()) | ast.AnnAssign(value=None) | ast.Import() | ast.ImportFrom():
            return False
    return True


def _paths(codes: Sequence[Code]) -> str:
    return listed([code.submission.filename for code in codes])


def _nothing_in(name: str, findings: Findings) -> str:
    if findings.documents == [name]:
        return "this is a document or a shortcut. Only a .py file or a notebook can be judged."
    if files := [*findings.documents, *findings.others]:
        return f"it holds no .py file and no notebook, only {listed(files)}."
    return "it is empty."


def _note(chosen: Code, findings: Findings, untouched: list[Code]) -> str:
    remarks = dict.fromkeys(untouched, " (the untouched starter)")
    passed_over = [
        code.submission.filename + remarks.get(code, "")
        for code in findings.code
        if code is not chosen
    ]
    passed_over += [f"{code.submission.filename} (not read)" for code in findings.obstacles]
    return f"Judged {chosen.submission.filename}, not {listed(passed_over)}."

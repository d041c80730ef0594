"""Which of a student's files is the submission. No score and no file date has a say."""

import ast
import hashlib
import re
from collections.abc import Callable, Sequence

from featdojo.evaluator.matrix import listed
from featdojo.evaluator.submission import Submission, read_submission
from featdojo.leaderboard.entries.search import Code, Findings
from featdojo.leaderboard.flags.syntax import parse
from featdojo.tasks import Task, builtin_tasks

_DISCARDED = re.compile(r"(?<![a-z])(old|backups?|bak|drafts?)(?![a-z])")
_IMPERSONAL = {"solution", "submission", "features", "main", "starter", "notebook", "untitled"}
_IMPERSONAL |= {"src", "code"}


class Chooser:
    def __init__(self, task: Task) -> None:
        self._task = task.name.casefold()
        self._other_tasks = {other.name for other in builtin_tasks()} - {self._task}
        self._starter = _essence(read_submission(task.starter, task.limits))

    def is_impersonal(self, stem: str) -> bool:
        """Whether any student might have given a file or folder this name."""
        return stem.casefold() in {*_IMPERSONAL, self._task, *self._other_tasks}

    def choose(self, name: str, findings: Findings) -> tuple[Submission, str]:
        """The submission, and a note that names it if there was a choice."""
        if len(findings.code) == 1 and not findings.obstacles:
            return findings.code[0].submission, ""
        candidates = [code for code in findings.code if code.is_candidate]
        candidates = _prefer(candidates, lambda code: self._other_tasks.isdisjoint(code.places))
        essences = {code: _essence(code.submission) for code in candidates}
        edited = [code for code in candidates if essences[code] != self._starter]
        if not edited and findings.obstacles:  # the work may be in what could not be read
            return findings.obstacles[0], ""
        if not (pool := edited or candidates or findings.code):
            return Submission(name, problem=_nothing_in(findings)), ""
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
        named = [code for code in pool if code.places and self._is_named_for_it(code.places[-1])]
        # Depth decides only between files that are named as a solution.
        depth = min((len(code.places) for code in named), default=0)
        return [code for code in named if len(code.places) == depth] or pool

    def _is_named_for_it(self, stem: str) -> bool:
        return any(word in stem for word in ("solution", "submission", "final", self._task))


def _prefer(pool: list[Code], is_better: Callable[[Code], bool]) -> list[Code]:
    return list(filter(is_better, pool)) or pool


def _essence(submission: Submission) -> bytes:
    """Equal for files that differ only in comments, layout, imports or being a notebook."""
    text = submission.problem + submission.code
    if not submission.problem and (tree := parse(submission.code)):
        try:
            text = "\n".join(ast.dump(statement) for statement in tree.body if _acts(statement))
        except (RecursionError, ValueError):
            text = submission.code
    return hashlib.sha256(text.encode(errors="replace")).digest()


def _acts(statement: ast.stmt) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return not is_docstring and not isinstance(statement, ast.Import | ast.ImportFrom)


def _paths(codes: Sequence[Code]) -> str:
    return listed([code.submission.filename for code in codes])


def _nothing_in(findings: Findings) -> str:
    if not findings.others:
        return "it is empty."
    return f"it holds no .py file and no notebook, only {listed(findings.others)}."


def _note(chosen: Code, findings: Findings, untouched: list[Code]) -> str:
    remarks = dict.fromkeys(untouched, " (the untouched starter)")
    passed_over = [
        code.submission.filename + remarks.get(code, "")
        for code in findings.code
        if code is not chosen
    ]
    passed_over += [f"{obstacle.filename} (not read)" for obstacle in findings.obstacles]
    return f"Judged {chosen.submission.filename}, not {listed(passed_over)}."

"""A live function as a submission: its own source, and today's value of all that it uses.

Nothing is replayed from the session's history, so failed cells, cells that ran twice and loops
over a setting cannot make the judged function differ from the live one.

`program` names and orders the parts, `definitions` writes functions and classes from the text that
`sources` finds, and `values` writes everything else. `origins` asks the history what only it knows.
"""

from types import FrameType
from typing import Any

from featdojo.api import origins
from featdojo.api.inspection import is_users_function, unwrapped
from featdojo.api.program import Program
from featdojo.api.sources import Session
from featdojo.api.values import Unportable, is_users
from featdojo.errors import FeatdojoError
from featdojo.evaluator.notebook.wording import fit_form
from featdojo.evaluator.submission import Submission
from featdojo.tasks import Limits

OPTIONAL = ("fit", "augment")


def capture(features: Any, caller: FrameType, limits: Limits) -> Submission:
    if isinstance(features, type) or not (callable(features) or hasattr(features, "transform")):
        raise FeatdojoError(
            f"Expected a function, a transformer or a file, but got a {type(features).__name__}. "
            "Write `task.score(features)`, not `task.score(features(X))`, and `PCA(3)`, not `PCA`. "
            "If a variable has taken your function's name, run the cell with its `def` again."
        )
    session, inner = Session(caller), unwrapped(features)
    home = inner.__globals__ if is_users_function(inner) else session.globals
    beside = {**home, **caller.f_locals} if home is session.globals else home
    optional = {name: beside[name] for name in OPTIONAL if _is_for_the_judge(beside.get(name))}
    if "fit" in optional and origins.is_training_helper(session, optional["fit"]):
        del optional["fit"]
    program = Program(session, home, {})
    entry = problem = ""
    try:
        entry = program.write(features, optional)
        if program.repeated:  # now we know which nameless objects need a name
            program = Program(session, home, program.repeated)
            entry = program.write(features, optional)
    except Unportable as error:
        problem = program.complaint(error)
    except RecursionError:
        problem = "a value that the function uses contains itself."
    if home is session.globals:
        problem = _fault_in_history(session, features, program.variables) or problem
    submission = Submission.of_lines(session.name, program.lines, entry)
    if not problem and len(submission.code.encode()) > limits.code_kib << 10:
        problem = (
            f"the code and the values that it uses are larger than {limits.code_kib:,} KiB. "
            f"{fit_form('')}"
        )
    return Submission(session.name, problem=problem) if problem else submission


def _is_for_the_judge(value: Any) -> bool:
    return callable(value) and is_users(unwrapped(value))


def _fault_in_history(session: Session, features: Any, variables: list[str]) -> str:
    for name in OPTIONAL:
        is_taken = name in session.globals and not _is_for_the_judge(session.globals[name])
        if is_taken and origins.was_a_function(session, name):
            return (
                f"a variable has taken the name of your function `{name}`. Call the variable "
                f"something else, and run the cell with `def {name}` again."
            )
    entry = next((k for k, v in session.globals.items() if v is features and k[0] != "_"), None)
    return origins.use_of_data(session, entry, variables) if variables else ""

"""A small generated task that works as it stands, for a coach to turn into their own."""

from pathlib import Path

from featdojo.authoring import writing
from featdojo.authoring.request import Request
from featdojo.authoring.statement import statement

CLASSES = ["first", "second"]
STORY = "Two rectangular fields are for sale. You are told their sides. Which field is larger?"
DATA = (
    "`X` is a NumPy array with one row per pair of fields and four columns: the width and length "
    "of the\nfirst field, then those of the second. The label is 0 for `first` and 1 for `second`."
    "\n\nThe data is generated."
)
FILES = {
    "generator.py": "generator.py",
    "hints.md": "hints.md",
    "starter/solution.py": "starter.py",
    "solutions/step1_areas.py": "step1_areas.py",
    "solutions/reference.py": "reference.py",
    "solutions/editorial.md": "editorial.md",
}


def scaffold_task(folder: Path, request: Request) -> None:
    settings = {"difficulty": "easy", "classes": CLASSES, "seed": request.seed}
    toml, spec = writing.task_toml(folder, request, settings)
    texts = {path: writing.template(f"scaffold/{name}") for path, name in FILES.items()}
    texts |= {"task.toml": toml, "statement.md": statement(spec, STORY, DATA)}
    with writing.new_folder(folder) as draft:
        writing.write_texts(draft, texts)

"""A fit draw as the files of an ordinary task folder."""

from pathlib import Path

import jinja2
import tomli_w

from featdojo.authoring.writing import write_texts
from featdojo.forge import pictures
from featdojo.forge.code import SIZES, ladder_texts
from featdojo.forge.recipe import GRADES
from featdojo.forge.trial import Draw, settings


def write_task(folder: Path, draw: Draw) -> None:
    landmarks = {"baseline": round(draw.scores[0], 6), "reference": round(draw.scores[-1], 6)}
    texts = {
        "task.toml": tomli_w.dumps({**settings(draw.recipe), "landmarks": landmarks}),
        "generator.py": draw.generator,
        "statement.md": _prose("statement.md", draw),
        "hints.md": _prose("hints.md", draw),
        "starter/solution.py": draw.starter,
        "solutions/editorial.md": _prose("editorial.md", draw),
    }
    ladder = {f"solutions/{name}": text for name, text in ladder_texts(draw.steps).items()}
    write_texts(folder, texts | ladder)
    (folder / "picture.png").write_bytes(pictures.statement_picture(draw))
    (folder / "solutions" / "figure.png").write_bytes(pictures.editorial_picture(draw))


def _prose(name: str, draw: Draw) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("featdojo.forge"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    recipe = draw.recipe
    return templates.get_template(name).render(
        draw=draw,
        recipe=recipe,
        say=recipe.say,
        sample=recipe.story.words["sample"],
        grade=GRADES[recipe.difficulty],
        sizes=SIZES,
        files=list(ladder_texts(draw.steps)),
    )

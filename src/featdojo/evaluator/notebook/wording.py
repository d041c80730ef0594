"""What to tell a student whose function needs something that stays behind."""

import re

FIT_FORM = """\
The judge runs your functions without your files and your data. Learn from the data in `fit`, \
which the judge calls first, with the training samples:

    def fit(X):
        global {name}
        {name} = ...  # as before, but from X

Plain numbers, such as a length, can also be typed in."""

UNFITTED = "Hand in a transformer unfitted, as in `features = PCA(8)`: the judge fits it."
RUN_ALL = "Then choose Restart and Run All, and save."
OWN_ARGUMENT = """\
If you meant the samples that your function is given, write its parameter in place of `{name}`."""
REUSED = """\
This statement sets `{name}` too. Give its variable another name, or set `{name}` again below it."""
WHOLE = "A block comes along whole or not at all. If `{name}` needs no data, set it outside."

_SAMPLES = re.compile(r"(x|df|data)(_?(train|val|valid|test))?|train(_\w+)?", re.IGNORECASE)


def fit_form(name: str) -> str:
    if _SAMPLES.fullmatch(name):
        return f"{OWN_ARGUMENT.format(name=name)} {fit_form('')}"
    return FIT_FORM.format(name=name if name.isidentifier() else "learned")

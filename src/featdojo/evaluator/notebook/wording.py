"""What to tell a student whose function needs something that stays behind."""

FIT_FORM = """\
The judge runs your functions without your files and your data. Learn from the data in `fit`, \
which the judge calls first, with the training samples:

    def fit(X):
        global {name}
        {name} = ...  # as before, but from X

Plain numbers, such as a length, can also be typed in."""

UNFITTED = "Hand in a transformer unfitted, as in `features = PCA(8)`: the judge fits it."
RUN_ALL = "Then choose Restart and Run All, and save."


def fit_form(name: str) -> str:
    return FIT_FORM.format(name=name if name.isidentifier() else "learned")

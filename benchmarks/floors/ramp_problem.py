"""A RAMP kit's `problem.py` for a task with the two default trees.

One fold divides train from validation, and both trees share one feature matrix. RAMP reads the
data three times per submission, so the files are mapped and the fold is slices: nothing is copied.
"""

import os
from pathlib import Path

import numpy as np
import rampwf
from rampwf.utils.importing import import_module_from_source
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

DEPTHS = (4, 20)


class Trees:
    """Like RAMP's own workflows, it predicts from raw inputs, the training rows among them."""

    element_names = ("features",)

    def train_submission(self, module_path, X, y, train_is):
        source = os.path.join(module_path, "features.py")
        features = import_module_from_source(source, "features", sanitize=True).features
        matrix = features(X[train_is])
        trees = [DecisionTreeClassifier(max_depth=depth, random_state=2024) for depth in DEPTHS]
        return features, matrix, [tree.fit(matrix, y[train_is, 0]) for tree in trees]

    def test_submission(self, model, X, fold):
        matrix = self.extract(model, X, fold)
        return np.column_stack([tree.predict(matrix) for tree in model[-1]])

    def extract(self, model, X, fold):
        return model[0](X)


class TunedTrees(Trees):
    """It keeps the training rows' features, and so extracts no more than featdojo does."""

    def extract(self, model, X, fold):
        features, train, _ = model
        return np.vstack([train, features(X[fold[1]])]) if fold else features(X)


class MeanAUC(rampwf.score_types.BaseScoreType):
    name, precision, is_lower_the_better, minimum, maximum = "auc", 6, False, 0.0, 1.0

    def __call__(self, y_true, y_pred):
        return np.mean([roc_auc_score(y_true[:, 0], column) for column in y_pred.T])


problem_title = "featdojo"
Predictions = rampwf.prediction_types.make_regression([f"depth{depth}" for depth in DEPTHS])
workflow = TunedTrees() if os.environ["RAMP_WORKFLOW"] == "tuned" else Trees()
score_types = [MeanAUC()]


def get_cv(X, y):
    train_rows = int(np.load(Path(__file__).with_name("data") / "train_rows.npy"))
    return [(slice(train_rows), slice(train_rows, None))]


def _read(path, split):
    X, y = (np.load(Path(path, "data", f"{part}_{split}.npy"), mmap_mode="r") for part in "Xy")
    return np.asarray(X), np.column_stack([y] * len(DEPTHS))


def get_train_data(path="."):
    return _read(path, "train")


def get_test_data(path="."):
    return _read(path, "test")

"""One column, cut into wide bands: the tree cannot tell the patients of a band apart."""

import pandas as pd


def features(X: pd.DataFrame) -> dict[str, pd.Series]:
    return {"bmi band": X["bmi"].clip(20, 35) // 5 * 5}

"""A flight that leaves late tends to land late, so subtract the planned time from the real one."""

import pandas as pd


def features(X: pd.DataFrame) -> pd.DataFrame:
    numbers = X.select_dtypes("number")
    return numbers.assign(rough_delay=X["dep_time"] - X["sched_dep_time"])

"""Do clock arithmetic properly: an hour has 60 minutes, and the day starts again at midnight."""

import pandas as pd


def features(X: pd.DataFrame) -> dict[str, pd.Series]:
    planned_hour, planned_minute = divmod(X["sched_dep_time"], 100)
    hour, minute = divmod(X["dep_time"], 100)
    delay = 60 * (hour - planned_hour) + (minute - planned_minute)
    # No plane leaves two hours early: such a flight really left after midnight.
    return {"minutes late leaving": delay.mask(delay < -120, delay + 24 * 60)}

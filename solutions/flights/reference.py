"""Add the minutes lost in the air, measured against what is usual on the same route."""

import pandas as pd

DAY = 24 * 60
usual_spare: pd.Series


def minutes_between(start: pd.Series, end: pd.Series) -> pd.Series:
    """From one HHMM time to another that is at most two hours earlier, maybe past midnight."""
    minutes = 60 * (end // 100 - start // 100) + (end % 100 - start % 100)
    return (minutes + 120) % DAY - 120


def spare_minutes(X: pd.DataFrame) -> pd.Series:
    """The timetable's time less the time in the air. Taxiing and time zones are still in it."""
    return minutes_between(X["sched_dep_time"], X["sched_arr_time"]) - X["air_time"]


def route(X: pd.DataFrame) -> pd.Series:
    return X["origin"] + "-" + X["dest"]


def fit(X: pd.DataFrame) -> None:
    global usual_spare
    usual_spare = spare_minutes(X).groupby(route(X)).median()


def features(X: pd.DataFrame) -> dict[str, pd.Series]:
    at_the_gate = minutes_between(X["sched_dep_time"], X["dep_time"])
    # On a route that training never saw, assume that the flight was an ordinary one.
    usual = route(X).map(usual_spare).fillna(spare_minutes(X))
    in_the_air = usual - spare_minutes(X)
    # A flight that never arrived keeps its NaN, which tells the tree just that.
    return {"minutes lost": at_the_gate + in_the_air}

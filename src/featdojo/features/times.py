"""Clock and calendar parts. A raw timestamp only lets a tree ask "before or after?"."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

import numpy as np

from featdojo.features._inputs import Array, Choice, Data, number_columns, pick, quietly
from featdojo.features.columns import Columns, named

_DAY = 24 * 60
_EPOCH = date(1970, 1, 1).toordinal()
_BLANKS = {"", "None", "nan", "NaT", "<NA>"}
_NO_TIME = datetime(1970, 1, 1)  # stands in for a blank, and is known by its identity

_AS_LAYOUT = bytes.maketrans(b"123456789T", b"000000000 ")
_PLAIN_LAYOUTS = (b"0000-00-00\n", b"0000-00-00 00:00\n", b"0000-00-00 00:00:00\n")


def clock(X: Data, columns: Choice = None) -> Columns:
    """The hour, minute and minute of the day of timestamps, or of times such as "9:05".

    Helps a tree with what happens every day, such as a rush hour. Times are read as the local
    clock shows them, whatever their time zone. A missing time gives NaN.

    >>> from featdojo.features import clock
    >>> clock({"start": ["2024-03-01 08:30", "2025-11-20 08:45"]})
    hour(start)           [8. 8.]
    minute(start)         [30. 45.]
    minute_of_day(start)  [510. 525.]
    """
    return _parts(X, columns, _clock_parts, dated=False)


def calendar(X: Data, columns: Choice = None) -> Columns:
    """The year, month, day, weekday (Monday is 0) and day of the year of dates or timestamps.

    Helps a tree with weekends and seasons: they come round again, while the dates that it was
    trained on never do. Text must be written year first. A missing date gives NaN.

    >>> from featdojo.features import calendar
    >>> calendar({"sold": ["2024-02-03", "2025-12-28"]})
    year(sold)         [2024. 2025.]
    month(sold)        [ 2. 12.]
    day(sold)          [ 3. 28.]
    weekday(sold)      [5. 6.]
    day_of_year(sold)  [ 34. 362.]
    """
    return _parts(X, columns, _calendar_parts, dated=True)


@quietly
def hhmm_minutes(X: Data, columns: Choice = None) -> Columns:
    """Minutes since midnight, from times written as numbers: 1430 is 14:30, so 870.

    Helps a tree once you subtract two times: from 959 to 1001 is 2 minutes, not 42. A number
    that is no time from 0 to 2400, such as 1275 or -1, gives NaN.

    >>> from featdojo.features import differences, hhmm_minutes
    >>> differences(hhmm_minutes({"end": [1001, 1432], "start": [959, 1430]}))
    minutes(end) - minutes(start)  [2. 2.]
    """
    names, values = number_columns(X, columns)
    return named([f"minutes({name})" for name in names], [_from_hhmm(v) for v in values])


def _from_hhmm(hhmm: Array) -> Array:
    hours = np.floor(hhmm / 100)
    minutes: Array = hhmm - 40 * hours
    minutes[(hhmm - 100 * hours >= 60) | (hhmm < 0) | (hhmm > 2400)] = np.nan
    return minutes


def _clock_parts(minutes: Array) -> dict[str, Array]:
    of_day = minutes - minutes // _DAY * _DAY  # NumPy's % is several times slower than its //
    hour = of_day // 60
    return {"hour": hour, "minute": of_day - 60 * hour, "minute_of_day": of_day}


def _calendar_parts(days: Array) -> dict[str, Array]:
    months = days.view("M8[D]").astype("M8[M]").view(np.int64)
    years = months // 12
    return {
        "year": years + 1970,
        "month": months - 12 * years + 1,
        "day": days - months.view("M8[M]").astype("M8[D]").view(np.int64) + 1,
        "weekday": (days + 3) % 7,  # 1 January 1970 was a Thursday.
        "day_of_year": days - years.view("M8[Y]").astype("M8[D]").view(np.int64) + 1,
    }


def _parts(
    X: Data, choice: Choice, split: Callable[[Array], dict[str, Array]], *, dated: bool
) -> Columns:
    names, results = [], []
    for name, column in zip(*pick(X, choice), strict=True):
        ticks, missing = _ticks(column, name, dated)
        for part, values in split(ticks).items():
            names.append(f"{part}({name})")
            results.append(values.astype(np.float64))
            results[-1][missing] = np.nan
    return named(names, results)


def _ticks(column: Any, name: str, dated: bool) -> tuple[Array, Array]:
    """Days since 1970 if `dated`, else minutes since a midnight; and the rows that are missing."""
    if getattr(getattr(column, "dtype", None), "tz", None) is not None:
        column = getattr(column, "dt", column).tz_localize(None)
    values = _parsed_if_plain(np.asarray(column))
    if values.dtype.kind == "M":
        ticks = values.astype("M8[D]" if dated else "M8[m]").view(np.int64)
        return ticks, np.flatnonzero(np.isnat(values))
    # Each text is read by itself: guessing a format from the column would let one sample change
    # how another is understood.
    entries = values.tolist()
    try:
        return _count(map(datetime.fromisoformat, entries), dated), np.empty(0, np.intp)
    except (TypeError, ValueError):
        moments = [_moment(entry, name, dated) for entry in entries]
        return _count(moments, dated), np.flatnonzero([moment is _NO_TIME for moment in moments])


def _parsed_if_plain(values: Array) -> Array:
    """NumPy reads text twice as fast as `datetime`, but shifts offsets and takes words as dates.

    So it gets only columns that hold one plain layout throughout. Others come back as they are.
    """
    if values.dtype.kind in "OU" and len(values):
        with suppress(TypeError, ValueError):
            entries = values.astype(object, copy=False)
            text = ("\n".join(entries.tolist()) + "\n").encode()
            layout = text[: text.index(b"\n") + 1].translate(_AS_LAYOUT)
            if layout in _PLAIN_LAYOUTS and text.translate(_AS_LAYOUT) == layout * len(values):
                return entries.astype("M8[s]")
    return values


def _count(moments: Iterable[datetime], dated: bool) -> Array:
    if dated:
        return np.fromiter(map(datetime.toordinal, moments), np.int64) - _EPOCH
    return np.fromiter([60 * moment.hour + moment.minute for moment in moments], np.int64)


def _moment(entry: object, name: str, dated: bool) -> datetime:
    text = str(entry).strip()
    if text in _BLANKS:
        return _NO_TIME
    if not dated and ":" in text[1:3]:
        text = f"1970-01-01 {'0' * (text[1] == ':')}{text}"
    if isinstance(entry, (str, date, time, np.datetime64)):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    raise ValueError(_unreadable(entry, name, dated))


def _unreadable(entry: object, name: str, dated: bool) -> str:
    wanted = "a date like 2024-12-31" if dated else "a time like 14:30 or 2024-12-31 14:30"
    remedy = (
        'For times like 1430 use hhmm_minutes(); for Unix time, pd.to_datetime(column, unit="s").'
        if isinstance(entry, (int, float, np.number))
        else 'Convert other spellings first, as in pd.to_datetime(column, format="%d/%m/%Y").'
    )
    return (
        f'Column "{name}" holds {entry!r:.60}, which is not {wanted}. '
        f"If it is the wrong column, choose another with columns=[...]. {remedy}"
    )

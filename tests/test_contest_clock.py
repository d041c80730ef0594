"""Durations and moments, as coaches type them."""

from datetime import UTC, datetime, timedelta

import pytest

from featdojo.contest import clock
from featdojo.errors import FeatdojoError


@pytest.mark.parametrize("text", ["90m", "1H 30 min", "1,5h", " 1.5  hours ", "5400s"])
def test_spellings_of_a_duration(text):
    assert clock.parse_duration(text) == timedelta(minutes=90)


@pytest.mark.parametrize("text", ["3", "-3h", "1h30", "3:00", "3 weeks", " " * 100_000])
def test_what_is_no_duration(text):
    with pytest.raises(FeatdojoError, match="like 3h"):
        clock.parse_duration(text)


@pytest.mark.parametrize(
    ("text", "zone"),
    [
        ("2027-07-01 09:00", "Europe/Sofia"),
        ("2027-07-01 9:00", "europe/sofia"),
        ("2027-07-01 2:00", "America/New York"),
        ("2027-07-01t06:00z", None),
        ("2027-07-01  6:00 UTC", None),
        ("2027-07-01 9:00 +03:00", "UTC"),
    ],
)
def test_spellings_of_a_moment(text, zone):
    assert clock.parse_moment(text, zone) == datetime(2027, 7, 1, 6, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "zone", "words"),
    [
        ("2027-07-01 09:00", None, "no time zone"),
        ("01/07/2027 09:00", None, "year first"),
        ("2027-07-01+03:00", "UTC", "year first"),  # not three in the morning
        ("0027-07-01 09:00Z", None, "the year"),
        ("2027-07-01 09:00+01:00:30", None, "the offset"),
        ("2027-10-31 03:30", "Europe/Sofia", "clocks"),
        ("2027-07-01 09:00", "Europe/Sofya", 'Did you mean "Europe/Sofia"'),
    ],
)
def test_an_unclear_moment_is_refused(text, zone, words):
    with pytest.raises(FeatdojoError, match=words):
        clock.parse_moment(text, zone)

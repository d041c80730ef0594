"""Whatever is typed or sent gets an answer or a refusal in words."""

import contextlib
import json
import re
from unittest import mock
from urllib.parse import quote, urlencode, urlsplit

import pytest
from contest_support import Mock, tilted
from hypothesis import given
from hypothesis import strategies as st

from featdojo.contest import clock
from featdojo.contest.settings import Settings, parse_settings
from featdojo.errors import FeatdojoError
from featdojo.remote import Server
from featdojo.web.app import create_app
from featdojo.web.site import Site


def pieces(*words):
    return st.lists(st.sampled_from(words) | st.text(max_size=2), max_size=7).map("".join)


offsets = st.sampled_from(["", "Z", " UTC", "+23:59", "-23:59", "+01:00:30", " +0100", "+25:00"])
moments = st.builds("{}{}".format, st.datetimes(), offsets)
json_values = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["id", "entries"]), inner),
)


@given(pieces("1", "999999999", ",5", ".001", "h", "d", " ", "min", "s", "٣", "²"))
def test_a_duration_reads_back_as_it_is_shown(text):
    with contextlib.suppress(FeatdojoError):
        seconds = clock.parse_duration(text).total_seconds()
        assert clock.parse_duration(clock.shown_duration(seconds)).total_seconds() == round(seconds)


@given(
    moments | pieces("2027-03-06", "2027-W10", " ", "T", "9:00", "24:00", "+01", "UTC"),
    st.none() | st.timezone_keys() | st.text(max_size=3),
)
def test_a_moment_survives_contest_toml(text, zone):
    try:
        start = clock.parse_moment(text, zone)
        made = Settings(title="", tasks=("a",), start=start, end=start + clock.LONGEST)
    except FeatdojoError:
        return
    assert parse_settings(made.as_toml()) == made


@given(
    st.dictionaries(
        st.sampled_from([*Settings.__struct_fields__, "titel", "end.x"]),
        moments | json_values.map(json.dumps) | pieces("[", "{", "9" * 5000, "inf", "09:00:00"),
        max_size=2,
    )
)
def test_an_edited_contest_toml(edits):
    table = {"format": 1, "title": '"a"', "tasks": '["a"]'}
    table |= {"start": "2027-03-06 09:00:00Z", "end": "2027-03-06 12:00:00Z", **edits}
    text = "\n".join(f"{key} = {value}" for key, value in table.items())
    with contextlib.suppress(FeatdojoError):
        settings = parse_settings(text)
        assert all(settings.shown(m.timestamp()) for m in (settings.start, settings.end))


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    round_ = Mock.copied_to(tmp_path_factory.mktemp("fuzz") / "mock")
    code = round_.join("ana")["ana"]
    with round_.open() as contest:
        client = create_app(Site(contest.classroom)).test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {code}"
        yield client


@given(
    route=st.sampled_from(
        ["POST tasks/{}/submit", "GET tasks/{}/workspace.zip", "GET submissions/{}"]
        + ["POST start?round={}", "POST questions?round={}", "GET contest?round={}"]
        + [f"{method} submissions/{{}}/pick" for method in ("POST", "DELETE")]
    ),
    part=st.sampled_from(["diagonal", "1"]) | pieces("rings", "-", "9" * 5000, "..", "\0", "٣"),
    filename=st.builds("{}{}".format, pieces("C:\\", "/"), st.sampled_from([".py", ".ipynb", ""])),
    entry=st.just("") | st.text(max_size=3),
    body=st.binary() | st.text().map(tilted).map(str.encode),
)
def test_the_json_routes(api, route, part, filename, entry, body):
    method, path = route.format(quote(part, safe="")).split()
    query = urlencode({"filename": filename, "entry": entry})
    url = f"/api/{path}{'&' if '?' in path else '?'}{query}"
    with api.open(url, method=method, data=body) as reply:
        assert reply.status_code < 500
        assert reply.status_code < 400 or reply.json["error"]


@given(st.binary() | json_values.map(json.dumps).map(str.encode))
def test_the_clients_reading_of_a_strangers_reply(content):
    line = Server("127.0.0.1", "code")
    with (
        mock.patch.object(line, "_call", return_value=content),
        pytest.raises(FeatdojoError, match="not a featdojo contest"),
    ):
        line.submit("a", "a.py", b"")


@given(pieces("http://", "https://", "a.b", ":", "80", "[::1]", "[", "@", "/", " ", "%", "ü", ".."))
def test_an_address_is_refused_or_reduced_to_host_and_port(text):
    with contextlib.suppress(FeatdojoError):
        address = Server(text, "code").address
        assert re.fullmatch(r"https?://[^\s/@]+", address) and urlsplit(address).hostname

"""Whatever a child sends, its run ends in a verdict that is the submission's own."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_judge, submission

from featdojo.evaluator.result import Result
from featdojo.text import printable

# It takes over its own end of the line, and spoils one of the replies.
MEDDLER = """
    import json, sys
    frame = sys._getframe()
    while "replies" not in frame.f_locals:
        frame = frame.f_back
    wire, sent = frame.f_globals["wire"], []
    write_all = wire.write_all

    def send_reply(pipe, reply):
        sent.append(reply)
        spoil = len(sent) == {turn}
        body = json.dumps(reply | {fields!r} if spoil else reply).encode()
        if spoil:
            body = body[:{at}] + {insert!r} + body[{at}:]
        write_all(pipe, wire.LENGTH.pack(len(body)) + body)

    def send_values(pipe, values):
        spoil = len(sent) >= {turn} and {pattern!r}
        write_all(pipe, (spoil * len(values))[: len(values)] if spoil else values)

    wire.send_reply, wire.write_all = send_reply, send_values
    features = lambda X: dict(a=X[:, 0], b=X[:, 1])
    augment = lambda X: [X]
    """

numbers = st.sampled_from([0, 1, 2, 32, 64, 65, 1000, 4000, 2**53, 2**64, -1]) | st.integers()
words = st.text(st.characters(), max_size=5) | st.sampled_from(["a", "b", "\x1b[2J", "x" * 5000])
anything = st.recursive(st.none() | numbers | words, lambda inner: st.lists(inner, max_size=3))
FIELDS = {
    "verdict": st.sampled_from(["ok", "invalid", "error", "memory_limit", "judge_error"]),
    "reason": words,
    "frames": st.lists(st.tuples(numbers, words), max_size=3),
    "flag": st.booleans(),
    "count": numbers,
    "shape": st.tuples(numbers, numbers),
    "names": st.none() | st.lists(words, min_size=2, max_size=2),
    "dtype": st.sampled_from(["int8", "int64", "uint64", "float16", "float32", "object"]),
    "order": st.sampled_from("CFK"),
}
field = st.sampled_from(list(FIELDS)).flatmap(
    lambda name: st.tuples(st.just(name), st.one_of(FIELDS[name], FIELDS[name], anything))
)


@pytest.fixture(scope="module")
def judge(sandbox):
    return make_judge(sandbox, on_test=True, limits={"seconds": 0.2})


def test_the_meddler_scores_when_it_spoils_nothing(sandbox):
    idle = MEDDLER.format(turn=3, fields={}, at=0, insert=b"", pattern=b"")
    rude = MEDDLER.format(turn=3, fields={"verdict": "invalid"}, at=0, insert=b"", pattern=b"")
    verdicts = [make_judge(sandbox).evaluate(submission(code)).verdict for code in (idle, rude)]
    assert verdicts == ["ok", "invalid"]


@given(
    turn=st.integers(1, 10),
    fields=st.lists(field, max_size=2).map(dict),
    at=st.integers(0, 60),
    insert=st.sampled_from([b""] * 9 + [b"[" * 9000, b"\xff", b'"', b"9" * 5000, b"\0"]),
    pattern=st.just(b"") | st.binary(min_size=1, max_size=24),
)
def test_a_spoilt_reply_ends_in_a_verdict(judge, **spoilage):
    result = judge.evaluate(submission(MEDDLER.format(**spoilage)), afresh=True)

    assert result.verdict != "judge_error", result.sealed.message or result.message
    assert (0 <= result.score <= 1) if result.ok else result.score is None
    assert result.message == printable(result.message)
    assert json.dumps(result.to_json(for_coach=True), allow_nan=False)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(result), type=Result) == result

"""The contestant's client, against whatever else may answer at an address."""

import contextlib
import http.server
import json
import threading
import time

import pytest

from featdojo import remote
from featdojo.errors import FeatdojoError
from featdojo.remote import Server

RECEIPT = json.dumps(dict.fromkeys(remote.SUBMISSION, 1)).encode()


@contextlib.contextmanager
def answering(*replies, pause=0):
    """A server that gives these replies in turn, each a status, headers and a body."""
    waiting = list(replies)

    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self):
            for left in range(int(self.headers["Content-Length"]), 0, -(1 << 20)):
                if not self.rfile.read(min(left, 1 << 20)):
                    return  # the client gave up, and will try again
                time.sleep(pause)
            status, headers, body = waiting.pop(0)
            self.send_response_only(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = answer

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Server(f"127.0.0.1:{server.server_port}", "code")
        finally:
            server.shutdown()
    assert not waiting


@pytest.mark.parametrize(
    "reply",
    [
        (200, {}, b"<html>Sign in to the school's network</html>"),
        (200, {}, b'{"status": "ok"}'),
        (200, {}, b"[" * 100_000),
        (404, {"Content-Type": "application/json"}, b'{"detail": "Not Found"}'),
        (302, {"Location": "http://["}, b""),
    ],
    ids=["page", "other JSON", "nested", "other refusal", "bad redirect"],
)
def test_another_service_is_told_from_a_contest(reply, tmp_path):
    with answering(reply, reply) as line:
        for call in (lambda: line.submit("a", "a.py", b""), lambda: line.download("a", tmp_path)):
            with pytest.raises(FeatdojoError, match="not a featdojo contest"):
                call()
    assert not list(tmp_path.iterdir())


def test_a_redirect_is_named_and_not_followed():
    moved = (301, {"Location": "/elsewhere"}, b"")
    with answering(moved) as line, pytest.raises(FeatdojoError, match="points to /elsewhere"):
        line.upload("a", "a.py", b"code")


@pytest.mark.parametrize(
    "trouble", [(502, {}, b"Bad Gateway"), (409, {"Content-Length": "99"}, b'{"err')]
)
def test_a_proxys_error_or_a_cut_reply_is_waited_out(trouble):
    with answering(trouble, (200, {}, RECEIPT)) as line:
        assert line.upload("a", "a.py", b"code")["id"] == 1


def test_a_slow_upload_may_take_longer_than_the_timeout(monkeypatch):
    monkeypatch.setattr(remote, "TIMEOUT_SECONDS", 1)
    with answering((200, {}, RECEIPT), pause=0.025) as line:
        assert line.upload("a", "a.ipynb", bytes(64 << 20))["id"] == 1

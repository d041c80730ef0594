"""Running the site and the judge in one process."""

import contextlib
import io
import json
import logging
import socket
import sys
import time
from collections.abc import Callable
from typing import Any

import psutil
import waitress
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ThreadedTaskDispatcher
from waitress.utilities import RequestEntityTooLarge

from featdojo.contest.folder import Classroom
from featdojo.contest.judging import Workers
from featdojo.contest.locks import judging_lock
from featdojo.contest.statements import take_up_corrections
from featdojo.errors import FeatdojoError
from featdojo.evaluator.runner import Runner
from featdojo.web.access import RECEIVED_HEADER
from featdojo.web.app import FORM_BYTES, create_app, too_large, upload_limit
from featdojo.web.site import Site
from featdojo.web.upkeep import upkeep

CONNECTIONS = 2000 if sys.platform != "win32" else 500  # Windows selects on 512 at the most
MAX_BODY_BYTES = 1 << 28  # up to this, one that is too large is read, so that its sender hears why


class _Discarded(io.BytesIO):
    """In place of the buffer for a body that the app will refuse by its stated length."""

    def append(self, data: bytes) -> None:
        pass

    def getfile(self) -> io.BytesIO:
        return self


class _TooLarge(RequestEntityTooLarge):  # type: ignore[misc]
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        body = json.dumps({"error": self.body}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


def _channel_class(classroom: Classroom) -> Any:
    class Parser(HTTPRequestParser):  # type: ignore[misc]
        """Notes when the last byte came in, so that a wait for a thread cannot make it late."""

        error: Any

        def received(self, data: bytes) -> int:
            consumed: int = super().received(data)
            if self.completed:
                self.headers[RECEIVED_HEADER.upper().replace("-", "_")] = repr(time.time())
            if isinstance(self.error, RequestEntityTooLarge):
                self.error = _TooLarge(too_large(classroom))
            elif self.content_length > FORM_BYTES and self.content_length > upload_limit(classroom):
                self.body_rcv.buf = _Discarded()
            return consumed

    return type("Channel", (HTTPChannel,), {"parser_class": Parser})


def _give_large_bodies_a_thread(server: Any, classroom: Classroom) -> None:
    """They then wait for each other, and no page or small upload waits for them."""
    usual, slow = server.task_dispatcher, ThreadedTaskDispatcher()
    slow.set_thread_count(1)

    def add_task(channel: Any) -> None:
        is_large = channel.requests[0].body_bytes_received > FORM_BYTES
        (slow if is_large else usual).add_task(channel)

    server.add_task = add_task
    classroom.arriving = lambda: len(slow.queue) + slow.active_count


def serve(
    classroom: Classroom,
    runner: Runner,
    host: str,
    port: int,
    jobs: int | None,
    ready: Callable[[list[str]], None],
) -> None:
    """Runs until Ctrl-C. `ready` gets the addresses once they answer."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sys.setswitchinterval(0.001)  # else a page waits 5 ms for the judge after each of its queries
    with judging_lock(classroom.folder) as locked:
        if not locked:
            raise FeatdojoError(f"{classroom.folder} is being served or judged by another process.")
        for news in take_up_corrections(classroom):
            logging.getLogger(__name__).warning(news)
        with _listen(host, port) as listener, Workers(classroom, runner, jobs) as workers:
            site = Site(classroom, workers, _addresses(host, listener))
            server = waitress.create_server(
                create_app(site),
                sockets=[listener],
                threads=8,
                connection_limit=_connection_limit(),
                asyncore_use_poll=True,
                channel_timeout=30,
                cleanup_interval=5,
                max_request_body_size=max(MAX_BODY_BYTES, 2 * upload_limit(classroom)),
                max_request_header_size=1 << 16,
                recv_bytes=1 << 18,  # each read waits its turn with the judge's threads
                # A TLS proxy on this machine may say that the pages' address starts with https.
                trusted_proxy="127.0.0.1",
                trusted_proxy_headers={"x-forwarded-proto"},
                ident="featdojo",
            )
            server.channel_class = _channel_class(classroom)
            _give_large_bodies_a_thread(server, classroom)
            with upkeep(site):
                ready(list(site.addresses))
                server.run()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    both = host == "::" and socket.has_dualstack_ipv6()  # else IPv4 would be shut out
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=both)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        cause = getattr(error, "strerror", error)
        raise FeatdojoError(
            f"Cannot listen on {host}, port {port}: {cause}. Try another --port or --host."
        ) from error


def _connection_limit() -> int:
    """Sockets must not use up the descriptors that the judge and the database need."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 4 * CONNECTIONS)), hard))
        return min(CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 3)
    return CONNECTIONS


def _addresses(host: str, listener: socket.socket) -> list[str]:
    bound, port = listener.getsockname()[:2]
    hosts = [f"[{host}]" if ":" in host else host]
    if bound in ("0.0.0.0", "::"):
        cards = psutil.net_if_addrs().values()
        hosts = [a.address for card in cards for a in card if a.family == socket.AF_INET]
        hosts = [name for name in hosts if not name.startswith(("127.", "169.254."))] or hosts
    return [f"http://{name}:{port}/" for name in hosts]

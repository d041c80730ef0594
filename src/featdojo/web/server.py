"""Running the site and the judge in one process."""

import contextlib
import logging
import socket
import sys
import time
from collections.abc import Callable

import psutil
import waitress
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from featdojo.contest.create import take_up_corrected_statements
from featdojo.contest.folder import Contest
from featdojo.contest.judging import Workers, judging_lock
from featdojo.errors import FeatdojoError
from featdojo.evaluator.runner import Runner
from featdojo.web.access import RECEIVED_HEADER
from featdojo.web.app import create_app, upload_limit
from featdojo.web.site import Site

CONNECTIONS = 2000 if sys.platform != "win32" else 500  # Windows selects on 512 at the most


class _StampingParser(HTTPRequestParser):  # type: ignore[misc]
    """Notes when a request's last byte came in, so that a wait for a thread cannot make it late."""

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.completed:
            self.headers[RECEIVED_HEADER.upper().replace("-", "_")] = repr(time.time())
        return consumed


class _StampingChannel(HTTPChannel):  # type: ignore[misc]
    parser_class = _StampingParser


def serve(
    contest: Contest,
    runner: Runner,
    host: str,
    port: int,
    jobs: int | None,
    ready: Callable[[list[str]], None],
) -> None:
    """Runs until Ctrl-C. `ready` gets the addresses once they answer."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sys.setswitchinterval(0.001)  # else a page waits 5 ms for the judge after each of its queries
    with judging_lock(contest) as locked:
        if not locked:
            raise FeatdojoError(f"{contest.folder} is being served or judged by another process.")
        for news in take_up_corrected_statements(contest):
            logging.getLogger(__name__).warning(news)
        with _listen(host, port) as listener, Workers(contest, runner, jobs) as workers:
            addresses = _addresses(host, listener)
            server = waitress.create_server(
                create_app(Site(contest, workers, addresses)),
                sockets=[listener],
                threads=8,
                connection_limit=_connection_limit(),
                asyncore_use_poll=True,
                channel_timeout=30,
                cleanup_interval=5,
                # Up to twice the limit the app refuses, in words. Beyond that nothing is read.
                max_request_body_size=2 * upload_limit(contest),
                max_request_header_size=1 << 16,
                recv_bytes=1 << 18,  # each read waits its turn with the judge's threads
                # A TLS proxy on this machine may say that the pages' address starts with https.
                trusted_proxy="127.0.0.1",
                trusted_proxy_headers={"x-forwarded-proto"},
                ident="featdojo",
            )
            server.channel_class = _StampingChannel
            ready(addresses)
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

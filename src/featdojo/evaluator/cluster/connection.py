"""Reaching a scheduler, and saying why when that fails."""

import asyncio
import contextlib
import ipaddress
import logging
import os
import warnings
from typing import Any
from urllib.parse import urlsplit

from featdojo.errors import FeatdojoError
from featdojo.evaluator.cluster import worker

CONNECT_SECONDS = 10
CLOSE_SECONDS = 3
INSTALL = 'In the folder of featdojo\'s source, run: pip install ".[cluster]"'
LACKS_FEATDOJO = f"it needs this release of featdojo too. {INSTALL}."

Client = Any  # Dask's, whose annotations do not tell its two modes apart


def parse_address(text: str) -> str:
    """The address as Dask wants it. Dask would start a cluster of its own for an empty one."""
    text = text.strip()
    with contextlib.suppress(ValueError):
        url = urlsplit(text if "://" in text else f"tcp://{text}")
        is_bare = not (url.path.strip("/") or url.query or url.fragment or url.username)
        if url.scheme in ("tcp", "tls") and url.hostname and url.port and is_bare:
            return _protected(f"{url.scheme}://{url.netloc}")
    raise FeatdojoError(
        f'"{text}" is not the address of a scheduler. Give what `dask scheduler` prints after '
        '"Scheduler at:", in the form tls://HOST:PORT or tcp://HOST:PORT.'
    )


def _protected(address: str) -> str:
    url = urlsplit(address)
    try:
        is_here = ipaddress.ip_address(url.hostname or "").is_loopback
    except ValueError:
        is_here = url.hostname == "localhost"
    if url.scheme == "tls" or is_here:
        return address
    raise FeatdojoError(
        f"{address} has no TLS, so anyone on the network could read the test labels and run code "
        "on this machine. Use tls://, as docs/reference/cluster.md shows. tcp:// works only for "
        "127.0.0.1 and localhost."
    )


def import_dask() -> None:
    try:
        import distributed  # noqa: F401
    except ImportError as error:
        raise FeatdojoError(f"--scheduler needs Dask distributed ({error}). {INSTALL}") from error
    if not os.environ.get("FEATDOJO_DEBUG"):  # it logs a traceback for each loss that we report
        for name in ("distributed", "distributed.client", "tornado"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", module="distributed")  # such as of a large task


def connect(address: str) -> Client:
    import distributed

    dask: Any = distributed
    security, client = _security(dask, address), None
    try:
        asyncio.run(_greet(dask, address, security))
        client = dask.Client(
            address, set_as_default=False, security=security, timeout=CONNECT_SECONDS
        )
        client.run_on_scheduler(worker.leave, "")  # it has to unpickle our jobs
    except Exception as error:  # whatever listens there decides which
        if client:
            disconnect(client)
            raise FeatdojoError(
                f"The scheduler at {address} is refused: {LACKS_FEATDOJO} Dask says: {error}"
            ) from error
        raise FeatdojoError(
            f"Cannot reach a Dask scheduler at {address}. Check that it runs, and the host, the "
            "port, tls:// or tcp://, and the certificate. Dask says: "
            f"{str(error.__cause__ or error) or 'no answer'}"
        ) from error
    return client


async def _greet(dask: Any, address: str, security: Any) -> None:
    """A client would wait for ever for a port that is open and stays silent."""
    async with asyncio.timeout(2 * CONNECT_SECONDS):
        arguments = security.get_connection_args("client")
        await (await dask.comm.connect(address, CONNECT_SECONDS, **arguments)).close()


def _security(dask: Any, address: str) -> Any:
    try:
        security = dask.Security()
        if address.startswith("tls:") and not security.get_connection_args("client")["ssl_context"]:
            raise FeatdojoError(
                f"{address} needs a certificate. Set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
                "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and "
                "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY, as docs/reference/cluster.md shows."
            )
    except OSError as error:
        raise FeatdojoError(
            f"Cannot use the TLS files that DASK_DISTRIBUTED__COMM__TLS__* name: {error}."
        ) from error
    return security


def disconnect(client: Client) -> None:
    with contextlib.suppress(Exception):
        client.close(timeout=CLOSE_SECONDS)

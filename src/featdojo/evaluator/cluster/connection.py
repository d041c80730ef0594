"""Reaching a scheduler, and saying why when that fails."""

import asyncio
import contextlib
import ipaddress
import logging
import os
from typing import Any
from urllib.parse import urlsplit

from featdojo.errors import FeatdojoError
from featdojo.evaluator.cluster import station

CONNECT_SECONDS = 10
CLOSE_SECONDS = 3
INSTALL = 'In the folder of featdojo\'s source, run: pip install ".[cluster]"'

Client = Any  # Dask's, in asynchronous mode, for which its annotations are wrong


def parse_address(text: str) -> str:
    """The address as Dask wants it. Dask would start a cluster of its own for an empty one."""
    text = text.strip()
    with contextlib.suppress(ValueError):
        url = urlsplit(text if "://" in text else f"tcp://{text}")
        is_bare = not (url.path.strip("/") or url.query or url.fragment or url.username)
        if url.scheme in ("tcp", "tls") and url.hostname and url.port and is_bare:
            return f"{url.scheme}://{url.netloc}"
    raise FeatdojoError(
        f'"{text}" is not the address of a scheduler. Give what `dask scheduler` prints after '
        '"Scheduler at:", in the form tls://HOST:PORT or tcp://HOST:PORT.'
    )


def is_exposed(address: str) -> bool:
    """Whether traffic to this address crosses a network unencrypted."""
    url = urlsplit(address)
    with contextlib.suppress(ValueError):
        return url.scheme == "tcp" and not ipaddress.ip_address(url.hostname or "").is_loopback
    return url.scheme == "tcp" and url.hostname != "localhost"


def import_dask() -> None:
    try:
        import distributed  # noqa: F401
    except ImportError as error:
        raise FeatdojoError(f"--scheduler needs Dask distributed ({error}). {INSTALL}") from error
    if not os.environ.get("FEATDOJO_DEBUG"):  # it logs a traceback for each loss that we report
        for name in ("distributed", "distributed.client", "tornado"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)


async def connect(address: str) -> Client:
    client = _new_client(address)
    try:
        async with asyncio.timeout(2 * CONNECT_SECONDS):
            await client
            await client.run_on_scheduler(station.holdings, "")  # it has to unpickle our jobs
    except Exception as error:  # whatever listens there decides which
        await disconnect(client)
        raise FeatdojoError(_explain(address, error)) from error
    return client


def _new_client(address: str) -> Client:
    import distributed

    dask: Any = distributed
    try:
        security = dask.Security()
        if address.startswith("tls:") and not security.get_connection_args("client")["ssl_context"]:
            raise FeatdojoError(
                f"{address} needs a certificate. Set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
                "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and "
                "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY, as docs/reference/cluster.md shows."
            )
        return dask.Client(
            address,
            asynchronous=True,
            set_as_default=False,
            security=security,
            timeout=CONNECT_SECONDS,
        )
    except OSError as error:
        raise FeatdojoError(
            f"Cannot use the TLS files that DASK_DISTRIBUTED__COMM__TLS__* name: {error}."
        ) from error


def lacks_featdojo(error: Exception) -> bool:
    """Of a call that could not be unpickled, Dask passes on only the error's `repr`."""
    return isinstance(error, ModuleNotFoundError) or str(error).startswith("ModuleNotFoundError")


def _explain(address: str, error: Exception) -> str:
    if lacks_featdojo(error):
        return f"The scheduler at {address} needs featdojo too: {error}. {INSTALL}"
    cause = error.__cause__ or error
    return (
        f"Cannot reach a Dask scheduler at {address}. Check that it runs, and the host, the port, "
        f"tls:// or tcp://, and the certificate. Dask says: {str(cause) or 'no answer'}"
    )


async def disconnect(client: Client) -> None:
    with contextlib.suppress(Exception):
        await client.close(timeout=CLOSE_SECONDS)

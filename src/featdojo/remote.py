"""A contestant's line to a contest server, for `featdojo submit` and the Python API."""

import http.client
import importlib.metadata
import json
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

from featdojo.errors import FeatdojoError, JudgeError

Document = dict[str, Any]

TIMEOUT_SECONDS = 60
PATIENCE_SECONDS = 15  # for a server that does not answer; long enough for it to restart
VERDICT_PATIENCE_SECONDS = 120


class Unusable(FeatdojoError):
    """The server would not take the file. It cost no attempt."""

    exit_status = 1


class Server:
    def __init__(self, address: str, code: str) -> None:
        self.address = _base_address(address)
        self._code = urllib.parse.quote("".join(filter(str.isalnum, code)))
        # Plain HTTP is for the classroom's network, where a proxy would only see the code.
        direct = [urllib.request.ProxyHandler({})] if self.address.startswith("http:") else []
        self._opener = urllib.request.build_opener(*direct)

    def overview(self) -> Document:
        """The clock, announcements, tasks, attempts left and own submissions."""
        return self._json("contest")

    def board(self, *, final: bool = False) -> Document:
        return self._json("final" if final else "board")

    def pick(self, number: int, *, chosen: bool = True) -> Document:
        return self._json(f"submissions/{number:d}/pick", "POST" if chosen else "DELETE")

    def download(self, task: str, folder: Path) -> Path:
        """Save the task's workspace as a zip. An existing file is never overwritten."""
        path = folder / f"{Path(task).name}_workspace.zip"
        if path.exists():
            raise FeatdojoError(f"{path} exists already, and is left as it is.")
        content = self._call(f"tasks/{_quoted(task)}/workspace.zip")
        path.write_bytes(content)
        return path

    def upload(self, task: str, filename: str, content: bytes, entry: str = "features") -> Document:
        """Hand in a file. Retrying is safe, since the server counts the same code once."""
        query = urllib.parse.urlencode({"filename": filename, "entry": entry}, errors="replace")
        return self._json(f"tasks/{_quoted(task)}/submit?{query}", "POST", content)

    def submit(
        self,
        task: str,
        filename: str,
        content: bytes,
        entry: str = "features",
        waiting: Callable[[Document], None] = lambda _: None,
    ) -> Document:
        """Hand in a file and wait for its verdict. `waiting` hears of its place in the queue."""
        overview = self.overview()
        if len(content) > overview["max_file_bytes"]:
            raise Unusable(f"{filename} is larger than {overview['max_file_bytes'] >> 20} MiB.")
        receipt = state = self.upload(task, filename, content, entry)
        pause = 0.05
        while state["verdict"] is None:
            waiting(state)
            time.sleep(pause := min(pause * 1.5, 2))
            try:
                state = self._json(
                    f"submissions/{state['id']:d}", patience=VERDICT_PATIENCE_SECONDS
                )
            except JudgeError as error:
                kept = f"Submission {state['id']} was received, and will be judged."
                raise JudgeError(f"{error} {kept}") from error
        warnings = [*state["warnings"], *version_warnings(overview)]
        return state | {"repeated": receipt["repeated"], "warnings": warnings}

    def _json(
        self,
        path: str,
        method: str = "GET",
        body: bytes | None = None,
        patience: float = PATIENCE_SECONDS,
    ) -> Document:
        return self._parsed(self._call(path, method, body, patience))

    def _parsed(self, content: bytes) -> Document:
        try:
            document = json.loads(content)
        except ValueError:
            document = None
        if not isinstance(document, dict):
            raise FeatdojoError(f"{self.address} is not a featdojo contest. Check the address.")
        return document

    def _call(
        self,
        path: str,
        method: str = "GET",
        body: bytes | None = None,
        patience: float = PATIENCE_SECONDS,
    ) -> bytes:
        request = urllib.request.Request(f"{self.address}/api/{path}", body, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self._code}")
        request.add_header("Content-Type", "application/octet-stream")
        give_up = time.monotonic() + patience
        while True:
            try:
                with self._opener.open(request, timeout=TIMEOUT_SECONDS) as reply:
                    return bytes(reply.read())
            except urllib.error.HTTPError as error:
                raise self._refusal(error) from None
            except (OSError, http.client.HTTPException) as error:
                if time.monotonic() > give_up:
                    raise JudgeError(
                        f"{self.address} does not answer ({getattr(error, 'reason', error)}). "
                        "Check the address and your network. Sending a file again counts once."
                    ) from error
            time.sleep(0.5)

    def _refusal(self, reply: urllib.error.HTTPError) -> FeatdojoError:
        with reply:
            content = reply.read()
        if reply.headers.get_content_type() == "application/json":
            message = str(self._parsed(content).get("error"))
        else:
            message = f"{self.address} answered {reply.code} {reply.reason}. Check the address."
        kind = JudgeError if reply.code >= 500 else Unusable if reply.code == 422 else FeatdojoError
        return kind(message)


def version_warnings(overview: Document) -> list[str]:
    ours, theirs = importlib.metadata.version("scikit-learn"), overview["versions"]["scikit-learn"]
    if ours == theirs:
        return []
    return [f"You have scikit-learn {ours} and the judge has {theirs}, so scores may differ."]


def _quoted(task: str) -> str:
    return urllib.parse.quote(Path(task).name or task, safe="", errors="replace")


def _base_address(address: str) -> str:
    """Any page's address will do, as copied from the browser."""
    try:
        parts = urllib.parse.urlsplit(
            address.strip() if "://" in address else f"http://{address.strip()}"
        )
        parts.port  # noqa: B018 (it checks the port)
        if (
            parts.scheme in ("http", "https")
            and parts.netloc.isprintable()
            and (parts.hostname or "").encode("idna")
        ):
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise FeatdojoError(f'"{address}" is not an address like http://192.168.1.20:8000.')

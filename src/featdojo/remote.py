"""A contestant's line to a contest server, for `featdojo submit` and the Python API."""

import contextlib
import http.client
import importlib.metadata
import io
import json
import time
import urllib.parse
import urllib.request
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from featdojo.errors import FeatdojoError, JudgeError
from featdojo.text import spoken

Document = dict[str, Any]

TIMEOUT_SECONDS = 60
PATIENCE_SECONDS = 15  # for a server that does not answer; long enough for it to restart
VERDICT_PATIENCE_SECONDS = 120

# Some keys of each kind of reply. They tell a contest from whatever else answers at an address.
OVERVIEW = {"title", "tasks", "announcements", "max_file_bytes", "versions"}
SUBMISSION = {"id", "verdict", "place", "attempts_left"}
BOARD = {"entries"}
MESSAGE = {"message"}


class NotAccepted(FeatdojoError):
    """The server would not take the file. It cost no attempt."""

    exit_status = 1


class _EveryReply(urllib.request.HTTPErrorProcessor):
    """Refusals are read like any reply. A redirect is not followed: it would lose the upload."""

    def http_response(self, request: Any, response: Any) -> Any:
        return response

    https_response = http_response


class Server:
    def __init__(self, address: str, code: str, round_name: str | None = None) -> None:
        """Without a round's name, the server takes the one that is most likely meant."""
        self.address, self.round_name = _base_address(address), round_name
        self._code = urllib.parse.quote("".join(filter(str.isalnum, code)))
        # Plain HTTP is for the classroom's network, where a proxy would only see the code.
        direct = [urllib.request.ProxyHandler({})] if self.address.startswith("http:") else []
        self._opener = urllib.request.build_opener(_EveryReply, *direct)
        self.latest_announcement = ""  # as of the last overview, which each `submit` asks for

    def overview(self) -> Document:
        """The clock, announcements, tasks, attempts left and own submissions."""
        view = self._json(OVERVIEW, "contest")
        for latest in view["announcements"][:1]:
            self.latest_announcement = announced(latest)
        return view

    def board(self, *, final: bool = False) -> Document:
        return self._json(BOARD, "final" if final else "board")

    def pick(self, number: int, *, chosen: bool = True) -> Document:
        method = "POST" if chosen else "DELETE"
        return self._json(SUBMISSION, f"submissions/{number:d}/pick", method)

    def start(self) -> str:
        """Start one's own clock, or a make-up. Later calls are about that round."""
        reply = self._json(MESSAGE, "start", "POST")
        self.round_name = reply.get("round")
        return str(reply["message"])

    def ask(self, question: str) -> str:
        body = question.encode(errors="replace")
        return str(self._json(MESSAGE, "questions", "POST", body)["message"])

    def download(self, task: str, folder: Path) -> Path:
        """Save the task's workspace as a zip. An existing file is never overwritten."""
        path = folder / f"{Path(task).name}_workspace.zip"
        if path.exists():
            raise FeatdojoError(f"{path} exists already, and is left as it is.")
        content = self._call(f"tasks/{_quoted(task)}/workspace.zip")
        if not content.startswith(b"PK"):
            raise self._stranger()
        try:
            path.write_bytes(content)
        except BaseException:  # half a file would be "left as it is" the next time
            path.unlink(missing_ok=True)
            raise
        return path

    def upload(self, task: str, filename: str, content: bytes, entry: str = "features") -> Document:
        """Hand in a file. Retrying is safe, since the server counts the same code once."""
        query = urllib.parse.urlencode({"filename": filename, "entry": entry}, errors="replace")
        return self._json(SUBMISSION, f"tasks/{_quoted(task)}/submit?{query}", "POST", content)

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
            raise NotAccepted(f"{filename} is larger than {overview['max_file_bytes'] >> 20} MiB.")
        receipt = state = self.upload(task, filename, content, entry)
        pause = 0.05
        while state["verdict"] is None:
            waiting(state)
            time.sleep(pause := min(pause * 1.5, 2))
            try:
                path = f"submissions/{state['id']}"
                state = self._json(SUBMISSION, path, patience=VERDICT_PATIENCE_SECONDS)
            except JudgeError as error:
                kept = f"Submission {state['id']} was received, and will be judged."
                raise JudgeError(f"{error} {kept}") from error
        warnings = [*state["warnings"], *version_warnings(overview)]
        return state | {"repeated": receipt["repeated"], "warnings": warnings}

    def _json(
        self,
        keys: set[str],
        path: str,
        method: str = "GET",
        body: bytes = b"",
        patience: float = PATIENCE_SECONDS,
    ) -> Document:
        document = _parsed(self._call(path, method, body, patience))
        if not keys <= document.keys():
            raise self._stranger()
        return document

    def _call(
        self, path: str, method: str = "GET", body: bytes = b"", patience: float = PATIENCE_SECONDS
    ) -> bytes:
        give_up = time.monotonic() + patience
        while True:
            try:
                return self._call_once(path, method, body)
            except (OSError, http.client.HTTPException) as error:
                if time.monotonic() > give_up:
                    raise JudgeError(
                        f"{self.address} does not answer ({getattr(error, 'reason', error)}). "
                        "Check the address and your network. Sending a file again counts once."
                    ) from error
            time.sleep(0.5)

    def _call_once(self, path: str, method: str, body: bytes) -> bytes:
        headers = {
            "Authorization": f"Bearer {self._code}",
            "Content-Type": "application/octet-stream",
            "Content-Length": str(len(body)),
        }
        if self.round_name:
            query = urllib.parse.urlencode({"round": self.round_name}, errors="replace")
            path += f"{'&' if '?' in path else '?'}{query}"
        # As a file, so that the timeout holds for each block and not for a whole slow upload.
        url, file = f"{self.address}/api/{path}", io.BytesIO(body)
        seconds = TIMEOUT_SECONDS + 15 * (len(body) >> 20)  # large uploads wait for each other
        request = urllib.request.Request(url, file, headers, method=method)
        with self._opener.open(request, timeout=seconds) as reply:
            content: bytes = reply.read()
        if reply.status == 200:
            return content
        if isinstance(message := _parsed(content).get("error"), str):
            kind = JudgeError if reply.status >= 500 else FeatdojoError
            raise (NotAccepted if reply.status == 422 else kind)(message)
        if reply.status >= 500:  # from a proxy, perhaps while the server restarts
            raise ConnectionError(f"{reply.status} {reply.reason}")
        place = reply.headers["Location"]
        raise self._stranger(f"It points to {place}." if place else f"It answered {reply.status}.")

    def _stranger(self, answer: str = "") -> FeatdojoError:
        words = f"{self.address} is not a featdojo contest. Check the address. {answer}"
        return FeatdojoError(words.strip())


def _parsed(content: bytes) -> Document:
    """Empty, if this is no JSON object."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def version_warnings(overview: Document) -> list[str]:
    ours, theirs = importlib.metadata.version("scikit-learn"), overview["versions"]["scikit-learn"]
    if ours == theirs:
        return []
    return [f"You have scikit-learn {ours} and the judge has {theirs}, so scores may differ."]


def announced(item: Document) -> str:
    where = f" in {item['round']}" if item.get("round") else ""
    return f"Announced{where} {_spoken(item['time'])}: {item['text']}"


def _spoken(moment: str) -> str:
    return spoken(datetime.fromisoformat(moment), datetime.now().astimezone())


def open_until(overview: Document) -> str:
    if overview.get("phase") in ("upsolving", "practice"):
        return "You can practise here. It costs nothing, and is on no board."
    return f"You can submit until {_spoken(overview['end'])}. It is {_spoken(overview['now'])}."


def attempts_left(task: Document) -> str:
    count = task["attempts_left"]
    return f"{task['name']}: {count} attempt{'s' * (count != 1)} left"


def _quoted(task: str) -> str:
    return urllib.parse.quote(Path(task).name or task, safe="", errors="replace")


def _base_address(address: str) -> str:
    """Any page's address will do, as copied from the browser."""
    typed = address.strip()
    with contextlib.suppress(ValueError):  # also from reading the port, or encoding the name
        url = urllib.parse.urlsplit(typed if "://" in typed else f"http://{typed}")
        netloc, name = url.netloc.rpartition("@")[2], (url.hostname or "").encode("idna")
        is_plain = netloc.isprintable() and not {" ", "%"} & set(netloc)
        if url.scheme in ("http", "https") and name and url.port != 0 and is_plain:
            return f"{url.scheme}://{netloc}"
    raise FeatdojoError(f'"{address}" is not an address like http://192.168.1.20:8000.')

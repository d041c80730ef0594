"""Forms that act once, however often a double click or a reload sends them."""

import functools
import hashlib
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from flask import flash, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from featdojo.web.site import classroom, site

KEPT_SECONDS = 7 * 86_400
MAX_MESSAGE = 1000  # it travels in the cookie


class Done(NamedTuple):
    message: str
    location: str


def done(message: str, endpoint: str | None = None, **arguments: Any) -> Done:
    """Without an endpoint, it leads back to the form's page."""
    if endpoint:
        return Done(message, url_for(endpoint, **arguments))
    return Done(message, request.referrer if came_from_here() else url_for("contestant.home"))


def came_from_here() -> bool:
    return (request.referrer or "").startswith(request.host_url)


def act_once(deed: Callable[[], Done], detail: str = "") -> ResponseReturnValue:
    """The deed and the note that it is done are one transaction. A repeat gets the same answer.

    Each page that is shown gives its forms a random field, so only a true repeat has the same key.
    """
    sent = session.get("id"), request.full_path, sorted(request.form.items(multi=True)), detail
    key, db = hashlib.sha256(ascii(sent).encode()).hexdigest(), classroom().db
    with db.writing():
        if earlier := db.rows("SELECT message, location FROM forms WHERE key = ?", key):
            outcome = Done(*earlier[0])
        else:
            outcome = deed()
            db.change("DELETE FROM forms WHERE time < ?", time.time() - KEPT_SECONDS)
            db.change("INSERT INTO forms VALUES (?, ?, ?, ?)", key, time.time(), *outcome)
    site().wake_the_judge()
    return answer(outcome)


def answer(outcome: Done) -> ResponseReturnValue:
    if outcome.message:
        flash(outcome.message[:MAX_MESSAGE], "good")
    return redirect(outcome.location)


def once(view: Callable[..., Done]) -> Callable[..., ResponseReturnValue]:
    """For a view that is quick, since all of it runs under the database's write lock."""

    @functools.wraps(view)
    def guarded(**arguments: Any) -> ResponseReturnValue:
        return act_once(lambda: view(**arguments))

    return guarded


def all_fields() -> dict[str, str]:
    """To fill the form in again. Several values of one name are a line each."""
    return {name: "\n".join(values) for name, values in request.form.lists()}


def field(name: str) -> str:
    return request.form.get(name, "").strip()

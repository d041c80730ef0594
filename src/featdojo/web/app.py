"""Putting the site together: limits, headers, and how errors are shown."""

import logging
from typing import Any

from flask import Flask, Response, flash, g, jsonify, redirect, request, session
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.routing import IntegerConverter

from featdojo.contest.errors import BadUpload, NotFound, StorageError
from featdojo.contest.folder import Classroom
from featdojo.contest.intake import FREE, max_file_bytes
from featdojo.errors import FeatdojoError
from featdojo.web.access import Sessions, access, check_access
from featdojo.web.api import api
from featdojo.web.boards import boards, screen
from featdojo.web.coach import coach
from featdojo.web.contestant import contestant
from featdojo.web.forms import MAX_MESSAGE, all_fields, came_from_here
from featdojo.web.rendering import render
from featdojo.web.site import Site, classroom, site

log = logging.getLogger(__name__)

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'; "
    "base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # a classroom's computers are shared
}
FORM_BYTES = 1 << 20
MAX_REFUSED_FORMS = 50  # whose fields wait to be shown again


class _Number(IntegerConverter):
    """Signed, for the task's own solutions, and short enough for SQLite."""

    regex = r"-?[0-9]{1,18}"


def upload_limit(room: Classroom) -> int:
    return max_file_bytes(room) + FORM_BYTES


def too_large(room: Classroom) -> str:
    return (
        f"That is larger than {max_file_bytes(room) >> 20} MiB, and was not accepted. Clear a "
        f"notebook's outputs first. {FREE}"
    )


def create_app(shared: Site) -> Flask:
    app = Flask(__name__)
    app.extensions["featdojo"] = shared
    app.session_interface = Sessions()
    app.config.update(
        SECRET_KEY=shared.classroom.keyed_hash("sessions"),
        SESSION_COOKIE_NAME=f"featdojo-{shared.classroom.keyed_hash('cookie')[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        MAX_FORM_MEMORY_SIZE=FORM_BYTES,
        MAX_FORM_PARTS=200,
        WTF_CSRF_TIME_LIMIT=None,  # a page that has been open for hours must still submit
        WTF_CSRF_SSL_STRICT=False,  # a TLS proxy may pass on another Host; the token is enough
    )
    app.url_map.converters["int"] = _Number
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(_limit_size)
    app.before_request(check_access)
    app.url_defaults(_stay_in_round)
    CSRFProtect(app).exempt(api)
    for blueprint in (access, contestant, boards, screen, api, coach):
        app.register_blueprint(blueprint)
    app.after_request(_add_headers)
    app.register_error_handler(Exception, _show_error)
    return app


def _limit_size() -> None:
    if request.method != "GET":
        request.max_content_length = upload_limit(classroom())


def _stay_in_round(endpoint: str, values: dict[str, Any]) -> None:
    """Links keep the page's round, unless they name another or `round=None`."""
    if "round" in g and endpoint not in ("static", "screen.asset"):
        values.setdefault("round", g.round.name)


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _show_error(error: Exception) -> ResponseReturnValue:
    status, message = _explained(error)
    if request.path.startswith("/api/"):
        response = jsonify(error=message)
        response.status_code = status
    elif status in (409, 413, 422, 503) and request.method == "POST" and came_from_here():
        flash(message[:MAX_MESSAGE], "bad")
        if status != 413:
            _keep_what_was_typed()
        return redirect(request.referrer)
    else:
        g.pop("pupil", None)
        typed = all_fields() if status in (400, 409) else {}
        response = render("error.html", status, message=message, typed=typed)
    if isinstance(error, HTTPException):
        response.headers.extend(h for h in error.get_headers() if h[0] != "Content-Type")
    return response


def _keep_what_was_typed() -> None:
    site().typed[session.get("id", "")] = all_fields()
    for old in list(site().typed)[:-MAX_REFUSED_FORMS]:
        site().typed.pop(old, None)


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, CSRFError):
        return 400, "This form is out of date, so nothing was done. Go back, reload, and try again."
    if isinstance(error, RequestEntityTooLarge):
        return 413, too_large(classroom())
    if isinstance(error, HTTPException):
        return error.code or 500, error.description or ""
    if isinstance(error, StorageError | OSError):
        log.error("%s", error)
        if request.method == "GET":
            return 503, "The server cannot read its files right now. Tell your coach."
        return 503, "The server cannot save right now, so this was NOT accepted. Tell your coach."
    if isinstance(error, FeatdojoError):
        return {NotFound: 404, BadUpload: 422}.get(type(error), 409), str(error)
    log.error("%s failed: %r", request.path, error, exc_info=log.isEnabledFor(logging.DEBUG))
    return 500, "The server failed, through no fault of yours. Tell your coach."

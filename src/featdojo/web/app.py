"""Putting the site together: limits, headers, and how errors are shown."""

import logging

from flask import Flask, Response, flash, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.routing import IntegerConverter

from featdojo.contest.errors import BadUpload, NotFound, StorageError
from featdojo.contest.folder import Contest
from featdojo.contest.intake import max_file_bytes
from featdojo.errors import FeatdojoError
from featdojo.web.access import access, check_access
from featdojo.web.api import api
from featdojo.web.boards import boards
from featdojo.web.coach import coach
from featdojo.web.contestant import contestant
from featdojo.web.site import Site, render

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


class _Number(IntegerConverter):
    """Signed, for the task's own solutions, and short enough for SQLite."""

    regex = r"-?[0-9]{1,18}"


def upload_limit(contest: Contest) -> int:
    return max_file_bytes(contest) + FORM_BYTES


def create_app(site: Site) -> Flask:
    app = Flask(__name__)
    app.extensions["featdojo"] = site
    app.config.update(
        SECRET_KEY=site.contest.keyed_hash("sessions"),
        SESSION_COOKIE_NAME=f"featdojo-{site.contest.keyed_hash('cookie')[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        MAX_CONTENT_LENGTH=upload_limit(site.contest),
        MAX_FORM_MEMORY_SIZE=FORM_BYTES,
        MAX_FORM_PARTS=20,
        WTF_CSRF_TIME_LIMIT=None,  # a page that has been open for hours must still submit
        WTF_CSRF_SSL_STRICT=False,  # a TLS proxy may pass on another Host; the token is enough
    )
    app.url_map.converters["int"] = _Number
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(site.contest.reread_end)
    app.before_request(check_access)
    CSRFProtect(app).exempt(api)
    for blueprint in (access, contestant, boards, api, coach):
        app.register_blueprint(blueprint)
    app.after_request(_add_headers)
    app.register_error_handler(Exception, _show_error)
    return app


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _show_error(error: Exception) -> ResponseReturnValue:
    status, message = _explained(error)
    if request.path.startswith("/api/"):
        response = jsonify(error=message)
        response.status_code = status
    elif status in (409, 422) and request.method == "POST" and _came_from_here():
        flash(message[:1000], "bad")
        return redirect(request.referrer)
    else:
        response = render("error.html", status, message=message)
    if isinstance(error, HTTPException):
        response.headers.extend(h for h in error.get_headers() if h[0] != "Content-Type")
    return response


def _came_from_here() -> bool:
    return (request.referrer or "").startswith(request.host_url)


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, CSRFError):
        return 400, "This form is out of date, so nothing was done. Go back, reload, and try again."
    if isinstance(error, RequestEntityTooLarge):
        return 413, "That is too large, and was not accepted. Clear a notebook's outputs first."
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

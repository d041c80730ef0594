"""Who is asking, and what they may ask for. A route that is not listed here admits nobody."""

import secrets
import time
from typing import Literal

from flask import Blueprint, Flask, Response, abort, flash, g, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue

from featdojo.contest import roster
from featdojo.web.guesses import WINDOW_SECONDS
from featdojo.web.rendering import render
from featdojo.web.site import classroom, site, this_round

access = Blueprint("access", __name__)

ROLES = {
    "access": ("visitor", "contestant", "coach"),
    "screen": ("visitor", "contestant", "coach"),  # its address holds a key
    "boards": ("contestant", "coach"),
    "contestant": ("contestant",),
    "api": ("contestant",),
    "coach": ("coach",),
}
RECEIVED_HEADER = "Featdojo-Received"  # set by our server, over whatever a client sent
WRONG_CODE = "That access code is not known. Check it for typing mistakes, or ask your coach."


class Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        """A TLS proxy on another machine is not believed, but the browser's own word is."""
        return request.is_secure or bool(session.get("https"))


def check_access() -> ResponseReturnValue | None:
    g.received = float(request.headers.get(RECEIVED_HEADER, time.time()))
    if request.endpoint in (None, "static"):
        return None
    classroom().refresh(files=False)
    if request.blueprint == "api":  # never by cookie, so it needs no CSRF token
        code = request.headers.get("Authorization", "").removeprefix("Bearer ")
        g.who = (code and _try_code(code)) or abort(401, WRONG_CODE)
    else:
        g.who = None if request.blueprint == "screen" else _signed_in()
    role = "visitor" if not g.who else "coach" if g.who == roster.COACH else "contestant"
    if role in ROLES.get(request.blueprint or "", ()):
        return None
    if role == "visitor":
        if request.method == "POST":
            flash("You were signed out, so that was not done. Sign in and try again.", "bad")
        return redirect(url_for("access.sign_in"))
    if request.endpoint == "contestant.home":
        return redirect(url_for("coach.home"))
    if role == "coach":
        abort(403, "This needs a contestant's code, and yours is the coach's.")
    abort(403, "This is not for contestants.")


def _signed_in() -> roster.Person | Literal["coach"] | None:
    query = "SELECT 1 FROM signed_out WHERE sign_in = ?"
    if "id" not in session or classroom().db.value(query, session["id"]):
        return None
    return roster.identify(classroom(), session["code"])


def _try_code(code: str) -> roster.Person | Literal["coach"] | None:
    g.code_hash = roster.code_hash(classroom(), code[:200])
    who = roster.identify(classroom(), g.code_hash)
    if not who and site().guesses.is_one_too_many(request.remote_addr or ""):
        abort(429, f"{WRONG_CODE} There were many wrong ones.", retry_after=WINDOW_SECONDS)
    return who


def _end_sign_in() -> None:
    """For every copy of the cookie."""
    if g.who:
        classroom().db.change("INSERT OR IGNORE INTO signed_out VALUES (?)", session["id"])
    session.clear()


@access.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        g.who = None
        return render("sign_in.html")
    if not (who := _try_code(request.form.get("code", ""))):
        flash(WRONG_CODE, "bad")
        g.who = None
        return render("sign_in.html", 401)
    if who != g.who:
        _end_sign_in()
        is_https = (request.origin or "").startswith("https:")
        session.update(id=secrets.token_hex(16), code=g.code_hash, https=is_https)
    return redirect(url_for("contestant.home"))


@access.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    _end_sign_in()
    return redirect(url_for("access.sign_in"))


@access.get("/frame")
def frame() -> Response:
    """The clock and the news alone, for pages whose own content does not change."""
    if g.who and request.args.get("round"):
        this_round()
    return render("base.html")

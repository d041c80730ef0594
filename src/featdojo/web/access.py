"""Who is asking, and what they may ask for. A route that is not listed here admits nobody."""

import time
from typing import Literal

from flask import Blueprint, abort, flash, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from featdojo.contest import roster
from featdojo.web.guesses import WINDOW_SECONDS
from featdojo.web.site import contest, render, site

access = Blueprint("access", __name__)

ROLES = {
    "access": ("visitor", "contestant", "coach"),
    "boards": ("contestant", "coach"),
    "contestant": ("contestant",),
    "api": ("contestant",),
    "coach": ("coach",),
}
RECEIVED_HEADER = "Featdojo-Received"  # set by our server, over whatever a client sent
WRONG_CODE = "That access code is not known. Check it for typing mistakes, or ask your coach."


def check_access() -> ResponseReturnValue | None:
    g.received = float(request.headers.get(RECEIVED_HEADER, time.time()))
    if request.endpoint in (None, "static"):
        return None
    if request.blueprint == "api":  # never by cookie, so it needs no CSRF token
        code = request.headers.get("Authorization", "").removeprefix("Bearer ")
        g.who = (code and _try_code(code)) or abort(401, WRONG_CODE)
    else:
        g.who = roster.identify(contest(), session["code"]) if "code" in session else None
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


def _try_code(code: str) -> roster.Contestant | Literal["coach"] | None:
    g.code_hash = roster.code_hash(contest(), code[:200])
    who = roster.identify(contest(), g.code_hash)
    if not site().guesses.admit(request.remote_addr or "", g.code_hash, right=bool(who)):
        abort(429, "Too many wrong codes. Wait a minute.", retry_after=WINDOW_SECONDS)
    return who


@access.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return render("sign_in.html")
    if not _try_code(request.form.get("code", "")):
        flash(WRONG_CODE, "bad")
        return render("sign_in.html", 401)
    session.clear()
    session["code"] = g.code_hash
    return redirect(url_for("contestant.home"))


@access.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for("access.sign_in"))

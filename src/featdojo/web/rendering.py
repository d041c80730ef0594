"""The frame around every page: who is signed in, the clock and the news."""

import functools
import hashlib
import secrets
import time
from datetime import UTC, datetime
from typing import Any

from flask import Response, g, get_flashed_messages, request, session, url_for
from flask_wtf.csrf import generate_csrf
from markupsafe import Markup

from featdojo import pages
from featdojo.contest import clock, notices, participations, questions, roster, views
from featdojo.contest.folder import Round
from featdojo.contest.notices import Notice
from featdojo.contest.phases import Phase, Status
from featdojo.evaluator.notebook import listing
from featdojo.evaluator.submission import Submission
from featdojo.text import spoken
from featdojo.web.site import classroom, is_pupil, me, pupil, site

FRESH_SECONDS = 86_400
PROMINENT = 2


def render(template: str, status: int = 200, /, **values: Any) -> Response:
    round_, is_coach = g.get("round"), g.get("who") == roster.COACH
    statuses = _statuses(round_)
    zone = round_.settings.zone if round_ else classroom().zone
    frame = {
        "title": classroom().title,
        "name": me().name if is_pupil() else None,
        "is_coach": is_coach,
        "sign_in": hashlib.sha256(session["id"].encode()).hexdigest()[:16] if g.get("who") else "",
        "round": round_,
        "status": statuses.get(round_),
        "clock": _clock(round_, statuses),
        **_arranged(_news(round_), statuses),
        "open_questions": questions.open_count(classroom()) if is_coach else 0,
        "alarms": [*classroom().warnings, *filter(None, [site().trouble])] if is_coach else [],
        "when": functools.partial(_when, datetime.now(UTC).astimezone(zone), zone),
        "title_of": classroom().title_of,
        "duration": clock.shown_duration,
        "numbered": _numbered,
        "typed": _typed(),
        "path": request.path,
        "url_for": url_for,
        "csrf_token": generate_csrf,
        "once": secrets.token_hex(8),
        "messages": get_flashed_messages(with_categories=True) if _is_visit() else [],
    }
    text = pages.templates("featdojo.web").get_template(template).render(frame | values)
    return Response(text, status)


def _is_visit() -> bool:
    """A page that updates itself must not use up a message that is meant for another tab."""
    return "Featdojo-Refresh" not in request.headers


def _typed() -> dict[str, str]:
    return site().typed.pop(session.get("id", ""), {}) if _is_visit() else {}


def _statuses(round_: Round | None) -> dict[Round, Status]:
    if is_pupil():
        return pupil().statuses
    if g.get("who"):
        return participations.in_all_rounds(classroom())
    return {round_: participations.status_of(round_)} if round_ else {}


def _clock(round_: Round | None, statuses: dict[Round, Status]) -> dict[str, Any] | None:
    """That of the page's round, unless that is over and another is not."""
    ticking = [r for r in views.by_urgency(statuses) if statuses[r].is_ahead]
    is_own = round_ in ticking or not any(statuses[r].phase is Phase.RUNNING for r in ticking)
    if not (shown := round_ if round_ and is_own else next(iter(ticking), None)):
        return None
    own = statuses[shown]
    starts_alone = own.phase is Phase.READY
    end = shown.settings.end.timestamp() if starts_alone else own.deadline
    moment = {Phase.UPCOMING: own.start, Phase.RUNNING: end, Phase.READY: end}.get(own.phase)
    seconds = None if moment is None else moment - time.time()
    return {
        "of": "" if shown is round_ else shown.settings.title,
        "phase": own.phase,
        "seconds": seconds,
    }


def _news(round_: Round | None) -> list[Notice]:
    if is_pupil():
        return pupil().news(round_)
    if not round_ or request.blueprint != "screen":
        return []
    own = (n for n in notices.announcements(classroom()) if n.round in (None, round_.id))
    return [notice for notice in own if not (notice.added_seconds and round_.ended)]


def _arranged(news: list[Notice], statuses: dict[Round, Status]) -> dict[str, list[Notice]]:
    """The latest stand out, while they are fresh or their round is not over."""
    ahead = {round_.id for round_, own in statuses.items() if own.is_ahead}
    fresh = [n for n in news if n.round in ahead or time.time() - n.time < FRESH_SECONDS]
    del fresh[PROMINENT:]
    return {"news": fresh, "older_news": [notice for notice in news if notice not in fresh]}


def _when(now: datetime, zone: Any, moment: float | str | datetime) -> Markup:
    """As people say it. The exact time shows under the pointer."""
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    elif not isinstance(moment, datetime):
        moment = datetime.fromtimestamp(moment, UTC).astimezone(zone)
    exact = moment.isoformat(timespec="seconds")
    title = f"{exact[11:19]}, UTC{exact[19:]}"
    return Markup(f'<time datetime="{exact}" title="{title}">{spoken(moment, now)}</time>')


def _numbered(program: Submission) -> list[tuple[str, str]]:
    """Each line, with the number that messages give it. A cell's heading has none."""
    lines = program.code.rstrip().split("\n")
    if program.origins:
        return list(zip([*program.origins, *[""] * len(lines)], lines, strict=False))
    if not program.is_notebook:
        return [(str(number), line) for number, line in enumerate(lines, start=1)]
    starts = {cell.start for cell in listing.split(program.code)[0]}
    numbered, start = [], 0
    for number, line in enumerate(lines, start=1):
        start = number if number in starts else start
        numbered.append((str(number - start) if 0 < start < number else "", line))
    return numbered

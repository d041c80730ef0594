"""The coach's pages on people: the roster, codes, one pupil, and who is stuck."""

import secrets

from flask import Response, request, url_for
from flask.typing import ResponseReturnValue

from featdojo.contest import clock, participations, progress, roster, views
from featdojo.contest.errors import NotFound
from featdojo.contest.name_lists import names_in
from featdojo.web.coach.blueprint import coach
from featdojo.web.codes import codes_page
from featdojo.web.forms import Done, done, field, once
from featdojo.web.rendering import render
from featdojo.web.site import classroom, site, this_round

KEPT_SLIPS = 50  # pages of them


@coach.get("/roster")
def people() -> Response:
    return render("coach/roster.html", people=roster.everyone(classroom()), slips=site().slips)


@coach.post("/roster")
@once
def join() -> Done:
    return _issued(roster.join(classroom(), names_in(request.form.get("names", ""))))


@coach.post("/roster/codes")
@once
def new_codes() -> Done:
    return _issued(roster.new_codes(classroom()))


@coach.post("/roster/<int:number>/code")
@once
def new_code(number: int) -> Done:
    return _issued(roster.new_codes(classroom(), [roster.by_id(classroom(), number)]))


def _issued(codes: dict[str, str]) -> Done:
    """Codes are kept in memory only, so that their page can be reloaded but is on no disk."""
    key, slips = secrets.token_hex(8), site().slips
    slips[key] = codes
    for old in list(slips)[:-KEPT_SLIPS]:
        del slips[old]
    return done("", ".slips", key=key)


@coach.get("/slips/<key>")
def slips(key: str) -> ResponseReturnValue:
    """Only codes that still work, under their owners' present names."""
    room, issued = classroom(), site().slips.get(key, {}).values()
    owners = {code: roster.identify(room, roster.code_hash(room, code)) for code in issued}
    if not (codes := {p.name: code for code, p in owners.items() if isinstance(p, roster.Person)}):
        raise NotFound(
            "These slips were replaced, or the server has been restarted since. If they were not "
            "printed, issue new ones on the roster's page."
        )
    return codes_page(room, codes, " or ".join(site().addresses), back=url_for(".people"))


@coach.get("/roster/<int:number>")
def person(number: int) -> Response:
    found = roster.by_id(classroom(), number)
    view = views.Pupil(classroom(), found)
    rounds = [
        (round_, view.statuses[round_], [view.task(round_, n, listed=False) for n in round_.tasks])
        for round_ in views.by_urgency(view.statuses)
    ]
    return render("coach/person.html", person=found, rounds=rounds)


@coach.post("/roster/<int:number>/rename")
@once
def rename(number: int) -> Done:
    return done(roster.rename(classroom(), roster.by_id(classroom(), number), field("name")))


@coach.post("/roster/<int:number>/remove")
@once
def remove_person(number: int) -> Done:
    return done(roster.remove(classroom(), roster.by_id(classroom(), number)), ".people")


@coach.get("/roster/<int:number>/round")
def participation(number: int) -> Response:
    found, round_ = roster.by_id(classroom(), number), this_round()
    return render(
        "coach/participation.html",
        person=found,
        its=participations.status(round_, found),
        has_sent=participations.has_sent(round_, found),
    )


@coach.post("/roster/<int:number>/extra-time")
@once
def extra_time(number: int) -> Done:
    found, extra = roster.by_id(classroom(), number), clock.parse_duration(field("extra")[:100])
    return done(participations.give_extra_time(this_round(), found, extra))


@coach.post("/roster/<int:number>/make-up")
@once
def make_up(number: int) -> Done:
    found, counts = roster.by_id(classroom(), number), "counts" in request.form
    if "end" in request.form:
        return done(participations.end_make_up(this_round(), found))
    return done(participations.allow_make_up(this_round(), found, counts))


@coach.post("/roster/<int:number>/disqualify")
@once
def disqualify(number: int) -> Done:
    found, out = roster.by_id(classroom(), number), "undo" not in request.form
    return done(participations.disqualify(this_round(), found, out, field("reason")))


@coach.get("/progress")
def grid() -> Response:
    return render("coach/progress.html", rows=progress.grid(this_round()))

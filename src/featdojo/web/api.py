"""What `featdojo submit` and the Python API call. The code goes in `Authorization: Bearer`."""

from flask import Blueprint, Response, g, request

from featdojo.contest import intake, participations, picks, questions, views
from featdojo.contest.phases import Phase
from featdojo.web import boards, contestant
from featdojo.web.site import classroom, me, pupil, site, this_round

api = Blueprint("api", __name__, url_prefix="/api")
api.get("/tasks/<task>/workspace.zip")(contestant.workspace)


@api.get("/contest")
def overview() -> views.Document:
    is_empty = not (classroom().rounds or request.args.get("round"))
    return pupil().overview(None if is_empty else this_round())


@api.post("/start")
def start() -> views.Document:
    """A clock is never started on a guess: unless one round waits for it, this needs the name."""
    statuses = pupil().statuses
    round_ = classroom().round(
        request.args.get("round"), lambda r: statuses[r].phase is Phase.READY
    )
    return {"message": participations.start(round_, me()), "round": round_.name}


@api.post("/questions")
def ask() -> views.Document:
    """The body is the question."""
    round_ = this_round() if classroom().rounds else None
    return {"message": questions.ask(classroom(), me(), request.get_data(as_text=True), round_)}


@api.post("/tasks/<task>/submit")
def submit(task: str) -> views.Document:
    """The body is the file."""
    round_, _ = contestant.opened(task)
    entry = request.args.get("entry", "").strip() or "features"
    filename, content = request.args.get("filename", ""), request.get_data()
    packed = intake.prepare(round_, task, filename, content, entry)
    receipt = intake.submit(round_, me(), packed, g.received)
    site().wake_the_judge()
    return {**submission(receipt.id), "repeated": receipt.repeated}


@api.get("/submissions/<int:number>")
def submission(number: int) -> views.Document:
    return pupil().submission(number)


@api.route("/submissions/<int:number>/pick", methods=["POST", "DELETE"])
def pick(number: int) -> views.Document:
    picks.pick(classroom(), me(), number, request.method == "POST", g.received)
    return submission(number)


@api.get("/board")
def live() -> Response:
    return Response(boards.live_board(this_round()).json, mimetype="application/json")


@api.get("/final")
def final() -> Response:
    return Response(boards.published_board(this_round()).json, mimetype="application/json")

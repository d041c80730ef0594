"""What `featdojo submit` and the Python API call. The code goes in `Authorization: Bearer`."""

from flask import Blueprint, Response, g, request

from featdojo.contest import intake, views
from featdojo.web import boards, contestant
from featdojo.web.site import contest, me

api = Blueprint("api", __name__, url_prefix="/api")
api.get("/tasks/<task>/workspace.zip")(contestant.workspace)


@api.get("/contest")
def overview() -> views.Document:
    return views.overview(contest(), me())


@api.post("/tasks/<task>/submit")
def submit(task: str) -> views.Document:
    """The body is the file."""
    filename, entry = request.args.get("filename", ""), request.args.get("entry", "")
    receipt = contestant.receive(task, filename, request.get_data(), entry)
    return {**submission(receipt.id), "repeated": receipt.repeated}


@api.get("/submissions/<int:number>")
def submission(number: int) -> views.Document:
    return views.submission(contest(), me(), number)


@api.route("/submissions/<int:number>/pick", methods=["POST", "DELETE"])
def pick(number: int) -> views.Document:
    intake.pick(contest(), me(), number, request.method == "POST", g.received)
    return submission(number)


@api.get("/board")
def live() -> Response:
    return Response(boards.live_board().json, mimetype="application/json")


@api.get("/final")
def final() -> Response:
    return Response(boards.published_board().json, mimetype="application/json")

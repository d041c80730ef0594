"""What the coach's routes share."""

import io

from flask import Blueprint, Response, send_file

coach = Blueprint("coach", __name__, url_prefix="/coach")


def attachment(content: bytes, name: str) -> Response:
    kind = "application/octet-stream"
    return send_file(io.BytesIO(content), kind, as_attachment=True, download_name=name)

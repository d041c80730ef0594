"""The floor of a page: Flask and waitress answer with as many bytes. An upload is synced."""

import logging
import os

import flask
import waitress

app = flask.Flask(__name__)


@app.route("/<int:size>", methods=["GET", "POST"])
def page(size):
    if upload := flask.request.get_data():
        with open("uploads", "ab", buffering=0) as file:
            file.write(upload)
            os.fsync(file.fileno())
    return b"x" * size


logging.getLogger("waitress.queue").setLevel(logging.ERROR)
server = waitress.create_server(
    app, host="127.0.0.1", port=0, threads=8, connection_limit=1000, asyncore_use_poll=True
)
print(f"http://127.0.0.1:{server.effective_port}/", flush=True)
server.run()

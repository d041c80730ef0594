"""Walking through every route of the site."""

import io
import re
import zipfile
from urllib.parse import quote


def requests(app, numbers, rounds=(None,)):
    """Each route with each method, for each value that its parameters can usefully take."""
    values = {
        "task": ["diagonal", "rings", "parity"],
        "number": [*numbers, -1, 10**30],
        "other": numbers[:1],
        "key": ["wrong"],
        "which": ["unfrozen", "final"],
        "kind": ["csv", "md", "html", "json", "css", "js"],
        "filename": ["site.js", "../../secret"],
    }
    for rule in app.url_map.iter_rules():
        urls = [rule.rule]
        for name in rule.arguments:
            slot = re.compile(rf"<([^<>]*:)?{name}>")
            urls = [slot.sub(str(value), url) for url in urls for value in values[name]]
        urls = [url + (f"?round={quote(name)}" if name else "") for url in urls for name in rounds]
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            if rule.endpoint != "access.sign_out":
                yield from ((rule.endpoint, method, url) for url in urls)


def readable(reply):
    if not reply.data.startswith(b"PK"):
        return reply.data.decode(errors="replace")
    with zipfile.ZipFile(io.BytesIO(reply.data)) as archive:
        texts = [n for n in archive.namelist() if n.endswith((".md", ".py", ".ipynb"))]
        return "".join([*archive.namelist(), *(archive.read(name).decode() for name in texts)])


def all_seen(app, visitor, numbers, rounds=(None,), but=()):
    """The text of every reply. The coach's routes have a test of their own."""
    found = [r for r in requests(app, numbers, rounds) if not r[0].startswith(("coach.", *but))]
    replies = [visitor.send(method, url) for _, method, url in found]
    assert max(reply.status_code for reply in replies) < 500
    return "\n".join(map(readable, replies))

"""Access codes as slips to print and cut."""

from featdojo import pages
from featdojo.contest.folder import Classroom


def codes_page(room: Classroom, codes: dict[str, str], address: str = "", back: str = "") -> str:
    template = pages.templates("featdojo.web").get_template("codes.html")
    return template.render(title=room.title, codes=codes, address=address, back=back)

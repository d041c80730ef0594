"""What a server does by itself: following edits, backups, and having boards ready."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator

from featdojo.contest import backups, participations, publishing, queue, season
from featdojo.errors import FeatdojoError
from featdojo.web.site import Site

log = logging.getLogger(__name__)

STEP_SECONDS = 1
RETRY_SECONDS = 300
DAY = 86_400


@contextlib.contextmanager
def upkeep(site: Site) -> Iterator[None]:
    stopped = threading.Event()
    for work in (_keep, _prepare_boards):
        threading.Thread(target=work, args=(site, stopped), daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _keep(site: Site, stopped: threading.Event) -> None:
    room, told = site.classroom, set(site.classroom.warnings)
    newest = backups.automatic(room.folder)[:1] or [room.folder / "secret"]
    last_daily, revision, resume = newest[0].stat().st_mtime, None, 0.0
    while not stopped.wait(STEP_SECONDS):
        try:
            room.refresh()
            for warning in set(room.warnings) - told:
                log.warning(warning)
            told = set(room.warnings)
            for round_ in room.rounds.values():
                participations.note_ended_make_ups(round_)
            if time.time() < resume:
                continue
            publishing.back_up_finished(room)
            if time.time() - last_daily > DAY and room.revision != revision:
                room.back_up("daily")
                last_daily, revision = time.time(), room.revision
            site.trouble = ""
        except (FeatdojoError, OSError) as error:
            if not stopped.is_set() and time.time() >= resume:
                site.trouble, resume = (
                    f"No backup could be made: {error}",
                    time.time() + RETRY_SECONDS,
                )
                log.error(site.trouble)


def _prepare_boards(site: Site, stopped: threading.Event) -> None:
    """Those of rounds that are over, the latest first. A page would report what fails here."""
    is_first = True
    while not stopped.wait(STEP_SECONDS):
        with contextlib.suppress(FeatdojoError, OSError):
            rounds = [r for r in site.classroom.rounds.values() if not r.settings.is_practice]
            busy = {job.round for job in queue.waiting(site.classroom) if not job.practice}
            ended = [r for r in reversed(rounds) if r.ended and r.id not in busy]
            for round_ in ended:
                for name in ("final", "live"):
                    site.board(round_, name)
            for round_ in ended:
                site.flags(round_)
            if ended and (is_first or {*season.counted_rounds(site.classroom)} <= {*ended}):
                site.season()
        is_first = False

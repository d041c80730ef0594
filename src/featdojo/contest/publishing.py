"""Closing a round: what the coach should know first, publishing, and the backup after it."""

import time
from collections.abc import Iterable

from featdojo.contest import participations, queue, submissions
from featdojo.contest.errors import Refused
from featdojo.contest.folder import Classroom, Round
from featdojo.contest.frozen import published_original
from featdojo.tasks import Task
from featdojo.text import listed

MAX_NOTES = 4


def is_running(round_: Round) -> bool:
    return time.time() < participations.last_deadline(round_)


def _waiting(round_: Round) -> int:
    jobs = queue.waiting(round_.classroom)
    return sum(job.round == round_.id and not (job.preview or job.practice) for job in jobs)


def cautions(round_: Round) -> list[str]:
    """Why the final board may still change."""
    if round_.settings.is_practice:
        return []
    notes = []
    if is_running(round_):
        until = round_.settings.spoken(participations.last_deadline(round_))
        notes.append(f"Contestants can submit until {until}.")
    if waiting := _waiting(round_) + round_.classroom.arriving() * (not round_.published):
        notes.append(f"Submissions still to be judged: {waiting:,}.")
    where = "s.round = ? AND NOT s.practice AND j.verdict = 'judge_error'"
    if failed := submissions.select(round_.classroom, where, round_.id):
        numbers = listed([str(record.id) for record in failed])
        notes.append(f"Submissions with a judge error, which a rejudge would score: {numbers}.")
    for task in round_.tasks:
        if len(used := scikit_learn_versions(round_, task)) > 1:
            notes.append(
                f"{task} was judged with scikit-learn {' and '.join(sorted(used))}, whose scores "
                "may differ. Rejudge all its submissions, so that everyone is scored alike."
            )
    return notes


def doubts(round_: Round) -> list[str]:
    """For a final board that leaves the coach's screen."""
    return cautions(round_) + ["Not published yet."] * (not round_.published)


def public_solutions(tasks: Iterable[Task]) -> list[str]:
    names = ", ".join(dict.fromkeys(task.name for task in tasks if published_original(task)))
    advice = "To pick a team, use a forged task or one of your own."
    return [f"Built-in tasks have public solutions: {names}. {advice}"] if names else []


def known_in(round_: Round) -> list[str]:
    """Sentences on what pupils can know of a round's tasks, from the kit or from another round."""
    own, is_practice = round_.tasks.values(), round_.settings.is_practice
    notes = [] if is_practice else public_solutions(frozen.task for frozen in own)
    for other in round_.classroom.rounds.values():
        if other is round_ or (is_practice and (other.published or other.settings.is_practice)):
            continue
        splits = {f.task.spec.title: f.fingerprint for f in other.tasks.values()}
        for frozen in (frozen for frozen in own if frozen.task.spec.title in splits):
            is_same = splits[frozen.task.spec.title] == frozen.fingerprint
            shared = "hints and test data" if is_same else "hints"
            notes.append(
                f"{frozen.task.name} is also in the round {other.name}, with the same {shared}."
            )
    return notes[:MAX_NOTES]


def scikit_learn_versions(round_: Round, task: str) -> set[str]:
    """Those of the task's oldest and newest score. An upgrade in between makes them differ."""
    (ends,) = round_.db.rows(
        "SELECT min(j.id), max(j.id) FROM submissions s CROSS JOIN judgements j "
        "ON s.id = j.submission WHERE s.round = ? AND s.task = ? AND NOT s.practice "
        "AND j.verdict = 'ok' AND NOT j.preview",
        *(round_.id, task),
    )
    where = "s.id IN (SELECT submission FROM judgements WHERE id IN (?, ?))"
    records = submissions.select(round_.classroom, where, *ends)
    results = (submissions.result(round_.classroom, record, "public") for record in records)
    return {result.provenance.versions["scikit-learn"] for result in results if result}


def publish(round_: Round, *, anyway: bool = False) -> str:
    """Show the final board, the hints and the editorial. This ends the round for good."""
    with round_.db.writing():
        if round_.published:
            raise Refused(f"{round_.settings.title} is published already.")
        if not round_.started:
            raise Refused(f"{round_.settings.title} has not started.")
        if (notes := cautions(round_)) and not anyway:
            advice = "To end the round now, publish anyway: on the command line, add --anyway."
            raise Refused(" ".join([*notes, advice]))
        cut = ["That ends it now for everyone, extra time included."] * is_running(round_)
        round_.db.change("UPDATE rounds SET published = ? WHERE id = ?", time.time(), round_.id)
        round_.touch()
        if round_.settings.is_practice:
            return round_.audit("Published the editorials.")
        return round_.audit(" ".join(["Published the final board.", *cut, *notes[len(cut) :]]))


def back_up_finished(classroom: Classroom) -> None:
    """One backup for all rounds that have since ended and been judged, or been published."""
    done = dict(map(tuple, classroom.db.rows("SELECT id, backed_up FROM rounds")))
    states = {round_: round_.state for round_ in classroom.rounds.values()}
    due = [r for r in states if r.ended and done.get(r.id, states[r]) != states[r]]
    if due := [r for r in due if r.published or not (is_running(r) or _waiting(r))]:
        classroom.back_up(f"{due[-1].name}-{states[due[-1]]}")
        for round_ in due:
            query = "UPDATE rounds SET backed_up = ? WHERE id = ?"
            classroom.db.change(query, states[round_], round_.id)

"""The order of a board."""

from featdojo.evaluator.result import Result
from featdojo.tasks import Metric


def ranked(
    metric: Metric, entries: list[tuple[str, Result]]
) -> list[tuple[int | None, str, Result]]:
    """Best first. Equal scores share a rank, and failures come last with none."""
    scored = [(metric.merit(r.score), name, r) for name, r in entries if r.score is not None]
    scored.sort(key=lambda entry: -entry[0])
    places: dict[float, int] = {}
    board: list[tuple[int | None, str, Result]] = [
        (places.setdefault(merit, place), name, result)
        for place, (merit, name, result) in enumerate(scored, start=1)
    ]
    return board + [(None, name, result) for name, result in entries if result.score is None]

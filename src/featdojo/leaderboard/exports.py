"""A board as JSON, CSV and Markdown."""

import csv
import io
import re
from typing import Any

from featdojo.leaderboard import columns
from featdojo.leaderboard.standings import BASELINE, REFERENCE, Board, Standing, TaskResults
from featdojo.text import one_line

# Excel runs a cell that starts so. With ";" as its separator, it starts one inside our fields too.
_FORMULA = re.compile(r"(^|[;,])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
# What Excel would turn into another number or into a date: 007, 1e5, 3-4, a long id.
_CONVERTED = re.compile(r"0\d+|\d{12,}|\d+([-/.,:eE]\d+)+")


def board_json(board: Board, *, for_coach: bool = False) -> dict[str, Any]:
    """For the coach, each result is there in full. Otherwise the document may be published."""
    landmarks = {name: _line_json(board, line, for_coach) for name, line in board.landmarks.items()}
    return {
        "entries": [_line_json(board, line, for_coach) for line in board.entries],
        BASELINE: landmarks[BASELINE],
        REFERENCE: landmarks.get(REFERENCE),
        "tasks": [_task_json(part) for part in board.tasks],
        "isolated": all(part.isolated for part in board.tasks),
        "select": board.select,
    }


def _task_json(part: TaskResults) -> dict[str, Any]:
    return {
        "name": part.name,
        "title": part.spec.title,
        "metric": part.spec.metric,
        "higher_is_better": part.metric.higher_is_better,
        "points": {"zero": part.scale.zero, "full": part.scale.full},
        "fingerprint": part.fingerprint,
        "test_samples": len(part.y),
        "own_sample": part.own_sample,
        "practice_only": part.spec.practice_only,
        "isolated": part.isolated,
    }


def _line_json(board: Board, line: Standing, for_coach: bool) -> dict[str, Any]:
    document: dict[str, Any] = {"rank": line.rank, "name": line.name, "points": line.points}
    results = [_result_json(line, at, for_coach) for at in range(len(board.tasks))]
    if board.single:
        document |= results[0] or {"score": None}
    else:
        document["tasks"] = {p.name: r for p, r in zip(board.tasks, results, strict=True)}
    if season := board.season:
        document["rounds"] = season.by_round(line.task_points)
        document["counted"] = list(season.counted(line.task_points))
    if board.has_noise:
        noise = line.noise
        document["interval"] = noise and [noise.low, noise.high]
        document["rank_range"] = noise and noise.rank_range and list(noise.rank_range)
        document["close_to_next"] = noise and noise.close_to_next
        document["chance"] = noise and noise.chance
    extra = {} if line.is_landmark else board.extra
    return document | {title.lower(): values.get(line.name) for title, values in extra.items()}


def _result_json(line: Standing, at: int, for_coach: bool) -> dict[str, Any] | None:
    if (result := line.results[at]) is None:
        return None
    document = result.to_json(for_coach=for_coach)
    if not for_coach:
        document = {
            "verdict": document["verdict"],
            "message": "" if result.ok else columns.public_reason(result),
            "score": result.score,
            "levels": {name: {"score": level.score} for name, level in result.levels.items()},
        }
    return {"points": line.task_points[at], **document}


def board_csv(board: Board, *, decimal_comma: bool = False) -> bytes:
    """One rectangle of cells, with the byte-order mark by which Excel recognises UTF-8."""
    records = [_record(board, line) for line in board.lines]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=";" if decimal_comma else ",")
    for row in [[key for key, _ in records[0]], *([v for _, v in record] for record in records)]:
        writer.writerow([_spreadsheet_cell(value, decimal_comma) for value in row])
    return file.getvalue().encode("utf-8-sig")


def _record(board: Board, line: Standing) -> list[tuple[str, Any]]:
    record: list[tuple[str, Any]] = [("rank", line.rank), ("name", line.name)]
    record += [("score", line.scores[0])] if board.single else []
    record += [("points", line.points), *(_noise_fields(board, line) if board.has_noise else [])]
    if board.season:
        record += [(f"round_{n}", p) for n, p in board.season.by_round(line.task_points).items()]
    record += _level_fields(board.single, line) if board.single else _task_fields(board, line)
    record += [
        (title.lower(), None if line.is_landmark else values.get(line.name))
        for title, values in board.extra.items()
    ]
    return [
        *record,
        ("kind", "landmark" if line.is_landmark else "entry"),
        ("reason", columns.failure(board, line)),
        ("test_split", ", ".join(f"{p.name} {p.fingerprint}" for p in board.tasks)),
        ("caution", " ".join(columns.cautions(board))),
        *([("board", board.title)] if board.title else []),
    ]


def _noise_fields(board: Board, line: Standing) -> list[tuple[str, Any]]:
    # A range in one cell, such as 1-3, would become a date.
    noise = line.noise
    best, worst = (noise and noise.rank_range) or (None, None)
    return [
        ("interval_low", noise and noise.low),
        ("interval_high", noise and noise.high),
        ("best_rank", best),
        ("worst_rank", worst),
        ("close_to_next", noise and noise.close_to_next),
        *([(f"chance_top_{board.select}", noise and noise.chance)] if board.select else []),
    ]


def _level_fields(part: TaskResults, line: Standing) -> list[tuple[str, Any]]:
    result = line.results[0]
    scores = {name: level.score for name, level in result.levels.items()} if result else {}
    return [
        *((f"score_{level.name}", scores.get(level.name)) for level in part.spec.levels),
        ("features", result and columns.feature_count(result)),
        ("seconds", result and round(result.seconds, 3)),
        ("verdict", result and result.verdict.value),
    ]


def _task_fields(board: Board, line: Standing) -> list[tuple[str, Any]]:
    return [
        field
        for part, points, score in zip(board.tasks, line.task_points, line.scores, strict=True)
        for field in ((f"points_{part.name}", points), (f"score_{part.name}", score))
    ]


def _spreadsheet_cell(value: Any, decimal_comma: bool) -> str:
    if isinstance(value, str):
        text = _FORMULA.sub(r"\1'", one_line(value))
        return f"'{text}" if _CONVERTED.fullmatch(text) else text
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.12g}".replace(".", "," if decimal_comma else ".")


def board_markdown(board: Board) -> str:
    shown = columns.columns(board)
    rows = [["Rank", "Name", *(_plain(column.title) for column in shown)]]
    rows += [["--:", ":--", *("--:" if column.is_number else ":--" for column in shown)]]
    for line in board.lines:
        name = _plain(columns.shown_name(line))
        cells = [_plain(column.cell(line).text) for column in shown]
        rows += [[str(line.rank or ""), f"*{name}*" if line.is_landmark else name, *cells]]
    failures = [(line.name, columns.failure(board, line)) for line in board.entries]
    blocks = [
        f"# {_plain(columns.title(board))}",
        *map(_plain, columns.facts(board)),
        *(f"**{_plain(caution)}**" for caution in columns.cautions(board)),
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        "\n".join(f"- “{_plain(name)}”: {_plain(reason)}" for name, reason in failures if reason),
        *(f"*{term}:* {_plain(meaning)}" for term, meaning in columns.legend(board).items()),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _plain(text: str) -> str:
    """Text that no Markdown dialect reads as markup, a link or HTML."""
    text = one_line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|~$#!@{}^]|:(?=\S)|(?<=www)\.", r"\\\g<0>", text, flags=re.IGNORECASE)

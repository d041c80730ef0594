"""A judgement's result in the database: one for each part of the test split."""

import zlib

import msgspec

from featdojo.contest.database import Database
from featdojo.contest.errors import StorageError
from featdojo.contest.frozen import Part
from featdojo.evaluator.result import Result

MAX_ERROR = 200


def store(db: Database, judgement: int, public: Result, private: Result) -> None:
    error = (public.sealed.message or public.message).partition("\n")[0][:MAX_ERROR]
    packed = (zlib.compress(msgspec.msgpack.encode(part), level=1) for part in (public, private))
    with db.writing():
        db.change(
            "UPDATE judgements SET verdict = ?, public_score = ?, private_score = ?, error = ? "
            "WHERE id = ?",
            *(public.verdict.value, public.score, private.score, error, judgement),
        )
        db.change("INSERT INTO results VALUES (?, ?, ?)", judgement, *packed)


def load(db: Database, judgement: int, part: Part, number: int) -> Result | None:
    """It holds nothing of the other part."""
    packed = db.value(f"SELECT {part} FROM results WHERE judgement = ?", judgement)
    return msgspec.msgpack.decode(unpacked(packed, number), type=Result) if packed else None


def unpacked(packed: bytes, number: int) -> bytes:
    try:
        return zlib.decompress(packed)
    except zlib.error as error:  # SQLite itself keeps no checksums
        advice = "Read it in a backup."
        raise StorageError(f"Submission {number} is damaged in the database. {advice}") from error

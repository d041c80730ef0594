"""From an exception to a verdict and the contestant's own lines."""

import errno
import traceback

from featdojo.evaluator.child.hints import NO_MAGIC, hint
from featdojo.evaluator.child.wire import SOURCE_NAME
from featdojo.evaluator.verdict import Frame, Rejected, Verdict, invalid

MAX_REASON = 2000
MAX_FRAMES = 50
OUT_OF_MEMORY_SIGNS = ("failed to map segment", "can't start new thread", "Cannot allocate memory")


def blame(error: BaseException) -> Rejected:
    if isinstance(error, Rejected):
        return error
    walked = list(traceback.walk_tb(error.__traceback__))
    frames: list[Frame] = [
        (line, frame.f_code.co_name[:100])
        for frame, line in walked
        if frame.f_code.co_filename == SOURCE_NAME and line
    ][-MAX_FRAMES:]
    if isinstance(error, SyntaxError) and error.filename == SOURCE_NAME:
        magic = f"\n{NO_MAGIC}" * (error.text or "").lstrip().startswith(("%", "!"))
        frame = (error.lineno or 0, "<module>")
        return invalid(f"{type(error).__name__}: {error.msg}{magic}", [frame])
    if isinstance(error, SystemExit):
        return Rejected(Verdict.ERROR, "the code called exit(). Use `return` instead.", frames)
    text = _text(error)
    if isinstance(error, MemoryError) or any(sign in text for sign in OUT_OF_MEMORY_SIGNS):
        return Rejected(Verdict.MEMORY_LIMIT, text, frames)
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        return Rejected(Verdict.OUTPUT_LIMIT, "it wrote a file that is too large.", frames)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Rejected(Verdict.OUTPUT_LIMIT, "the disk is full.", frames)
    advice = hint(error, text, [frame for frame, _ in walked])
    reason = f"{text}\n{advice}".strip()
    return Rejected(Verdict.ERROR, reason, frames, transient=isinstance(error, ImportError))


def _text(error: BaseException) -> str:
    try:
        detail = str(error)[:MAX_REASON]
    except Exception:
        detail = ""
    return f"{type(error).__name__[:100]}: {detail}".removesuffix(": ")

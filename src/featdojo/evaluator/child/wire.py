"""The bytes between judge and child.

Requests are pickled, since the child can trust its judge. A reply is a length and a JSON object,
which raw numbers may follow; the judge's side of that is in `sandbox/run.py`.
"""

import json
import pickle
import struct
from io import RawIOBase
from typing import Any

import numpy as np

LENGTH = struct.Struct("<Q")
INLINE_BYTES = 1 << 16  # a smaller array is cheaper to copy than to send on its own
SOURCE_NAME = "solution.py"  # what every submission is called inside its process


def write_all(pipe: RawIOBase, content: bytes | memoryview) -> None:
    view = memoryview(content)
    while view:
        view = view[pipe.write(view) :]


def read_exactly(pipe: RawIOBase, size: int) -> Any:
    """`size` bytes as a writable array, which large inputs and matrices then use in place."""
    content = np.empty(size, np.uint8)
    view = content.data
    while view:
        if not (count := pipe.readinto(view)):
            raise EOFError
        view = view[count:]
    return content


def read_length(pipe: RawIOBase) -> int:
    return int(LENGTH.unpack(read_exactly(pipe, LENGTH.size))[0])


def send_request(pipe: RawIOBase, request: tuple[Any, ...]) -> None:
    buffers: list[pickle.PickleBuffer] = []

    def is_inline(buffer: pickle.PickleBuffer) -> bool:
        if not (is_small := buffer.raw().nbytes < INLINE_BYTES):
            buffers.append(buffer)
        return is_small

    body = pickle.dumps(request, protocol=5, buffer_callback=is_inline)
    write_all(pipe, LENGTH.pack(1 + len(buffers)))
    for part in (memoryview(body), *(buffer.raw() for buffer in buffers)):
        write_all(pipe, LENGTH.pack(part.nbytes))
        write_all(pipe, part)


def receive_request(pipe: RawIOBase) -> Any:
    body, *buffers = (read_exactly(pipe, read_length(pipe)) for _ in range(read_length(pipe)))
    return pickle.loads(body, buffers=buffers)


def send_reply(pipe: RawIOBase, reply: dict[str, Any]) -> None:
    body = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
    write_all(pipe, LENGTH.pack(len(body)) + body)

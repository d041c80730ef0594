"""Results and fits on disk, keyed by everything that they depend on."""

import functools
import hashlib
import importlib.metadata
import os
import platform
import sys
import zlib
from pathlib import Path
from typing import TypeVar

import msgspec

import featdojo
from featdojo import home
from featdojo.evaluator.result import Provenance, Result

T = TypeVar("T")


@functools.cache
def versions() -> dict[str, str]:
    libraries = ("numpy", "pandas", "scipy", "scikit-learn")
    return {
        "featdojo": featdojo.__version__,
        "featdojo_source": _source_digest(),
        "python": platform.python_version(),
        **{name: importlib.metadata.version(name) for name in libraries},
    }


def _source_digest() -> str:
    """Installs from git share a version number, so the code that decides a score is hashed."""
    package, digest = Path(featdojo.__file__).parent, hashlib.sha256()
    for part in ("evaluator", "features", "tasks"):
        for path in sorted((package / part).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@functools.cache
def _installed() -> str:
    """A submission may use any library here, so installing or upgrading one starts afresh."""
    folders = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    names = {name for path in folders for name in os.listdir(path) if name.endswith("-info")}
    return hashlib.sha256(ascii(sorted(names)).encode()).hexdigest()


def lookup_result(provenance: Provenance, *, scored: bool) -> Result | None:
    result = lookup("results", [provenance, scored], Result)
    return result and msgspec.structs.replace(result, cached=True)


def store_result(result: Result, *, scored: bool) -> None:
    if result.verdict.is_repeatable and not result.is_transient:
        store("results", [result.provenance, scored], result)


def lookup(folder: str, key: object, kind: type[T]) -> T | None:
    try:
        packed = zlib.decompress(_path(folder, key).read_bytes())  # zlib's checksum finds damage
        return msgspec.msgpack.decode(packed, type=kind)
    except (OSError, zlib.error, msgspec.DecodeError):
        return None


def store(folder: str, key: object, value: object) -> None:
    home.write_to_cache(_path(folder, key), zlib.compress(msgspec.msgpack.encode(value), level=1))


def _path(folder: str, key: object) -> Path:
    name = hashlib.sha256(msgspec.json.encode([key, versions(), _installed()])).hexdigest()
    return home.cache_dir() / folder / name

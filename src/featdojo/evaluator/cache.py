"""Results on disk, keyed by everything that they depend on."""

import functools
import hashlib
import importlib.metadata
import os
import platform
import sys
import zlib
from pathlib import Path

import msgspec

import featdojo
from featdojo import home
from featdojo.evaluator.result import Provenance, Result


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


def lookup(provenance: Provenance) -> Result | None:
    try:
        packed = zlib.decompress(_path(provenance).read_bytes())  # zlib's checksum finds damage
        result = msgspec.msgpack.decode(packed, type=Result)
    except (OSError, zlib.error, msgspec.DecodeError):
        return None
    return msgspec.structs.replace(result, cached=True) if result.provenance == provenance else None


def store(result: Result) -> None:
    fault = result.fault or result.sealed.fault
    lacks_library = bool(fault and fault.reason.startswith(("ImportError", "ModuleNotFound")))
    if result.verdict.is_repeatable and not lacks_library:
        packed = zlib.compress(msgspec.msgpack.encode(result), level=1)
        home.write_to_cache(_path(result.provenance), packed)


def _path(provenance: Provenance) -> Path:
    key = hashlib.sha256(msgspec.json.encode([provenance, _installed()])).hexdigest()
    return home.cache_dir() / "results" / key

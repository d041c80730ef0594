"""Results on disk, keyed by everything that they depend on."""

import functools
import hashlib
import importlib.metadata
import platform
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


def lookup(provenance: Provenance) -> Result | None:
    try:
        packed = zlib.decompress(_path(provenance).read_bytes())  # zlib's checksum finds damage
        result = msgspec.msgpack.decode(packed, type=Result)
    except (OSError, zlib.error, msgspec.DecodeError):
        return None
    return msgspec.structs.replace(result, cached=True) if result.provenance == provenance else None


def store(result: Result) -> None:
    if result.verdict.is_repeatable:
        packed = zlib.compress(msgspec.msgpack.encode(result), level=1)
        home.write_to_cache(_path(result.provenance), packed)


def _path(provenance: Provenance) -> Path:
    key = hashlib.sha256(msgspec.json.encode(provenance)).hexdigest()
    return home.cache_dir() / "results" / key

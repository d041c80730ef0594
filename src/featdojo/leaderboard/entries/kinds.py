"""What a file's name says about it."""

import re
from enum import Enum, auto

from featdojo.leaderboard.archives import Folder, Item
from featdojo.tasks.folder import HANDOUT_SUFFIX

_CODE = re.compile(r"(\.py|\.ipynb){1,3}( ?\(\d+\))?(\.txt|\.json)?\Z", re.IGNORECASE)
_SUFFIX = re.compile(r"(\.tar)?\.[a-z0-9]{1,8}\Z", re.IGNORECASE)
_CLUTTER = re.compile(
    r"\..*|~\$.*|__macosx|__pycache__|__init__\.py|node_modules|site-packages|thumbs\.db"
    r"|desktop\.ini|icon\r|\$recycle\.bin|system volume information|lost\+found"
    r"|featdojo-kit( ?\(\d+\))?(\.zip)?",  # the copy of the kit that every workspace holds
    re.IGNORECASE | re.DOTALL,
)
_PAPERWORK = re.compile(
    r"(read_?me|licen[sc]e|statement|editorial|hints|rules|instructions|requirements)\b",
    re.IGNORECASE,
)
_ARCHIVE = re.compile(r"\.(rar|7z|tar|tgz|tar\.\w+|zipx)\Z", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|rtf|pages|pptx?|gdoc|url|lnk|webloc)\Z", re.IGNORECASE)
_HANDOUT = re.compile(re.escape(HANDOUT_SUFFIX) + r"( ?\(\d+\))?(\.zip)?\Z", re.IGNORECASE)
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT_PARTS = {"bin", "scripts", "lib", "lib64", "include", "share", "etc", "library"}


class Kind(Enum):
    FOLDER = auto()
    ZIP = auto()
    CODE = auto()
    TEXT = auto()  # may be code that lost its suffix
    ARCHIVE = auto()  # of a kind that we cannot open
    DOCUMENT = auto()  # may well be somebody's work, so it is never skipped
    OTHER = auto()  # data, pictures, a README
    CLUTTER = auto()  # left behind by a system or a tool


def kind_of(item: Item) -> Kind:
    name = item.name.strip()
    if _CLUTTER.fullmatch(item.name):
        return Kind.CLUTTER
    if isinstance(item, Folder):
        return Kind.FOLDER
    if _CODE.search(name):
        return Kind.CODE
    if _HANDOUT.search(name) or _PAPERWORK.match(name):
        return Kind.OTHER
    if name.lower().endswith(".zip"):
        return Kind.ZIP
    if _ARCHIVE.search(name):
        return Kind.ARCHIVE
    if _DOCUMENT.search(name):
        return Kind.DOCUMENT
    return Kind.TEXT if name.lower().endswith(".txt") or not _SUFFIX.search(name) else Kind.OTHER


def stem(item: Item) -> str:
    """`ana` for ana.py, ana.py.txt, ana.tar.gz and the folder ana."""
    name = item.name.strip()
    suffix = None if isinstance(item, Folder) else _CODE.search(name) or _SUFFIX.search(name)
    return (name[: suffix.start()].strip() if suffix else name) or item.name


def is_notebook(name: str) -> bool:
    suffix = _CODE.search(name.strip())
    return suffix is not None and suffix[1].lower() == ".ipynb"


def is_environment(items: list[Item]) -> bool:
    return any(item.name in _ENVIRONMENT_MARKS for item in items)


def without_environment(items: list[Item]) -> list[Item]:
    """`python -m venv .` makes the workspace itself an environment, so the rest must stay."""
    if not is_environment(items):
        return items
    return [item for item in items if item.name.lower() not in _ENVIRONMENT_PARTS]

"""The primer notebook on decision trees, and the checks of its exercises."""

from pathlib import Path

from featdojo.tasks.folder import content_root


def primer_path() -> Path:
    """The notebook, in a wheel or a checkout. Give students a copy, not this file."""
    return content_root() / "starter_kits" / "primer.ipynb"

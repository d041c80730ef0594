"""The kit from Python: `task = featdojo.load("factory")`, then `task.score(features)`."""

from featdojo.api.display import Report, Score
from featdojo.api.loaded import LoadedTask, load

__all__ = ["LoadedTask", "Report", "Score", "load"]

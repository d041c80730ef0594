"""Task loading. Importing this package is cheap; data is in `featdojo.tasks.splits`."""

from featdojo.tasks.folder import Task, builtin_tasks, content_root, load_task
from featdojo.tasks.metrics import Metric
from featdojo.tasks.spec import Level, Limits, TaskSpec

__all__ = [
    "Level",
    "Limits",
    "Metric",
    "Task",
    "TaskSpec",
    "builtin_tasks",
    "content_root",
    "load_task",
]

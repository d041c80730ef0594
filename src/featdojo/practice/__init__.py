"""A contestant's own practice: the workspace, the history of runs, progress and hints."""

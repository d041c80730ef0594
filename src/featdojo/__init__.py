"""Practice kit and locked judge for olympiad tasks in which only the features can change."""

__version__ = "0.1.0"

"""The coach's pages. Each module adds its routes to one blueprint, which only the coach enters."""

from featdojo.web.coach import entries, overview, people, results, rounds
from featdojo.web.coach.blueprint import coach

__all__ = ["coach", "entries", "overview", "people", "results", "rounds"]

"""From judged entries to a board."""

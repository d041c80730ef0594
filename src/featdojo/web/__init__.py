"""A class's pages and JSON routes. The rules are in `featdojo.contest`."""

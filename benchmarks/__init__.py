"""Timings of every command, the Python API and the main pages, each beside its floor."""

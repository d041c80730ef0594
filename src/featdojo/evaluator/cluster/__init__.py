"""Judging on Dask distributed.

    coach: bench ─► pool ─► Dask's scheduler ─► worker: station ─► the same `Judge` and sandbox

Dask carries the jobs, but the pool names the worker for each: left to itself, Dask would hand jobs
and data to any worker that joins, proven or not.
"""

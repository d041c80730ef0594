"""Judging on Dask distributed.

    coach: judge ─► runner ─► Dask's scheduler ─► worker: a `LocalRunner`

Dask schedules and retries. Jobs and their data ask for a Dask resource that a worker takes on only
once it has been examined, so no other worker gets either.
"""

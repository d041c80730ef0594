"""The one path from a submission to a result. Start reading at `judge.py`.

Nothing is imported here, because the sandbox's processes load parts of this package too.
"""

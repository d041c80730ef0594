"""Notebooks as submissions: the judge does Restart and Run All, without the labels.

In the judge's process, `reading` and `magics` turn the file into a `listing` and parse no Python.
In the submission's process, `running` runs that statement by statement, among `stand_ins` for what
the judge lacks. If a statement fails, `changes` tells what it spoils.
"""

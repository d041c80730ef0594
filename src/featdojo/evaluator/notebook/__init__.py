"""Notebooks as submissions. Nothing here runs a notebook's code: it is only parsed.

`slicing` is the place to start. It takes these steps:

1. `cells` parses the file. `broken` guesses what a cell with a syntax error was meant to set.
2. `flow` walks each statement, and notes which earlier changes it reads. It follows `calls` into
   the notebook's own functions, and asks `library_calls` about all others, which `libraries`
   lists by name. The notes are kept by `state`, in the records that `heap` defines.
3. The judge's own calls are walked as one last statement. What that reads, directly or through
   other statements, is needed.
4. `order` and `wording` refuse what cannot come along, and `listing` writes out the rest.

`saved` reads the last score off the outputs, so that the judge can say when its own differs.
"""

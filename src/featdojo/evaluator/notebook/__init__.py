"""Notebooks as submissions. Nothing here runs a notebook's code: it is only parsed.

file ─► cells ─► flow: what each statement reads and changes ─► slicing: the statements needed
"""

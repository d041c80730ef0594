"""New tasks, composed from a catalogue of hidden quantities and disguises.

A private catalogue is a Python file of functions that are marked with `quantity` or `disguise`.
"""

from featdojo.forge.entries import disguise, quantity

__all__ = ["disguise", "quantity"]

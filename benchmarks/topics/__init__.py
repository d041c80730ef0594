"""One module per topic. Its `measure(lab)` yields tables."""

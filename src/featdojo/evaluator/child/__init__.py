"""What runs in the submission's own process, confined or not.

The submission can change all of it, so it only serves honest contestants: it calls their functions
and words their mistakes. Whatever protects a score is checked again by the judge.
"""

"""A class and its rounds. `folder.Classroom` opens the folder; the other modules hold the rules.

They are shared by the web pages and the commands, and neither adds a rule of its own.
"""

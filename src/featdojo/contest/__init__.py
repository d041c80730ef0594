"""Live contests. A contest is one folder; `folder.Contest` opens it, and the other modules hold
its rules. They are shared by the web pages and the commands, and neither adds a rule of its own.
"""

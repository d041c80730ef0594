import os
import sys

# `python -m` puts the current folder first on the path, where an entry named numpy.py would run
# inside the judge.
if not sys.flags.safe_path and sys.path[0] in ("", os.getcwd()):
    del sys.path[0]

from featdojo.cli import main

main()

"""`python -m replication` is the `replication` command."""

import sys

from replication.runner.cli import main

if not sys.flags.safe_path:
    del sys.path[0]  # the working folder, from which notebooks must import nothing
sys.exit(main())

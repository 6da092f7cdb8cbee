"""Lets `python -m anatomy.cli` stand for `anatomy`."""

import sys

from anatomy.cli.main import main

sys.exit(main())

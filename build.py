"""Builds the static site into _site/. The same as `anatomy build`."""

import sys

from anatomy.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["build", *sys.argv[1:]]))

"""`anatomy build`: writes the static site."""

import argparse
from pathlib import Path

from anatomy.site.build import build


def add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, help="your own presets, with your lessons in lessons/"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_folder(parser)
    parser.add_argument("--out", type=Path, default=Path("_site"), help="default: _site")


def run(args: argparse.Namespace) -> int:
    build(args.out, args.folder)
    print(f"The site is in {args.out}")
    return 0

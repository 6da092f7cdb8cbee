"""`anatomy explain`: prints the derivation of one cell, or lists the steps."""

import argparse
import sys

from anatomy.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Example: anatomy explain attn 0 0 2 --text 私は猫が好き"
    parser.add_argument("step", nargs="?", help="such as attn; without it, the steps are listed")
    parser.add_argument("index", nargs="*", help="the cell, counting from 0, such as 0 0 3")
    options.add_run(parser)
    parser.add_argument("--full", action="store_true", help="write long sums out in full")


def run(args: argparse.Namespace) -> int:
    index = options.index_of(args.index)
    run = options.run_of(args)
    print(run.printed, end="", file=sys.stderr)
    if args.step is None:
        print(options.list_steps(run))
    else:
        print(run.explain(args.step, *index, lang=args.lang, full=args.full))
    return 0

"""Reads the command line, runs the subcommand, and turns bad input into one clear message."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Callable, Sequence

from anatomy.core.catalogue import DEFAULT_LANGUAGE
from anatomy.core.errors import AnatomyError

COMMANDS = {
    "serve": "build the site and serve it from this machine",
    "build": "write the static site to a folder",
    "explain": "print how one cell was computed",
    "export": "write a heatmap as SVG, its numbers as CSV, or a derivation as LaTeX",
    "effects": "measure what each head or token does to a prediction",
    "train": "train a model on the sentences of a file, and write it as a preset",
    "check": "check lessons and presets against the model",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        # Windows would write a pipe in a code page that has no √ or 猫.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    parser = argparse.ArgumentParser(
        prog="anatomy",
        description="A Transformer you can dissect.",
        epilog="Run `anatomy COMMAND --help` for a command's options.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )
        # Only the chosen command is imported, which keeps each of them quick to start.
        if name in arguments[:1]:
            module = importlib.import_module(f"anatomy.cli.{name}")
            module.add_arguments(command)
            return _run(module.run, command.parse_intermixed_args(arguments[1:]))
    if parser.parse_args(arguments).version:
        from importlib.metadata import version

        print(f"anatomy {version('transformer-anatomy')}")
        return 0
    parser.print_help()
    return 2


def _run(run: Callable[[argparse.Namespace], int], args: argparse.Namespace) -> int:
    try:
        return run(args)
    except AnatomyError as error:
        message = error.message(getattr(args, "lang", None) or DEFAULT_LANGUAGE)
    except BrokenPipeError:  # such as `| head`; Python would complain again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except KeyboardInterrupt:
        return 130
    print(f"anatomy: {message}", file=sys.stderr)
    return 1

"""The options that `explain` and `export` share: which model, which text, which cell."""

import argparse
import re
import unicodedata
from pathlib import Path

import anatomy
from anatomy.catalogue import LANGUAGES
from anatomy.errors import SettingError
from anatomy.presets.library import file_text, names
from anatomy.run import Run
from anatomy.views import Index


def add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--preset",
        default="japanese-mini",
        help=f"{', '.join(names())}, a preset's file, or a checkpoint's folder or Hub id "
        "(default: %(default)s)",
    )
    parser.add_argument("--text", help="default: the preset's first sentence")
    parser.add_argument("--target", default="", help="what an encoder-decoder has written so far")
    parser.add_argument("--source", type=Path, help="edited model code; it runs with your rights")
    parser.add_argument("--lang", choices=LANGUAGES, default="en", help="of labels and messages")


def run_of(args: argparse.Namespace) -> Run:
    model = anatomy.load(args.preset)
    if args.source:
        model = model.edited(file_text(args.source.read_bytes()))
    text = next(iter(model.preset.sentences), "") if args.text is None else args.text
    run: Run = model.run(text, args.target)
    return run


def index_of(words: list[str]) -> Index:
    """`0 0 3`, `0,0,3` and `[0, 0, 3]` are the same cell."""
    typed = unicodedata.normalize("NFKC", " ".join(words))
    parts = re.findall(r"[^\s,、()\[\]]+", typed)
    if not all(re.fullmatch(r"-?[0-9]{1,9}", part) for part in parts):
        raise SettingError("error.cli.index", index=typed)
    return tuple(map(int, parts))


def list_steps(run: Run) -> str:
    width = max(map(len, run.steps), default=0)
    return "\n".join(
        f"{name:{width}}  " + ", ".join(f"{axis.letter}={axis.size}" for axis in run.axes(name))
        for name in run.steps
    )

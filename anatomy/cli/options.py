"""The options that commands share: which model, which text, which cell."""

import argparse
import re
from pathlib import Path

from anatomy.core import user_input
from anatomy.core.catalogue import DEFAULT_LANGUAGE, LANGUAGES
from anatomy.core.errors import SettingError, StepError
from anatomy.core.types import Index
from anatomy.presets.library import file_text, names
from anatomy.runtime import cells
from anatomy.runtime.experiments.patch import Add, Patch, Value
from anatomy.runtime.model import Model, load
from anatomy.runtime.run import Run


def add_model(parser: argparse.ArgumentParser, default: str, *aliases: str) -> None:
    parser.add_argument(
        "--preset",
        *aliases,
        default=default,
        help=f"{', '.join(names())}, a preset's file, or a checkpoint's folder or Hub id "
        "(default: %(default)s)",
    )
    parser.add_argument("--source", type=Path, help="edited model code; it runs with your rights")
    parser.add_argument(
        "--lang", choices=LANGUAGES, default=DEFAULT_LANGUAGE, help="of labels and messages"
    )


def add_run(parser: argparse.ArgumentParser) -> None:
    add_model(parser, "japanese-mini")
    parser.add_argument("--text", help="default: the preset's first sentence")
    parser.add_argument("--target", default="", help="what an encoder-decoder has written so far")
    parser.add_argument(
        "--patch",
        action="append",
        default=[],
        metavar="CHANGE",
        help="change cells of a step: 'attn_out[1] = 0', '... = mean', '... = @another text' or "
        "'X += 1, 0, ...'; may be repeated",
    )
    parser.add_argument(
        "--digits", type=int, default=3, help="decimals in a derivation, 3 to 12 (default: 3)"
    )


def model_of(args: argparse.Namespace) -> Model:
    model = load(args.preset)
    return model.edited(file_text(args.source.read_bytes())) if args.source else model


def run_of(args: argparse.Namespace) -> Run:
    model = model_of(args)
    text = text_of(model, args)
    return model.run(text, args.target, patch=patch_of(model, args))


def text_of(model: Model, args: argparse.Namespace) -> str:
    return next(iter(model.preset.sentences), "") if args.text is None else str(args.text)


def patch_of(model: Model, args: argparse.Namespace) -> Patch | None:
    return dict(_change(model, typed, args.target) for typed in args.patch) or None


def _change(model: Model, typed: str, target: str) -> tuple[str, Value]:
    match = re.fullmatch(r"(.+?\]|[^\[]+?)\s*([+＋]?)[=＝]\s*(.+)", typed.strip(), re.DOTALL)
    if not match:
        raise SettingError("error.cli.patch", text=typed)
    name, adds, value = match.groups()
    if adds:
        return name, Add(user_input.numbers(value))
    if value[0] in "@＠":
        return name, model.run(value[1:], target)
    return name, "mean" if value.lower() == "mean" else user_input.numbers(value)


def cell_of(run: Run, words: list[str]) -> tuple[str, Index]:
    step, key = cells.parse(run, " ".join(words))
    index = tuple(at for at in key if isinstance(at, int))
    if index != key:
        raise StepError("error.cli.range", index=" ".join(words))
    return step, index


def list_steps(run: Run) -> str:
    width = max(map(len, run.steps), default=0)
    return "\n".join(
        f"{name:{width}}  " + ", ".join(f"{axis.letter}={axis.size}" for axis in run.axes(name))
        for name in run.steps
    )

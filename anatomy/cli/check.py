"""Verify the references, claims and answers of lessons."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from anatomy.catalogue import say
from anatomy.content import PRESETS
from anatomy.errors import AnatomyError, FormatError
from anatomy.views import Design, Setup

if TYPE_CHECKING:
    from anatomy.run import Run

_FOLDERS = ("lessons", "guide")
_KEPT_RUNS = 128  # lessons and their translations share most runs; a checkpoint's are too large


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        nargs="?",
        type=Path,
        help="a lesson, saved work, or a folder with lessons and any presets that they use "
        "(default: the built-in course)",
    )
    parser.add_argument(
        "--real", action="store_true", help="also run the parts on real models, downloading them"
    )


def run(args: argparse.Namespace) -> int:
    from anatomy.course.check import problems
    from anatomy.engine.cache import run_of

    @lru_cache(maxsize=0 if args.real else _KEPT_RUNS)
    def run_beside(setup: Setup) -> "Run":
        return run_of(replace(setup, design=_with_own_preset(setup.design, args.path)))

    files = failures = 0
    for path in _paths(args.path):
        files += 1
        try:
            found = [
                f"{name}:{problem.line}: {problem.message.en}"
                for name, text, edits in _lessons(path)
                for problem in problems(text, run_beside, edits, args.real)
            ]
        except AnatomyError as error:
            found = [f"{path}:1: {error}"]
        failures += len(found)
        print(*found, sep="\n", end="\n" if found else "", flush=True)
    if not files:
        raise FormatError("course.error.no_lessons", path=args.path)
    print(say("en", "course.checked", files=files, failures=failures))
    return 1 if failures else 0


def _paths(path: Path | None) -> Iterator[Path]:
    if path is not None and path.is_file():
        yield path
        return
    root = path or PRESETS
    folders = [root / name for name in _FOLDERS if (root / name).is_dir()]
    for folder in folders or [root]:
        yield from sorted(folder.rglob("[!.]*.md"))


def _lessons(path: Path) -> list[tuple[str, str, Design]]:
    """A Markdown file, or the lessons of saved work with the weights that they were shared with."""
    from anatomy.course.library import text_of
    from anatomy.work.format import from_file

    if path.suffix.lower() != ".json":
        return [(str(path), text_of(path), Design())]
    work = from_file(path.read_bytes())
    if not work.lessons:
        raise FormatError("course.error.no_lessons", path=path)
    if work.setup.design.has_code:  # here there is no isolated worker to run it in
        raise FormatError("course.error.has_code")
    return [(f"{path}:{name}", text, work.setup.design) for name, text in work.lessons.items()]


def _with_own_preset(design: Design, path: Path | None) -> Design:
    """A teacher's folder is laid over the built-in presets, as `anatomy build` does."""
    from anatomy.presets.library import file_text

    if path is None or design.is_checkpoint or design.preset_file or design.recipe:
        return design
    # The folder may be named, or its `lessons` or `guide`, or anything inside them.
    inside = [p.parent for p in (path.resolve(), *path.resolve().parents) if p.name in _FOLDERS]
    folder = inside[0] if inside and not (path / "lessons").is_dir() else path
    if folder.resolve() == PRESETS.resolve():
        return design
    if (file := folder / f"{design.preset}.json").is_file():
        return replace(design, preset_file=file_text(file.read_bytes()))
    if (file := folder / f"{design.preset}.py").is_file():
        return replace(design, recipe=file_text(file.read_bytes()), preset=Design().preset)
    return design

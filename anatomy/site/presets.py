"""Gathers the content of a site: the built-in presets and lessons, and a teacher's own."""

from pathlib import Path, PurePosixPath

from anatomy.content import PRESETS
from anatomy.course.library import text_of
from anatomy.presets.library import index_with
from anatomy.site.tools import BuildError, Files, read_tree

# Only these are published: the folder may also hold marks and private notes.
PRESET_PATTERNS = ("*.json", "*.py")
LESSON_PATTERNS = ("lessons/**/*.md", "guide/**/*.md")


def presets(own: Path | None) -> Files:
    files = read_tree(PRESETS)
    if own:
        theirs = _read_own(own)
        replaced = {PurePosixPath(path).with_suffix("") for path in theirs}
        files = {
            path: data
            for path, data in files.items()
            if PurePosixPath(path).with_suffix("") not in replaced
        }
        files |= theirs | {"index.json": index_with(own).encode()}
    return {f"presets/{path}": data for path, data in files.items()}


def _read_own(folder: Path) -> Files:
    if not folder.is_dir():
        raise BuildError("error.build.no_folder", folder=folder)
    lessons = _find(folder, LESSON_PATTERNS)
    files = {name: path.read_bytes() for name, path in _find(folder, PRESET_PATTERNS).items()}
    files |= {name: text_of(path).encode() for name, path in lessons.items()}
    if not files:
        raise BuildError("error.build.empty_folder", folder=folder)
    for name in files:
        print(f"Adding {name}")
    for name in _find(folder, ("*.md",)):
        print(f"Leaving out {name}: lessons go in lessons/")
    return files


def _find(folder: Path, patterns: tuple[str, ...]) -> dict[str, Path]:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern))
    found = {path.relative_to(folder).as_posix(): path for path in paths}
    return {name: path for name, path in found.items() if "/." not in f"/{name}"}

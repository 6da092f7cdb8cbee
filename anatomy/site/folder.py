"""Sorts the files of a teacher's folder into presets, lessons and the rest. Nothing is run."""

import json
from pathlib import Path

from anatomy.core.catalogue import LANGUAGES
from anatomy.course.files.library import FOLDERS, id_of
from anatomy.course.marking import progress
from anatomy.presets import stored
from anatomy.presets.library import MAX_FILE_BYTES
from anatomy.site.recipes import is_recipe
from anatomy.site.tools import BuildError

LESSON_FOLDERS = ("lessons", "guide")

_PLACES = {
    Path(top, lang, inner): (category, {lang} if lang else set(LANGUAGES))
    for category, (top, inner) in FOLDERS.items()
    for lang in ("", *LANGUAGES)
}


def place_of(name: Path) -> tuple[str, set[str]]:
    """The category and languages that the page lists a file under. Empty if it is in no list."""
    return _PLACES.get(name.parent, ("", set()))


def files_in(folder: Path, pattern: str, *suffixes: str) -> list[Path]:
    """The files that are not hidden and have one of these suffixes, in either case."""
    return [
        path
        for path in sorted(folder.glob(pattern))
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    ]


def presets_in(folder: Path) -> dict[str, Path]:
    """A folder's presets by name. A preset file is preferred to a recipe of the same name."""
    paths = [*files_in(folder, "*", ".py"), *files_in(folder, "*", ".json")]
    return {path.stem: path for path in paths if path.stem != "index" and is_preset(path)}


def is_preset(path: Path) -> bool:
    """Whether a .py or .json file is meant as a preset. It may still be broken."""
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES)
    if path.suffix.lower() == ".py":
        return is_recipe(data)
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return progress.FORMAT.encode() not in data
    return isinstance(document, dict) and (
        document.get("format") == stored.FORMAT
        or ("weights" in document and ("config" in document or "vocabularies" in document))
    )


def lessons_in(folder: Path) -> list[Path]:
    return [path for name in LESSON_FOLDERS for path in files_in(folder / name, "**/*", ".md")]


def check_ids(lessons: list[Path]) -> None:
    """Refuses two files with the same id in one folder, since the page could show only one."""
    seen: dict[tuple[Path, str], Path] = {}
    for path in lessons:
        first = seen.setdefault((path.parent, id_of(path)), path)
        if first != path:
            raise BuildError("error.build.same_id", first=first, second=path, id=id_of(path))

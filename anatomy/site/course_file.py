"""Reads and checks course.toml: a course's title, its opening preset and its list of lessons."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from anatomy.core.catalogue import LANGUAGES
from anatomy.core.course_settings import CourseSettings
from anatomy.core.errors import FormatError
from anatomy.core.paths import PRESETS
from anatomy.core.phrase import Phrase
from anatomy.course.files.library import by_number, id_of, text_of
from anatomy.presets.library import names
from anatomy.site.folder import files_in, lessons_in, place_of, presets_in

NAME = "course.toml"
LONGEST_TITLE = 80


def is_named(path: Path) -> bool:
    """Whether a file is course.toml, in either case or with the `.txt` that an editor may add."""
    return path.name.lower().removesuffix(".txt") == NAME


def find(folder: Path) -> Path | None:
    return next(filter(is_named, files_in(folder, "*", ".toml", ".txt")), None)


def read(path: Path) -> CourseSettings:
    """Raises a FormatError whose field `line` says where the mistake is."""
    lines = text_of(path).replace("\xa0", " ").splitlines()
    try:
        table = tomllib.loads("\n".join(lines))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        line = int(found[0]) if (found := re.search(r"\d+", place)) else len(lines)
        text = lines[line - 1].strip()[:60]
        raise FormatError("error.course.syntax", line=line, text=text, cause=cause) from None
    presets = [*dict.fromkeys([*presets_in(path.parent), *names()])]
    readers: dict[str, Callable[[Any], Any]] = {
        "title": lambda value: _phrase("title", value, _title),
        "preset": lambda value: _phrase("preset", value, lambda name: _preset(name, presets)),
        "lessons": lambda value: _lessons(value, _lesson_ids(path.parent)),
    }
    settings = {}
    for key, value in table.items():
        try:
            if key not in readers:
                raise FormatError("error.course.key", name=key, known=", ".join(readers))
            settings[key] = readers[key](value)
        except FormatError as error:
            starts = (n for n, text in enumerate(lines, 1) if text.lstrip(" \t[").startswith(key))
            raise FormatError(error.key, **error.fields, line=next(starts, 1)) from None
    return CourseSettings(**settings)


def _phrase(key: str, value: object, check: Callable[[str], str]) -> Phrase:
    """One text for every language, or a table of them by language."""
    texts: dict[str, Any] = value if isinstance(value, dict) else dict.fromkeys(LANGUAGES, value)
    for lang, text in texts.items():
        if lang not in LANGUAGES:
            raise FormatError("error.course.language", name=lang, known=", ".join(LANGUAGES))
        if not isinstance(text, str):
            raise FormatError("error.course.text", name=key)
    return Phrase(**{lang: check(text.strip()) for lang, text in texts.items()})


def _title(text: str) -> str:
    if len(text) > LONGEST_TITLE:
        raise FormatError("error.course.title", limit=LONGEST_TITLE)
    return text


def _preset(text: str, known: Collection[str]) -> str:
    """The preset that `text` names, by its own name or its file's."""
    if name := _among(known, text, Path(text).stem):
        return name
    raise FormatError("error.course.preset", name=text, known=", ".join(known))


def _lessons(value: object, known: Collection[str]) -> tuple[str, ...]:
    """The ids of the listed lessons, each given as its id or its file's name."""
    if not isinstance(value, list) or any(type(each) not in (int, str) for each in value):
        raise FormatError("error.course.list")
    ids: list[str] = []
    for text in (str(each).strip() for each in value):
        file = Path(unicodedata.normalize("NFKC", text).removesuffix(".md") + ".md")
        id = _among(known, text, id_of(file))
        if id is None:
            raise FormatError("error.course.lesson", name=text, known=", ".join(known))
        if id in ids:
            raise FormatError("error.course.twice", name=id)
        ids.append(id)
    return tuple(ids)


def _among(known: Collection[str], *spellings: str) -> str | None:
    """The known name that has one of these spellings, whatever its width or composition."""
    folded = {unicodedata.normalize("NFKC", name): name for name in known}
    found = (folded.get(unicodedata.normalize("NFKC", text)) for text in spellings)
    return next(filter(None, found), None)


def _lesson_ids(folder: Path) -> list[str]:
    files = (path.relative_to(root) for root in (PRESETS, folder) for path in lessons_in(root))
    return sorted({id_of(file) for file in files if place_of(file)[0] == "lesson"}, key=by_number)

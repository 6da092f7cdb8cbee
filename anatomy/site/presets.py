"""Gathers the content of a site: the built-in presets and lessons, and a teacher's own."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from anatomy.core import course_settings, serialise
from anatomy.core.catalogue import LANGUAGES
from anatomy.core.course_settings import CourseSettings
from anatomy.core.errors import FormatError
from anatomy.core.paths import PRESETS
from anatomy.course.files import images, reader
from anatomy.course.files.library import Item, id_of, text_of
from anatomy.course.language.check import fatal
from anatomy.presets.library import index_with
from anatomy.site import course_file
from anatomy.site.folder import (
    LESSON_FOLDERS,
    check_ids,
    files_in,
    lessons_in,
    place_of,
    presets_in,
)
from anatomy.site.images import check_total, images_of
from anatomy.site.tools import BuildError, Files, digest, read_tree

Sources = dict[Path, Path]  # for each file, by its relative name, the folder that it comes from


def presets(own: Path | None) -> Files:
    # In a fork, a teacher's own lessons and course.toml are among the built-in files.
    built_in = lessons_in(PRESETS)
    check_ids(built_in)
    texts = {path.relative_to(PRESETS): PRESETS for path in built_in}
    files = {
        name: data
        for name, data in read_tree(PRESETS).items()
        if Path(name).parts[0] not in LESSON_FOLDERS
    }
    if own:
        models, lessons = _sort_own(own)
        replaced = {slot for name in (*models, *lessons) for slot in _slots(name)}
        files = {name: data for name, data in files.items() if not _slots(Path(name)) & replaced}
        files["index.json"] = index_with(own / name for name in models).encode()
        files |= {_published(name): (own / name).read_bytes() for name in models}
        texts = {name: root for name, root in texts.items() if not _slots(name) & replaced}
        texts |= dict.fromkeys(lessons, own)
    settings = _settings(own)
    texts = _chosen(texts, settings)
    for name in sorted([*models, *lessons]) if own else ():
        why = "" if name in (*models, *texts) else f": {course_file.NAME} does not list its lesson"
        print(f"{'Leaving out' if why else 'Adding'} {name.as_posix()}{why}")
    files |= _lessons(texts)
    files[course_settings.STORED] = json.dumps(serialise.dump(settings)).encode()
    return {f"presets/{path}": data for path, data in files.items()}


def _published(name: Path) -> str:
    return name.with_suffix(name.suffix.lower()).as_posix()


def _slots(name: Path) -> set[tuple[str, ...]]:
    """The names that a file is offered under. A teacher's file replaces built-in ones there."""
    category, languages = place_of(name)
    return {(category, lang, id_of(name)) for lang in languages} or {name.with_suffix("").parts}


def _sort_own(folder: Path) -> tuple[list[Path], list[Path]]:
    """The presets and the lessons. The folder may also hold marks and notes, which stay private."""
    if not folder.is_dir():
        raise BuildError("error.build.no_folder", folder=folder)
    models = presets_in(folder)
    texts = lessons_in(folder)
    lessons = [path for path in texts if place_of(path.relative_to(folder))[0]]
    for path in [*files_in(folder, "*", ".py", ".json", ".md"), *texts]:
        if path not in (*models.values(), *lessons):
            print(
                f"Leaving out {path.relative_to(folder).as_posix()}: {_why_left_out(path, models)}"
            )
    if not (models or lessons or course_file.find(folder)):
        raise BuildError("error.build.empty_folder", folder=folder)
    check_ids(lessons)
    names = sorted(Path(path.name) for path in models.values())
    return names, [path.relative_to(folder) for path in lessons]


def _why_left_out(path: Path, models: dict[str, Path]) -> str:
    if path.suffix.lower() == ".md":
        return "lessons go in lessons/, " + " or ".join(f"lessons/{lang}/" for lang in LANGUAGES)
    if path.stem in models:
        return f"{models[path.stem].name} has the same name"
    return "it is not a recipe that sets `preset`, or a preset file"


def _settings(own: Path | None) -> CourseSettings:
    path = (own and course_file.find(own)) or course_file.find(PRESETS)
    if path is None:
        return CourseSettings()
    print(f"Using {path}")
    with _located(path):
        return course_file.read(path)


def _chosen(texts: Sources, settings: CourseSettings) -> Sources:
    """Drops the lessons that the settings leave out, and their exercises."""
    if settings.lessons is None:
        return texts

    def lesson_of(name: Path) -> str:
        category = place_of(name)[0]
        if category != "exercise":
            return id_of(name) if category == "lesson" else ""
        with _located(texts[name] / name):
            return Item("exercise", "", text_of(texts[name] / name)).practises

    return {name: texts[name] for name in texts if lesson_of(name) in ("", *settings.lessons)}


def _lessons(texts: Sources) -> Files:
    """The lessons, each image that they show, and the index of those."""
    files: Files = {}
    stored: Files = {}
    index = {}
    for name, root in texts.items():
        with _located(root / name):
            text = _readable(root / name)
            urls = images_of(reader.read(text), root / name, root)
        files[_published(name)] = text.encode()
        stored |= {f"{images.FOLDER}/{digest(url)}": url.encode() for url in urls.values()}
        if urls:
            index[_published(name)] = {address: digest(url) for address, url in urls.items()}
    check_total(stored.values())
    return files | stored | {images.INDEX: json.dumps(index).encode()}


def _readable(path: Path) -> str:
    """A lesson's text, unless a part of the lesson would be lost."""
    lesson = reader.read(text := text_of(path))
    warnings = reader.prose_problems(lesson.sections)
    for problem in lesson.problems:
        if problem not in warnings:
            raise BuildError(
                "error.build.lesson", file=path, line=problem.line, cause=problem.message
            )
    for problem in warnings:
        print(f"{path}:{problem.line}: {problem.message.text()}")
    return text


@contextmanager
def _located(path: Path) -> Iterator[None]:
    """Adds the file and the line to an error."""
    try:
        yield
    except FormatError as error:
        line = error.fields.get("line", fatal(error).line)
        raise BuildError("error.build.lesson", file=path, line=line, cause=error.phrase) from None

"""Keeps the student's progress in the browser, one record for each seed, and in a file."""

import os
import re
import unicodedata
from dataclasses import replace
from typing import Any

from anatomy.course import progress as files
from anatomy.course.progress import Progress
from web import app, dom

_SEED = "course.seed"
_PROGRESS = "course.progress."

# What storage would not take. It lasts until the page is closed.
_unsaved: dict[str, str] = {}


def _get(key: str) -> str | None:
    return _unsaved.get(key) or dom.stored(key)


def _set(key: str, value: str) -> bool:
    _unsaved.pop(key, None)
    is_stored = dom.store(key, value)
    if not is_stored:
        _unsaved[key] = value
    return is_stored


def clean(seed: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", seed).lower().split())[:40]


def use_seed(seed: str) -> None:
    if clean(seed):
        _set(_SEED, clean(seed))


def seeds() -> list[str]:
    return sorted(key.removeprefix(_PROGRESS) for key in dom.stored_keys(_PROGRESS))


def load() -> Progress:
    """From storage every time, so that two tabs do not overwrite each other's answers."""
    seed = _get(_SEED)
    if seed is None:
        _set(_SEED, seed := f"s{int.from_bytes(os.urandom(4)) % 10**7:07}")
    text = _get(_PROGRESS + seed)
    return files.from_file(text.encode()) if text else Progress(seed)


def save(progress: Progress) -> None:
    if not _set(_PROGRESS + progress.seed, files.to_file(progress)):
        app.tell(app.say("course.progress.storage"))


async def _redraw() -> None:
    from web.course import menu, moving, reading

    if reading.current and reading.current.seed != load().seed:
        await moving.go(reading.current.item)
    await reading.show()
    await menu.show("progress")


async def on_identify(element: Any) -> None:
    if element.id == "course-student":
        save(replace(load(), student=str(element.value).strip()))
        return
    name = load().student
    use_seed(element.value)
    if name and not load().student:
        save(replace(load(), student=name))
    await _redraw()


async def on_save(_: Any) -> None:
    progress = load()
    who = re.sub(r"\W+", "-", f"{progress.student} {progress.seed}").strip("-")
    dom.download(f"progress-{who}.json", files.to_file(progress), "application/json")


async def on_load(_: Any) -> None:
    for file in await dom.pick(accept=".json"):
        files.check_size(file.size)
        loaded = files.from_file(await file.read())
        use_seed(loaded.seed)
        save(files.merged(load(), loaded))
        await _redraw()

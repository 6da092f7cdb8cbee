"""Keeps the student's progress in the browser: one for each seed, and any that were set aside."""

import os
import unicodedata
from contextlib import suppress
from dataclasses import replace

from anatomy.core.errors import FormatError
from anatomy.course.marking import progress as files
from anatomy.course.marking.progress import Progress
from web.app.page import page
from web.panels.course import persistence

_SEED = "course.seed"
_PROGRESS = "course.progress."
_ASIDE = "course.aside."  # another person's, with a seed that is in use


def clean(seed: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", seed).lower().split())[:40]


def use_seed(seed: str) -> Progress | None:
    """Switches seed. Returns the previous seed's progress if it has answers, to warn of it."""
    if not clean(seed):
        return None
    before = load()
    persistence.put(_SEED, clean(seed))
    return before if before.records and before.seed != clean(seed) else None


def load(seed: str | None = None) -> Progress:
    """A seed's progress, read from storage each time so that two tabs lose no answers."""
    seed = seed or persistence.get(_SEED)
    if seed is None:
        persistence.put(_SEED, seed := f"s{int.from_bytes(os.urandom(4)) % 10**7:07}")
    return _read(_PROGRESS + seed) or Progress(seed)


def _read(key: str) -> Progress | None:
    text = persistence.get(key)
    return files.from_file(text.encode()) if text else None


def save(progress: Progress) -> None:
    _write(_PROGRESS + progress.seed, replace(progress, id=progress.id or os.urandom(6).hex()))


def _write(key: str, progress: Progress) -> None:
    text = files.to_file(progress)
    files.check_size(len(text.encode()))  # or it could be neither read back nor marked
    if not persistence.put(key, text):
        page.tell(page.say("course.progress.storage"))


def others() -> dict[str, Progress]:
    """Every progress in this browser but the one in use, by its key in storage."""
    found = {}
    for key in (*persistence.keys(_PROGRESS), *persistence.keys(_ASIDE)):
        with suppress(FormatError):  # a later release's
            if (progress := _read(key)) and progress.records:
                found[key] = progress
    found.pop(_PROGRESS + load().seed, None)
    return found


def switch_to(progress: Progress) -> None:
    """Makes this the progress in use. Any other with the same seed is stored apart."""
    if (before := load(progress.seed)).records:
        _write(_ASIDE + os.urandom(6).hex(), before)
    save(progress)
    use_seed(progress.seed)


def resume(key: str) -> None:
    """Switches to the progress that `others` lists under this key."""
    if progress := _read(key):
        if key.startswith(_ASIDE):
            switch_to(progress)
            persistence.put(key, None)
        use_seed(progress.seed)

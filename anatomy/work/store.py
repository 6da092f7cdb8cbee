"""Keeps work in the browser's storage, so that no tab, link or Restore overwrites another's."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from anatomy.core import serialise
from anatomy.core.errors import FormatError
from anatomy.core.types import Design
from anatomy.work.format import Work, read_json, seal, unseal

_FORMAT = "transformer-anatomy-saved"
_PREFIX = "work."
_TITLE = "title."  # apart from the work, so that any tab can rename it
MAX_TITLE = 60  # characters


@dataclass(frozen=True)
class Storage:
    stored: Callable[[str], str | None]
    store: Callable[[str, str | None], bool]  # None removes; False when storage is full or denied
    stored_keys: Callable[[str], list[str]]  # that start with a prefix


@dataclass(frozen=True)
class Drafts:
    """What the editor holds, whether or not it runs. None is the preset's own text."""

    source: str | None = None
    recipe: str | None = None

    @staticmethod
    def of(design: Design) -> "Drafts":
        return Drafts(design.source, design.recipe)

    def on(self, design: Design) -> Design:
        return replace(design, source=self.source, recipe=self.recipe)


@dataclass(frozen=True)
class Saved:
    work: Work = field(default_factory=Work)
    drafts: Drafts = Drafts()
    waiting: bool = False  # its code came by link or file, and the user has not agreed to run it
    time: float = field(default=0.0, compare=False)
    sentence: str | None = None  # that it came with, and that only the typed recipe can read

    @property
    def design(self) -> Design:
        """The design that is allowed to run. Saved work reaches the model only through this."""
        design = self.work.setup.design
        return Design(design.preset, design.preset_file) if self.waiting else design

    @property
    def has_edits(self) -> bool:
        design = self.work.setup.design
        return design != Design(design.preset) or self.drafts != Drafts()

    @property
    def is_blank(self) -> bool:
        return not self.has_edits and not self.work.lessons

    @property
    def content(self) -> object:
        """The authored part of the work, without the view."""
        design = self.work.setup.design if self.has_edits else None
        return design, self.drafts, self.work.written, self.waiting


def received(work: Work) -> Saved:
    design = work.setup.design
    return Saved(work, Drafts.of(design), waiting=design.has_code)


def random_name() -> str:
    return os.urandom(3).hex()


class WorkStore:
    """Saved work by name. A tab writes only to names that it made, and copies any other first."""

    def __init__(self, storage: Storage, tab: str) -> None:
        self.storage = storage
        self.tab = tab
        self.unsaved: set[str] = set()  # what storage refused, which lasts as long as this tab
        self.deleted: dict[str, Saved] = {}  # by this tab, which can still bring it back
        self._held: dict[str, Saved] = {}  # so that the tab goes on working without storage
        self._seen: dict[str, str | None] = {}  # the stored text that each held entry started from
        self._titles: dict[str, str] = {}  # of work that is not in storage

    def get(self, name: str) -> Saved | None:
        """The work as this tab last saw it."""
        return self._held.get(name) or self.reload(name)

    def reload(self, name: str) -> Saved | None:
        """The work with whatever another tab has saved to it since."""
        if name not in self.unsaved and (text := self.storage.stored(_PREFIX + name)):
            self._held[name], self._seen[name] = self._parsed(name, text), text
        return self._held.get(name)

    def _parsed(self, name: str, text: str) -> Saved:
        is_known = name in self._held and text == self._seen.get(name)
        return self._held[name] if is_known else _read(text)

    def hold(self, saved: Saved) -> str:
        """Assigns a name to work that is about to be shown. It is not stored until `put`."""
        for name, other in self.entries().items():
            if other == saved:
                self.reload(name)
                return name
        name = self.tab + random_name()
        self._held[name] = saved
        return name

    def put(self, name: str, saved: Saved, title: str = "") -> str:
        """Stores work, and returns the name that it has from now on. `title` is for new work."""
        before, mine = self.get(name), self._may_write(name)
        is_stored = self.storage.stored(_PREFIX + name) is not None
        if before and is_stored and not mine and before.content == saved.content:
            return name
        title = self.title(name) or title
        if not mine:
            self.unsaved.discard(name)
            name = self.tab + random_name()
        self._held[name] = replace(saved, time=time.time())
        if title and not self.title(name):
            self._titles[name] = self._unused(title)
        if self._write(name):
            self._retry()
        return name

    def keep(self, name: str) -> str:
        """Stores work that is being closed, even if another tab has deleted it meanwhile."""
        saved = self.get(name)
        return self.put(name, saved) if saved and name not in self.entries() else name

    def _may_write(self, name: str) -> bool:
        """A duplicated tab has the same tab id, so the stored text is compared as well."""
        is_as_seen = self.storage.stored(_PREFIX + name) in (None, self._seen.get(name))
        return is_as_seen and (name.startswith(self.tab) or name in self.unsaved)

    def _write(self, name: str) -> bool:
        saved = self._held[name]
        text = None if saved.is_blank else seal(_FORMAT, saved)
        if not self.storage.store(_PREFIX + name, text) and text:
            self.unsaved.add(name)
            return False
        self.unsaved.discard(name)
        self._seen[name] = text
        if text is None:
            self.storage.store(_TITLE + name, None)
        elif name in self._titles:
            self.rename(name, self._titles[name])
        return True

    def _retry(self) -> None:
        for name in list(filter(self._may_write, self.unsaved)):
            self._write(name)

    def title(self, name: str) -> str:
        return self._titles.get(name) or self.storage.stored(_TITLE + name) or ""

    def rename(self, name: str, title: str) -> None:
        self._titles[name] = title[:MAX_TITLE]
        if self.storage.store(_TITLE + name, self._titles[name]):
            del self._titles[name]

    def _unused(self, title: str) -> str:
        taken = set(map(self.title, self.entries()))
        stem = re.sub(r" \(\d+\)$", "", title)[: MAX_TITLE - 6]
        numbered = (f"{stem} ({number})" for number in count(2))
        return next(x for x in numbered if x not in taken) if title in taken else title

    def delete(self, name: str) -> None:
        if saved := self.reload(name):
            self.deleted[name], self._titles[name] = saved, self.title(name)
            del self._held[name]
            self.unsaved.discard(name)
            for prefix in (_PREFIX, _TITLE):
                self.storage.store(prefix + name, None)
            self._retry()

    def undelete(self, name: str) -> None:
        """Restores deleted work, unless the tab that has it open has since saved a newer copy."""
        if (saved := self.deleted.pop(name, None)) and not self.storage.stored(_PREFIX + name):
            self._held[name] = saved
            self._write(name)

    def entries(self) -> dict[str, Saved]:
        """Newest first, as stored now. What a later release saved is left alone and not listed."""
        found = {name: self._held[name] for name in self.unsaved}
        for key in self.storage.stored_keys(_PREFIX):
            name = key.removeprefix(_PREFIX)
            with suppress(FormatError):
                if name not in found and (text := self.storage.stored(key)):
                    found[name] = self._parsed(name, text)
        newest_first = sorted(found.items(), key=lambda entry: -entry[1].time)
        return {name: saved for name, saved in newest_first if not saved.is_blank}


def _read(text: str) -> Saved:
    return serialise.parse(Saved, unseal(_FORMAT, read_json(text)))

"""A teacher's work as a file or a link. `docs/sharing.md` describes both."""

import base64
import json
import math
import re
import zlib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from anatomy import guard
from anatomy.core import serialise
from anatomy.core.errors import FormatError
from anatomy.core.intervention import check_interventions
from anatomy.core.json_depth import shallow
from anatomy.core.types import Design, Index, Setup
from anatomy.presets.library import file_text

FORMAT = "transformer-anatomy-work"
VERSION = 2

MAX_BYTES = 4_000_000  # of a file, and of a link once it is decompressed
MAX_LINK = 60_000  # characters
MAX_WEIGHT_EDITS = 2_000
MAX_LESSONS = 50
MAX_LESSON = 50_000  # characters

_LINK = re.compile(r"([0-9]{1,6})\.([A-Za-z0-9_-]*)")


@dataclass(frozen=True)
class Work:
    setup: Setup = field(default_factory=Setup)
    step: str | None = None
    cell: Index | None = None
    view: str = ""  # the open tab; "" is the heatmaps
    keys: dict[str, str] = field(default_factory=dict)  # of the address, such as the open lesson
    lessons: dict[str, str] = field(default_factory=dict)  # Markdown, by name
    # The model that each lesson was written on, where that is not the setup's.
    lesson_designs: dict[str, Design] = field(default_factory=dict)

    def design_of(self, lesson: str) -> Design:
        return self.lesson_designs.get(lesson, self.setup.design)

    def with_lessons(self, lessons: dict[str, tuple[str, Design]]) -> "Work":
        """Each lesson is given as its Markdown and the design that it was written on."""
        texts = {name: text for name, (text, _) in lessons.items()}
        own = {name: design for name, (_, design) in lessons.items() if design != self.setup.design}
        return replace(self, lessons=texts, lesson_designs=own)

    @property
    def written(self) -> dict[str, tuple[str, Design]]:
        return {name: (text, self.design_of(name)) for name, text in self.lessons.items()}

    def under(self, setup: Setup) -> "Work":
        """New work on `setup` that keeps only this work's lessons, each with its own design."""
        return Work(setup).with_lessons(self.written)

    def lesson_alone(self, name: str) -> "Work":
        """One lesson and its model. The view is kept if it is a view of that model."""
        setup = Setup(self.design_of(name))
        if setup.design == self.setup.design:
            return self.with_lessons({name: self.written[name]})
        return Work(setup, keys={"lesson": name}, lessons={name: self.lessons[name]})


def check(work: Work) -> Work:
    """Enforces the size limits on writing as well as reading, so that what is shared opens."""
    designs = (work.setup.design, *work.lesson_designs.values())
    codes = (code or "" for design in designs for code in (design.source, design.recipe))
    sizes = (
        ("code", max(map(len, codes)), guard.MAX_SOURCE),
        ("weights", max(len(design.weight_edits) for design in designs), MAX_WEIGHT_EDITS),
        ("lessons", len(work.lessons), MAX_LESSONS),
        ("lesson", max(map(len, work.lessons.values()), default=0), MAX_LESSON),
    )
    for part, size, limit in sizes:
        if size > limit:
            raise FormatError(f"error.work_{part}_limit", size=f"{size:,}", limit=f"{limit:,}")
    for design in designs:
        check_interventions(design.interventions)
    for edit in (edit for design in designs for edit in design.weight_edits):
        if not math.isfinite(edit.value):
            raise FormatError("error.work_weight", name=edit.cell.step, value=edit.value)
    return work


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FormatError("error.work_file_limit", size=f"{size:,}", limit=f"{MAX_BYTES:,}")


def read_json(text: str) -> object:
    try:
        return json.loads(shallow(text))
    except (ValueError, RecursionError) as error:
        raise FormatError("error.work_json", reason=error) from None


def seal(name: str, content: object) -> str:
    """Serialises the content as JSON, with its format's name and version."""
    document = {"format": name, "version": VERSION, "work": serialise.dump(content)}
    return json.dumps(document, ensure_ascii=False)


def unseal(name: str, document: object) -> object:
    if not isinstance(document, dict) or document.get("format") != name:
        raise FormatError("error.work_kind")
    _check_version(document.get("version"))
    return document.get("work")


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise FormatError("error.format", key="version", expected=VERSION)
    if version > VERSION:
        raise FormatError("error.work_version", version=version, known=VERSION)


def to_file(work: Work) -> bytes:
    data = seal(FORMAT, check(work)).encode()
    check_size(len(data))
    return data


def from_file(data: bytes) -> Work:
    check_size(len(data))
    return check(serialise.parse(Work, unseal(FORMAT, read_json(file_text(data)))))


@cache
def _dictionary(version: int) -> bytes:
    """Text that links refer to instead of repeating it, which lets a small edit fit a QR code.

    Every link depends on these exact bytes: they stay as they are when the model changes.
    Each version's file goes in front of those before it.
    """
    files = (Path(__file__).parent / f"link-dictionary-{n}.txt" for n in range(version, 0, -1))
    return b"".join(file.read_bytes() for file in files)


def to_link(work: Work) -> str:
    """The value of `#share=`."""
    packer = zlib.compressobj(9, zdict=_dictionary(VERSION))
    packed = packer.compress(to_file(work)) + packer.flush()
    link = f"{VERSION}.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"
    _check_length(link)
    return link


def from_link(link: str) -> Work:
    _check_length(link)
    # Mail wraps long lines, and the full stop or bracket after a link is often copied with it.
    match = _LINK.fullmatch("".join(unquote(link).split()).rstrip(".,;)>]。、）」"))
    if not match:
        raise FormatError("error.link_damaged")
    _check_version(int(match[1]))
    text = match[2][:-1] if len(match[2]) % 4 == 1 else match[2]  # cut in the middle of a byte
    unpacker = zlib.decompressobj(zdict=_dictionary(int(match[1])))
    try:
        data = unpacker.decompress(base64.urlsafe_b64decode(text + "=="), MAX_BYTES + 1)
    except zlib.error:
        raise FormatError("error.link_damaged") from None
    if len(data) > MAX_BYTES:
        raise FormatError("error.link_unpacked_limit", limit=f"{MAX_BYTES:,}")
    if not unpacker.eof:
        raise FormatError("error.link_cut")
    return from_file(data)


def _check_length(link: str) -> None:
    if len(link) > MAX_LINK:
        raise FormatError("error.link_limit", size=f"{len(link):,}", limit=f"{MAX_LINK:,}")

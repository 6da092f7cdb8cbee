"""A student's answers, as they are kept in the browser and handed in as a file."""

import json
import unicodedata
from dataclasses import dataclass, field, replace

from anatomy.core import serialise
from anatomy.core.errors import FormatError
from anatomy.core.json_depth import shallow
from anatomy.core.types import Design

FORMAT = "transformer-anatomy-progress"
VERSION = 3
LARGEST = 1_000_000  # bytes
MOST_TRIES = 20


@dataclass(frozen=True)
class Record:
    answers: tuple[str, ...] = ()  # as typed, up to the first right one; "" for a design
    is_right: bool = False  # for the student's own list: marks are always recomputed
    is_shown: bool = False  # the student asked for the answer
    design: Design | None = None  # the last one tried

    @property
    def is_over(self) -> bool:
        return self.is_right or self.is_shown

    def tried(self, answer: str, is_right: bool, design: Design | None = None) -> "Record":
        if self.is_over:
            return self
        return Record((*self.answers[: MOST_TRIES - 1], answer), is_right, False, design)


@dataclass(frozen=True)
class Progress:
    seed: str
    student: str = ""
    records: dict[str, Record] = field(default_factory=dict)  # by `records.record_name`
    id: str = ""  # random, so that two students who answered alike still hand in two files

    def record(self, name: str) -> Record:
        return self.records.get(name, Record())

    def with_record(self, name: str, record: Record) -> "Progress":
        return replace(self, records={**self.records, name: record})


def may_merge(here: Progress, loaded: Progress) -> bool:
    """Whether both surely belong to one student. Seeds prove nothing: a class may share one."""
    names = [
        "".join(unicodedata.normalize("NFKC", p.student).casefold().split()) for p in (here, loaded)
    ]
    if not here.records:
        return True
    if all(names):
        return names[0] == names[1]
    return here == loaded or (bool(here.id) and here.id == loaded.id)


def _how_far(record: Record) -> tuple[bool, bool, int]:
    return record.is_right, record.is_shown, len(record.answers)


def merged(here: Progress, loaded: Progress) -> Progress:
    """Merges one student's two sets of records, keeping the further one for each question."""
    records = {
        name: max(here.record(name), loaded.record(name), key=_how_far)
        for name in {**here.records, **loaded.records}
    }
    return Progress(here.seed, loaded.student or here.student, records, loaded.id or here.id)


def to_file(progress: Progress) -> str:
    data = {"format": FORMAT, "version": VERSION, "progress": serialise.dump(progress)}
    return json.dumps(data, ensure_ascii=False, indent=1)


def from_file(data: bytes) -> Progress:
    check_size(len(data))
    try:
        found = json.loads(shallow(data.decode("utf-8-sig")))
    except (ValueError, RecursionError) as error:
        raise FormatError("course.error.progress") from error
    if not isinstance(found, dict) or found.get("format") != FORMAT:
        raise FormatError("course.error.progress")
    version = found.get("version")
    if isinstance(version, int) and version > VERSION:
        raise FormatError("course.error.version", version=version, known=VERSION)
    if version not in range(1, VERSION + 1):
        raise FormatError("course.error.progress")
    return serialise.parse(Progress, found.get("progress"))


def check_size(size: int) -> None:
    if size > LARGEST:
        raise FormatError("course.error.large", limit=LARGEST // 1_000_000)

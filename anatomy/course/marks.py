"""Recomputes a class's marks from the answers in their files, and writes them as CSV."""

import csv
import io
import itertools
import unicodedata
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from anatomy.catalogue import Language, say
from anatomy.course.library import Item
from anatomy.course.marking import mark
from anatomy.course.progress import MOST_TRIES, Progress, Record
from anatomy.course.script import Key
from anatomy.errors import AnatomyError, SettingError
from anatomy.views import Design

# The key of a question for a seed; for a design task, the result of running that design.
KeyOf = Callable[[Item, str, Design | None], Awaitable[Key]]


@dataclass(frozen=True)
class Row:
    file: str
    student: str = ""
    seed: str = ""
    # By the question's name, the try that was right, or 0 if none was. Untried ones are absent.
    tries: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    is_read: bool = True

    @property
    def totals(self) -> tuple[int, int]:
        """Right answers, and those right at the first try."""
        return sum(n > 0 for n in self.tries.values()), sum(n == 1 for n in self.tries.values())


async def marked(
    files: Sequence[tuple[str, Progress]], items: Sequence[Item], key_of: KeyOf, lang: Language
) -> list[Row]:
    """Question by question, since a class's variants of one question share a few runs."""
    tries: list[dict[str, int]] = [{} for _ in files]
    notes: list[list[str]] = [[] for _ in files]
    for item, (number, (_, progress)) in itertools.product(items, enumerate(files)):
        record = progress.record(item.name)
        if not record.answers:
            continue
        try:
            key = await key_of(item, progress.seed, record.design)
            tries[number][item.name] = _right_try(key, record)
        except AnatomyError as error:
            tries[number][item.name] = 0
            notes[number].append(f"{heading(item, lang)}: {error.message(lang)}")
    rows = []
    for (file, progress), tried, noted in zip(files, tries, notes, strict=True):
        if unknown := progress.records.keys() - {item.name for item in items}:
            noted.append(say(lang, "course.marks.unknown", count=len(unknown)))
        rows.append(Row(file, progress.student, progress.seed, tried, tuple(noted)))
    return rows


def _right_try(key: Key, record: Record) -> int:
    if key.kind == "design":  # only the last design is kept
        return len(record.answers) if all(key.passed) else 0
    for number, answer in enumerate(record.answers[:MOST_TRIES], 1):
        try:
            if mark(key, answer, "en").is_right:
                return number
        except SettingError:
            continue  # not an answer to this question, so not a right one
    return 0


def heading(item: Item, lang: Language) -> str:
    return item.title if item.is_own else say(lang, f"course.{item.shelf}_number", id=item.id)


def notes(row: Row, rows: Sequence[Row], lang: Language) -> str:
    is_shared = row.is_read and sum(other.seed == row.seed for other in rows) > 1
    return " ".join([*row.notes, *[say(lang, "course.marks.same_seed")] * is_shared])


def to_csv(rows: Sequence[Row], items: Sequence[Item], lang: Language) -> str:
    """With a byte-order mark, without which Excel misreads Japanese."""
    text = io.StringIO("\ufeff")
    text.seek(1)
    writer = csv.writer(text)
    names = ("file", "student", "seed", "right", "first")
    titles = [say(lang, f"course.marks.{name}") for name in names]
    questions = [_as_text(heading(item, lang)) for item in items]
    writer.writerow([*titles, *questions, say(lang, "course.marks.notes")])
    for row in rows:
        marks = (min(row.tries[item.name], 1) if item.name in row.tries else "" for item in items)
        who = map(_as_text, (row.file, row.student, row.seed))
        totals = row.totals if row.is_read else ("", "")
        writer.writerow([*who, *totals, *marks, _as_text(notes(row, rows, lang))])
    return text.getvalue()


def _as_text(text: str) -> str:
    """Spreadsheets would run `=…` and the like, and turn `007` or `3-4` into a number or a date."""
    text = "".join(sign if sign.isprintable() else " " for sign in text).strip()
    first = unicodedata.normalize("NFKC", text)[:1]
    return text if first.isalpha() or not text else f"'{text}"

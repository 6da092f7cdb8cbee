"""Recomputes a class's marks from the answers in their files, and writes them as CSV."""

import itertools
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from anatomy.core.catalogue import Language, say
from anatomy.core.errors import AnatomyError
from anatomy.core.types import Design
from anatomy.course.files.library import Item, editions
from anatomy.course.files.script import Key
from anatomy.course.marking import records
from anatomy.course.marking.progress import Progress
from anatomy.render import spreadsheet

COLUMNS = ("file", "student", "seed", "right", "first", "notes")  # besides one for each question
# The key of a question for a seed; for a design task, the result of running that design.
KeyOf = Callable[[Item, str, Design | None], Awaitable[Key]]


@dataclass(frozen=True)
class StudentRow:
    file: str
    progress: Progress | None = None  # None if the file could not be read
    # By `column`, the try that was right, or 0 if none was. Untried ones are absent.
    tries: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def who(self) -> tuple[str, str, str]:
        progress = self.progress or Progress("")
        return self.file, progress.student, progress.seed

    @property
    def totals(self) -> tuple[int, int] | tuple[str, str]:
        """Right answers, and those right at the first try."""
        if self.progress is None:
            return "", ""
        return sum(n > 0 for n in self.tries.values()), sum(n == 1 for n in self.tries.values())


def column(item: Item) -> str:
    """A question's editions share one, which holds the best of their marks."""
    return records.record_name(item) if item.is_own else item.name


async def marked(
    files: Sequence[tuple[str, Progress]], items: Sequence[Item], key_of: KeyOf, lang: Language
) -> list[StudentRow]:
    """Question by question, since a class's variants of one question share a few runs."""
    tries: list[dict[str, int]] = [{} for _ in files]
    notes: list[list[str]] = [[] for _ in files]
    unknown = [set(progress.records) for _, progress in files]
    asked = [edition for item in items for edition in editions(item)]
    for item, (number, (_, progress)) in itertools.product(asked, enumerate(files)):
        name, record = column(item), records.kept(progress, item)
        names = {records.record_name(item), item.name}
        if not record.answers:
            unknown[number] -= names
            continue
        if records.is_unsure(progress, item) and item.name not in unknown[number]:
            continue  # another lesson of this name has taken it
        try:
            key = await key_of(item, progress.seed, record.design)
        except AnatomyError as error:
            right = 0
            notes[number].append(f"{heading(item, lang)}: {error.message(lang)}")
        else:
            if not records.judged(progress, item, key).answers:
                continue
            right = records.right_try(key, record)
        tries[number][name] = min(filter(None, (right, tries[number].get(name))), default=0)
        unknown[number] -= names
    for noted, names in zip(notes, unknown, strict=True):
        noted += [say(lang, "course.marks.unknown", count=len(names))] * bool(names)
    return [
        StudentRow(file, progress, tried, tuple(noted))
        for (file, progress), tried, noted in zip(files, tries, notes, strict=True)
    ]


def joined(table: Sequence[StudentRow], added: Sequence[StudentRow]) -> list[StudentRow]:
    """Appends rows to the table. A row with the same file name and content is replaced."""
    rows, free = list(table), [(row.file, row.progress) for row in table]
    for row in added:
        if (row.file, row.progress) in free:
            place = free.index((row.file, row.progress))
            rows[place], free[place] = row, ("", None)
        else:
            rows.append(row)
    return rows


def heading(item: Item, lang: Language) -> str:
    return item.title if item.is_own else say(lang, f"course.{item.category}_number", id=item.id)


def _headings(items: Sequence[Item], lang: Language) -> list[str]:
    seen: Counter[str] = Counter()
    found = []
    for title in (heading(item, lang) for item in items):
        seen[title] += 1
        found.append(title if seen[title] == 1 else f"{title} ({seen[title]})")
    return found


def notes(row: StudentRow, rows: Sequence[StudentRow], lang: Language) -> str:
    said = list(row.notes)
    if mine := row.progress:
        others = [other.progress for other in rows if other.progress and other is not row]
        if any(mine.id and (mine.id, mine.student) == (o.id, o.student) for o in others):
            said.append(say(lang, "course.marks.same_student"))
        elif any(mine.seed == other.seed for other in others):
            said.append(say(lang, "course.marks.same_seed"))
    return " ".join(said)


def to_csv(rows: Sequence[StudentRow], items: Sequence[Item], lang: Language) -> str:
    """The table as CSV. Without its byte-order mark, Excel would misread Japanese."""
    *titles, last = (say(lang, f"course.marks.{name}") for name in COLUMNS)
    names = [column(item) for item in items]
    lines: list[list[str | float]] = [[*titles, *_headings(items, lang), last]]
    for row in rows:
        marks: list[str | float] = [min(row.tries[n], 1) if n in row.tries else "" for n in names]
        lines.append([*row.who, *row.totals, *marks, notes(row, rows, lang)])
    return "\ufeff" + spreadsheet.table(lines)

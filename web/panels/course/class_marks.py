"""Marks the progress files of a class. Students' code runs only in the worker."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from anatomy.core.errors import AnatomyError
from anatomy.core.types import Design, Setup
from anatomy.course.files import reader
from anatomy.course.files.library import Item, editions
from anatomy.course.files.script import Key, Script
from anatomy.course.layout.panel import button
from anatomy.course.marking import marks, progress
from anatomy.course.marking.marks import StudentRow
from anatomy.course.marking.progress import Progress
from anatomy.course.marking.records import kept, marked_run, record_name
from anatomy.engine import course
from anatomy.render.markup import Markup, join, tag
from web.app.page import page
from web.browser import dom
from web.browser.files import File, pick_files, save_file
from web.panels.course import consent, frame, materials


@dataclass
class _MarksTable:
    rows: list[StudentRow] = field(default_factory=list)


async def questions(handed: Iterable[Progress]) -> list[Item]:
    """The course as it is open, and the lessons of any other saved work that were answered."""
    await page.load("editing")
    from web.panels.editing import workspace

    on_offer = [await materials.items(each, page.state) for each in ("lesson", "exercise")]
    found = {record_name(item): item for items in on_offer for item in items.values()}
    answered = {name for each in handed for name in each.records}
    for saved in page.memory(workspace.Workspace).store.entries().values():
        for item in materials.own(saved.work.written):
            if record_name(item) in answered:
                found.setdefault(record_name(item), item)
    return [item for item in found.values() if item.has_question]


async def take(files: list[File]) -> bool:
    """Marks dropped files if one is a progress file or the table is open, and says if it did."""
    is_ours = bool(dom.document.querySelector("#dialog[open] #course-marks"))
    for file in files:
        if not is_ours and file.size <= progress.LARGEST:
            is_ours = progress.FORMAT.encode() in await file.read()
    if is_ours:
        await _mark(files)
    return is_ours


@contextmanager
def _fresh_worker() -> Iterator[None]:
    """Restarts the worker around a student's code, so that it cannot affect others' marks."""
    page.engine.stop()
    try:
        yield
    finally:
        page.engine.stop()


async def _mark(files: list[File]) -> None:
    memory = page.memory(_MarksTable)
    handed, refused, state = [], [], page.state
    for file in files:
        try:
            progress.check_size(file.size)
            handed.append((file.name, progress.from_file(await file.read())))
        except AnatomyError as error:
            refused.append(StudentRow(file.name, notes=(error.message(state.lang),)))
    items = await questions(each for _, each in handed)
    numbers = {each: number for number, item in enumerate(items, 1) for each in editions(item)}
    for item in numbers:
        if any(kept(each, item).answers for _, each in handed):
            await consent.ask(item)
    frame.show("marks", await html())
    posed: dict[object, tuple[Script, Setup]] = {}
    keys: dict[object, Key] = {}
    begun: set[Item] = set()

    async def key_of(item: Item, seed: str, edits: Design | None) -> Key:
        if item not in begun:
            begun.add(item)
            _say(page.say("course.marks.working", number=numbers[item], count=len(items)))
            await asyncio.sleep(0)
        script = reader.read(item.text).script
        asked = (item, seed if script.texts or script.picks else "")
        if asked not in posed:
            posed[asked] = await materials.pose(item, seed, state)
        script, home = posed[asked]
        home = marked_run(script, home, edits)
        variant = (item, home, script.chosen)
        if variant not in keys:
            is_foreign = edits is not None and edits.has_code
            with _fresh_worker() if is_foreign else nullcontext():
                keys[variant] = await page.ask(course.key, home, script, state.lang)
        return keys[variant]

    memory.rows[:] = marks.joined(
        memory.rows, [*await marks.marked(handed, items, key_of, state.lang), *refused]
    )
    frame.show("marks", await html())


def _say(text: str) -> None:
    if dom.get("course-marks"):
        dom.put("course-marks", tag("p", text, role="status"))


async def html(_: str = "") -> Markup:
    more = (
        button(page.say("course.marks.save"), "course.export", "primary"),
        button(page.say("course.marks.clear"), "course.clear", "quiet"),
    )
    pick = button(page.say("course.marks.pick"), "course.mark")
    return join(
        tag("p", page.say("course.marks.intro"), class_="course-page"),
        tag("div", pick, more if page.memory(_MarksTable).rows else None, class_="row"),
        tag("div", _table(), id="course-marks", class_="course-scroll"),
    )


def _table() -> Markup:
    memory = page.memory(_MarksTable)
    if not memory.rows:
        return Markup()
    head = tag("tr", (tag("th", page.say(f"course.marks.{name}")) for name in marks.COLUMNS))
    body = (
        tag(
            "tr",
            (tag("td", text) for text in row.who),
            (tag("td", total, class_="number") for total in row.totals),
            tag("td", marks.notes(row, memory.rows, page.state.lang)),
        )
        for row in memory.rows
    )
    return tag("table", tag("thead", head), tag("tbody", body))


async def on_mark(_: Any) -> None:
    if files := await pick_files(accept=".json", multiple=True):
        await _mark(files)


async def on_export(_: Any) -> None:
    memory = page.memory(_MarksTable)
    items = await questions(row.progress for row in memory.rows if row.progress)
    save_file("marks.csv", marks.to_csv(memory.rows, items, page.state.lang), "text/csv")


async def on_clear(_: Any) -> None:
    page.memory(_MarksTable).rows.clear()
    frame.show("marks", await html())

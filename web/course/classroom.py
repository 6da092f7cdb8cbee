"""Marks the progress files of a class. Students' code runs only in the worker."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from anatomy.course import marks, progress, reader
from anatomy.course.library import Item
from anatomy.course.marks import Row
from anatomy.course.script import Key, Script
from anatomy.engine import course
from anatomy.errors import AnatomyError
from anatomy.render.markup import Markup, join, tag
from anatomy.views import Design, Setup
from web import app, dom, worker
from web.course import shelves

rows: list[Row] = []


async def questions() -> list[Item]:
    shelved = [await shelves.items(shelf, app.state) for shelf in ("lesson", "exercise")]
    return [item for shelf in shelved for item in shelf.values()]


async def take(files: list[dom.File]) -> bool:
    """Dropped files are ours if any of them is a progress file, or the table is on screen."""
    is_ours = bool(dom.document.querySelector("#dialog[open] #course-marks"))
    for file in files:
        if not is_ours and file.size <= progress.LARGEST:
            is_ours = progress.FORMAT.encode() in await file.read()
    if is_ours:
        await _mark(files)
    return is_ours


@contextmanager
def _fresh_worker() -> Iterator[None]:
    """A student's code could change the worker, and with it the marks of the next student."""
    worker.stop()
    try:
        yield
    finally:
        worker.stop()


async def _mark(files: list[dom.File]) -> None:
    from web.course import menu

    await menu.show("marks")
    items, state = await questions(), app.state
    posed: dict[object, tuple[Script, Setup]] = {}
    keys: dict[object, Key] = {}
    begun: set[Item] = set()

    async def key_of(item: Item, seed: str, edits: Design | None) -> Key:
        if item not in begun:
            begun.add(item)
            _say(app.say("course.marks.working", number=items.index(item) + 1, count=len(items)))
            await asyncio.sleep(0)
        script = reader.read(item.text).script
        asked = (item.name, seed if script.texts or script.picks else "")
        if asked not in posed:
            posed[asked] = await shelves.pose(item, shelves.design_for(item, state), seed)
        script, home = posed[asked]
        if edits and script.question and script.question.passes:
            home = replace(home, design=replace(edits, preset=home.design.preset))
        variant = (item.name, home, script.chosen)
        if variant not in keys:
            is_foreign = edits is not None and edits.has_code
            with _fresh_worker() if is_foreign else nullcontext():
                keys[variant] = await worker.ask(course.key, home, script, state.lang)
        return keys[variant]

    handed, refused = [], []
    for file in files:
        try:
            progress.check_size(file.size)
            handed.append((file.name, progress.from_file(await file.read())))
        except AnatomyError as error:
            refused.append(Row(file.name, notes=(error.message(state.lang),), is_read=False))
    found = [*rows, *await marks.marked(handed, items, key_of, state.lang), *refused]
    # The same file dropped again takes its own place.
    rows[:] = {(row.file, row.seed, row.student): row for row in found}.values()
    await menu.show("marks")


def _say(text: str) -> None:
    if dom.get("course-marks"):
        dom.put("course-marks", tag("p", text, role="status"))


def table() -> Markup:
    if not rows:
        return Markup()
    names = ("file", "student", "seed", "right", "first", "notes")
    head = tag("tr", (tag("th", app.say(f"course.marks.{name}")) for name in names))
    body = (
        tag(
            "tr",
            (tag("td", text) for text in (row.file, row.student, row.seed)),
            (tag("td", total if row.is_read else "", class_="number") for total in row.totals),
            tag("td", marks.notes(row, rows, app.state.lang)),
        )
        for row in rows
    )
    return join(tag("table", tag("thead", head), tag("tbody", body)))


async def on_mark(_: Any) -> None:
    if files := await dom.pick(accept=".json", multiple=True):
        await _mark(files)


async def on_export(_: Any) -> None:
    dom.download("marks.csv", marks.to_csv(rows, await questions(), app.state.lang), "text/csv")


async def on_clear(_: Any) -> None:
    from web.course import menu

    rows.clear()
    await menu.show("marks")

"""The list of the work that is saved in this browser: name, open, download, delete and undo."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from anatomy.core.errors import AnatomyError
from anatomy.core.types import Design
from anatomy.engine.editing import Texts, anchored_edits, texts
from anatomy.render.markup import Markup, tag
from anatomy.work import summary
from anatomy.work.store import MAX_TITLE, Saved
from web.app.page import page
from web.browser import dom
from web.panels.editing import typed_code, workspace
from web.panels.editing.widgets import FILES, button, download_work
from web.panels.editing.workspace import Workspace


def _title(name: str, saved: Saved) -> str:
    return page.memory(Workspace).store.title(name) or saved.design.preset


async def _changes(saved: Saved) -> list[str]:
    """Summarises how saved work differs from its preset, without running the work's code."""
    design = saved.work.setup.design
    shipped, edits = Texts("", None, ""), design.weight_edits
    if not design.is_checkpoint:
        with suppress(AnatomyError):
            shipped = await page.ask(texts, Design(design.preset, design.preset_file))
            if design.recipe is None:
                edits = await page.ask(anchored_edits, replace(design, source=None))
    found = [page.say("editing.imported")] if design.preset_file else []
    for file, name in FILES.items():
        if (text := getattr(saved.drafts, file)) is not None:
            original = getattr(shipped, file)
            lines = summary.changed_lines(original, text) if original else []
            found += [f"{name} {line}" for line in summary.abridged(lines)] or [name]
    cells = [summary.weight_edit(edit, page.state.lang) for edit in summary.latest(edits)]
    cells += [f"{each.cells()} {each.describe(page.state.lang)}" for each in design.interventions]
    return [*found, *summary.abridged(cells), *summary.abridged(list(saved.work.lessons))]


def _badge(key: str) -> Markup:
    return tag("span", page.say(f"editing.{key}"), class_="badge")


async def _entry(name: str, saved: Saved) -> Markup:
    session = page.memory(Workspace)
    is_open = name == session.name and saved.content == workspace.current().content
    title = tag(
        "input",
        id=f"editing-title-{name}",
        value=_title(name, saved),
        maxlength=MAX_TITLE,
        aria_label=page.say("editing.title"),
        data_action="editing.rename",
        data_work=name,
    )
    opener = button("continue", page.say("editing.open_saved"), data_work=name)
    delete = button(
        "delete", data_work=name, data_time=saved.time, data_removes=True, class_="quiet"
    )
    style = dom.options(dateStyle="short", timeStyle="short")
    when = dom.window.Date.new(saved.time * 1000).toLocaleString(page.state.lang, style)
    return tag(
        "li",
        tag("div", title, _badge("is_open") if is_open else opener, class_="row"),
        tag(
            "div",
            tag("span", when, class_="muted"),
            button("download_saved", data_work=name, class_="quiet"),
            None if name == session.name else delete,
            class_="row",
        ),
        _badge("received") if saved.waiting else None,
        _badge("tab_only") if name in session.store.unsaved else None,
        [tag("code", line[:200]) for line in await _changes(saved)],
    )


def _deleted(name: str, saved: Saved) -> Markup:
    text = tag("span", page.say("editing.deleted", title=_title(name, saved)), class_="muted")
    undo = button("undelete", page.say("editing.undo"), data_work=name)
    return tag("li", tag("div", text, undo, class_="row"))


async def listing() -> Markup:
    session = page.memory(Workspace)
    entries = session.store.entries()
    every = sorted((session.store.deleted | entries).items(), key=lambda entry: -entry[1].time)
    if not every:
        return tag("p", page.say("editing.shelf_empty"), class_="muted")
    rows = [await _entry(name, x) if name in entries else _deleted(name, x) for name, x in every]
    return tag("ul", rows, id="editing-shelf")


async def _redraw() -> None:
    markup = await listing()
    if dom.get("editing-saved"):
        dom.put("editing-saved", markup)
    workspace.notify()


def rename(box: Any) -> None:
    session = page.memory(Workspace)
    if title := box.value.strip():
        session.store.rename(box.dataset.work, title)
    else:
        box.value = session.store.title(box.dataset.work) or box.defaultValue


async def download(source: Any) -> None:
    name = source.dataset.work
    if saved := page.memory(Workspace).store.entries().get(name):
        download_work(_title(name, saved), await typed_code.work(saved))


async def delete(source: Any) -> None:
    """Deletes saved work, unless another tab has changed it since the list was drawn."""
    session = page.memory(Workspace)
    saved = session.store.entries().get(source.dataset.work)
    if saved and saved.time != float(source.dataset.time):
        page.tell(page.say("editing.changed_elsewhere"), kind="info")
    elif saved:
        session.store.delete(source.dataset.work)
    await _redraw()


async def undelete(source: Any) -> None:
    page.memory(Workspace).store.undelete(source.dataset.work)
    await _redraw()

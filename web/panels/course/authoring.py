"""Lets a teacher write a lesson in the page, with a live preview and its problems by line."""

import asyncio
import itertools
from dataclasses import replace
from typing import Any

from anatomy.core.errors import AnatomyError, FormatError
from anatomy.core.types import Design
from anatomy.course.files import library, reader
from anatomy.course.files.lesson import LONGEST, VERSION
from anatomy.course.files.library import Item
from anatomy.course.files.script import HOME, Problem
from anatomy.course.language import check
from anatomy.course.language.evaluated_lesson import EvaluatedLesson
from anatomy.course.language.functions import FUNCTIONS
from anatomy.course.layout import panel
from anatomy.course.layout.panel import button
from anatomy.render.markup import Markup, join, tag
from web.app.page import page
from web.browser import dialogs, dom
from web.browser.files import File, pick_files, save_file
from web.panels.course import consent, frame, lesson_panel, materials, menu, navigation

PAUSE_SECONDS = 0.25  # in typing, before the preview is redrawn


def _save(item: Item) -> None:
    from web.panels.editing import workspace  # loaded since the lesson was added

    workspace.save_lesson(item.id, item.text, item.design)


def _box() -> Any:
    return dom.get("course-source")


def _item() -> Item:
    """The lesson in the text box, with the model that it was written on."""
    from web.panels.editing import workspace

    name, design = str(_box().dataset.name), page.state.setup.design
    return Item(
        "lesson", name, str(_box().value), True, workspace.lessons().get(name, ("", design))[1]
    )


def _selected() -> tuple[str, str]:
    """The step on screen and its selected cell, as a lesson writes them."""
    scene = page.shown()
    entry = scene.entries.get(page.state.step or "", scene.outline.steps[-1])
    step = scene.shorten(entry.name)
    index = (entry.name == page.state.step and page.state.cell) or (0,) * len(entry.shape)
    return step, f"{step}[{', '.join(map(str, index))}]"


def _template() -> str:
    setup, (step, cell) = page.state.setup, _selected()
    settings = {
        "format": VERSION,
        "preset": setup.design.preset,
        "text": " ".join(page.shown().outline.text.split()),
        "target": setup.target,
        "show": cell,
    }
    lines = "".join(f"{key}: {value}\n" for key, value in settings.items() if value)
    return f"---\n{lines}---\n{page.say('course.write.template', step=step, cell=cell)}"


async def _added(stem: str, text: str, design: Design) -> Item:
    """Saves a lesson under a name that no different lesson has."""
    await page.load("editing")
    from web.panels.editing import workspace

    names = itertools.chain([f"{stem}.md"], (f"{stem}-{n}.md" for n in itertools.count(2)))
    name = next(name for name in names if workspace.lessons().get(name) in (None, (text, design)))
    workspace.save_lesson(name, text, design)
    return Item("lesson", name, text, True, design)


async def take(files: list[File]) -> None:
    """Adds Markdown files to the teacher's own lessons, and opens the first."""
    items = []
    for file in files:
        if file.size > library.LARGEST:
            raise FormatError("course.error.long", limit=LONGEST)
        text = library.decoded(await file.read(), file.name)
        reader.read(text)
        stem = file.name.rpartition(".")[0][:60]
        items.append(await _added(stem, text, navigation.readers_design(page.state)))
    if items:
        await navigation.go(items[0])


async def on_import(_: Any) -> None:
    await take(await pick_files(accept=".md", multiple=True))


async def on_write(element: Any) -> None:
    name = element.dataset.item
    source = await materials.find(name, page.state) if name else None
    if source and source.is_own:
        item = source
        await consent.ask(item)
        consent.require(item, page.state.setup.design)
    else:
        text = source.text if source else _template()
        item = await _added("lesson", text, page.state.setup.design)
    box = tag(
        "textarea",
        item.text,
        id="course-source",
        spellcheck="false",
        aria_label=page.say("course.write.source"),
        data_action="course.typed",
        data_live=True,
        data_name=item.id,
    )
    tools = (
        button(page.say("course.write.open"), "course.try", "primary"),
        (button(page.say(f"course.write.{each}"), f"course.{each}") for each in _TOOLS),
    )
    preview = tag(
        "div",
        id="course-preview",
        tabindex=0,
        role="region",
        aria_label=page.say("course.write.preview"),
    )
    frame.show(
        "write",
        join(
            tag("div", tools, class_="row"),
            tag("div", id="course-model", role="status"),
            tag("div", box, preview, class_="course-desk"),
            tag("div", id="course-problems", role="status"),
            _help(),
        ),
    )
    await _preview(item)


_TOOLS = ("insert", "share", "download", "delete")


def _help() -> Markup:
    names = ", ".join(sorted(name for name in FUNCTIONS if name.isalpha()))
    topics = ("cells", "functions", "settings", "choices")
    more = (tag("p", page.say(f"course.write.help.{topic}", names=names)) for topic in topics)
    return tag("details", tag("summary", page.say("course.write.help")), more, class_="muted")


async def on_typed(_: Any) -> None:
    _save(item := _item())
    await asyncio.sleep(PAUSE_SECONDS)
    if _is_current(item):
        await _preview(item)


def _is_current(item: Item) -> bool:
    return bool(dom.get("course-source")) and _item() == item


async def _preview(item: Item) -> None:
    lang, text, model = page.state.lang, None, Markup()
    problems: list[Problem] = []
    try:
        problems += reader.read(item.text).problems
        evaluated = await materials.evaluate(item, "", page.state)
        problems += check.faults(evaluated.script, HOME, evaluated.readings[HOME])
        text = panel.page(evaluated, lang)
        model = _other_model(evaluated)
    except AnatomyError as error:
        problems.append(check.fatal(error))
    if not _is_current(item):
        return
    if text is not None:  # otherwise the last good preview stays
        dom.put("course-preview", text)
    dom.put("course-model", model)
    dom.put("course-problems", _problems(problems))
    await lesson_panel.draw(page.state, page.state)


def _other_model(evaluated: EvaluatedLesson) -> Markup:
    """A notice that offers to move the lesson to the page's edited model, if that differs."""
    design, own = page.state.setup.design, (evaluated.item.design, evaluated.home.design)
    if design.preset != evaluated.script.preset or design in own:
        return Markup()
    adopt = button(page.say("course.write.adopt"), "course.adopt", "link")
    return tag("p", page.say("course.write.other_model"), " ", adopt, class_="notice")


async def on_adopt(_: Any) -> None:
    _save(replace(_item(), design=page.state.setup.design))
    await _preview(_item())


def _problems(problems: list[Problem]) -> Markup:
    if not problems:
        return tag("p", page.say("course.write.sound"), class_="notice good")
    lines = (
        tag("li", _line_link(p.line), " ", p.message.text(page.state.lang))
        for p in sorted(dict.fromkeys(problems), key=lambda problem: problem.line)
    )
    return tag("ul", lines, class_="notice bad")


def _line_link(line: int) -> Markup:
    return button(page.say("course.write.line", line=line), "course.line", "link", line=line)


async def on_line(element: Any) -> None:
    """Selects a problem's line in the text box, which has no line numbers."""
    box = _box()
    lines = str(box.value).split("\n")[: int(element.dataset.line)]
    # The browser counts UTF-16 units.
    end, length = (len(text.encode("utf-16-le")) // 2 for text in ("\n".join(lines), lines[-1]))
    box.setSelectionRange(end, end)
    box.focus()  # which scrolls to the cursor
    box.setSelectionRange(end - length, end)


async def on_insert(element: Any) -> None:
    box, (_, cell) = _box(), _selected()
    box.setRangeText(f"{{{cell}}}", box.selectionStart, box.selectionEnd, "end")
    box.focus()
    await on_typed(element)


async def on_try(_: Any) -> None:
    """Opens the lesson on the model of its preview, whatever the page's edits are."""
    await navigation.go(_item(), _item().design)


async def on_share(element: Any) -> None:
    await on_try(element)
    page.act("editing.share", element)


async def on_download(_: Any) -> None:
    item = _item()
    save_file(f"{item.id.removesuffix('.md')}.md", item.text, "text/markdown")


async def on_delete(_: Any) -> None:
    from web.panels.editing import workspace

    item = _item()
    options = {"yes": page.say("course.write.delete"), "no": page.say("course.write.cancel")}
    question = tag("p", page.say("course.write.confirm", title=item.title))
    if await dialogs.choose(page.say("course.write.delete"), question, options) == "yes":
        if page.state.extra.get("lesson") == item.id:
            await navigation.on_close(None)
        workspace.delete_lesson(item.id)
    await menu.show("write")

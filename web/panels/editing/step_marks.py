"""Ties lines of the source to heatmaps, also when the text has changed since it ran."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from anatomy.core.errors import AnatomyError
from anatomy.core.names import LOSS_PATH
from anatomy.core.types import Design
from anatomy.engine.editing import marked_lines
from anatomy.work.diff import moved
from web.app.page import page
from web.panels.editing import workspace
from web.panels.editing.codemirror import Editor


@dataclass
class _Marking:
    timer: asyncio.TimerHandle | None = None
    task: asyncio.Future[None] | None = None  # held, or it could be collected while it waits
    marked: tuple[str, dict[int, str]] = field(default_factory=lambda: ("", {}))  # text, steps


def steps(editor: Editor) -> dict[int, str]:
    """The step on each line, as soon as the text has been marked."""
    text, found = page.memory(_Marking).marked
    return found if text == editor.text else {}


async def _mark(editor: Editor, then: Callable[[], None]) -> None:
    text, is_typed = editor.text, workspace.drafts().source is not None
    design = Design(source=text) if is_typed else replace(page.state.setup.design, source=None)
    with suppress(AnatomyError):
        found = dict(await page.ask(marked_lines, design))
        if text == editor.text:
            page.memory(_Marking).marked = text, found
            if found:  # a half-typed line does not parse; the other marks stay meanwhile
                editor.mark_steps(list(found))
            then()


def mark(editor: Editor, then: Callable[[], None], pause: float = 0) -> None:
    """Marks the steps in the background, once the text has stood for `pause` seconds."""
    memory = page.memory(_Marking)

    def start() -> None:
        memory.task = asyncio.ensure_future(_mark(editor, then))

    if memory.timer:
        memory.timer.cancel()
    memory.timer = asyncio.get_event_loop().call_later(pause, start)


def point(editor: Editor, ran: str, reveal: bool) -> None:
    """Marks the line of the step that is on show."""
    scene = page.shown()
    line = moved(ran, editor.text, scene.entries[scene.current].line)
    editor.mark("editing-pointed", [line] if line else [])
    if line and reveal:
        editor.reveal(line)


def go_to(editor: Editor, ran: str, line: int) -> None:
    editor.reveal(moved(ran, editor.text, line) or line, cursor=True)


async def show_step(editor: Editor, ran: str, line: int) -> None:
    if (
        page.memory(_Marking).marked[0] != editor.text
    ):  # the click came before the pause after typing was over
        await _mark(editor, lambda: None)
    if line not in steps(editor):
        return
    line_that_ran = moved(editor.text, ran, line)
    names = [entry.name for entry in page.shown().outline.steps if entry.line == line_that_ran]
    above = "\n".join(editor.text.split("\n")[:line])
    if not names and editor.text == ran and re.findall(r"^def (\w+)", above, re.M)[-1:] == ["loss"]:
        names = [f"{LOSS_PATH}.{steps(editor)[line]}"]  # it runs when one of its steps is asked for
    if not names:
        reason = "editing.step_unused" if editor.text == ran else "editing.step_not_run"
        page.tell(page.say(reason, step=steps(editor)[line]), kind="info")
        return
    # A line runs once in each block: stay in the block that is on show.
    here = page.shown().current.split(".")[:-1]
    nearest = min(names, key=lambda name: len(set(name.split(".")[:-1]) ^ set(here)))
    await page.update(step=nearest, view="")

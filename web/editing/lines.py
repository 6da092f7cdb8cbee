"""Ties lines of the source to heatmaps, also when the text has changed since it ran."""

import asyncio
from collections.abc import Callable

from anatomy.trace.source import step_lines
from anatomy.work.diff import moved
from web import app
from web.editing.codemirror import Editor

_PAUSE_SECONDS = 0.15
_timer: asyncio.TimerHandle | None = None
_marked: tuple[str, dict[int, str]] = ("", {})


def steps(editor: Editor) -> dict[int, str]:
    """The step on each line, as soon as the text has been marked."""
    text, found = _marked
    return found if text == editor.text else {}


def mark(editor: Editor) -> None:
    global _marked
    _marked = editor.text, step_lines(editor.text)
    if steps(editor):  # a half-typed line does not parse; the other marks stay meanwhile
        editor.mark_steps(list(steps(editor)))


def mark_soon(editor: Editor, then: Callable[[], None]) -> None:
    global _timer

    def after_pause() -> None:
        mark(editor)
        then()

    if _timer:
        _timer.cancel()
    _timer = asyncio.get_event_loop().call_later(_PAUSE_SECONDS, after_pause)


def point(editor: Editor, ran: str, reveal: bool) -> None:
    """Marks the line of the step that is on show."""
    scene = app.shown()
    line = moved(ran, editor.text, scene.entries[scene.current].line)
    editor.mark("editing-pointed", [line] if line else [])
    if line and reveal:
        editor.reveal(line)


def go_to(editor: Editor, ran: str, line: int) -> None:
    editor.reveal(moved(ran, editor.text, line) or line, cursor=True)


async def show_step(editor: Editor, ran: str, line: int) -> None:
    if line not in steps(editor):
        return
    line_that_ran = moved(editor.text, ran, line)
    names = [entry.name for entry in app.shown().outline.steps if entry.line == line_that_ran]
    if not names:
        reason = "editing.step_unused" if editor.text == ran else "editing.step_not_run"
        app.tell(app.say(reason, step=steps(editor)[line]), kind="info")
        return
    # A line runs once in each block: stay in the block that is on show.
    here = app.shown().current.split(".")[:-1]
    nearest = min(names, key=lambda name: len(set(name.split(".")[:-1]) ^ set(here)))
    await app.update(step=nearest, view="")

"""Lecture mode: one matrix, large type, and a board that a clicker reveals line by line."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from anatomy.core.errors import TextError
from web.app.page import page
from web.app.state import State
from web.browser import dom, focus
from web.controls import header, playback

_CLICKER = {"PageDown": 1, "ArrowRight": 1, "PageUp": -1, "ArrowLeft": -1}
_SENTENCES = "#text, #target"
_SIZES = (1, 0.85, 0.72, 0.6)
_MOST_PINNED = 0.6  # of the board's height, for its heading and its first line


@dataclass
class _Revealing:
    revealed: int = 1  # lines of the board
    shown: object = None  # the cell on that board
    turning: asyncio.Lock = field(default_factory=asyncio.Lock)  # quick presses each count


def press(event: Any, box: Any) -> bool:
    """Takes a clicker's keys, even in a `box` or a list. Shift and an arrow move between cells."""
    key = getattr(event, "key", "")
    if key == "Escape" and not box:
        page.spawn(page.update(lecture=""))
        return True
    if key not in _CLICKER or event.shiftKey or (box and _moves_caret(box, event)):
        return False
    if box:
        focus.give(dom.get("board"))
    page.spawn(_turn(_CLICKER[key]))
    return True


def _moves_caret(box: Any, event: Any) -> bool:
    """The arrows edit a text, except for → at the end of a sentence. They never turn a list."""
    if event.key.startswith("Page") or box.tagName == "SELECT":
        return False
    is_at_end = box.matches(_SENTENCES) and box.selectionStart == len(box.value)
    return bool(event.repeat or event.key == "ArrowLeft" or not is_at_end)


async def _turn(by: int) -> None:
    """Reveals or hides one line of the board. Past either end, goes to the neighbouring step."""
    memory = page.memory(_Revealing)
    async with memory.turning:
        with suppress(TextError):  # the lecture goes on with the sentence that is on show
            await header.catch_up()
        if 1 <= memory.revealed + by <= len(_lines()):
            memory.revealed += by
        elif await playback.advance(by):
            memory.revealed = 1 if by > 0 else len(_lines())
        _reveal()


def _lines() -> list[Any]:
    return list(dom.get("derivation").querySelectorAll(".board-line"))


def _reveal() -> None:
    """Veils the lines to come, and scrolls no further than the latest one needs."""
    memory, board, lines = page.memory(_Revealing), dom.get("board"), _lines()
    memory.revealed = max(min(memory.revealed, len(lines)), 1)
    for at, line in enumerate(lines):
        line.classList.toggle("veiled", bool(page.state.lecture) and at >= memory.revealed)
    board.scrollTop = 0
    if not (page.state.lecture and lines):
        return
    frame = board.getBoundingClientRect()
    first = lines[0].getBoundingClientRect()
    # The formula stays under the heading while the other lines pass beneath it.
    is_pinned = first.bottom - frame.top <= _MOST_PINNED * frame.height
    lines[0].classList.toggle("pinned", is_pinned)
    lines[0].style.setProperty("--from-top", f"{first.top - frame.top}px")
    top = first.bottom if is_pinned else first.top
    for line in lines[1:]:
        _shrink(line, frame.bottom - top)
    boxes = [line.getBoundingClientRect() for line in lines[: memory.revealed]]
    scrolls = [0, *(box.top - top for box in boxes[1:])]  # by whole lines, so that none is cut
    needed = boxes[-1].bottom - frame.bottom
    board.scrollTop = next((each for each in scrolls if each >= needed), scrolls[-1])


def _shrink(line: Any, room: float) -> None:
    """A clicker cannot scroll within a line, so one that is too tall is set smaller."""
    for size in _SIZES:
        line.style.setProperty("--size", size)
        if line.offsetHeight <= room:
            return


async def start_board(old: State, new: State) -> None:
    memory = page.memory(_Revealing)
    if old.lecture or new.lecture:
        board = page.shown().board
        shown = board.cell if board and new.lecture else None
        if shown != memory.shown:
            memory.revealed, memory.shown = 1, shown
        _reveal()


async def on_lecture(_: Any) -> None:
    await page.update(lecture="" if page.state.lecture else "matrix")


async def on_row(_: Any) -> None:
    await page.update(lecture="matrix" if page.state.lecture == "row" else "row")


async def on_reveal(button: Any) -> None:
    await _turn(int(button.value))

"""Handles the header's controls: the preset and the sentence."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from anatomy.core.errors import TextError
from anatomy.core.types import Design, Setup
from anatomy.engine import design
from web.app.page import page
from web.app.state import State
from web.browser import dom
from web.controls import bars

_PAUSE = 0.25  # seconds without typing, after which a sentence runs on its own
_SLOTS = ("sentences", "targets")
_MOST_ROWS = 4


@dataclass
class _Typing:
    keystrokes: int = 0
    sent: tuple[str | None, str] | None = None  # the text and target that the boxes last ran
    own_target: str = ""  # as last typed by hand
    drawn: tuple[str, ...] = ()  # the slots' fingerprints: a redraw empties the boxes


def connect() -> None:
    for event in ("input", "compositionend"):
        for slot in _SLOTS:
            dom.listen(dom.get(slot), event, _typed)
    dom.listen(dom.get("sentences"), "keydown", _open_samples)
    dom.listen(dom.window, "resize", lambda _: _fit(dom.get("text")))


def _fit(box: Any) -> None:
    """Gives the sentence's box as many rows as its text takes."""
    if box.tagName == "TEXTAREA":
        box.rows = 1
        while box.value and box.rows < _MOST_ROWS and box.scrollHeight > box.clientHeight + 4:
            box.rows += 1


def _open_samples(event: Any) -> None:
    """Opens the list on an arrow key, which would otherwise always choose the first sample."""
    box = event.target
    if box.id == "sample" and event.key in ("ArrowDown", "ArrowUp") and hasattr(box, "showPicker"):
        event.preventDefault()
        box.showPicker()


def _typed(event: Any) -> None:
    memory = page.memory(_Typing)
    box = event.target
    if box.id not in ("text", "target"):
        return
    _fit(box)
    if box.id == "target":
        memory.own_target = box.value
    memory.keystrokes += 1
    if not getattr(event, "isComposing", False) and not page.state.setup.design.is_checkpoint:
        asyncio.get_running_loop().call_later(_PAUSE, _paused, memory.keystrokes)


def _paused(keystrokes: int) -> None:
    async def attempt() -> None:
        with suppress(TextError):  # half a word is no mistake yet
            await run()

    if keystrokes == page.memory(_Typing).keystrokes:
        page.spawn(attempt())


async def run(_: Any = None) -> None:
    """Runs the boxes. A new sentence clears the target, unless that was typed by hand."""
    target_box = dom.get("target")
    is_new = dom.get("text").value != _wanted_text()
    if is_new and target_box and target_box.value != page.memory(_Typing).own_target:
        target_box.value = ""
    await _run_boxes()


async def catch_up() -> None:
    """Runs what has been typed but not yet run, for a button that goes on from it."""
    target_box = dom.get("target")
    is_retargeted = target_box and target_box.value != page.wanted.setup.target
    if is_retargeted or dom.get("text").value != _wanted_text():
        await run()


def _wanted_text() -> str:
    text = page.wanted.setup.text
    return page.shown().outline.text if text is None else text


async def _run_boxes() -> None:
    memory = page.memory(_Typing)
    memory.keystrokes += 1
    box, target_box = dom.get("text"), dom.get("target")
    _fit(box)
    memory.sent = text, target = box.value, target_box.value if target_box else ""
    try:
        await page.update(setup=replace(page.wanted.setup, text=text, target=target, generated=()))
    except TextError:
        (target_box if dom.document.activeElement == target_box else box).classList.add("unread")
        raise
    for each in filter(None, (box, target_box)):
        each.classList.remove("unread")


async def fill_boxes(old: State, new: State) -> None:
    """Fills the boxes from the state, unless the change came from them: typing may have gone on."""
    memory = page.memory(_Typing)
    drawn = tuple(dom.get(slot).fingerprint for slot in _SLOTS)
    setup, before = new.setup, old.setup
    is_same = (setup.design.preset, setup.text, setup.target) == (
        before.design.preset, before.text, before.target,
    )  # fmt: skip
    if drawn == memory.drawn and (is_same or (setup.text, setup.target) == memory.sent):
        return
    memory.drawn, memory.sent = drawn, None
    box, target = dom.get("text"), dom.get("target")
    box.value = page.shown().outline.text
    _fit(box)
    box.classList.remove("unread")
    if target:
        target.value = setup.target


async def on_sample(select: Any) -> None:
    dom.get("text").value, select.value = select.value, ""
    if target := dom.get("target"):
        target.value = ""
    await run()


async def on_word(chip: Any) -> None:
    box = dom.get("text")
    box.value = f"{box.value.rstrip()} {chip.value}".lstrip()
    await run()


async def on_erase(_: Any) -> None:
    box = dom.get("text")
    words = box.value.split() if box.classList.contains("unread") else page.shown().outline.tokens
    box.value = " ".join([word for word in words if not word.startswith("<")][:-1])
    if box.value:
        await run()
    else:
        box.classList.add("unread")


def on_clear(_: Any) -> None:
    dom.get("text").value = ""
    dom.get("text").classList.add("unread")


async def on_translate(_: Any) -> None:
    setup = replace(page.wanted.setup, text=dom.get("text").value, target="", generated=())
    translation, has_ended = await page.ask(design.translation, setup)
    if (page.wanted.setup.design, dom.get("text").value) != (setup.design, setup.text):
        return  # another model or sentence was chosen meanwhile
    dom.get("target").value = translation
    await _run_boxes()
    if not has_ended:
        limit = page.shown().outline.about.max_tokens
        page.tell(page.say("generate.unfinished", limit=limit), kind="info")


async def on_preset(select: Any) -> None:
    name, design_now = select.value, page.state.setup.design
    try:
        if name == bars.REAL_MODELS:
            page.act("checkpoints.open", select)
            return
        # The sentence stays if the new model can read it: comparing them is a lesson in itself.
        text = page.wanted.setup.text
        try:
            await page.update(setup=Setup(Design(name), text))
        except TextError:
            await page.update(setup=Setup(Design(name)))
    finally:
        if page.state.setup.design is design_now:
            select.value = select.querySelector("[selected]").value

"""Starts the page: takes over the first view, and shows what the address names."""

from contextlib import suppress
from dataclasses import replace

from anatomy.core.errors import AnatomyError
from anatomy.core.types import Design
from web.app import address, panels, visiting
from web.app.page import page
from web.browser import dom, storage
from web.browser.loader import shell
from web.browser.presses import Presses
from web.canvas import gestures
from web.canvas import hooks as canvas_hooks
from web.controls import events, header
from web.controls import hooks as control_hooks
from web.panels.tabs import hooks as tab_hooks


async def main() -> None:
    page.hooks.update(controls=control_hooks.HOOKS, canvas=canvas_hooks.HOOKS, tabs=tab_hooks.HOOKS)
    page.state = page.wanted = replace(page.state, lang=dom.document.documentElement.lang)
    keys, box = address.keys(dom.window.location.hash), dom.get("text")
    # What was typed while Python was loading, when Enter could only break the line.
    typed = box.value.rstrip("\n") if box.value != box.defaultValue else None
    # A checkpoint first asks for consent, and that needs a working page behind the question.
    must_ask = Design(keys.get("preset", "")).is_checkpoint
    if must_ask:
        await page.update(record=False)
    elif typed is None:
        await _open(keys)
    else:
        if not keys.keys() - {"lang"}:  # the first screen's cell is of its own sentence
            keys = address.completed(keys, page.state.lang)
            keys.pop("cell", None)
        await _open({**keys, "text": typed})
    if typed is not None:
        dom.get("text").value = typed
    if dom.IS_FRAMED:  # a sandbox ignores some clicks without a word, until this has loaded
        with suppress(AnatomyError):
            await page.load("embed")
    for module in (events, gestures, header):
        module.connect()
    Presses(events.click).connect()
    shell.ready()
    if must_ask:
        page.spawn(_open(keys))
    elif target := getattr(shell, "earlyClick", None):
        events.click(target)
    # Nobody is waiting for this: the page stays ready, and a click on the course would try again.
    if not dom.IS_EMBEDDED:
        with suppress(AnatomyError):
            await page.load("course")


async def _open(keys: dict[str, str]) -> None:
    await visiting.visit(keys, [name for name in panels.PANELS if storage.read(f"{name}.resume")])

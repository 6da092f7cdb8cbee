"""The document: its elements, their events and markup, and whether the page is busy."""

import asyncio
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pyodide.ffi import JsException  # PyScript has no name for an error thrown by JavaScript
from pyscript import document, when, window
from pyscript.ffi import create_proxy, to_js

from anatomy.core.errors import AnatomyError
from anatomy.render.markup import Markup
from web.browser import focus

__all__ = ["JsException", "create_proxy", "document", "to_js", "window"]

IS_EMBEDDED = bool(document.documentElement.hasAttribute("data-embed"))  # by `#embed=1`
IS_FRAMED = bool(window.shell.isFramed)
COMPOSING = 229  # the keyCode of an IME's key: Safari's only sign that Enter ended a composition
# A box that a finger has left still counts as :active.
_IN_USE = ":is(button, input:focus, select:focus)[id]:active, [id][data-keep]:focus"


def get(id_: str) -> Any:
    return document.getElementById(id_) or None


def options(**values: object) -> Any:
    return to_js(values)


def listen(target: Any, event: str, handler: Callable[[Any], None], **settings: object) -> None:
    """Adds a listener for the life of the page: each call makes a proxy that is never freed."""
    when(event, [target], **settings)(handler)


def announce(event: str) -> None:
    """Tells whoever listens on the document."""
    document.dispatchEvent(window.Event.new(event))


def count_task(change: int) -> int:
    """Keeps `data-state` busy while any task runs, and returns how many do."""
    root = document.documentElement
    root.tasks = count = int(getattr(root, "tasks", 0)) + change
    if root.dataset.state in ("ready", "busy"):  # the shell sets "loading" and "failed"
        root.dataset.state = "busy" if count > 0 else "ready"
    return count


@contextmanager
def working(change: int = 1) -> Iterator[None]:
    count_task(change)
    try:
        yield
    finally:
        count_task(-change)


def put(id_: str, markup: Markup) -> bool:
    """Fills an element and keeps the focus where it was. False if it held this markup already."""
    element, utf8 = get(id_), str.encode(markup, errors="replace")
    fingerprint = f"{hash(utf8)} {zlib.crc32(utf8)}"
    if getattr(element, "fingerprint", None) == fingerprint:
        return False
    in_use = element.querySelector(_IN_USE)
    with focus.kept(element):
        # Even a moment's removal of a control would end a drag.
        (window.shell.patch if in_use else window.shell.fill)(element, to_js(utf8), in_use)
    element.fingerprint = fingerprint
    return True


async def wait_for(target: Any, *names: str) -> None:
    """Waits for the user. Meanwhile the page is not busy, but it is again as soon as they act."""
    happened: asyncio.Future[None] = asyncio.get_running_loop().create_future()
    held = min(count_task(0), 1)

    def arrive(_: Any) -> None:
        if not happened.done():
            count_task(held)
            happened.set_result(None)

    proxy = create_proxy(arrive)  # `when` cannot remove a listener
    for name in names:
        target.addEventListener(name, proxy)
    count_task(-held)
    await happened
    for name in names:
        target.removeEventListener(name, proxy)
    proxy.destroy()


async def copy(text: str) -> None:
    try:
        await window.navigator.clipboard.writeText(text)
    except (JsException, AttributeError):  # a page served without HTTPS has no clipboard
        raise AnatomyError("page.error.clipboard") from None

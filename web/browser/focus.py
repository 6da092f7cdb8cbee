"""Keeps the focus through a redraw, so that the keyboard never has to find its place again."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyscript import document, window

_STOPS = "a[href], button, input, select, textarea, summary, [tabindex='0']"
_LINK = "data-link-step", "data-link-cell"
# `paint` looks after cells, and a box or a slider in use is never replaced.
_KEYBOARD = ":focus-visible:not([data-cell], input[data-keep])"


def give(element: Any) -> bool:
    """Focuses an element without scrolling. False if it is hidden or disabled."""
    element.focus(preventScroll=True)
    return bool(element.matches(":focus:not(:disabled)"))


@contextmanager
def kept(slot: Any) -> Iterator[None]:
    """Refocuses the element with the same id or, for a keyboard, the control now in its place."""
    before = document.activeElement
    if not slot.contains(before):
        yield
        return
    is_keyboard = before.matches(_KEYBOARD)
    place = _stops().indexOf(before) if is_keyboard else -1
    yield
    if before.matches(":focus:not(:disabled)"):
        return
    twin = document.getElementById(before.id) or _same_square(slot, before)
    if not (twin and give(twin)) and place >= 0:
        stops = list(_stops())
        any(map(give, (*stops[place:], *reversed(stops[:place]))))


def _same_square(slot: Any, before: Any) -> Any:
    """The redrawn cell of a tab's small heatmap, made that heatmap's one stop for Tab."""
    link = "".join(f'[{key}="{before.getAttribute(key)}"]' for key in _LINK)
    if square := slot.querySelector(f"[role=gridcell]{link}"):
        for stop in square.closest("[role=grid]").querySelectorAll("[tabindex]"):
            stop.removeAttribute("tabindex")
        square.setAttribute("tabindex", "0")
    return square


def _stops() -> Any:
    return window.Array.from_(document.querySelectorAll(_STOPS))

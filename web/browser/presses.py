"""Delivers a press whose control was redrawn or moved before the release.

A browser makes a click only where press and release meet the same element. Leaving a box, a timer
or a finished run can redraw the page in between, and a press lasts a tenth of a second or more.
A double click on a control with `data-removes` counts once, as the next control takes its place.
"""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from web.browser import dom

SLOP = 5  # pixels that a click may wander

_CONTROLS = (
    "button, summary, a[href], label:has([type=radio], [type=checkbox]), [type=radio],"
    " [type=checkbox], [data-cell], [data-action]:not(form, input, select, textarea)"
)


@dataclass
class _Press:
    control: Any
    point: tuple[float, float]
    is_released: bool = False

    def has_stayed(self, event: Any) -> bool:
        return math.dist(self.point, (event.clientX, event.clientY)) < SLOP


class Presses:
    """`act` does what a click on a control would, for one that the redraw took away."""

    def __init__(self, act: Callable[[Any], None]) -> None:
        self._act = act
        self._press: _Press | None = None
        self._has_removed = False  # by the last press
        self._is_repeat = False  # this press ends a double click whose first half removed something

    def connect(self) -> None:
        handlers = {"pointerdown": self._down, "mouseup": self._up, "click": self._click}
        for name, handler in handlers.items():
            dom.listen(dom.window, name, handler, capture=True)

    def _down(self, event: Any) -> None:
        control = event.button == 0 and event.isPrimary and event.target.closest(_CONTROLS)
        is_live = control and not control.matches(":disabled")
        self._press = _Press(control, (event.clientX, event.clientY)) if is_live else None

    def _up(self, event: Any) -> None:
        """A tap ends in a mouseup too, and the browser's click follows in the same task."""
        press, self._is_repeat = self._press, self._has_removed and event.detail == 2
        self._has_removed = press is not None and press.control.hasAttribute("data-removes")
        if press is None or self._is_repeat or event.button != 0 or event.ctrlKey:  # a Mac's menu
            self._press = None
        elif press.has_stayed(event) or _twin(press.control) == event.target.closest(_CONTROLS):
            press.is_released = True
            asyncio.get_running_loop().call_later(0, self._deliver, press)
        else:  # the pointer slid off, which calls a press off
            self._press = None

    def _click(self, event: Any) -> None:
        press = self._press
        is_released = press is not None and press.is_released
        if press and is_released and press.control.contains(event.target):
            self._press = None
        elif is_released or (self._is_repeat and event.detail):  # on whatever has come under it
            event.preventDefault()
            event.stopPropagation()

    def _deliver(self, press: _Press) -> None:
        if self._press is not press:
            return
        self._press, twin = None, _twin(press.control)
        if hasattr(twin, "click") and twin.isConnected:  # an SVG element has no such method
            twin.click()
        else:
            self._act(twin)


def _twin(control: Any) -> Any:
    """The control that a redraw put in the place of this one, or else this one."""
    if control.isConnected:
        return control
    if control.id:
        return dom.get(control.id) or control
    if control.hasAttribute("data-cell"):  # its figure, which left with it, says which cell it is
        return control
    alike = dom.document.getElementsByTagName(control.localName)
    return next((each for each in alike if _marks(each) == _marks(control)), control)


def _marks(control: Any) -> tuple[object, ...]:
    names = (n for n in control.getAttributeNames() if n.startswith(("data-", "value", "href")))
    return control.textContent, {name: control.getAttribute(name) for name in names}

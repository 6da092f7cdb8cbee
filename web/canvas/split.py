"""Shares the height between the heatmaps and the board: as they need it, or as the reader drags."""

from dataclasses import dataclass
from typing import Any

from web.app.page import page
from web.browser import dom

_LEAST, _MOST = 0.2, 0.85  # of the height, for the heatmaps and their toolbar
_BOARD_LEAST, _BOARD_MOST = 0.3, 0.55  # what the board is left, and what it may claim
_KEYS = {"ArrowUp": -0.05, "ArrowDown": 0.05, "Home": -1, "End": 1}


@dataclass
class _Split:
    chosen: float | None = None  # by the reader


def connect() -> None:
    handle = dom.get("split")
    dom.listen(handle, "pointerdown", lambda event: handle.setPointerCapture(event.pointerId))
    dom.listen(handle, "pointermove", _drag)
    dom.listen(handle, "keydown", _key)
    dom.listen(handle, "dblclick", lambda _: _choose(None))


def _total() -> float:
    return max(float(dom.get("stage").offsetHeight + dom.get("board").offsetHeight), 1)


def _is_automatic() -> bool:
    """Where the board is beside the heatmaps, the styles hide the handle."""
    is_free = page.memory(_Split).chosen is None and not (page.state.lecture or page.state.view)
    return is_free and bool(dom.get("split").offsetWidth)


def heights() -> tuple[float, float]:
    """For the canvas: with all of the board in view, and with just its start."""
    if not _is_automatic():
        give(None)
        return (dom.get("canvas").offsetHeight,) * 2
    board, total = dom.get("board"), _total()
    top = board.getBoundingClientRect().top - board.scrollTop

    def reach(element: Any) -> float:
        return float(element.getBoundingClientRect().bottom - top + 10) if element else 0

    least = max(reach(board.querySelector(".board-line")), _BOARD_LEAST * total)
    wanted = max(min(reach(dom.get("derivation")), _BOARD_MOST * total), least)
    room = total - _toolbar()
    return max(room - wanted, _LEAST * total), max(room - least, _LEAST * total)


def _toolbar() -> float:
    return float(dom.get("stage").offsetHeight - dom.get("canvas").offsetHeight)


def give(height: float | None) -> None:
    """Makes the canvas this high, if the choice is ours. The board takes the rest."""
    share = page.memory(_Split).chosen
    if height is not None and _is_automatic():
        share = (height + _toolbar()) / _total()
    style = dom.get("stage").parentElement.style
    style.setProperty("--above", "" if share is None else f"{100 * share:.2f}fr")
    style.setProperty("--below", "" if share is None else f"{100 - 100 * share:.2f}fr")
    dom.get("split").setAttribute("aria-valuenow", round(100 * (share or 0.6)))


def _choose(share: float | None) -> None:
    page.memory(_Split).chosen = None if share is None else min(max(share, _LEAST), _MOST)
    give(None)


def _drag(event: Any) -> None:
    if dom.get("split").hasPointerCapture(event.pointerId):
        _choose((event.clientY - dom.get("stage").getBoundingClientRect().top) / _total())


def _key(event: Any) -> None:
    if event.key in (*_KEYS, "Enter"):
        event.preventDefault()
        now = dom.get("stage").offsetHeight / _total()
        _choose(now + _KEYS[event.key] if event.key in _KEYS else None)

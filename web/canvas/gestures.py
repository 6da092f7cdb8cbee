"""Turns drags, pinches and the wheel into moves of the camera, or of a large matrix's window."""

import math
from dataclasses import dataclass, field
from typing import Any

from anatomy.core.tabs import has_canvas
from anatomy.render import heatmap
from web.app.page import page
from web.browser import dom
from web.canvas import camera, figures, reveal, selection, split

_SLOP = 5  # pixels that a click may wander

Point = tuple[float, float]


@dataclass
class _Drag:
    start: Point
    pointers: dict[int, Point] = field(default_factory=dict)
    has_moved: bool = False
    matrix: str | None = None  # the large matrix whose window is dragged
    corner: tuple[int, int] = (0, 0)  # where that window was
    overview: Any = None  # the box of its overview, if the drag began there


@dataclass
class _Gesture:
    drag: _Drag | None = None


def connect() -> None:
    canvas = dom.get("canvas")
    dom.listen(canvas, "pointerdown", _press)
    dom.listen(canvas, "pointermove", _move)
    dom.listen(dom.window, "pointerup", _release)
    dom.listen(dom.window, "pointercancel", _release)
    dom.listen(canvas, "wheel", _wheel, passive=False)
    dom.listen(canvas, "scroll", camera.hold_labels)
    split.connect()
    reopen = dom.create_proxy(figures.reopen)

    def resize(*_: object) -> None:
        # Scroll bars come and go with the zoom, which an observer may not cause while it reports.
        if has_canvas(page.state.view) and camera.has_resized():
            dom.window.requestAnimationFrame(reopen)

    dom.window.ResizeObserver.new(dom.create_proxy(resize)).observe(canvas)


def is_dragging() -> bool:
    drag = page.memory(_Gesture).drag
    return drag is not None and drag.has_moved


def _press(event: Any) -> None:
    memory = page.memory(_Gesture)
    target, point = event.target, (event.clientX, event.clientY)
    on_scroll_bar = target.id == "canvas" and (
        event.offsetX >= target.clientWidth or event.offsetY >= target.clientHeight
    )
    if event.button != 0 or on_scroll_bar or target.closest("input"):
        return
    if memory.drag is None or event.isPrimary:
        drag = memory.drag = _Drag(point)
        if overview := target.closest("[data-overview]"):
            if dom.get("world").classList.contains("far"):
                drag.overview = overview  # a drag still pans; a click dives in
            else:
                drag.matrix, drag.overview = (
                    overview.dataset.overview,
                    overview.getBoundingClientRect(),
                )
                _aim(drag.matrix, drag.overview, point)
        # A finger always moves the canvas: on a phone a window can leave no margin to hold.
        elif event.pointerType == "mouse" and (large := target.closest(".large [data-name]")):
            drag.matrix = large.dataset.name
            window = page.shown().figures[large.dataset.name].grid.window
            drag.corner = window.top, window.left
    memory.drag.pointers[event.pointerId] = point


def _move(event: Any) -> None:
    drag = page.memory(_Gesture).drag
    if drag is None or event.pointerId not in drag.pointers:
        return
    point, pointers = (event.clientX, event.clientY), drag.pointers
    if not drag.has_moved and len(pointers) == 1 and math.dist(point, drag.start) < _SLOP:
        return
    if not drag.has_moved:
        drag.has_moved = True
        dom.get("canvas").setPointerCapture(event.pointerId)  # so the release is no click on a cell
    before, pointers[event.pointerId] = pointers[event.pointerId], point
    others = [each for key, each in pointers.items() if key != event.pointerId]
    if others:
        camera.zoom_by(
            math.dist(point, others[0]) / max(math.dist(before, others[0]), 1), others[0]
        )
    elif drag.matrix is None:
        camera.pan(point[0] - before[0], point[1] - before[1])
    elif drag.overview:
        _aim(drag.matrix, drag.overview, point)
    else:
        rows = (point[1] - drag.start[1]) / camera.zoom() / heatmap.HEIGHT
        columns = (point[0] - drag.start[0]) / camera.zoom() / heatmap.WIDTH
        selection.slide(drag.matrix, drag.corner[0] - round(rows), drag.corner[1] - round(columns))


def _release(event: Any) -> None:
    memory = page.memory(_Gesture)
    if (
        memory.drag is None
        or memory.drag.pointers.pop(event.pointerId, None) is None
        or memory.drag.pointers
    ):
        return
    drag, memory.drag = memory.drag, None
    if drag.overview and drag.matrix is None and not drag.has_moved:
        name = drag.overview.dataset.overview
        _aim(name, drag.overview.getBoundingClientRect(), drag.start)
        camera.zoom_by(1 / camera.zoom(), drag.start)
        reveal.elements([dom.get(f"figure-{name}")])


def _aim(name: str, box: Any, point: Point) -> None:
    """Centres a window on a point of its overview."""
    figure = page.shown().figures[name]
    (rows, columns), window = figure.shape, figure.grid.window
    top = (point[1] - box.top) / box.height * rows - window.rows / 2
    left = (point[0] - box.left) / box.width * columns - window.columns / 2
    selection.slide(name, round(top), round(left))


def _wheel(event: Any) -> None:
    """The wheel alone is the browser's own scrolling. A touchpad's pinch comes with Ctrl."""
    if not (event.ctrlKey or event.metaKey):
        return
    event.preventDefault()
    pixels = event.deltaY * (30 if event.deltaMode else 1)
    camera.zoom_by(math.exp(-min(max(pixels / 100, -0.25), 0.25)), (event.clientX, event.clientY))

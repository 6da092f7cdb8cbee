"""Puts a stage's equations on the canvas, laid out for the room that there is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from anatomy.core.tabs import has_canvas
from anatomy.core.types import Cell, Region
from anatomy.render import figure
from anatomy.render.fitting import USUAL_ROOM, Room
from anatomy.render.heatmap import commas
from anatomy.render.layout import Layout
from anatomy.render.look import PLAIN
from anatomy.render.markup import Markup
from web.app.page import page
from web.app.scene import Scene
from web.browser import dom, focus
from web.canvas import camera, markup, reveal, split


@dataclass
class _Arrangement:
    layout: Layout | None = None
    drawn: dict[str, object] = field(default_factory=dict)  # what each figure was drawn from
    room: Room = USUAL_ROOM
    is_whole: bool = False  # every matrix has its numbers, whatever the room


def show(scene: Scene, last: Scene | None, is_resized: bool = False) -> None:
    memory, state = page.memory(_Arrangement), scene.state
    had_focus = dom.document.activeElement.hasAttribute("data-cell")
    if last and last.stage.main != scene.stage.main:
        memory.is_whole = False
    if not has_canvas(state.view):
        memory.layout = None
        split.give(None)
        dom.put("world", Markup())
    else:
        with focus.kept(dom.get("world")):
            is_new = _lay_out(scene, is_resized or not last or _place(last) != _place(scene))
    light(scene)
    _select(state.selection, had_focus)
    if not has_canvas(state.view):
        return
    toggled = state.unfolded ^ last.state.unfolded if last else ()
    if opened := [each for name in toggled if (each := dom.get(f"figure-{name}"))]:
        reveal.elements(opened)
    elif is_new or not last or _frames(last) != _frames(scene):
        reveal.selection(bool(state.selection), is_new)
    camera.hold_labels()


def _place(scene: Scene) -> object:
    """While this stays the same, so does the room: a click must not move what was clicked."""
    return scene.current, scene.state.view, scene.state.lecture, scene.state.lang


def _frames(scene: Scene) -> object:
    return scene.board and scene.board.cell, scene.state.pointed


def _lay_out(scene: Scene, is_elsewhere: bool) -> bool:
    """Says whether the camera has started afresh."""
    memory, least = page.memory(_Arrangement), camera.least_zoom()
    if is_elsewhere:
        sides = dom.get("canvas").offsetWidth - camera.SCROLL_BAR, *split.heights()
        memory.room = Room(*(side / least for side in sides))
    before = memory.layout
    layout = memory.layout = markup.arranged(scene, None if memory.is_whole else memory.room)
    is_reset = not before or before.passages != layout.passages
    _draw(scene, layout, is_reset)
    if is_elsewhere or is_reset or not before or before.heights != layout.heights:
        camera.home(memory.room.height * least, memory.room.most * least)
        return True
    if before.lines != layout.lines:
        camera.remeasure()
    return False


def _draw(scene: Scene, layout: Layout, is_reset: bool) -> None:
    memory, hidden = page.memory(_Arrangement), scene.state.hidden
    drawn: dict[str, object] = {
        name: (scene.figures[name], look, hidden, name in layout.unfolded)
        for name, look in layout.looks.items()
    }
    if is_reset:
        dom.put("world", markup.canvas(scene, layout))
    else:
        for name in drawn:
            if drawn[name] != memory.drawn.get(name):
                dom.put(f"figure-{name}", markup.figure_html(scene, name, layout))
            dom.get(f"figure-{name}").className = markup.role(scene, name)
    memory.drawn = drawn


def reopen(_: object = None) -> None:
    show(page.shown(), page.shown(), is_resized=True)


def on_fit(_: Any) -> None:
    page.memory(_Arrangement).is_whole = False
    reopen()
    camera.fit()


def on_actual(_: Any) -> None:
    """Every matrix at its true size."""
    page.memory(_Arrangement).is_whole = True
    reopen()
    reveal.zoom(1 / camera.zoom())


def light(scene: Scene, inputs: Sequence[Region] | None = None) -> None:
    """Frames the selected cell and its inputs, or those of a hovered cell."""
    layout, lit = page.memory(_Arrangement).layout, markup.lit(scene, inputs)
    for name, shown in scene.figures.items():
        look = layout.looks.get(name, PLAIN) if layout else PLAIN
        for id_, frames in figure.marks(shown, scene.state.lang, look, lit).items():
            if dom.get(id_):
                dom.put(id_, frames)


def _select(cell: Cell | None, takes_focus: bool) -> None:
    """Tells assistive technology of the selection, and makes it its heatmap's stop for Tab."""
    if before := dom.document.querySelector("[data-cell][aria-selected]"):
        before.removeAttribute("aria-selected")
    if cell is None:
        return
    heatmap = f'[data-name="{dom.window.CSS.escape(cell.step)}"]'
    if element := dom.document.querySelector(f'{heatmap} [data-cell="{commas(cell.index)}"]'):
        stop = element.closest("svg").querySelector("[tabindex]")
        element.setAttribute("aria-selected", "true")
        element.setAttribute("tabindex", "0")
        if takes_focus:
            focus.give(element)
        if stop != element:
            stop.removeAttribute("tabindex")

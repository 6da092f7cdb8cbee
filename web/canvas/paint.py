"""Brings the document up to date with a scene."""

from typing import Any

from anatomy.core.catalogue import say
from anatomy.core.tabs import has_canvas
from anatomy.render.markup import Markup
from web.app import layout
from web.app.scene import Scene
from web.browser import dom
from web.canvas import figures, markup


def show(scene: Scene, last: Scene | None) -> None:
    _frame(scene, last)
    slots = {
        "skip": markup.skip_button(scene),
        "map": markup.architecture_map(scene),
        **markup.board_slots(scene, last),
        "attention": markup.attention_map(scene),
        "message": Markup(),
        "view": scene.tab,
    }
    for id_, content in slots.items():
        dom.put(id_, content)
    figures.show(scene, last)
    _scroll(scene, last)


def _frame(scene: Scene, last: Scene | None) -> None:
    state, root = scene.state, dom.document.documentElement
    root.classList.toggle("lecture", bool(state.lecture))
    dom.get("canvas").hidden, dom.get("view").hidden = not has_canvas(state.view), not state.view
    panes = dom.get("stage").parentElement.classList
    is_above = bool(state.view) and has_canvas(state.view)
    panes.toggle(layout.TAB_ABOVE, is_above and not dom.IS_EMBEDDED)
    panes.toggle("stepping", state.stepping)
    if not last or last.state.lang != state.lang:
        root.lang = state.lang
        for id_ in layout.LABELLED:
            dom.get(id_).setAttribute("aria-label", say(state.lang, f"region.{id_}"))


def _scroll(scene: Scene, last: Scene | None) -> None:
    """A new board or tab starts at its top, and a narrow screen shows the lit box and tab."""
    if last and last.state.selection != scene.state.selection:
        dom.get("board").scrollTop = 0
        if scene.state.selection:
            show_stage()
    if last and last.state.view != scene.state.view:
        dom.get("view").scrollTop = 0
    lit = dom.get("map").querySelector("[aria-current]:not(.block-node)")
    if lit and not (last and markup.map_position(last)[0] == markup.map_position(scene)[0]):
        _centre(dom.get("map"), lit)
    if not last or last.state.view != scene.state.view:
        _centre(dom.get("tabs"), dom.get(f"tab-{scene.state.view}"))


def show_stage() -> None:
    """For a phone that is scrolled down to its lesson."""
    if dom.window.scrollY:
        dom.get("stage").scrollIntoView(dom.options(block="nearest"))


def _centre(bar: Any, item: Any) -> None:
    frame, box = bar.getBoundingClientRect(), item.getBoundingClientRect()
    bar.scrollLeft += box.left + box.width / 2 - frame.left - frame.width / 2

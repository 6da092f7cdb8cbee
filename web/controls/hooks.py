"""The actions and hooks of the controls."""

from functools import partial
from typing import Any

from anatomy.core import first_screen
from anatomy.render.markup import Markup
from web.app import address, layout
from web.app.hooks import Hooks
from web.app.page import page
from web.app.scene import Scene
from web.browser import dom
from web.controls import bars, exporting, header, lecture, playback


def _paint(scene: Scene, _: Scene | None) -> None:
    for id_, markup in bars.regions(scene).items():
        dom.put(id_, markup)
    if dom.put("title", layout.title(scene.state.lang)):
        dom.document.title = dom.get("title").textContent


async def _language(control: Any) -> None:
    """An untouched first screen becomes that of the other language."""
    changes: dict[str, Any] = {}
    if address.is_first_screen(page.state, page.shown().shorten):
        first, _ = address.read(first_screen.keys(control.value), page.state)
        changes = {"setup": first.setup, "step": first.step, "cell": first.cell}
    await page.update(lang=control.value, **changes)


def _dismiss(button: Any) -> None:
    dom.put(button.closest("[role=alert]").id, Markup())


HOOKS = Hooks(
    actions={
        "export": exporting.on_export,
        "latex": exporting.on_latex,
        "copy-latex": exporting.on_copy_latex,
        "save-latex": exporting.on_save_latex,
        "run": header.run,
        "sample": header.on_sample,
        "word": header.on_word,
        "erase": header.on_erase,
        "clear": header.on_clear,
        "translate": header.on_translate,
        "preset": header.on_preset,
        "lecture": lecture.on_lecture,
        "row": lecture.on_row,
        "reveal": lecture.on_reveal,
        "forward": partial(playback.toggle, False),
        "backward": partial(playback.toggle, True),
        "next": playback.on_next,
        "reset": playback.on_reset,
        "language": _language,
        "view": lambda button: page.update(view=button.value),
        "stop": lambda _: page.engine.stop(),
        "dismiss": _dismiss,
    },
    paint=_paint,
    on_change=(playback.pause_if_left, lecture.start_board, header.fill_boxes),
)

"""Writes the <iframe> code for the view on the screen."""

from dataclasses import replace
from string import punctuation
from typing import Any
from urllib.parse import quote

from anatomy.core import hub_ids
from anatomy.core.errors import FormatError
from anatomy.render.markup import join, tag
from anatomy.work.format import Work, to_link
from web.app import address
from web.app.page import page
from web.app.scene import Scene
from web.browser import dialogs, dom

WIDTH, HEIGHT = 800, 500


def site() -> str:
    return str(dom.window.location.href.partition("#")[0])


def own_page() -> str:
    """This frame's address, for a tab of its own."""
    fragment = dom.window.location.hash.removeprefix("#")
    return f"{site()}#{'&'.join(x for x in fragment.split('&') if not x.startswith('embed='))}"


def _url(scene: Scene) -> str:
    """The embed's address. Lessons, and code that was typed but not run, stay private."""
    state, design = scene.state, scene.state.setup.design
    if design.is_checkpoint and hub_ids.find(design.preset) != design.preset:
        raise FormatError("embed.error.folder")
    cell = scene.board.cell.index if scene.board and not state.selection else state.cell
    state = replace(state, step=scene.current, cell=cell, view="", lecture="", extra={})
    if design.is_edited or design.preset_file:
        try:
            fragment = f"#share={to_link(Work(state.setup, state.step, state.cell))}"
        except FormatError:
            raise FormatError("embed.error.large") from None
        fragment += f"&lang={state.lang}"
    else:
        fragment = quote(address.write(state, scene.shorten), safe=punctuation)
    return f"{site()}{fragment}&embed=1"


async def on_code(_: Any) -> None:
    scene = page.shown()
    design = scene.state.setup.design
    title = page.say("embed.frame_title", step=scene.shorten(scene.current))
    size = {"width": WIDTH, "height": HEIGHT, "style": "max-width: 100%; border: 1px solid #ccc"}
    code = str(
        tag("iframe", src=_url(scene), title=title, **size, loading="lazy", allow="clipboard-write")
    )
    notes = {"code": design.has_code, "checkpoint": design.is_checkpoint}
    body = join(
        tag("p", page.say("embed.text"), class_="muted"),
        tag("textarea", code, id="embed-code", readonly=True, aria_label=page.say("embed.title")),
        [
            tag("p", page.say(f"embed.{name}_note"), class_="notice")
            for name in notes
            if notes[name]
        ],
    )
    dialogs.show(page.say("embed.title"), body)
    dom.get("embed-code").select()
    await dom.copy(code)
    page.tell(page.say("page.copied"), "info")

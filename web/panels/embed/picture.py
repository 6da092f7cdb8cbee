"""Saves the board as a PNG. The browser typesets its MathML inside an SVG image."""

from typing import Any

import numpy as np

from anatomy.core.errors import SettingError
from anatomy.render.markup import Markup, tag
from web.app.page import page
from web.browser import dom
from web.browser.files import png_of, rasterise, save_file

_SVG = "http://www.w3.org/2000/svg"
_NARROWEST = 760  # pixels, so that a phone's picture is laid out as a desktop's is
_MARGIN = 40  # pixels of the PNG


async def on_picture(_: Any) -> None:
    scene = page.shown()
    if scene.board is None:
        raise SettingError("page.click")
    canvas = _cropped(await rasterise(_svg(dom.get("derivation")), 2))
    name = "-".join([scene.shorten(scene.board.cell.step), *map(str, scene.board.cell.index)])
    save_file(f"{name}-board.png", await png_of(canvas), "image/png")


def _svg(board: Any) -> str:
    """The board as an SVG with room to spare, since its size is not known until it is drawn."""
    room = max(board.clientWidth, _NARROWEST)
    widest = max((line.scrollWidth for line in board.querySelectorAll(".board-math")), default=0)
    xml = dom.window.XMLSerializer.new().serializeToString(board)
    body = tag(
        "body",
        tag("style", dom.document.querySelector("head > style").textContent),
        Markup(xml),
        xmlns="http://www.w3.org/1999/xhtml",
        lang=page.state.lang,
        class_="board-picture",
        style=f"width: {room}px",
    )
    size = {"width": max(room, widest * 3 // 2) + 200, "height": board.scrollHeight * 2 + 200}
    return str(tag("svg", tag("foreignObject", body, **size), xmlns=_SVG, **size))


def _cropped(canvas: Any) -> Any:
    """What is drawn on a transparent canvas, on white with a margin."""
    pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
    alpha = np.frombuffer(pixels.to_bytes(), np.uint8)[3::4].reshape(canvas.height, -1)
    (left, right), (top, bottom) = (
        np.flatnonzero(alpha.any(axis))[[0, -1]].tolist() for axis in (0, 1)
    )
    result = dom.window.OffscreenCanvas.new(right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN)
    context = result.getContext("2d")
    context.fillStyle = "#fff"
    context.fillRect(0, 0, result.width, result.height)
    context.drawImage(canvas, _MARGIN - left, _MARGIN - top)
    return result

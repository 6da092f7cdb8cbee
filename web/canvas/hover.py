"""Frames the inputs of the cell under the pointer."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from anatomy.core.errors import AnatomyError
from anatomy.core.types import Cell, Region
from anatomy.engine import core
from anatomy.render.heatmap import region_of
from web.app.page import page
from web.canvas import figures
from web.canvas.selection import cell_of


@dataclass
class _Hovering:
    hovered: tuple[Cell, bool] | None = None  # and whether it is on a heatmap
    lighting: asyncio.Future[None] | None = None


def hover(element: Any) -> None:
    """A heatmap's cell lights up its inputs, and an operand on the board lights up its cell."""
    memory = page.memory(_Hovering)
    cell = (cell_of(element), element.hasAttribute("data-cell")) if element else None
    if cell != memory.hovered:
        memory.hovered = cell
        if memory.lighting is None or memory.lighting.done():
            memory.lighting = asyncio.ensure_future(_light())


async def _light() -> None:
    """Frames the latest hovered cell's inputs, one request at a time, without going busy."""
    memory = page.memory(_Hovering)
    while True:
        hovered, scene = memory.hovered, page.shown()
        regions = await _regions(*hovered) if hovered else None
        if page.scene is scene:
            figures.light(scene, regions)
        if hovered == memory.hovered:
            return


async def _regions(cell: Cell, is_on_heatmap: bool) -> tuple[Region, ...] | None:
    """The regions to frame for a hovered cell, or None to keep the board's own inputs."""
    board = page.shown().board
    if not is_on_heatmap:
        return (region_of(cell),) if cell.step in page.shown().figures else None
    if page.wanted is page.state and not (board and board.cell == cell):
        with suppress(AnatomyError):  # a click on the cell would say what is wrong
            return await page.ask(core.inputs, page.state.setup, cell)
    return None

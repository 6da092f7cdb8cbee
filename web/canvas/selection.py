"""Selecting cells: by click, key, link and search."""

from dataclasses import dataclass, field
from typing import Any

from anatomy.core import names, user_input
from anatomy.core.errors import SettingError
from anatomy.core.types import Cell, Index
from anatomy.engine import core, design
from anatomy.render import neuron as design_renderer
from anatomy.render import stages
from anatomy.render.heatmap import commas
from web.app import address, windowing
from web.app.page import page
from web.app.scene import whole
from web.browser import dom, focus

# rows and columns to move by
MOVES = {
    "ArrowUp": (-1, 0),
    "ArrowDown": (1, 0),
    "ArrowLeft": (0, -1),
    "ArrowRight": (0, 1),
    "PageUp": (-windowing.SIDE, 0),
    "PageDown": (windowing.SIDE, 0),
    "Home": (0, -(2**30)),
    "End": (0, 2**30),
}


@dataclass
class _Navigation:
    # The latest corner asked of each window, until it is drawn.
    slides: dict[str, Index] = field(default_factory=dict)
    search: tuple[str, str, int] = ("", "", 0)  # the last step and query, and the match shown


def cell_of(element: Any) -> Cell:
    """The cell that an element is or links to."""
    if element.hasAttribute("data-cell"):
        return Cell(
            element.closest("[data-name]").dataset.name, address.index(element.dataset.cell)
        )
    return Cell(element.dataset.linkStep, address.index(element.dataset.linkCell))


async def select(cell: Cell, record: bool = True) -> None:
    """Puts a cell on the board, and leaves the stage as it is."""
    await page.update(record, step=cell.step, cell=cell.index, stage=page.shown().stage.main)


async def on_derive(element: Any) -> None:
    cell, is_in_view = cell_of(element), bool(element.closest("#view"))
    await select(cell)
    if is_in_view:
        keep_in_view(cell)


def keep_in_view(cell: Cell) -> None:
    """The board has opened under the tab, and may have pushed its cell out of sight."""
    step, index = dom.window.CSS.escape(cell.step), commas(cell.index)
    if shown := dom.get("view").querySelector(
        f'[data-link-step="{step}"][data-link-cell="{index}"]'
    ):
        shown.scrollIntoView(dom.options(block="nearest", inline="nearest"))


async def on_follow(element: Any) -> None:
    scene = page.shown()
    step = element.dataset.linkStep
    index = cell_of(element).index if element.hasAttribute("data-link-cell") else None
    is_here = names.matches(whole(step), scene.on_canvas)
    stage = scene.stage.main if is_here and not scene.state.lecture else None
    had_focus = bool(element.closest("#derivation"))
    view = scene.state.view if scene.state.is_of_tab(step) else ""
    await page.update(step=step, cell=index, stage=stage, view=view)
    if had_focus:  # the link is gone, and the keyboard should stay with the board
        focus.give(dom.get("board"))


async def on_open(element: Any) -> None:
    """Gives a matrix its numbers, and leaves the stage as it is."""
    await page.update(step=element.dataset.linkStep, stage=page.shown().stage.main)


async def on_zeros(element: Any) -> None:
    name, unfolded = element.dataset.linkStep, page.wanted.unfolded
    is_open = element.getAttribute("aria-expanded") == "true"
    await page.update(False, unfolded=unfolded - {name} if is_open else unfolded | {name})


def on_skip(_: Any) -> None:
    """To the selected cell, or else to the heatmap or the tab that is on show."""
    stops = "[aria-selected][data-cell]", ".current [data-cell][tabindex]", "#view:not([hidden])"
    next(filter(None, map(dom.get("stage").querySelector, stops)), dom.get("canvas")).focus()


async def on_stage(element: Any) -> None:
    step = element.dataset.linkStep
    is_next = stages.stage_of(page.shown().outline, step).kind == "next"
    await page.update(step=step, view="generate" if is_next and page.state.view else "")


async def on_head(element: Any) -> None:
    """Chooses a head or an expert, and takes the selected cell along."""
    scene = page.shown()
    choice: dict[str, Any] = {element.dataset.action: int(element.value)}
    state, entry = scene.state.changed(choice), scene.entries[scene.current]
    first = windowing.chosen(state, entry, scene.heads)
    if state.cell and first is not None:
        await page.update(**choice, cell=(first, *state.cell[1:]))
    else:
        await page.update(**choice)


async def on_slice(element: Any) -> None:
    grid = page.shown().figures[element.dataset.linkStep].grid
    corner = list(grid.index(0, 0))
    corner[int(element.dataset.axis)] = user_input.whole(element.value)
    await page.update(False, corners={**page.wanted.corners, grid.step: tuple(corner)})


async def on_unfold(_: Any) -> None:
    await page.update(False, full=not page.state.full)


async def on_digits(button: Any) -> None:
    await page.update(False, digits=int(button.value))


async def on_measure(_: Any) -> None:
    scene = page.shown()
    assert scene.board
    found = await page.ask(
        design.neuron, scene.state.setup, scene.board.cell, scene.state.lang, True
    )
    if found and page.scene is scene:
        dom.put("neuron", design_renderer.neuron(found, scene.state.lang))


async def move(key: str) -> None:
    """From the focused cell, which an earlier key may have changed since this one was pressed."""
    scene, focused = page.shown(), dom.document.activeElement
    if not focused.hasAttribute("data-cell"):
        return
    cell = cell_of(focused)
    if page.wanted is not page.state and page.wanted.step == cell.step:
        cell = page.wanted.selection or cell  # a held key runs ahead of the picture
    shape = scene.entries[cell.step].shape
    by = (*(0 for _ in shape), *MOVES[key])[2:]
    places = zip(cell.index, by, shape, strict=True)
    index = tuple(min(max(at + change, 0), size - 1) for at, change, size in places)
    await select(Cell(cell.step, index), record=False)


def slide(name: str, top: int, left: int) -> None:
    """Moves a large matrix's window. While one move is on its way, only the latest next is kept."""
    memory = page.memory(_Navigation)
    scene = page.shown()
    shape, grid = scene.entries[name].shape, scene.figures[name].grid
    corner = windowing.clipped(shape, (*grid.lead, top, left)[-len(shape) :])
    is_idle = name not in memory.slides
    if not is_idle or corner != grid.index(0, 0):
        memory.slides[name] = corner
        if is_idle:
            page.spawn(_catch_up(name))


async def _catch_up(name: str) -> None:
    memory = page.memory(_Navigation)
    drawn = None
    try:
        while drawn != memory.slides[name]:
            drawn = memory.slides[name]
            await page.update(None, corners={**page.wanted.corners, name: drawn})
    finally:
        del memory.slides[name]


async def on_search(form: Any) -> None:
    """Selects the first place whose label or number matches; asked again, the next one."""
    memory = page.memory(_Navigation)
    scene, query = page.shown(), form.querySelector("input").value.strip()
    grid = scene.figures[form.dataset.linkStep].grid
    if not query:
        return
    matches: list[tuple[int, int]] = []
    for axis in sorted(range(len(grid.lead), len(grid.axes)), key=lambda a: -grid.axes[a].size):
        found = await page.ask(core.find, scene.state.setup, grid.step, axis, query)
        matches += [(axis, place) for place, _ in found]

    if not matches:
        raise SettingError("page.error.search", query=query[:40], name=scene.shorten(grid.step))
    turn = (memory.search[2] + 1) % len(matches) if memory.search[:2] == (grid.step, query) else 0
    memory.search = grid.step, query, turn
    selected = scene.state.selection
    index = list(selected.index if selected and selected.step == grid.step else grid.index(0, 0))
    axis, place = matches[turn]
    index[axis] = place
    await select(Cell(grid.step, tuple(index)))

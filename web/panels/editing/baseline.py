"""Compares the heatmaps with a baseline: the unedited model, or a run that the user pinned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from anatomy.core.errors import AnatomyError
from anatomy.core.types import Design, Entry, Grid, Setup, Window
from anatomy.engine import core
from anatomy.render.markup import Markup, tag
from anatomy.work.compare import compare, counterpart
from web.app import windowing
from web.app.page import page
from web.app.state import State
from web.panels.editing import workspace
from web.panels.editing.widgets import button


@dataclass(frozen=True)
class Baseline:
    setup: Setup | None  # None is the unedited model, on whatever sentence is on show
    title: str = ""
    text: str = ""

    def beside(self, setup: Setup) -> Setup:
        unedited = Design(setup.design.preset, setup.design.preset_file)
        return self.setup or replace(setup, design=unedited)


@dataclass
class _Comparison:
    baseline: Baseline | None = None
    remark: str = ""  # why some heatmaps on show have nothing beside them


def _window(after: Grid, before: Entry, is_one_row: bool) -> Window:
    """The baseline's window: it starts at the same cell as `after`, and has its own size."""
    rows, columns = windowing.sides(before.shape)
    return replace(after.window, rows=1 if is_one_row else rows, columns=columns)


async def beside(state: State, grids: tuple[Grid, ...]) -> Sequence[tuple[Grid, Grid, Grid] | None]:
    memory = page.memory(_Comparison)
    if memory.baseline is None:
        return [None] * len(grids)
    setup = memory.baseline.beside(state.setup)
    try:
        outline = await page.ask(core.outline, setup)
        entries = [counterpart(grid, (*outline.steps, *outline.weights)) for grid in grids]
        pairs = [(grid, entry) for grid, entry in zip(grids, entries, strict=True) if entry]
        wanted = tuple(
            (entry.name, grid.lead, _window(grid, entry, state.lecture == "row"))
            for grid, entry in pairs
        )
        befores = await page.ask(core.grids, setup, wanted, state.lang)
    except AnatomyError as error:
        memory.remark = page.say("editing.baseline_failed", reason=error.message(state.lang))
        found = {}
    else:
        found = {grid: compare(old, grid) for (grid, _), old in zip(pairs, befores, strict=True)}
        missing = ", ".join(grid.step.rpartition(".")[2] for grid in grids if grid not in found)
        memory.remark = missing and page.say("editing.baseline_lacks", steps=missing)
    workspace.notify()
    return [found.get(grid) for grid in grids]


def notice() -> Markup:
    memory = page.memory(_Comparison)
    if memory.baseline is None:
        return Markup()
    pinned = memory.baseline.setup
    if pinned is None:
        text = page.say("editing.comparing_original")
    elif pinned == page.state.setup:
        text = page.say("editing.pinned")
    else:
        key = "editing.comparing_edited" if pinned.design.is_edited else "editing.comparing"
        text = page.say(key, preset=memory.baseline.title, text=memory.baseline.text)
    pin = None if pinned == page.state.setup else button("pin")
    return tag(
        "div", tag("span", text, " ", memory.remark), pin, button("unpin"), id="editing-baseline"
    )


def setup_beside(setup: Setup) -> Setup | None:
    baseline = page.memory(_Comparison).baseline
    return baseline.beside(setup) if baseline else None


def is_on() -> bool:
    return page.memory(_Comparison).baseline is not None


def is_pinned(setup: Setup) -> bool:
    baseline = page.memory(_Comparison).baseline
    return baseline is not None and baseline.setup == setup


async def _use(baseline: Baseline | None) -> None:
    memory = page.memory(_Comparison)
    memory.baseline, memory.remark = baseline, ""
    if baseline and page.state.view:
        await page.update(view="")
    else:
        await page.refresh()
    workspace.notify()


async def toggle(element: Any) -> None:
    if page.memory(_Comparison).baseline:
        await _use(None)
    elif page.state.setup.design.is_edited:
        await _use(Baseline(None))
    else:
        await pin(element)


async def pin(_: Any) -> None:
    outline = page.shown().outline
    title = outline.about.title.text(page.state.lang) or outline.about.name
    await _use(Baseline(page.state.setup, title, outline.text))


async def unpin(_: Any) -> None:
    await _use(None)

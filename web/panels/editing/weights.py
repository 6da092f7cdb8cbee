"""The box on the board that gives a weight a new value, with undo and redo."""

from dataclasses import dataclass, replace
from typing import Any

from anatomy.core import user_input
from anatomy.core.names import gradient_name
from anatomy.core.types import Cell, WeightEdit
from anatomy.render.heatmap import commas
from anatomy.render.markup import Markup, tag
from web.app.page import page
from web.app.state import State
from web.browser import dom
from web.panels.editing import workspace
from web.panels.editing.widgets import button


@dataclass
class _Redo:
    longest: tuple[WeightEdit, ...] = ()  # the edits before any were undone


def edits() -> tuple[WeightEdit, ...]:
    return page.state.setup.design.weight_edits


def _can_redo() -> bool:
    memory = page.memory(_Redo)
    return len(memory.longest) > len(edits()) and memory.longest[: len(edits())] == edits()


def _selected_weight() -> Cell | None:
    cell = page.state.selection
    weights = page.shown().outline.weights
    return cell if cell and any(entry.name == cell.step for entry in weights) else None


async def _apply(changed: tuple[WeightEdit, ...]) -> None:
    await workspace.edit(replace(page.state.setup.design, weight_edits=changed))


async def draw(old: State, new: State) -> None:
    before, now = old.setup.design, new.setup.design
    if replace(before, source=now.source, weight_edits=now.weight_edits) != now:
        page.memory(_Redo).longest = ()  # their cells may stand for something else now
    if (cell := _selected_weight()) is None:
        dom.put("board-tools", Markup())
        return
    box = tag("input", id="editing-value", name="value", size=8, autocomplete="off", required=True)
    form = tag(
        "form",
        tag("label", page.say("editing.value"), for_="editing-value"),
        box,
        tag("button", page.say("editing.set"), id="editing-set", class_="primary"),
        button("undo", id="editing-undo", disabled=not edits()),
        button("redo", id="editing-redo", disabled=not _can_redo()),
        _to_gradient(cell),
        class_="row",
        data_action="editing.set",
    )
    dom.put("board-tools", form)
    if old.selection != new.selection:
        dom.get("editing-value").value = ""


def _to_gradient(cell: Cell) -> Markup | None:
    if page.shown().outline.about.family == "encoder":
        return None
    link = {"data_link_step": gradient_name(cell.step), "data_link_cell": commas(cell.index)}
    control = {"id": "to-gradient", "type": "button", "class_": "link", "data_action": "follow"}
    return tag("button", page.say("gradients.open"), **control, **link)


async def set_value(_: Any) -> None:
    if cell := _selected_weight():
        await add(WeightEdit(cell, user_input.number(dom.get("editing-value").value)))


async def add(edit: WeightEdit) -> None:
    page.memory(_Redo).longest = ()
    await _apply((*edits(), edit))


async def undo(_: Any) -> None:
    memory = page.memory(_Redo)
    memory.longest = memory.longest if _can_redo() else edits()
    await _apply(edits()[:-1])


async def redo(_: Any) -> None:
    if _can_redo():
        await _apply(page.memory(_Redo).longest[: len(edits()) + 1])

"""The lines above the heatmaps that say what is edited, waiting, kept or not saved."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from anatomy.core.errors import AnatomyError
from anatomy.core.types import Design
from anatomy.engine.editing import without_effect
from anatomy.render.markup import Child, Markup, join, tag
from anatomy.work import summary
from web.app.page import page
from web.app.state import State
from web.browser import dom
from web.panels.editing import baseline, interventions, workspace
from web.panels.editing.widgets import FILES, button
from web.panels.editing.workspace import Workspace


@dataclass
class _Remarks:
    remarks: list[Markup] = field(default_factory=list)  # on edits that have no effect


def _changes(design: Design) -> list[str]:
    """What differs from the preset, in a word or two each."""
    found = [name for file, name in FILES.items() if getattr(design, file) is not None]
    if count := len(summary.latest(design.weight_edits)):
        found.append(page.say("editing.weights", count=count))
    if design.interventions:
        found.append(page.say("intervention.count", count=len(design.interventions)))
    return found


async def _remarks_on(design: Design) -> list[Markup]:
    if design.recipe is None and all(edit.places is None for edit in design.weight_edits):
        return []
    found, lines = await page.ask(without_effect, design), []
    if found.edits:
        edits = [summary.weight_edit(edit, page.state.lang) for edit in found.edits]
        text = page.say("editing.gone", edits=", ".join(summary.abridged(edits)))
        lines.append(_line("gone", text, button("discard"), bad=True))
    if found.weights:
        text = page.say("editing.unread", name=found.weights[0])
        lines.append(_line("unread", text, bad=True))
    return lines


async def remark(old: State, new: State) -> None:
    if old is new or (old.setup.design, old.lang) != (new.setup.design, new.lang):
        with suppress(AnatomyError):
            remarks = await _remarks_on(new.setup.design)
            if page.state.setup.design == new.setup.design:
                page.memory(_Remarks).remarks = remarks
                draw()


def _line(name: str, text: str, *buttons: Child, bad: bool = False) -> Markup:
    role = "alert" if bad else None
    return tag("div", tag("span", text), buttons, id=f"editing-{name}", role=role)


def _dismiss() -> Markup:
    label = page.say("editing.close")
    return button("dismiss", "×", class_="quiet", aria_label=label, data_removes=True)


def draw() -> None:
    session = page.memory(Workspace)
    design, saved = page.state.setup.design, workspace.current()
    lines = []
    if session.problem:
        text = page.say("editing.problem", reason=session.problem.message(page.state.lang))
        lines.append(_line("problem", text, _dismiss(), bad=True))
    if session.name in session.store.unsaved:
        lines.append(_line("unsaved", page.say("editing.unsaved"), button("download"), bad=True))
    if saved.waiting:
        lines.append(_line("waiting", page.say("editing.waiting"), button("open")))
    if design.is_edited:
        text = page.say("editing.edited", changes=", ".join(_changes(design)))
        undo = button("undo", page.say("editing.undo_weight")) if design.weight_edits else None
        compare = None if baseline.is_on() else button("compare")
        lines.append(_line("edited", text, undo, compare, button("restore")))
    lines += page.memory(_Remarks).remarks
    if session.kept and session.store.get(session.kept):
        back = button("continue", data_work=session.kept)
        if session.kept in session.store.unsaved:
            file = button("download_saved", page.say("editing.download"), data_work=session.kept)
            lines.append(_line("kept", page.say("editing.kept_unsaved"), file, back, bad=True))
        else:
            lines.append(_line("kept", page.say("editing.kept"), back, _dismiss()))
    dom.put("banner", join(lines, interventions.listing(), baseline.notice()))


def dismiss(_: Any) -> None:
    session = page.memory(Workspace)
    if session.problem:
        session.problem = None
    else:
        session.kept = ""
    draw()


async def discard(_: Any) -> None:
    design = page.state.setup.design
    gone = {(x.cell, x.places) for x in (await page.ask(without_effect, design)).edits}
    edits = tuple(x for x in design.weight_edits if (x.cell, x.places) not in gone)
    await workspace.edit(replace(design, weight_edits=edits))


async def restore(_: Any) -> None:
    await workspace.restore()

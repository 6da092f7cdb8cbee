"""The lines above the heatmaps that say what is edited, waiting, kept or not saved."""

from typing import Any

from anatomy.render.markup import Child, Markup, join, tag
from anatomy.views import Design
from web import app, dom
from web.editing import baseline, desk
from web.editing.parts import FILES, button


def changes(design: Design) -> list[str]:
    """What differs from the preset, in a word or two each."""
    found = [name for file, name in FILES.items() if getattr(design, file) is not None]
    if count := len({edit.cell for edit in design.weight_edits}):
        found.append(app.say("editing.weights", count=count))
    return found


def _line(name: str, text: str, *buttons: Child, bad: bool = False) -> Markup:
    role = "alert" if bad else None
    return tag("div", tag("span", text), buttons, id=f"editing-{name}", role=role)


def _dismiss() -> Markup:
    return button("dismiss", "×", class_="quiet", aria_label=app.say("editing.close"))


def draw() -> None:
    design, saved = app.state.setup.design, desk.current()
    lines = []
    if desk.problem:
        text = app.say("editing.problem", reason=desk.problem.message(app.state.lang))
        lines.append(_line("problem", text, _dismiss(), bad=True))
    if desk.shelf.failed and not saved.is_blank:
        lines.append(_line("unsaved", app.say("editing.unsaved"), button("download"), bad=True))
    if saved.waiting:
        lines.append(_line("waiting", app.say("editing.waiting"), button("open")))
    if design.is_edited:
        text = app.say("editing.edited", changes=", ".join(changes(design)))
        undo = button("undo", app.say("editing.undo_weight")) if design.weight_edits else None
        compare = None if baseline.is_on() else button("compare")
        lines.append(_line("edited", text, undo, compare, button("restore")))
    if desk.kept and desk.shelf.get(desk.kept):
        back = button("continue", data_work=desk.kept)
        lines.append(_line("kept", app.say("editing.kept"), back, _dismiss()))
    dom.put("banner", join(lines, baseline.notice()))


desk.listeners.append(draw)


@app.action("editing.dismiss")
def dismiss(_: Any) -> None:
    if desk.problem:
        desk.problem = None
    else:
        desk.kept = ""
    draw()


@app.action("editing.restore")
@app.action("editing.decline")
async def restore(_: Any) -> None:
    await desk.restore()

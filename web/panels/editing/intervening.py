"""The form above a step's board that changes its cells by hand."""

from dataclasses import dataclass
from typing import Any

from anatomy.core import user_input
from anatomy.core.errors import SettingError
from anatomy.core.intervention import Intervention
from anatomy.core.types import Cell
from anatomy.engine import interventions as requests
from anatomy.engine.interventions import Cells, Direction
from anatomy.render.markup import Markup, tag
from web.app.page import page
from web.app.state import State
from web.browser import dom, focus
from web.panels.editing import baseline, interventions
from web.panels.editing.widgets import button

# The boxes that each kind of change has, with what they hold at first.
_KINDS: dict[str, dict[str, str]] = {
    "zero": {},
    "mean": {},
    "value": {"value": ""},
    "pinned": {},
    "add": {"plus": "", "minus": "", "times": "1"},
}


@dataclass
class _Form:
    is_open: bool = False
    scope: str = ""
    kind: str = "zero"


def _scopes(cell: Cell) -> dict[str, tuple[str, Cells]]:
    """The cells that can be chosen around this one, with their names. The likeliest is first."""
    scene, index = page.shown(), cell.index
    figure, rank = scene.figures[cell.step], len(index)
    labels = scene.board.labels if scene.board else ()

    def named(key: str, axis: int) -> str:
        place = f"{index[axis]} {labels[axis]}".strip()
        return page.say(f"intervention.scope.{key}", place=place)

    found: dict[str, tuple[str, Cells]] = {}
    if rank > 2:
        found["first"] = named(figure.unit or "matrix", 0), (index[0], *[None] * (rank - 1))
    if rank > 1:
        is_neuron = figure.grid.axes[-1].kind == "neuron"
        row = {"row": (named("row", -2), (*index[:-1], None))}
        column = named("neuron" if is_neuron else "column", -1), (*index[:-2], None, index[-1])
        found |= {"column": column, **row} if is_neuron else {**row, "column": column}
    found["cell"] = page.say("intervention.scope.cell"), index
    return found | {"whole": (page.say("intervention.scope.whole"), (None,) * rank)}


def _select(name: str, options: dict[str, str], now: str) -> Markup:
    choices = (tag("option", text, value=key, selected=key == now) for key, text in options.items())
    return tag(
        "select",
        choices,
        id=f"intervene-{name}",
        aria_label=page.say(f"intervention.{name}"),
        data_action="editing.choose",
    )


def _box(name: str, first: str) -> Markup:
    old = dom.get(f"intervene-{name}")
    box = tag(
        "input",
        id=f"intervene-{name}",
        value=old.value if old else first,
        placeholder=page.say("intervention.box.words") if name == "plus" else None,
        autocomplete="off",
        autocapitalize="off",
        data_keep=True,
    )
    return tag("label", page.say(f"intervention.box.{name}"), box, class_="field")


def _paint() -> None:
    form, cell = page.memory(_Form), page.shown().changeable
    if not (form.is_open and cell):
        dom.put("intervene", Markup())
        return
    scopes = {key: name for key, (name, _) in _scopes(cell).items()}
    kinds = {kind: page.say(f"intervention.kind.{kind}") for kind in _KINDS}
    needs_pin = form.kind == "pinned" and not baseline.is_on()
    can_pin = form.kind == "pinned" and not baseline.is_pinned(page.state.setup)
    submit = tag("button", page.say("intervention.apply"), id="intervene-apply", class_="primary")
    pin = button("pin", page.say("intervention.pin"), class_="primary" if needs_pin else None)
    content = tag(
        "form",
        _select("scope", scopes, form.scope),
        _select("kind", kinds, form.kind),
        [_box(*each) for each in _KINDS[form.kind].items()],
        None if needs_pin else submit,
        pin if can_pin else None,
        tag("span", page.say("intervention.pin_first"), class_="muted") if needs_pin else None,
        class_="row",
        data_action="editing.intervene",
    )
    dom.put("intervene", content)


async def draw(_: State, __: State) -> None:
    _paint()


def toggle(_: Any) -> None:
    form = page.memory(_Form)
    form.is_open = not form.is_open
    _paint()
    if form.is_open:
        focus.give(dom.get("intervene-scope"))


def choose(control: Any) -> None:
    setattr(page.memory(_Form), control.id.removeprefix("intervene-"), str(control.value))
    _paint()


async def _made(cell: Cell) -> Intervention:
    kind, setup = page.memory(_Form).kind, page.state.setup
    where = setup, cell.step, _scopes(cell)[dom.get("intervene-scope").value][1]
    typed = {name: str(dom.get(f"intervene-{name}").value).strip() for name in _KINDS[kind]}
    if kind == "add":
        direction = Direction(typed["plus"], typed["minus"], user_input.number(typed["times"]))
        return await page.ask(requests.pushed, *where, direction)
    if kind == "pinned":
        if (other := baseline.setup_beside(setup)) is None:
            raise SettingError("intervention.pin_first")
        return await page.ask(requests.taken_from, *where, other)
    if kind == "mean":
        return await page.ask(requests.set_to, *where, "mean")
    return await page.ask(requests.set_to, *where, user_input.number(typed.get("value", "0")))


async def apply(_: Any) -> None:
    async with interventions.turn():
        if cell := page.shown().changeable:
            made = await _made(cell)
            others = (each for each in interventions.current() if not made.replaces(each))
            await interventions.change(
                (*others, made), step=cell.step, cell=cell.index, stage=page.state.stage
            )

"""Under the board of the backward pass: the loss, a weight's update, and a check by nudging."""

import math
from dataclasses import dataclass
from typing import Any

from anatomy.core import user_input
from anatomy.core.errors import SettingError
from anatomy.core.names import LOSS, is_backward, target_name
from anatomy.core.types import Cell, Math, Setup, WeightEdit
from anatomy.engine import gradients
from anatomy.render.markup import Markup, join, tag
from anatomy.render.mathml import typeset
from web.app.layout import button
from web.app.page import page
from web.app.state import State
from web.browser import dom

_EQUALS, _MINUS = Math("operator", "="), Math("operator", "−")


@dataclass
class _Results:
    rate: float = 0.1
    subject: tuple[Setup, Cell] | None = None  # what the rest is about
    slope: gradients.Slope | None = None
    nudged: tuple[float, float, float, float] | None = None
    descent: tuple[Setup, float] | None = None  # where the last step led, and the loss before it


def _subject() -> tuple[Setup, Cell] | None:
    """The cell on the board, or the one whose gradient is there. A part has no tools."""
    scene = page.shown()
    cell = scene.board.cell if scene.board else None
    if not (cell and cell.step in scene.entries and is_backward(scene.outline.steps[-1].name)):
        return None
    subject, *asked = (Cell(target_name(x.step), x.index) for x in (cell, *scene.state.hidden))
    is_secret = any(each == subject or each.step == LOSS for each in asked)  # the tools show both
    return None if is_secret else (scene.state.setup, subject)


async def draw(_: State, __: State) -> None:
    memory, subject = page.memory(_Results), _subject()
    if subject != memory.subject:
        memory.subject, memory.slope, memory.nudged = subject, None, None
        _paint()  # the numbers of the cell before must not stand under this one's board
        slope = await page.ask(gradients.slope, *subject) if subject else None
        if memory.subject == subject:
            memory.slope = slope
    _paint()


def _paint() -> None:
    memory, lang = page.memory(_Results), page.state.lang
    if not (memory.subject and (slope := memory.slope)):
        dom.put("gradient-tools", Markup())
        return
    (setup, cell), loss = memory.subject, f"{slope.loss:.6f}"
    if memory.descent and memory.descent[0] == setup:
        loss = f"{memory.descent[1]:.6f} → {loss}"
    is_weight = any(weight.name == cell.step for weight in page.shown().outline.weights)
    dom.put(
        "gradient-tools",
        join(
            _descent(slope.value, slope.gradient, memory.rate)
            if is_weight and slope.gradient is not None
            else None,
            tag(
                "div",
                tag("span", page.say("gradients.loss", loss=loss), id="gradient-loss"),
                None if is_backward(cell.step) else _nudging(cell, memory.nudged),
                class_="row",
            ),
            slope.refusal and tag("p", slope.refusal.text(lang), class_="notice"),
        ),
    )


def _row(*parts: Math) -> Math:
    return Math("row", parts=parts)


def _number(value: float, digits: int = 6) -> Math:
    return Math("number", f"{value + 0.0:.{digits}g}")


def _factor(value: float, digits: int = 6) -> Math:
    number = _number(value, digits)
    return Math("brackets", "()", (number,)) if value < 0 else number


def _descent(weight: float, gradient: float, rate: float) -> Markup:
    w, eta, g = (Math("name", name) for name in "wηg")
    rule = w, Math("operator", "←"), w, _MINUS, eta, Math("operator", "·"), g
    numbers = _number(weight), _MINUS, _factor(rate), Math("operator", "×"), _factor(gradient)
    after = _number(weight - rate * gradient)
    box = {"id": "gradient-rate", "size": 5, "inputmode": "decimal", "autocomplete": "off"}
    return tag(
        "form",
        typeset(_row(*rule, _EQUALS, *numbers, _EQUALS, after)),
        tag(
            "label",
            page.say("gradients.rate"),
            tag("input", value=rate, data_action="gradients.rate", **box),
        ),
        tag("button", page.say("gradients.descend"), id="gradient-descend", class_="primary"),
        class_="row",
        data_action="gradients.descend",
    )


def _nudging(cell: Cell, nudged: tuple[float, float, float, float] | None) -> Markup:
    if nudged is None:
        return button(page.state.lang, "gradients.nudge", "gradients.nudge", class_=None)
    by, above, below, slope = nudged
    # The two losses get the digits that it takes to show their difference to four.
    gap = abs(above - below)
    digits = min(5 + math.ceil(math.log10(1 + abs(above) / gap)), 16) if 0 < gap < math.inf else 7
    rise = _row(_number(above, digits), _MINUS, _factor(below, digits))
    run = _row(_number(2), Math("operator", "×"), _number(by))
    said = page.say("gradients.nudged", name=page.shown().shorten(cell.step), by=by)
    formula = typeset(_row(Math("fraction", parts=(rise, run)), _EQUALS, _number(slope, 4)))
    is_rough = page.state.setup.design.is_checkpoint
    return join(
        tag("span", said, class_="muted"),
        tag("span", formula, id="gradient-nudged"),
        tag("span", page.say("gradients.rough"), class_="muted") if is_rough else None,
    )


def on_rate(_: Any) -> None:
    text = dom.get("gradient-rate").value
    if not 0 < (rate := user_input.number(text)) < math.inf:
        raise SettingError("gradients.error.rate", text=text[:40])
    page.memory(_Results).rate = rate
    _paint()


async def on_descend(form: Any) -> None:
    on_rate(form)
    memory = page.memory(_Results)
    subject, slope = memory.subject, memory.slope
    await page.load("editing")
    from web.panels.editing import weights

    # A second press before the model has run again would use a gradient that no longer holds.
    if subject and slope and slope.gradient is not None and subject[0] == page.wanted.setup:
        await weights.add(WeightEdit(subject[1], slope.value - memory.rate * slope.gradient))
        memory.descent = page.state.setup, slope.loss
        _paint()


async def on_nudge(_: Any) -> None:
    memory = page.memory(_Results)
    if subject := memory.subject:
        nudged = await page.ask(gradients.nudge, *subject)
        if memory.subject == subject:
            memory.nudged = nudged
            _paint()

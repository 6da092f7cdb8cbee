"""The list of a design's interventions: switch each on and off, remove it, undo and redo."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Any

from anatomy.core.intervention import Intervention
from anatomy.core.phrase import Phrase
from anatomy.render.heatmap import commas
from anatomy.render.markup import Markup, tag
from web.app.page import page
from web.browser import dom, focus
from web.panels.editing import workspace
from web.panels.editing.widgets import button

Interventions = tuple[Intervention, ...]


@dataclass
class _History:
    lists: list[Interventions] = field(default_factory=list)
    at: int = 0
    # One change at a time, so that each of several quick clicks builds on the one before.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


def current() -> Interventions:
    return page.state.setup.design.interventions


def turn() -> asyncio.Lock:
    return page.memory(_History).turn


def _history() -> _History:
    """A list that came another way, as after a reload, is undone from its last item back."""
    history, now = page.memory(_History), current()
    if history.lists[history.at : history.at + 1] != [now]:
        history.lists, history.at = [now[:count] for count in range(len(now) + 1)], len(now)
    return history


async def _go(lists: list[Interventions], at: int, **changes: Any) -> None:
    await workspace.edit(replace(page.state.setup.design, interventions=lists[at]), **changes)
    if current() == lists[at]:
        history = page.memory(_History)
        history.lists, history.at = lists, at
        workspace.notify()


async def change(every: Interventions, **changes: Any) -> None:
    """Hold `turn` from reading the list until this returns. `changes` are those of the state."""
    history = _history()
    await _go([*history.lists[: history.at + 1], every], history.at + 1, **changes)


async def step(control: Any) -> None:
    """Undo or Redo."""
    async with turn():
        history = _history()
        if 0 <= (at := history.at + int(control.value)) < len(history.lists):
            await _go(history.lists, at)


async def switch(box: Any) -> None:
    chosen, is_on = current()[int(box.value)], bool(box.checked)
    async with turn():
        await change(tuple(replace(x, is_on=is_on) if x is chosen else x for x in current()))


async def remove(control: Any) -> None:
    chosen = current()[int(control.value)]
    async with turn():
        await change(tuple(each for each in current() if each is not chosen))
    if not current() and (undo := dom.get("interventions-undo")):
        focus.give(undo)


def _title(each: Intervention) -> str:
    return f"{each.cells(page.shown().shorten)} {each.describe(page.state.lang)}"


def _item(number: int, each: Intervention, misfit: Phrase | None) -> Markup:
    title, lang = _title(each), page.state.lang
    box = tag(
        "input",
        type="checkbox",
        id=f"intervention-{number}",
        value=number,
        checked=each.is_on,
        aria_label=page.say("intervention.is_on", name=title),
        data_action="editing.switch",
    )
    first = commas(tuple(span.start for span in each.spans))
    link = {"data_action": "follow", "data_link_step": each.step, "data_link_cell": first}
    name = tag("code", title, translate="no")
    return tag(
        "li",
        box,
        name if misfit else tag("button", name, class_="link", **link),
        misfit
        and tag("span", page.say("intervention.misfit", why=misfit.text(lang)), role="alert"),
        button(
            "remove",
            "×",
            value=number,
            class_="quiet",
            data_removes=True,
            aria_label=page.say("intervention.remove", name=title),
        ),
    )


def listing() -> Markup | None:
    """It stays after the last one is removed, for as long as that can be undone."""
    history = _history()
    if len(history.lists) < 2:
        return None
    pairs = zip(current(), page.shown().outline.misfits, strict=True)
    items = [_item(number, *pair) for number, pair in enumerate(pairs)]
    moves = [
        button(
            "step",
            page.say(f"editing.{name}"),
            id=f"interventions-{name}",
            value=by,
            disabled=not 0 <= history.at + by < len(history.lists),
        )
        for name, by in (("undo", -1), ("redo", 1))
    ]
    title = page.say("intervention.list" if items else "intervention.none")
    return tag("div", tag("b", title), tag("ul", items), moves, id="interventions")

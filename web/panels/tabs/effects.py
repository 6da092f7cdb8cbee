"""The Effects tab's actions: fill the maps in by turns, stop and go on, and apply a square."""

import asyncio
from dataclasses import dataclass
from typing import Any

from anatomy.tabs.content import View
from anatomy.tabs.effects import Findings, maps
from anatomy.tabs.effects.maps import Sweeping
from anatomy.tabs.shared.measuring import inquiry_of
from web.app.hooks import Hooks
from web.app.page import page
from web.app.state import State
from web.browser import dom
from web.canvas import selection


@dataclass
class _Measuring:
    findings: Findings | None = None  # the reply that the rest began with
    view: View | None = None
    sweeping: Sweeping | None = None
    is_running: bool = False


def session(findings: Findings, view: View) -> Sweeping:
    kept = page.memory(_Measuring)
    if kept.sweeping is None or findings is not kept.findings:
        # Applying a square asks again, and that must not undo a Stop.
        was = kept.sweeping
        goes_on = was and was.is_stopped and was.maps.before == findings.maps.before
        is_same = kept.view and inquiry_of(kept.view) == inquiry_of(view)
        kept.sweeping = Sweeping(findings.maps, bool(goes_on and is_same))
    kept.findings, kept.view = findings, view
    return kept.sweeping


def _is_due(kept: _Measuring) -> bool:
    """Whether maps that are not finished are on the screen, with no other picture on its way."""
    sweeping, state = kept.sweeping, page.state
    is_shown = state.view == "effects" and state is page.wanted and dom.get("effects-maps")
    return bool(is_shown and sweeping and sweeping.maps.left and not sweeping.is_stopped)


async def _fill() -> None:
    kept = page.memory(_Measuring)
    if kept.is_running:
        return
    kept.is_running = True
    try:
        while _is_due(kept) and (sweeping := kept.sweeping) and (view := kept.view):
            asking = asyncio.ensure_future(page.ask(maps.advance, view.setup, inquiry_of(view)))
            await asyncio.sleep(0)  # the worker takes its next turn while the last one is drawn
            _paint()
            try:
                sweeping.maps = await asking
            except BaseException:
                sweeping.is_stopped = True
                raise
    finally:
        kept.is_running = False
        _paint()


def _paint() -> None:
    kept = page.memory(_Measuring)
    if kept.sweeping and kept.view and dom.get("effects-maps"):
        dom.put("effects-maps", maps.draw(kept.sweeping, kept.view))


async def _follow(_: State, __: State) -> None:
    if _is_due(page.memory(_Measuring)):
        page.spawn(_fill())


async def _stop_or_resume(button: Any) -> None:
    if sweeping := page.memory(_Measuring).sweeping:
        sweeping.is_stopped = button.dataset.action == "effects.stop"
        _paint()
        await _fill()


async def _apply(square: Any) -> None:
    cell, view = selection.cell_of(square), page.memory(_Measuring).view
    assert view
    await page.load("editing")
    from web.panels.editing import interventions

    async with interventions.turn():
        every = await page.ask(maps.toggled, page.state.setup, inquiry_of(view), cell)
        await interventions.change(every, step=cell.step, cell=cell.index)
    selection.keep_in_view(cell)


HOOKS = Hooks(
    actions={
        "effects.stop": _stop_or_resume,
        "effects.resume": _stop_or_resume,
        "effects.apply": _apply,
    },
    on_change=[_follow],
)

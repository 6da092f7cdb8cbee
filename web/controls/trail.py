"""Steps through a lecture along the teacher's cell, and back along the way that it came."""

from dataclasses import dataclass, field
from typing import NamedTuple

from anatomy.core.tabs import has_canvas
from anatomy.core.types import Cell
from anatomy.engine.following import next_cell
from web.app import windowing
from web.app.page import page
from web.app.state import State

_RESTORED = (
    "step",
    "cell",
    "stage",
    "head",
    "expert",
    "view",
    "corners",
    "full",
    "digits",
    "stepping",
)


class _Stop(NamedTuple):
    state: State
    cell: Cell | None  # on the board: the selection, or else an example


@dataclass
class _Route:
    stops: list[_Stop] = field(default_factory=list)  # in the order of the forward pass
    at: int = 0


async def go(by: int, neighbour: str | None) -> bool:
    """Goes to the next or previous stop of the route. Past its end, goes to step `neighbour`."""
    memory, here = page.memory(_Route), _here()
    if not memory.stops or _place(memory.stops[memory.at]) != _place(here):
        memory.stops, memory.at = [here], 0  # the teacher has chosen something else
    stops, to = memory.stops, memory.at + by
    stops[memory.at] = here
    if 0 <= to < len(stops):
        changes = {name: getattr(stops[to].state, name) for name in _RESTORED}
    elif neighbour:
        scene = page.shown()
        first = windowing.chosen(here.state, scene.entries[neighbour], scene.heads)
        shown = tuple(stop.cell for stop in stops[::by] if stop.cell)
        lead = () if first is None else (first,)
        cell = await page.ask(next_cell, here.state.setup, neighbour, lead, shown)
        view = here.state.view if has_canvas(here.state.view) else ""
        changes = {"step": neighbour, "cell": cell, "stepping": True, "view": view}
    else:
        return False
    # One entry for Back, however many steps are taken.
    if page.wanted is not here.state or not await page.update(not here.state.stepping, **changes):
        return False
    if not 0 <= to < len(stops):
        stops.insert(to := max(to, 0), _here())
    memory.at = to
    return True


def _here() -> _Stop:
    board = page.shown().board
    return _Stop(page.state, board.cell if board else None)


def _place(stop: _Stop) -> object:
    return stop.state.setup, stop.state.step, stop.state.view, stop.state.head, stop.cell

"""Fetches a scene's figures: for each matrix, the head and the window that the state asks for."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from anatomy.core import names
from anatomy.core.types import Entry, Grid, Index, Region, Window
from anatomy.engine import core
from anatomy.render.figure import Figure
from web.app import windowing
from web.app.state import State

Ask = Callable[..., Awaitable[Any]]
Compare = Callable[[State, tuple[Grid, ...]], Awaitable[Sequence[tuple[Grid, Grid, Grid] | None]]]

_OVERVIEW = 96, 128  # pixels
_MOST_HEADS = 4  # side by side


@dataclass(frozen=True)
class Source:
    ask: Ask
    compare: Compare | None
    entries: Mapping[str, Entry]
    heads: int
    current: str
    intervened: Sequence[Region]

    async def figures(
        self, state: State, wanted: Collection[str], known: Mapping[str, Figure]
    ) -> dict[str, Figure]:
        """Those that are `known` already are not asked for again."""
        frames = {name: self._frame(state, self.entries[name]) for name in wanted}
        figures = {
            name: known[name]
            for name, frame in frames.items()
            if name in known and (known[name].grid.lead, known[name].grid.window) == frame
        }
        missing = tuple((name, *frame) for name, frame in frames.items() if name not in figures)
        if not missing:
            return figures
        grids = await self.ask(core.grids, state.setup, missing, state.lang)
        comparisons = await self.compare(state, grids) if self.compare else [None] * len(grids)
        for grid, compared in zip(grids, comparisons, strict=True):
            entry, before = self.entries[grid.step], known.get(grid.step)
            overview = None
            if windowing.sides(entry.shape) != (1, 1, *entry.shape)[-2:]:
                if before and before.grid.lead == grid.lead:
                    overview = before.overview
                else:
                    place = grid.step, grid.lead
                    overview = await self.ask(core.overview, state.setup, *place, *_OVERVIEW)
            figures[grid.step] = Figure(
                name=names.as_derivative(names.shorten(grid.step, self.entries)),
                grid=compared[1] if compared else grid,
                overview=overview,
                comparison=(compared[0], compared[2]) if compared else None,
                unit=windowing.unit(entry, self.heads),
                is_edited=state.setup.design.source is not None
                or any(region.step == grid.step for region in self.intervened),
                is_weight=not entry.line,
            )
        return figures

    def _frame(self, state: State, entry: Entry) -> tuple[Index, Window]:
        lead, window = windowing.frame(entry.shape, state.corners.get(entry.name, ()))
        if (first := windowing.chosen(state, entry, self.heads)) is not None:
            lead = (first, *lead[1:])
        if entry.name == self.current and state.lecture == "row" and len(entry.shape) > 1:
            row = state.cell[-2] if state.cell and state.step == entry.name else window.top
            window = replace(window, top=row, rows=1)
        return lead, window

    async def with_heads(self, state: State, figure: Figure, reader: Entry) -> Figure:
        """A step that joins the heads or experts of what it reads has them all shown."""
        grid = figure.grid
        is_joined = grid.step in reader.reads and not windowing.unit(reader, self.heads)
        is_plain = figure.overview is None and not figure.comparison and not state.lecture
        if not (is_joined and is_plain and figure.unit and 1 < grid.axes[0].size <= _MOST_HEADS):
            return replace(figure, every_head=()) if figure.every_head else figure
        if figure.every_head:
            return figure
        leads = [(head, *grid.lead[1:]) for head in range(grid.axes[0].size)]
        wanted = tuple((grid.step, lead, grid.window) for lead in leads)
        grids = await self.ask(core.grids, state.setup, wanted, state.lang)
        return replace(figure, every_head=grids)

    def following(self, state: State, regions: Iterable[Region]) -> State:
        """Moves each matrix's window onto its first region, unless it holds the selection."""
        corners = dict(state.corners)
        for step, start, stop in ((r.step, r.start, r.stop) for r in reversed(list(regions))):
            is_selected = state.selection and step == self.current
            if step in self.entries and not is_selected:
                shape = self.entries[step].shape
                corner = windowing.clipped(shape, state.corners.get(step, ()))
                inside = tuple(map(min, map(max, corner, start), (end - 1 for end in stop)))
                if len(inside) == len(shape):
                    corners[step] = windowing.showing(shape, corner, inside)
        return replace(state, corners=corners)

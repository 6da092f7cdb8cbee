"""Gathers from the engine everything that a state puts on the screen. It needs no browser."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from anatomy.core import names
from anatomy.core.errors import StepError
from anatomy.core.names import block_of
from anatomy.core.tabs import TABS, has_canvas
from anatomy.core.types import Board, Cell, Entry, Equation, Grid, Outline
from anatomy.engine import core, design, gradients
from anatomy.render import heatmap, layout, stages
from anatomy.render.figure import Figure
from anatomy.render.markup import Markup
from anatomy.render.neuron import Neuron
from anatomy.render.stages import Stage
from web.app import windowing
from web.app.heatmaps import Ask, Compare, Source
from web.app.state import State


@dataclass(frozen=True, eq=False)
class Scene:
    state: State  # with full names, and nothing that the run lacks
    outline: Outline
    entries: Mapping[str, Entry]
    stage: Stage
    current: str  # the heatmap that the selection is in
    focus: str  # the step whose equation shows that heatmap
    equations: tuple[Equation, ...]
    attention: str | None
    heads: int
    figures: Mapping[str, Figure]
    board: Board | None  # of the selection, or else of an example
    neuron: Neuron | None
    tab: Markup = field(default_factory=Markup)  # the content of the open tab

    def shorten(self, name: str) -> str:
        step, colon, part = name.partition(":")
        return names.shorten(step, self.entries) + colon + part

    @property
    def experts(self) -> int:
        """How many the matrices on show have."""
        shown = (self.figures[name] for name in self.on_canvas)
        return next((each.grid.axes[0].size for each in shown if each.unit == "expert"), 1)

    @property
    def changeable(self) -> Cell | None:
        """The selected cell, if an intervention can change it."""
        entry = self.entries.get(self.state.step or "")
        is_forward = entry and entry.line and not names.is_backward(entry.name)
        return self.state.selection if is_forward else None

    @property
    def on_canvas(self) -> list[str]:
        return layout.matrices(self.equations)


def whole(name: str) -> str:
    """The step that a name belongs to: `ln1_out` for the part `ln1_out:mean`."""
    return name.partition(":")[0]


async def compose(
    state: State,
    ask: Ask,
    named: Collection[str] = (),
    last: Scene | None = None,
    compare: Compare | None = None,
) -> Scene:
    """Builds a state's scene. A field that does not fit the run is dropped, or raises if `named`.

    Whatever `last` already holds is not asked for again.
    """
    if state.is_of_tab(state.step):  # the tab gives the board
        scene = await compose(replace(state, step=None, cell=None), ask, named, last, compare)
        selected = replace(scene.state, step=state.step, cell=state.cell or ())
        return replace(scene, state=selected) if scene.state.view else scene
    before, selected_before = last, last.state.selection if last else None
    if last and (last.state.setup, last.state.lang) != (state.setup, state.lang):
        last = None
    outline = await _outline(state, ask, named, last)
    if not outline.steps:
        raise StepError("page.error.no_steps")
    entries = {entry.name: entry for entry in (*outline.steps, *outline.weights)}
    if before and "step" not in named and (added := _added_step(before, state, outline)):
        state = state.changed({"step": added})
    state = _fitted(state, outline, entries, named)
    if names.LOSS in entries and not state.backward_step:  # this model lacks that gradient
        state = state.changed({"step": names.LOSS})
    current = whole(state.step or (stages.attention_near(outline) or outline.steps[0]).name)
    stage = stages.stage_of(outline, state.stage or current)
    attention = stages.attention_near(outline, stage)
    heads = attention.shape[0] if attention and len(attention.shape) > 2 else 1
    state = _aimed(state, entries[current], heads, named, state.selection != selected_before)
    if stage == stages.stage_of(outline, current):
        state = replace(state, stage=None)
    focus = (
        current
        if state.shows_one_matrix or state.view
        else stages.focus_of(outline, stage, current)
    )
    equations = await _equations(state, outline, stage, focus, ask, last)

    source = Source(ask, compare, entries, heads, current, outline.intervened)
    if not last or last.state.pointed != state.pointed:
        state = source.following(state, state.pointed)
    wanted = [*layout.matrices(equations), current, *([attention.name] if attention else [])]
    figures = await source.figures(state, wanted, last.figures if last else {})
    board, neuron = await _derivation(state, figures[current].grid, ask, last)
    if board and not (last and last.board is board):
        state = source.following(state, board.inputs)
        figures = await source.figures(state, wanted, figures)
    for name, figure in figures.items():
        figures[name] = await source.with_heads(state, figure, entries[focus])
    attention_name = attention.name if attention else None
    return Scene(
        state,
        outline,
        entries,
        stage,
        current,
        focus,
        equations,
        attention_name,
        heads,
        figures,
        board,
        neuron,
    )


async def _outline(state: State, ask: Ask, named: Collection[str], last: Scene | None) -> Outline:
    step = whole(state.backward_step)
    if last and (step in last.entries if step else names.LOSS not in last.entries):
        return last.outline
    wanted = step if "step" in named else ""
    asked = ask(gradients.outline, state.setup, wanted) if step else ask(core.outline, state.setup)
    outline: Outline = await asked
    return outline


def _added_step(before: Scene, state: State, outline: Outline) -> str | None:
    """A step that an edit of the code has just made, in the block on show if it has one."""
    old, new = before.state.setup.design, state.setup.design
    if new.source in (None, old.source) or new.preset != old.preset:
        return None
    added = [step.name for step in outline.steps if step.name not in before.entries]
    block = block_of(before.current)
    return min(added, key=lambda name: block_of(name) != block, default=None)


async def _equations(
    state: State, outline: Outline, stage: Stage, focus: str, ask: Ask, last: Scene | None
) -> tuple[Equation, ...]:
    """The stage's, and that in focus. Other matrices that a lesson points at stand alone."""
    if state.view or state.shows_one_matrix:
        return (Equation(focus),) if has_canvas(state.view) else ()
    steps = tuple(step.name for step in outline.steps if stage.has(step.name) or step.name == focus)
    known = {each.step: each for each in last.equations if each.terms} if last else {}
    if missing := tuple(step for step in steps if step not in known):
        known |= {each.step: each for each in await ask(core.equations, state.setup, missing)}
    found = [known[step] for step in steps]
    entries = {entry.name: entry for entry in (*outline.steps, *outline.weights)}
    is_led = any(region.step == state.step for region in state.pointed)
    pointed = windowing.pointed_cells(state.pointed, entries) if is_led else []
    alone = {focus, *(region.step for region in pointed)}.difference(layout.matrices(found))
    return (*found, *(Equation(name) for name in entries if name in alone))


def _fitted(
    state: State, outline: Outline, entries: Mapping[str, Entry], named: Collection[str]
) -> State:
    def full(key: str, name: str | None) -> str | None:
        step, colon, part = (name or "").partition(":")
        try:
            return names.resolve(step, entries) + colon + part if name else None
        except StepError:
            if key in named:
                raise
            return None

    step, cell = full("step", state.step), state.cell
    if state.step is None and cell is not None and (first := stages.attention_near(outline)):
        step = first.name
    if step and (cell is None or ("setup" in named and "step" not in named)) and ":" in step:
        step, cell = whole(step), None  # another run may not have this part
    if step and step in entries and cell is not None:
        shape = entries[step].shape
        if len(cell) != len(shape) or not all(0 <= a < b for a, b in zip(cell, shape, strict=True)):
            if "cell" in named:
                sizes = " × ".join(map(str, shape))
                raise StepError(
                    "page.error.cell", step=step, cell=heatmap.commas(cell), shape=sizes
                )
            cell = None
    if step and step in entries and not entries[step].shape:
        cell = ()  # a scalar is its own cell, and the address has no index to write for it
    view = state.view if state.view and TABS[state.view].fits(outline.about) else ""
    stage = full("stage", state.stage)
    return replace(
        state, step=step, cell=cell if step else None, stage=stage and whole(stage), view=view
    )


def _aimed(state: State, entry: Entry, heads: int, named: Collection[str], is_new: bool) -> State:
    """The head and the window follow a newly selected cell."""
    if state.lead is not None:
        state = windowing.choosing(replace(state, lead=None), entry, heads, state.lead)
    if (cell := state.cell) is not None and state.step == entry.name:
        state = windowing.choosing(state, entry, heads, (*cell, 0)[0])
        if is_new or "cell" in named:
            corner = windowing.showing(entry.shape, state.corners.get(entry.name, ()), cell)
            state = replace(state, corners={**state.corners, entry.name: corner})
    if state.head >= heads and "head" in named:
        raise StepError("page.error.head", head=state.head, last=heads - 1)
    return state if state.head < heads else replace(state, head=0)


async def _derivation(
    state: State, grid: Grid, ask: Ask, last: Scene | None
) -> tuple[Board | None, Neuron | None]:
    # Beside a question, an example would be taken for the cell that it asks about.
    is_blank = not has_canvas(state.view) or (state.hidden and not state.stepping)
    cell = state.selection or (None if is_blank else _example(grid, state, last))
    if cell is None:
        return None, None
    wanted = cell, state.full, state.digits
    if last and last.board and (last.board.cell, last.state.full, last.state.digits) == wanted:
        return last.board, last.neuron
    board = await ask(core.derive, state.setup, cell, state.lang, state.full, state.digits)
    if cell.step != grid.step or all(axis.kind != "neuron" for axis in grid.axes):
        return board, None
    is_quick = not state.setup.design.is_checkpoint
    return board, await ask(design.neuron, state.setup, cell, state.lang, is_quick)


def _example(grid: Grid, state: State, last: Scene | None) -> Cell | None:
    """The largest value that is pointed at, or else in view. It stays while its window moves."""
    hidden = state.hidden
    if last and last.board and not last.state.selection and last.state.pointed == state.pointed:
        before = last.board.cell
        if (before.step, before.index[:-2]) == (grid.step, grid.lead) and before not in hidden:
            return before
    values = np.where(np.isfinite(grid.values), grid.values, -np.inf)
    if grid.scale.kind == "share":  # a row with a single choice would teach nothing
        values = np.where(values == 1, 0.001, values)
    for place in heatmap.places(grid, hidden):  # a question may ask which of these is largest
        values[place] = -np.inf
    if not values.size:
        return None
    is_pointed = np.zeros(values.shape, bool)
    for box in filter(None, (heatmap.box(grid, region) for region in state.pointed)):
        is_pointed[box.top : box.top + box.rows, box.left : box.left + box.columns] = True
    if np.isfinite(values[is_pointed]).any():
        values = np.where(is_pointed, values, -np.inf)
    return Cell(grid.step, grid.index(*divmod(int(values.argmax()), values.shape[1])))

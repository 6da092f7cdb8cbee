"""The markup of the heatmaps, the board and the two maps, for the build and the browser."""

from collections.abc import Sequence
from dataclasses import replace

from anatomy.core.catalogue import say
from anatomy.core.types import Board, Region
from anatomy.render import architecture, attention, figure, heatmap, layout, neuron, stages
from anatomy.render import board as board_renderer
from anatomy.render.fitting import Room
from anatomy.render.layout import Layout
from anatomy.render.look import PLAIN
from anatomy.render.markup import Markup, join, tag
from web.app import windowing
from web.app.layout import button
from web.app.scene import Scene
from web.app.state import State

_MOST_CELLS = 6  # on a side of the attention map, before its numbers would be too small


def architecture_map(scene: Scene) -> Markup:
    return architecture.svg(scene.outline, *map_position(scene), scene.state.lang)


def map_position(scene: Scene) -> tuple[stages.Stage, str]:
    """The stage and step that the map lights. A tab has no stage, so there it follows the board."""
    state, step = scene.state, scene.current
    if state.view == "generate" and not state.selection:
        step = scene.outline.steps[-1].name
    return stages.stage_of(scene.outline, step) if state.view else scene.stage, step


def skip_button(scene: Scene) -> Markup:
    return button(scene.state.lang, "skip", "page.skip", class_="primary")


def board_slots(scene: Scene, last: Scene | None = None) -> dict[str, Markup]:
    """None of them, if they are as in the last scene."""
    state, lang = scene.state, scene.state.lang
    if last and last.board is scene.board and replace(last.state, corners=state.corners) == state:
        return {}
    return {
        "board-bar": _board_bar(scene),
        "derivation": _derivation(scene),
        "neuron": neuron.neuron(scene.neuron, lang)
        if scene.neuron and not state.hidden
        else join(),
    }


def arranged(scene: Scene, room: Room | None) -> Layout:
    state, board = scene.state, scene.board
    kept = (*([board.cell] if board else []), *state.hidden, *scene.outline.edited)
    subject = layout.Subject(
        scene.equations,
        scene.figures,
        scene.focus,
        scene.current,
        state.lang,
        inputs=board.inputs if board else (),
        pointed=windowing.pointed_cells(state.pointed, scene.entries),
        kept=[heatmap.region_of(cell) for cell in kept],
        unfolded=state.unfolded,
    )
    return layout.arrange(subject, room)


def canvas(scene: Scene, arrangement: Layout) -> Markup:
    def draw(name: str) -> Markup:
        content = figure_html(scene, name, arrangement)
        return tag("figure", content, id=f"figure-{name}", class_=role(scene, name))

    return layout.html(arrangement, scene.figures, draw)


def role(scene: Scene, name: str) -> str:
    """A figure's classes: whether it is selected, a weight, or still to come."""
    classes = {
        "current": name == scene.current,
        "weight": scene.figures[name].is_weight,
        "ahead": scene.stage.kind != "embed" and is_to_come(scene, name),
    }
    return " ".join(each for each, holds in classes.items() if holds)


def is_to_come(scene: Scene, name: str) -> bool:
    """Whether the forward pass is being played, and has not reached this step yet."""
    steps = [step.name for step in scene.outline.steps] if scene.state.stepping else []
    return scene.current in steps and name in steps[steps.index(scene.current) + 1 :]


def lit(scene: Scene, inputs: Sequence[Region] | None = None) -> figure.Lit:
    """What is framed. `inputs` are a hovered cell's, in place of the board's."""
    board = scene.board
    if inputs is None:
        inputs = board.inputs if board else ()
    cell = [heatmap.region_of(board.cell)] if board else []
    return {
        "intervened": scene.outline.intervened,
        "input": inputs,
        "pointed": scene.state.pointed,
        "halo": cell,
        "selected": cell,
    }


def figure_html(scene: Scene, name: str, arrangement: Layout | None = None) -> Markup:
    """Without an arrangement, it has its numbers and no folds."""
    state, shown = scene.state, scene.figures[name]
    look = arrangement.looks[name] if arrangement else PLAIN
    is_unfolded = bool(arrangement and name in arrangement.unfolded)
    return figure.html(shown, state.lang, state.hidden, look, lit(scene), is_unfolded)


def attention_map(scene: Scene) -> Markup:
    """A small heatmap; or lines between the words, if they are many or the canvas has it."""
    state, lang = scene.state, scene.state.lang
    heading = tag("h2", say(lang, "region.attention"))
    if scene.attention is None:
        return join(heading, tag("p", say(lang, "page.attention.none"), class_="muted"))
    if is_to_come(scene, scene.attention):
        return join(heading, tag("span", say(lang, "page.attention.ahead"), class_="muted"))
    shown = scene.figures[scene.attention]
    grid, hint, note = shown.grid, "rows", ""
    if max(shown.shape) > attention.MOST_WORDS:
        values = grid.values if shown.overview is None else shown.overview
        image, note = figure.overview_image(shown, values, lang, state.hidden)
        picture = tag(
            "button", image, id="attention-image", data_action="stage", data_link_step=grid.step
        )
    elif max(shown.shape) > _MOST_CELLS or grid.step in scene.on_canvas:
        selected = scene.board.cell if scene.board else None
        picture, hint = attention.lines(grid, lang, selected, state.hidden), "lines"
    else:
        overlay = tag("g", id=f"marks-{grid.step}", class_="marks")
        picture = heatmap.svg(grid, lang, hidden=state.hidden, name=shown.name, overlay=overlay)
    if ".cross." in grid.step:  # the row of "I" looks at 読む, which surprises without this
        hint = "cross"
    which = shown.name + (
        f" · {say(lang, 'page.head_number', number=state.head)}" * (shown.unit == "head")
    )
    return join(
        tag("div", heading, tag("span", which, class_="muted")),
        picture,
        tag("p", say(lang, f"page.attention.{hint}"), " ", note, class_="muted"),
    )


def gives_away(board: Board, state: State) -> bool:
    """Whether a board's numbers hold a hidden cell, as the result or as an operand."""
    hidden = state.hidden
    if state.is_of_tab(board.cell.step):  # it may hold copies of any of them
        return bool(hidden)
    regions = (heatmap.region_of(board.cell), *board.inputs)
    return any(
        region.step.partition(":")[0] == cell.step
        and all(
            a <= at < b for a, at, b in zip(region.start, cell.index, region.stop, strict=False)
        )
        for cell in hidden
        for region in regions
    )


def _derivation(scene: Scene) -> Markup:
    lang = scene.state.lang
    if scene.board is None:
        return tag("p", say(lang, "page.click"), class_="muted")
    is_secret = gives_away(scene.board, scene.state)
    note = tag("p", say(lang, "page.hidden"), class_="muted") if is_secret else None
    return join(board_renderer.html(scene.board, lang, is_secret), note)


def _board_bar(scene: Scene) -> Markup:
    lang, board = scene.state.lang, scene.board
    if board is None:
        return Markup()
    turns = (("back", -1), ("on", 1)) if scene.state.lecture else ()
    return join(
        [button(lang, "reveal", f"page.line_{to}", id=f"line-{to}", value=by) for to, by in turns],
        None if scene.state.selection else tag("span", say(lang, "page.click"), class_="hint"),
        button(lang, "editing.intervening", "intervention.open") if scene.changeable else None,
        button(lang, "editing.line", "page.show_code", data_line=board.line)
        if board.line
        else None,
        None if gives_away(board, scene.state) else button(lang, "latex", "page.latex"),
    )

"""The maps of block by head and block by token: measuring them by turns, and drawing them."""

import time
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from anatomy.core.catalogue import Language, say
from anatomy.core.errors import StepError
from anatomy.core.intervention import Intervention
from anatomy.core.names import shorten
from anatomy.core.types import Axis, Board, Cell, Grid, Scale, Setup, Window
from anatomy.engine.cache import run_of
from anatomy.render import colour, heatmap
from anatomy.render.markup import Markup, join, tag
from anatomy.render.stages import stack_of
from anatomy.runtime.experiments.effects import Effects, Square
from anatomy.runtime.experiments.sweep import Sweep
from anatomy.runtime.run import checked_index
from anatomy.tabs.boards import Wanted, measured
from anatomy.tabs.content import View
from anatomy.tabs.shared.markup import caption
from anatomy.tabs.shared.measuring import Inquiry, measuring

_TURN = 0.2  # seconds; the page then draws, and Stop takes effect
_LEAST_RANGE = 0.01  # of the colours, or rounding error would look like an effect


@dataclass(frozen=True, eq=False)
class Map:
    """Rows of one sweep that have the same columns."""

    kind: str  # "heads" or "tokens"
    first: int  # the sweep's row that it starts at
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: np.ndarray
    is_measured: np.ndarray

    @property
    def name(self) -> str:
        return f"effects.{self.kind}.{self.first}"


@dataclass(frozen=True)
class Maps:
    maps: tuple[Map, ...]
    words: tuple[str, ...]
    token: str
    before: float
    now: float  # with the squares that are applied
    applied: tuple[Square, ...]
    has_others: bool  # other interventions are in force throughout
    is_by_embeddings: bool  # the model has no logits of its own

    @property
    def left(self) -> int:
        return sum(int((~each.is_measured).sum()) for each in self.maps)


@dataclass
class Sweeping:
    """What the page keeps while the maps fill in. `web/panels/tabs/effects.py` updates it."""

    maps: Maps
    is_stopped: bool = False


def begin(setup: Setup, inquiry: Inquiry) -> Maps:
    """A checkpoint's maps appear empty at once, and a small model's usually whole."""
    effects, squares = measuring(setup, inquiry)
    sweeps = list(effects.sweeps.values())
    if all(np.isnan(sweep.values).all() for sweep in sweeps) and not setup.design.is_checkpoint:
        _take_turn(sweeps)
    return _maps(setup, effects, squares)


def advance(setup: Setup, inquiry: Inquiry) -> Maps:
    """A turn stays on one map, so that the first is shown as soon as it is whole."""
    effects, squares = measuring(setup, inquiry)
    _take_turn([sweep for sweep in effects.sweeps.values() if sweep.left][:1])
    return _maps(setup, effects, squares)


def _take_turn(sweeps: list[Sweep]) -> None:
    end = time.monotonic() + _TURN
    for sweep in sweeps:
        while sweep.left and time.monotonic() < end:
            sweep.advance()


def _maps(setup: Setup, effects: Effects, squares: list[Square | None]) -> Maps:
    run, prediction = effects.run, effects.prediction
    pairs = zip(squares, setup.design.interventions, strict=True)
    return Maps(
        tuple(each for kind in effects.sweeps for each in _divided(effects, kind)),
        effects.words,
        effects.token,
        effects.before,
        prediction.of_run(run_of(setup)),
        tuple(square for square, each in pairs if square and each.is_on),
        bool(run.interventions),
        run.recorded.results.logits is None,
    )


def _divided(effects: Effects, kind: str) -> list[Map]:
    run, sweep = effects.run, effects.sweeps[kind]
    is_measured = np.ones(sweep.values.shape, bool)
    for row, places in sweep.left:
        is_measured[row, places] = False

    def columns(row: int) -> tuple[str, tuple[str, ...]]:
        step = sweep.steps[row]
        is_heads = kind == "heads"
        return (
            ("", ("",) * run.shape(step)[0])
            if is_heads
            else (stack_of(step), (*run.labels(step, 0),))
        )

    found = []
    for (_, labels), group in groupby(range(len(sweep.steps)), columns):
        rows = list(group)
        names = tuple(shorten(sweep.steps[row], run.steps) for row in rows)
        cut = rows, slice(len(labels))
        found.append(Map(kind, rows[0], names, labels, sweep.values[cut], is_measured[cut]))
    return found


def _square(effects: Effects, cell: Cell) -> Square:
    """A map's cell, or a step of a square's own board: `effects.heads.3.10.after`."""
    match cell.step.partition(":")[0].split("."), cell.index:
        case [_, kind, first], (row, place) if first.isdecimal():
            row += int(first)
        case [_, kind, own_row, own_place, _], _ if (own_row + own_place).isdecimal():
            row, place = int(own_row or -1), int(own_place or -1)
        case _:
            kind = ""
    if kind not in effects.sweeps:
        raise StepError("error.step", name=cell.step, known=", ".join(effects.sweeps))
    sweep = effects.sweeps[kind]
    (row,) = checked_index(cell.step, (len(sweep.steps),), [row])
    return Square(
        kind, row, *checked_index(cell.step, effects.run.shape(sweep.steps[row])[:1], [place])
    )


def toggled(setup: Setup, inquiry: Inquiry, cell: Cell) -> tuple[Intervention, ...]:
    """The design's interventions with a square's added, or without it if it was applied."""
    effects, squares = measuring(setup, inquiry)
    square = _square(effects, cell)
    pairs = list(zip(squares, setup.design.interventions, strict=True))
    others = tuple(each for own, each in pairs if own != square)
    is_applied = any(own == square and each.is_on for own, each in pairs)
    return others if is_applied else (*others, effects.intervention(square))


def board(setup: Setup, inquiry: Inquiry, wanted: Wanted) -> Board:
    effects, _ = measuring(setup, inquiry)
    square, prediction = _square(effects, wanted.cell), effects.prediction
    sweep, path = effects.sweeps[square.kind], "effects.{}.{}.{}".format(*square)
    rows = {"after": sweep.changed_rows(square.row, [square.place])[0], "before": sweep.row}
    words = f"{prediction.stack}.word"
    logits = [
        measured(f"{path}.logits_{when}", row.astype(float), "v", words, f"effects.note.{when}")
        for when, row in rows.items()
    ]
    after, before = (
        prediction.score(x).as_step(f"{path}.{when}") for x, when in zip(logits, rows, strict=True)
    )
    effect = (after - before).as_step(f"{path}.effect")
    if wanted.cell.step.count(".") > 2:
        return wanted.board(effects.run, *logits, effect)
    found = wanted._replace(cell=Cell(effect.node.name, ())).board(effects.run, *logits, effect)
    made = effects.intervention(square)
    change = (
        f"{made.cells(lambda name: shorten(name, effects.run.steps))} {made.describe(wanted.lang)}"
    )
    key = "effects.note.difference" if len(effects.words) > 1 else "effects.note.chance"
    note = say(wanted.lang, key, change=change, word=effects.words[0], minus=effects.words[-1])
    label = say(wanted.lang, "effects.label", change=change)
    return replace(found, cell=wanted.cell, labels=(label,), notes=(note,))


def draw(sweeping: Sweeping, view: View) -> Markup:
    found, lang = sweeping.maps, view.lang
    how = "swapped" if view.keys.get("against", "").strip() else "zeroed"
    measure = "difference" if len(found.words) > 1 else "chance"
    return join(
        tag("div", _headline(found, view), _progress(sweeping, lang), class_="row"),
        tag("div", (_picture(each, found, how, view) for each in found.maps), class_="tabs-lists"),
        caption(
            [
                say(lang, f"effects.about.{measure}", word=found.words[0], minus=found.words[-1]),
                " ",
                say(lang, "effects.about.click"),
                f" {say(lang, 'effects.encoder')}" if found.is_by_embeddings else None,
                f" {say(lang, 'effects.about.others')}" if found.has_others else None,
            ]
        ),
    )


def _headline(found: Maps, view: View) -> Markup:
    is_chance = len(found.words) == 1
    before, now = (
        "?"
        if view.hides_prediction
        else heatmap.number(float(np.exp(score)) if is_chance else score)
        for score in (found.before, found.now)
    )
    names = {"word": found.words[0], "minus": found.words[-1], "token": found.token}
    return tag(
        "p",
        say(view.lang, "effects.chance" if is_chance else "effects.difference", **names),
        " ",
        tag("b", before, id="effects-before"),
        [" ", say(view.lang, "effects.now"), " ", tag("b", now, id="effects-now")]
        if found.applied
        else None,
    )


def _progress(sweeping: Sweeping, lang: Language) -> Markup | None:
    if not (left := sweeping.maps.left):
        return None
    total = sum(each.values.size for each in sweeping.maps.maps)
    action = "resume" if sweeping.is_stopped else "stop"
    return join(
        tag("progress", value=total - left, max=total, aria_label=say(lang, "effects.measure")),
        tag(
            "button",
            say(lang, f"effects.{action}"),
            id=f"effects-{action}",
            data_action=f"effects.{action}",
            data_keep=True,
        ),
    )


def _picture(shown: Map, found: Maps, how: str, view: View) -> Markup:
    rows, columns = shown.values.shape
    axes = Axis("b", rows), Axis("h" if shown.kind == "heads" else "i", columns)
    limit = colour.scale_of(shown.values, "effect").limit if shown.values.any() else 0
    window, scale = Window(0, 0, rows, columns), Scale("signed", max(limit, _LEAST_RANGE))
    grid = Grid(shown.name, axes, (), window, shown.values, shown.rows, shown.columns, scale)
    waiting = [Cell(shown.name, (*at,)) for at in np.argwhere(~shown.is_measured).tolist()]
    applied = (
        heatmap.region_of(Cell(shown.name, (row - shown.first, place)))
        for kind, row, place in found.applied
        if kind == shown.kind
    )
    frames = tag("g", heatmap.outlines(grid, applied, "intervened"), class_="marks")
    picture = heatmap.svg(grid, view.lang, action="effects.apply", hidden=waiting, overlay=frames)
    title = tag("h3", say(view.lang, f"effects.{shown.kind}.{how}"))
    return tag("section", title, tag("div", picture, class_="tabs-scroll", translate="no"))

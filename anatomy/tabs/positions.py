"""Draws the columns of a position encoding as waves along the sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from anatomy.core.catalogue import DEFAULT_LANGUAGE, Language, say
from anatomy.core.names import shorten
from anatomy.core.types import Cell, Setup, Stack
from anatomy.engine.cache import run_of
from anatomy.explain.evaluate import Evaluator
from anatomy.explain.expansion import written_out
from anatomy.explain.expression import Expr, Reduce, Var, free_vars, reads_of, walk
from anatomy.explain.formula import Formulas
from anatomy.render import lettering
from anatomy.render.heatmap import link, number
from anatomy.render.markup import Markup, join, tag
from anatomy.runtime.run import Run
from anatomy.tabs.content import Content, View
from anatomy.tabs.shared.controls import control_row
from anatomy.tabs.shared.markup import caption, notice, step_link
from anatomy.tabs.shared.tokens import chosen_stack, stack_selector
from anatomy.tabs.shared.vector_table import pager
from anatomy.tabs.shared.vectors import Dims, dims_of
from anatomy.trace.graph import upstream
from anatomy.trace.nodes import Input, Node, Step, Weight

COLUMNS = 16
_LEAST_PLACES, _MOST_PLACES = 24, 64
_SAMPLES = 6  # of a formula, from one place to the next
_LEFT, _PLOT, _STRIP, _GAP = 96, 760, 40, 18  # pixels


class PositionsOptions(NamedTuple):
    stack: Stack
    first_dim: int


@dataclass(frozen=True, eq=False)
class Waves:
    step: str
    name: str
    dims: Dims
    words: tuple[str, ...]
    values: np.ndarray  # [token, column]: the run's own
    places: np.ndarray  # [sample]
    lines: np.ndarray  # [sample, column]
    source: str  # of the lines: "formula", "table", or "values" where they only join those


def options(view: View) -> PositionsOptions:
    return PositionsOptions(chosen_stack(view, default=0), view.whole("dims"))


def request(setup: Setup, chosen: PositionsOptions, lang: Language) -> Waves | None:
    return waves(run_of(setup), *chosen, lang)


def waves(
    run: Run, stack: Stack, first_dim: int = 0, lang: Language = DEFAULT_LANGUAGE
) -> Waves | None:
    if (step := _position_step(run, stack)) is None:
        return None
    dims = dims_of(run, step.name, first_dim, lang, COLUMNS)
    columns = dims.first + np.arange(len(dims.labels))
    values = run[step.name][:_MOST_PLACES, columns].astype(float)
    count = min(max(len(values), _LEAST_PLACES), _MOST_PLACES)
    with np.errstate(all="ignore"):
        lines = _continued(step, count, columns, values)
    return Waves(
        step.name,
        shorten(step.name, run.steps),
        dims,
        tuple(run.labels(step.name, 0, lang)[:_MOST_PLACES]),
        values,
        *(lines or (np.arange(len(values), dtype=float), values, "values")),
    )


def _position_step(run: Run, stack: Stack) -> Step | None:
    """A step that has a row for each token but reads no word: the last, and one of dims first."""
    worded: set[Node] = set()
    found = []
    for name, step in run.recorded.steps.items():
        if not step.args or any(n in worded or isinstance(n, Input) for n in upstream(step)):
            worded.add(step)
        elif name.startswith(f"{stack}.") and len(step.shape) == 2:
            down, across = run.axes(name)
            has_places = down.kind == "token" or across.kind == "dim"
            if has_places and down.size == len(run.ids[stack]) and across.kind != "token":
                found.append((across.kind == "dim", step))
    return max(reversed(found), key=lambda each: each[0])[1] if found else None


def _continued(
    step: Step, count: int, columns: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray, str] | None:
    """The step's own formula at other places: between them too, unless it reads a table's rows."""
    formulas = Formulas(step)
    body, (place, column) = written_out(formulas), formulas.of(step).index
    if body is None or not (isinstance(place, Var) and isinstance(column, Var)):
        return None
    if any(isinstance(part, Reduce) for part in walk(body)):  # it may run over this sentence
        return None
    tables = [read for read in reads_of(body) if place in free_vars(read)]
    if not all(isinstance(read.node, Weight) and read.index[0] is place for read in tables):
        return None
    count = min([count, *(read.node.shape[0] for read in tables)])
    samples = 1 if tables or _counts_places(body, place) else _SAMPLES
    places = np.arange((count - 1) * samples + 1)
    at = {place: (places if samples == 1 else places / samples)[:, None], column: columns}
    lines = np.broadcast_to(Evaluator().value(body, at, rank=2), (len(places), len(columns)))
    if not np.allclose(lines[::samples][: len(values)], values[:count], 1e-4, 1e-5):
        return None
    return places / samples, lines.copy(), "table" if tables else "formula"


def _counts_places(body: Expr, place: Var) -> bool:
    """Whether a formula takes the place for a whole number, as in `i mod 2`."""
    whole = ("remainder", "floor_divide", "equal", "bitwise_", "right_shift")
    return any(getattr(p, "op", "").startswith(whole) and place in free_vars(p) for p in walk(body))


def controls(view: View) -> Markup | None:
    selector = stack_selector(view, options(view).stack)
    return control_row(selector) if selector else None


def draw(found: Waves | None, view: View) -> Markup:
    if found is None:
        return notice(say(view.lang, "positions.none"))
    lang, pairs = view.lang, range(0, found.values.shape[1], 2)
    unit = _PLOT / max(float(found.places[-1]), len(found.words) - 1, 1)
    every = np.abs(np.vstack([found.values, found.lines]))
    limit = float(every.max(where=np.isfinite(every), initial=0)) or 1.0
    # A wave would give away the cell that a question asks for.
    asked = {cell.index[-1] for cell in view.hidden if cell.step == found.step}
    top = 30 + (0 if _is_upright(found, unit) else 40)
    strips = (
        tag(
            "g",
            _strip(found, first, unit, limit, asked, lang),
            transform=f"translate({_LEFT} {top + 5 + _STRIP / 2 + k * (_STRIP + _GAP)})",
        )
        for k, first in enumerate(pairs)
    )
    height = top + len(pairs) * (_STRIP + _GAP)
    picture = tag(
        "svg",
        tag("g", _axis(found, unit, top, height, lang), transform=f"translate({_LEFT} 0)"),
        strips,
        viewBox=f"0 0 {_LEFT + _PLOT + 14} {height}",
        role="group",
        aria_label=say(lang, "view.positions"),
        translate="no",
    )
    about = say(lang, "positions.about"), " ", say(lang, f"positions.{found.source}")
    return join(
        caption([step_link(found.step, found.name), ": ", about]),
        tag("div", picture, class_="tabs-scroll tabs-waves"),
        pager(found.dims, lang),
    )


def _is_upright(found: Waves, unit: float) -> bool:
    return all(lettering.width(word, 12) <= unit for word in found.words)


def _axis(found: Waves, unit: float, top: int, height: int, lang: Language) -> Iterator[Markup]:
    """The places, and the sentence's words above theirs."""
    yield tag("text", say(lang, "positions.place"), x=-_LEFT, y=top - 5, class_="start tick")
    for place in range(round(_PLOT / unit) + 1):
        x = round(place * unit, 1)
        yield tag("path", d=f"M{x} {top}V{height - _GAP + 10}", class_="rule")
        if unit > 20 or place % 2 == 0:
            yield tag("text", place, x=x, y=top - 5, class_="tick")
    is_upright = _is_upright(found, unit)
    for place, word in enumerate(found.words):
        where = f"translate({place * unit:.1f} {top - 19})" + " rotate(-50)" * (not is_upright)
        yield lettering.fitted(
            word, 12, 60, transform=where, class_=None if is_upright else "start"
        )


def _strip(
    found: Waves, first: int, unit: float, limit: float, asked: set[int], lang: Language
) -> Iterator[Markup]:
    """Two neighbouring columns: in the paper's encoding, one angle's sine and cosine."""
    yield tag("rect", x=-5, y=-_STRIP / 2 - 5, width=_PLOT + 10, height=_STRIP + 10, rx=4)
    yield tag("path", d=f"M0 0H{_PLOT}", class_="zero")
    scale = -_STRIP / 2 / limit
    for value in (limit, -limit):
        mark = f"{value:.2g}".replace("-", "−")
        yield tag("text", mark, x=-9, y=round(value * scale + 3), class_="end tick")
    for column in range(first, min(first + 2, found.values.shape[1])):
        dim = found.dims.first + column
        name = say(lang, "positions.dim", dim=dim) + " ?" * (dim in asked)
        drawn = [tag("text", name, x=-_LEFT, y=(-3, 13)[column % 2], class_="start")]
        if dim not in asked:
            points = np.column_stack([found.places * unit, found.lines[:, column] * scale])
            path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points if np.isfinite(y))
            drawn += [tag("polyline", points=path), *_dots(found, column, unit, scale)]
        yield tag("g", drawn, class_="odd" if column % 2 else "even")


def _dots(found: Waves, column: int, unit: float, scale: float) -> Iterator[Markup]:
    for place, value in enumerate(found.values[:, column].tolist()):
        if np.isfinite(value):
            cell = Cell(found.step, (place, found.dims.first + column))
            name = f"{found.name}[{place}, {cell.index[1]}] = {number(value)}"
            where = {"cx": round(place * unit, 1), "cy": round(value * scale, 1), "r": 3.5}
            yield tag("circle", tag("title", name), **where, **link(cell, "derive"))


CONTENT = Content(options, request, draw, controls)

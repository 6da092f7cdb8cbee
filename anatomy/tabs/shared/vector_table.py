"""Draws vectors as the rows of a table, a page of dimensions at a time."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from anatomy.core.catalogue import Language, say
from anatomy.core.types import Cell, Scale
from anatomy.render import colour
from anatomy.render.heatmap import link, number
from anatomy.render.markup import Child, Markup, join, tag
from anatomy.tabs.shared.controls import SET
from anatomy.tabs.shared.markup import derivable, table
from anatomy.tabs.shared.vectors import Dims, Score, Vector


@dataclass(frozen=True)
class Row:
    title: Child
    vector: Vector
    remark: Child = None
    style: str | None = None


def scores(found: Iterable[Score], row: Cell | None = None) -> Markup:
    """With the `row` of a step that holds them by their ids, each opens its board."""

    def shown(score: Score) -> Markup:
        value = number(score.value)
        small = tag(
            "small", derivable(value, Cell(row.step, (*row.index, score.id))) if row else value
        )
        return tag("span", score.word, " ", small, class_="tabs-score", translate="no")

    return join(map(shown, found))


def vectors(
    rows: Sequence[Row], dims: Dims, remarks: str, lang: Language, hidden: Collection[Cell]
) -> Markup:
    """One vector a row, all on one colour scale. A number that is a step's cell opens its board."""
    scale = colour.scale_of(np.array([row.vector.values for row in rows]), "dim")
    head = [
        tag("td"),
        tag("th", remarks, scope="col") if remarks else None,
        tag("th", say(lang, "vectors.length"), scope="col", class_="number"),
        (
            tag("th", dims.first + n, tag("small", label), scope="col", class_="tabs-dim")
            for n, label in enumerate(dims.labels)
        ),
    ]
    body = (
        tag(
            "tr",
            tag("th", row.title, scope="row"),
            tag("td", row.remark) if remarks else None,
            tag("td", number(row.vector.length), class_="number"),
            _cells(row.vector, dims, scale, hidden),
            class_=row.style,
        )
        for row in rows
    )
    return join(table(head, body, "tabs-vectors"), pager(dims, lang))


def _cells(vector: Vector, dims: Dims, scale: Scale, hidden: Collection[Cell]) -> list[Markup]:
    places = range(dims.first, dims.first + len(vector.values))
    cells = [Cell(vector.step, (*vector.lead, dim)) for dim in places]
    return coloured_cells(vector.values, cells, scale, hidden)


def coloured_cells(
    values: Sequence[float], cells: Sequence[Cell], scale: Scale, hidden: Collection[Cell] = ()
) -> list[Markup]:
    """Each opens its cell's board. A row has one stop for Tab: the board's links lead on."""
    fills, inks, found = colour.fills(scale.kind), colour.inks(scale.kind), []
    shades = colour.shades(np.array(values), scale).tolist()
    for value, cell, shade in zip(values, cells, shades, strict=True):
        if cell in hidden:
            found.append(tag("td", "?", class_="tabs-cell"))
            continue
        paint = f"background:{fills[shade]};color:{inks[shade] if value else colour.ZERO_INK}"
        opens = link(cell, "derive") if cell.step else {}
        stop = 0 if cell.step and not found else None
        found.append(
            tag("td", number(value), class_="tabs-cell", style=paint, tabindex=stop, **opens)
        )
    return found


def pager(dims: Dims, lang: Language) -> Markup | None:
    shown = len(dims.labels)
    if shown == dims.size:
        return None
    span = {"first": dims.first, "last": dims.first + shown - 1, "size": dims.size}
    box = tag(
        "input", id="tabs-dims", value=dims.first, type="number", min=0, max=dims.size - 1,
        name="dims", inputmode="numeric", data_action=SET,
    )  # fmt: skip
    start = tag("label", say(lang, "vectors.from"), " ", box)
    return tag("p", start, tag("span", say(lang, "vectors.dims", **span)), class_="row muted")

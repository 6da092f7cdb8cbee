"""Draws a window onto a matrix as an SVG heatmap with labels, numbers and a legend."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np

from anatomy.core.catalogue import Language, say
from anatomy.core.names import is_gradient
from anatomy.core.types import Cell, Grid, Index, Region, Scale, Window
from anatomy.render import bitmap, colour, lettering, margins
from anatomy.render.look import NUMBERS, PLAIN, Detail, Look, Track
from anatomy.render.markup import Markup, join, tag

WIDTH, HEIGHT = NUMBERS.width, NUMBERS.height  # of a cell
_NARROWED = ' textLength="44" lengthAdjust="spacingAndGlyphs"'


def number(value: float) -> str:
    """Three decimals, with a true minus sign and marks for what is not finite."""
    if -1e4 < value < 1e4:
        text = f"{value:z.3f}"
    elif math.isfinite(value):
        text = f"{value:.2e}"
    else:
        text = "NaN" if math.isnan(value) else "+∞" if value > 0 else "-∞"
    return text.replace("-", "−")


def _small(value: float) -> str:
    """Like `number`, but `2e−4` for a tiny value. Gradients are often all that small."""
    if not 0 < abs(value) < 5e-4:
        return number(value)
    return f"{value:.0e}".replace("e-0", "e-").replace("-", "−")


def commas(index: Index) -> str:
    return ",".join(map(str, index))


def link(cell: Cell, action: str = "follow") -> dict[str, str]:
    """The attributes that make any element lead to a cell."""
    return {
        "data_action": action,
        "data_link_step": cell.step,
        "data_link_cell": commas(cell.index),
    }


def thumbnail(values: np.ndarray, scale: Scale, label: str) -> Markup:
    return tag("img", class_="thumbnail", src=bitmap.data_url(values, scale), alt=label)


def concealed(
    values: np.ndarray, shape: Index, step: str, lead: Index, hidden: Iterable[Cell]
) -> np.ndarray:
    """A thumbnail's values with hidden cells grey, or all of them if it is smaller than `shape`."""
    grey = np.zeros(values.shape, bool)
    for cell in hidden:
        if (cell.step, cell.index[:-2]) == (step, lead):
            grey[(0, 0, *cell.index)[-2:] if values.shape == shape else ...] = True
    return np.where(grey, np.inf, values)


def places(grid: Grid, cells: Iterable[Cell]) -> set[tuple[int, int]]:
    """The rows and columns of `grid.values` that these cells take."""
    boxes = (box(grid, region_of(cell)) for cell in cells)
    return {(found.top, found.left) for found in boxes if found}


def region_of(cell: Cell) -> Region:
    return Region(cell.step, cell.index, tuple(place + 1 for place in cell.index))


def is_on(grid: Grid, region: Region) -> bool:
    """Whether a region reaches into the matrix that a grid is a window onto."""
    if region.step != grid.step or len(region.start) != len(grid.axes):
        return False
    return all(a <= at < b for a, at, b in zip(region.start, grid.lead, region.stop, strict=False))


def box(grid: Grid, region: Region) -> Window | None:
    """The part of `grid.values` that a region covers."""
    if not is_on(grid, region):
        return None
    (top, left), (bottom, right) = (0, 0, *region.start)[-2:], (1, 1, *region.stop)[-2:]
    rows, columns = grid.values.shape
    top, bottom = max(top - grid.window.top, 0), min(bottom - grid.window.top, rows)
    left, right = max(left - grid.window.left, 0), min(right - grid.window.left, columns)
    return Window(top, left, bottom - top, right - left) if top < bottom and left < right else None


def outlines(grid: Grid, regions: Iterable[Region], kind: str, look: Look = PLAIN) -> Markup:
    """Frames around regions, to lay over a heatmap's cells."""
    down, across = look.tracks(grid)
    frames = []
    for found in filter(None, (box(grid, region) for region in regions)):
        x, y = across.starts[found.left], down.starts[found.top]
        width = across.stops[found.left + found.columns - 1] - x
        height = down.stops[found.top + found.rows - 1] - y
        frames.append(f'<rect class="{kind}" x="{x}" y="{y}" width="{width}" height="{height}"/>')
    return Markup("".join(frames))


def svg(
    grid: Grid,
    lang: Language,
    *,
    action: str | None = "derive",
    hidden: Sequence[Cell] = (),
    name: str | None = None,
    overlay: Markup | None = None,
    look: Look = PLAIN,
) -> Markup:
    """With a `name` it is the page's own heatmap of that step; otherwise `action` links its cells.

    `overlay` is drawn over the cells, from the corner of the first.
    """
    left, top, _, row_names, headings = margins.of(grid, lang, look)
    (down, across), (width, height) = look.tracks(grid), size(grid, lang, look)
    has_numbers = look.detail == NUMBERS
    letters = ("", "", *(axis.letter for axis in grid.axes))[-2:]
    corner = " ".join(a + b for a, b in zip(letters, "↓→", strict=True) if a)
    axes = tag("text", corner, x=-5, y=-5, font_size=10, text_anchor="end")
    cells = _cells(grid, lang, hidden, name is not None, None if name else action, look)
    shrunk = "" if has_numbers else f" scale({look.detail.width / WIDTH})"
    return tag(
        "svg",
        tag(
            "g",
            [
                Markup(
                    f'<g role="row" transform="translate(0 {down.starts[row]}){shrunk}">{line}</g>'
                )
                for row, line in zip(down.shown, cells, strict=True)
            ],
            _folds(grid.step, down, across, has_numbers),
            tag(
                "g",
                tag("rect", width=across.length, height=down.length, **margins.FRAME),
                margins.legend(grid, across.length + 7, down.length) if has_numbers else None,
                overlay,
                pointer_events="none",
                aria_hidden=True,
            ),
            [
                _strip("headings", headings, y=-top, width=across.length, height=top - 2),
                _strip("row-names", row_names, x=-left, width=left - 2, height=down.length),
                _strip("corner", axes, x=-left, y=-top, width=left, height=top),
            ]
            if has_numbers
            else tag("g", row_names, aria_hidden=True),
            transform=f"translate({left} {top})",
        ),
        class_="heatmap" if has_numbers else "heatmap small",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        fill="currentColor",
        font_family=lettering.FONT,
        font_size=13,
        text_anchor="middle",
        shape_rendering="crispEdges",
        text_rendering="geometricPrecision",  # so that a zoom need not lay the text out again
        role="grid",
        aria_label=say(lang, "page.heatmap", name=title(grid, name)),
        data_step=name,
        data_name=grid.step if name else None,
    )


def _folds(step: str, down: Track, across: Track, has_numbers: bool) -> Markup | None:
    """A band for each run of zeros. For keys and screen readers, the caption has a button."""
    if not (down.folds or across.folds):
        return None
    bands = [
        (across.starts[run[0]], 0, across.stops[run[0]], down.length) for run in across.folds
    ] + [(0, down.starts[run[0]], across.length, down.stops[run[0]]) for run in down.folds]
    signs = [("0⋯0", row, run[0]) for run in across.folds for row in down.shown]
    signs += [("⋮", run[0], column) for run in down.folds for column in across.shown]
    signs += [("0", rows[0], columns[0]) for rows in down.folds for columns in across.folds]
    rects = (f'<rect x="{x}" y="{y}" width="{r - x}" height="{b - y}"/>' for x, y, r, b in bands)
    texts = (
        f'<text x="{across.middle(column)}" y="{down.middle(row) + 4}">{sign}</text>'
        for sign, row, column in (signs if has_numbers else ())
    )
    return tag(
        "g",
        Markup("".join([*rects, *texts])),
        class_="folds",
        font_size=11,
        aria_hidden=True,
        data_action="zeros",
        data_link_step=step,
    )


def _strip(kind: str, labels: Markup | None, **backdrop: int) -> Markup:
    """Labels that the page may slide over the cells, to keep them in view."""
    rect = tag("rect", fill="none", **backdrop)
    return tag("g", rect, labels, class_=f"strip {kind}", aria_hidden=True)


def size(grid: Grid, lang: Language, look: Look = PLAIN) -> tuple[int, int]:
    (down, across), around = look.tracks(grid), margins.of(grid, lang, look)
    least = margins.LEGEND_HEIGHT if look.detail == NUMBERS else 0
    return around.left + across.length + around.right, around.top + max(down.length, least) + 2


def title(grid: Grid, name: str | None = None) -> str:
    """`attn [h=0]`: which matrix of which step."""
    lead = ", ".join(f"{a.letter}={at}" for a, at in zip(grid.axes, grid.lead, strict=False))
    return (name or grid.step) + (f" [{lead}]" if lead else "")


def _cells(
    grid: Grid, lang: Language, hidden: Sequence[Cell], is_own: bool, action: str | None, look: Look
) -> list[str]:
    """The markup of each row. This loop is most of a redraw, so it formats strings directly.

    Every cell is WIDTH wide, and its row is scaled. So a zoom shows the numbers of small cells.
    """
    (down, across), detail = look.tracks(grid), look.detail
    paints = _paints(grid.scale.kind, detail)
    shades = np.where(
        grid.values == 0, len(paints) - 1, colour.shades(grid.values, grid.scale)
    ).tolist()
    written = _small if is_gradient(grid.step) else number
    texts = [
        [written(value) if value else "0.000" for value in row] for row in grid.values.tolist()
    ]
    for row, column in places(grid, hidden):
        shades[row][column], texts[row][column] = colour.INFINITE, "?"
    rank, window = len(grid.axes), grid.window
    key = "data-cell" if is_own else "data-link-cell"
    linked = str(Markup(' data-action="{}" data-link-step="{}"').format(action, grid.step))
    opening = f'<g role="gridcell"{linked if action else ""} {key}="'
    headings = _spoken(say(lang, "page.column"), grid.column_labels, window.left)
    names = _spoken(say(lang, "page.row"), grid.row_labels, window.top)
    edges = ((at, across.starts[at] * WIDTH // detail.width) for at in across.shown)
    columns = [
        (at, str(window.left + at) if rank else "", headings[at], str(x), str(x + WIDTH // 2))
        for at, x in edges
    ]
    lines = []
    for row in down.shown:
        start = opening + "".join([f"{place}," for place in grid.index(row, 0)[:-1]])
        spoken, shade = f"{names[row]}, " if rank > 1 else "", shades[row]
        cells = [
            f'{start}{end}" aria-label="{spoken}{column}: {(text := texts[row][at])}"><rect x="{x}'
            f'{paints[shade[at]]}{middle}"{_NARROWED if len(text) > 6 else ""}>{text}</text></g>'
            for at, end, column, x, middle in columns
        ]
        lines.append("".join(cells))
    if is_own or action:  # one stop for Tab; arrow keys do the rest
        lines[0] = lines[0].replace("<g ", '<g tabindex="0" ', 1)
    return lines


@cache
def _paints(kind: str, detail: Detail) -> list[str]:
    """Each shade's markup between a cell's two x attributes. The last is for zero, drawn faint."""
    height = detail.height * WIDTH // detail.width
    return [
        f'" width="{WIDTH}" height="{height}" fill="{fill}"/>'
        f'<text y="{height // 2 + 5}" fill="{ink}" x="'
        for fill, ink in (
            *zip(colour.fills(kind), colour.inks(kind), strict=True),
            ("#fff", colour.ZERO_INK),
        )
    ]


@lru_cache(maxsize=64)
def _spoken(word: str, labels: tuple[str, ...], first: int) -> list[str]:
    return [str(join(f"{word} {at} {label}".strip())) for at, label in enumerate(labels, first)]

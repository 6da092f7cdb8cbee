"""Wraps a heatmap with its caption and, for a large matrix, an overview and a search box."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from anatomy.core.catalogue import Language, catalogue, say
from anatomy.core.types import Cell, Grid, Region, Scale
from anatomy.render import heatmap, lettering, margins
from anatomy.render.fitting import Extent
from anatomy.render.look import NUMBERS, PLAIN, TILES, Look
from anatomy.render.markup import Markup, join, tag
from anatomy.render.stages import local

_CAPTION, _PANEL_LABEL, _GAP = 22, 18, 12  # as the styles have them
_NAVIGATOR = 186, 84  # its width, and its height under the overview
_WIDEST_ABREAST = 600  # wider panels stand one under another

Lit = Mapping[str, Sequence[Region]]  # the regions to frame, by the kind of frame


Unit = Literal["", "head", "group", "expert"]


@dataclass(frozen=True, eq=False)
class Figure:
    name: str  # the shortest that is unique
    grid: Grid
    overview: np.ndarray | None = None  # the whole matrix, pooled, where the grid is only a part
    comparison: tuple[Grid, Grid] | None = None  # before, and the difference
    unit: Unit = ""  # of its first index, where a selector of the page chooses that
    is_edited: bool = False  # the code is, so a step may no longer be what its name suggests
    is_weight: bool = False
    every_head: tuple[Grid, ...] = ()  # for an equation that joins them

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = (1, 1, *(axis.size for axis in self.grid.axes))[-2:]
        return rows, columns


class Subfigure(NamedTuple):
    """One of a figure's heatmaps."""

    grid: Grid
    label: str = ""
    marks: str | None = None  # the id of its frames; a baseline has none, and cannot be clicked


def subfigures(figure: Figure, lang: Language, look: Look = PLAIN) -> list[Subfigure]:
    """Without numbers, a comparison shows the matrix, and the difference if there is one."""
    own = f"marks-{figure.grid.step}"
    if figure.comparison and look.detail != NUMBERS:
        if (difference := figure.comparison[1]).values.any():
            after = Subfigure(figure.grid, say(lang, "page.compare.after"), own)
            return [after, Subfigure(difference, "Δ")]
    elif figure.comparison:
        before, difference = figure.comparison
        trio = {"before": before, "after": figure.grid, "difference": difference}
        return [
            Subfigure(grid, say(lang, f"page.compare.{key}"), own if key == "after" else None)
            for key, grid in trio.items()
        ]
    return [
        Subfigure(grid, say(lang, f"page.{figure.unit}_number", number=head), f"{own}-{head}")
        for head, grid in enumerate(figure.every_head)
    ] or [Subfigure(figure.grid, marks=own)]


def _is_pooled(figure: Figure, look: Look) -> bool:
    """Without numbers, a large matrix is shown whole, as its overview."""
    return figure.overview is not None and look.detail != NUMBERS


def _pooled_size(figure: Figure, look: Look) -> tuple[int, int]:
    rows, columns = figure.grid.values.shape
    return columns * look.detail.width, rows * look.detail.height


def _is_stacked(figure: Figure, lang: Language, look: Look) -> bool:
    return heatmap.size(figure.grid, lang, look)[0] > _WIDEST_ABREAST


@lru_cache(maxsize=128)
def box(figure: Figure, lang: Language, look: Look) -> Extent:
    """The signs of an equation stand level with the middle of the cells."""
    if _is_pooled(figure, look):
        width, height = _pooled_size(figure, look)
        width, height, top = width + 4, height + 4, 2
    else:
        every = subfigures(figure, lang, look)
        label = _PANEL_LABEL if every[0].label else 0
        widths, heights = zip(*(heatmap.size(each.grid, lang, look) for each in every), strict=True)
        gaps, top = _GAP * (len(every) - 1), label + margins.of(figure.grid, lang, look).top
        if _is_stacked(figure, lang, look):
            width, height = max(widths), sum(heights) + label * len(every) + gaps
        else:
            width, height = sum(widths) + gaps, max(heights) + label
    above = top + (height - top) // 2
    if figure.overview is not None and look.detail == NUMBERS:
        width += _NAVIGATOR[0]
        height = max(height, _overview_height(figure) + _NAVIGATOR[1])
    caption = 9.1 * len(figure.name) + 8
    if look.detail.has_labels:
        caption += sum(lettering.width(words, 12.5) + 9 for words in _facts(figure, lang))
    if look.detail == NUMBERS:
        caption += 110 * len(_sliced(figure)) + 100 * any(look.folds)
    return Extent(max(width, round(caption)), _CAPTION + above, height - above)


def marks(figure: Figure, lang: Language, look: Look, lit: Lit) -> dict[str, Markup]:
    """The frames on each of a figure's pictures, by the id of their slot."""
    found = {}
    if figure.overview is not None:
        frames = [_pooled_frame(figure, each, kind) for kind in lit for each in lit[kind]]
        found[f"overview-marks-{figure.grid.step}"] = join(frames)
    for grid, _, id_ in () if _is_pooled(figure, look) else subfigures(figure, lang, look):
        if id_:
            found[id_] = join(
                [heatmap.outlines(grid, lit[kind], kind, look) for kind in lit],
                _column_name(grid, lit.get("input", ()), look) if look.detail == TILES else None,
            )
    return found


def _pooled_frame(figure: Figure, region: Region, kind: str) -> Markup | None:
    grid, (rows, columns) = figure.grid, figure.shape
    if not heatmap.is_on(grid, region):
        return None
    (top, left), (bottom, right) = (0, 0, *region.start)[-2:], (1, 1, *region.stop)[-2:]
    shares = left / columns, top / rows, (right - left) / columns, (bottom - top) / rows
    x, y, width, height = (f"{max(share, 1e-3):.2%}" for share in shares)
    return tag("rect", class_=kind, x=x, y=y, width=width, height=height)


def _column_name(grid: Grid, inputs: Sequence[Region], look: Look) -> Markup | None:
    """Tiles have no headings, so the one column in use is named."""
    boxes = [found for region in inputs if (found := heatmap.box(grid, region))]
    if len(boxes) != 1 or boxes[0].columns != 1:
        return None
    at, across = boxes[0].left, look.tracks(grid)[1]
    text = f"{grid.window.left + at} {grid.column_labels[at]}".strip()
    half = min(lettering.width(text, 11), across.length) / 2
    x = min(max(across.middle(at), half), across.length - half)
    return lettering.fitted(text, 11, across.length, x=round(x), y=-5)


def html(
    figure: Figure,
    lang: Language,
    hidden: Sequence[Cell],
    look: Look = PLAIN,
    lit: Lit | None = None,
    is_unfolded: bool = False,
) -> Markup:
    """`is_unfolded`: it has zeros that the reader has opened."""
    width, above, _ = box(figure, lang, look)
    plate = _plate(figure, lang, hidden, look, marks(figure, lang, look, lit) if lit else {})
    return join(
        tag("span", class_="strut", style=f"height:{above}px"),  # its foot is the baseline
        tag("div", _caption(figure, lang, look, is_unfolded), plate, style=f"width:{width}px"),
    )


def _plate(
    figure: Figure, lang: Language, hidden: Sequence[Cell], look: Look, frames: Mapping[str, Markup]
) -> Markup:
    step, navigator = figure.grid.step, None
    if figure.overview is not None:
        image, note = overview_image(figure, figure.overview, lang, hidden)
        id_ = f"overview-marks-{step}"
        overview = join(image, tag("svg", frames.get(id_), id=id_, class_="marks"))
        if _is_pooled(figure, look):
            style = "width:{}px;height:{}px".format(*_pooled_size(figure, look))
            link = {"data_action": "open", "data_link_step": step}
            button = tag("button", overview, class_="overview", style=style, **link)
            return tag("div", button, class_="plate")
        navigator = _navigator(figure, overview, note, lang)
    pictures = []
    for grid, label, slot in subfigures(figure, lang, look):
        overlay = tag("g", frames.get(slot), id=slot, class_="marks") if slot else None
        name = figure.name if slot else None
        picture = heatmap.svg(
            grid, lang, action=None, hidden=hidden, name=name, overlay=overlay, look=look
        )
        pictures.append(tag("div", tag("p", label, class_="panel"), picture) if label else picture)
    if len(pictures) > 1 and _is_stacked(figure, lang, look):
        pictures = [tag("div", pictures, class_="stacked")]
    return tag("div", navigator, pictures, class_="plate large" if navigator else "plate")


def meaning(step: str, lang: Language) -> str | None:
    """A few words on what a step of the shipped code holds."""
    return catalogue(lang).get(f"step.{local(step)}")


def _facts(figure: Figure, lang: Language) -> list[str]:
    grid, is_one = figure.grid, figure.unit and not figure.every_head
    return [
        *([say(lang, f"page.{figure.unit}_number", number=grid.lead[0])] if is_one else []),
        *([say(lang, "page.weights")] if figure.is_weight else []),
        " × ".join(str(axis.size) for axis in grid.axes[-2:]),
    ]


def _sliced(figure: Figure) -> range:
    """The leading axes that a selector of the page does not choose."""
    return range(bool(figure.unit), len(figure.grid.lead))


def _caption(figure: Figure, lang: Language, look: Look, is_unfolded: bool) -> Markup:
    grid, name = figure.grid, tag("b", figure.name)
    if not look.detail.has_labels:
        return tag("figcaption", name)
    facts = [tag("span", words, class_="muted") for words in _facts(figure, lang)]
    if look.detail != NUMBERS:
        return tag("figcaption", name, facts)
    about = None if figure.is_edited else meaning(grid.step, lang)
    choices = [
        tag(
            "label",
            f"{grid.axes[at].letter} = ",
            tag(
                "input",
                id=f"slice-{at}-{grid.step}",
                type="number",
                min=0,
                max=grid.axes[at].size - 1,
                value=grid.lead[at],
                data_action="slice",
                data_link_step=grid.step,
                data_axis=at,
            ),
        )
        for at in _sliced(figure)
    ]
    words = say(lang, "page.zeros.fold" if is_unfolded else "page.zeros.show")
    zeros = tag(
        "button",
        words,
        id=f"zeros-{grid.step}",
        class_="link",
        aria_label=f"{figure.name}: {words}",
        aria_expanded=is_unfolded,
        data_action="zeros",
        data_link_step=grid.step,
    )
    return tag(
        "figcaption",
        name,
        choices,
        facts,
        tag("span", about, class_="meaning") if about else None,
        zeros if is_unfolded or any(look.folds) else None,
    )


def overview_image(
    figure: Figure, values: np.ndarray, lang: Language, hidden: Sequence[Cell]
) -> tuple[Markup, str]:
    """Shares of a long row are all faint, so they are darkened, with a note that says how far."""
    grid, scale, note = figure.grid, figure.grid.scale, ""
    values = heatmap.concealed(values, figure.shape, grid.step, grid.lead, hidden)
    if scale.kind == "share" and 0 < values.max() <= 0.95:
        largest = math.ceil(values.max() * 20) / 20
        scale, note = Scale("share", largest), say(lang, "page.darkest", value=f"{largest:g}")
    return heatmap.thumbnail(values, scale, say(lang, "page.overview", name=figure.name)), note


def _overview_height(figure: Figure) -> int:
    return min(12 + 12 * figure.shape[0], 120)


def _navigator(figure: Figure, image: Markup, note: str, lang: Language) -> Markup:
    grid, window, (rows, columns) = figure.grid, figure.grid.window, figure.shape
    porthole = (
        f"top:{window.top / rows:.2%};left:{window.left / columns:.2%};"
        f"height:{window.rows / rows:.2%};width:{window.columns / columns:.2%}"
    )
    shown = [
        f"{say(lang, key)} {first}–{first + count - 1}"
        for key, first, count, size in (
            ("page.rows", window.top, window.rows, rows),
            ("page.columns", window.left, window.columns, columns),
        )
        if count < size
    ]
    frame = tag("span", class_="porthole", style=porthole)
    overview_box = tag("div", image, frame, class_="overview", data_overview=grid.step)
    search = tag(
        "input",
        id=f"search-{grid.step}",
        name="query",
        type="search",
        autocomplete="off",
        placeholder=say(lang, "page.search"),
        aria_label=f"{figure.name}: {say(lang, 'page.search')}",
        data_keep=True,
    )
    return tag(
        "div",
        tag("div", overview_box, style=f"height:{_overview_height(figure)}px"),
        tag("p", ", ".join(shown), tag("br") if note else None, note, class_="muted"),
        tag("form", search, data_action="search", data_link_step=grid.step),
        class_="navigator",
    )

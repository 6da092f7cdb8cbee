"""Draws attention weights as lines from query tokens to key tokens."""

import math
from collections.abc import Sequence

from anatomy.core.catalogue import Language, say
from anatomy.core.glossary import glossed
from anatomy.core.types import Cell, Grid, Index
from anatomy.render import heatmap, lettering
from anatomy.render.markup import Markup, tag

MOST_WORDS = 24  # on a side
_WIDTH = 320
_RUN = 64  # the height of the lines
_LEVEL = 24  # the height of a row of level words
_SLANT, _LONGEST = 55, 54  # of words that are crowded: their angle, and the room for each
_NOTE = 13  # the height that a second line adds to level words
_FAINT = 0.02


def lines(grid: Grid, lang: Language, selected: Cell | None, hidden: Sequence[Cell]) -> Markup:
    """A line's width is its weight. The selected word's lines stand out."""
    rows, columns = grid.values.shape
    unknown = heatmap.places(grid, hidden)
    asking = {row for row, _ in heatmap.places(grid, [selected] if selected else [])}
    keys = grid.column_labels
    if not _is_crowded(keys):
        keys = tuple(glossed(label, lang) for label in keys)
    top, bottom = _height(grid.row_labels), _height(keys)
    lean = max(_lean(grid.row_labels), _lean(keys))
    is_crowded = _is_crowded(grid.row_labels) or _is_crowded(keys)
    paths = []
    for row, weights in enumerate(grid.values.tolist()):
        for column, weight in enumerate(weights):
            # A hidden cell's neighbours would give it away, so its whole row goes undrawn.
            if weight >= _FAINT and not any(row == each for each, _ in unknown):
                ends = _centre(row, rows), _centre(column, columns), top
                is_other = bool(asking) and row not in asking
                paths.append(_line(grid.step, grid.index(row, column), *ends, weight, is_other))
    return tag(
        "svg",
        paths,
        _words(grid.row_labels, top - 7, -1, asking),
        _words(keys, top + _RUN + 7, 1, set()),
        class_="attention-lines" + " crowded" * is_crowded,
        viewBox=f"{-lean} 0 {_WIDTH + 2 * lean} {top + _RUN + bottom}",
        font_family=lettering.FONT,
        text_anchor="middle",
        role="img",
        aria_label=say(lang, "page.attention.lines"),
    )


def _line(
    step: str, index: Index, start: int, stop: int, top: int, weight: float, is_other: bool
) -> Markup:
    middle = top + _RUN // 2
    return tag(
        "path",
        d=f"M{start} {top}C{start} {middle} {stop} {middle} {stop} {top + _RUN}",
        stroke_width=f"{0.4 + 6 * min(weight, 1):.1f}",
        stroke_opacity=f"{0.15 + 0.8 * min(weight, 1):.2f}",
        class_="other" if is_other else None,
        **heatmap.link(Cell(step, index), "derive"),
    )


def _centre(place: int, count: int) -> int:
    return round((place + 0.5) * _WIDTH / count)


def _parts(label: str) -> tuple[str, str]:
    """A word, and what is said of it: `猫` and `cat`, or `I` and `→ read`."""
    word, _, note = label.strip().partition(" ")
    return word, note


def _has_notes(labels: Sequence[str]) -> bool:
    return any(note for _, note in map(_parts, labels))


def _height(labels: Sequence[str]) -> int:
    if _is_crowded(labels):
        return round(_length(labels) * math.sin(math.radians(_SLANT))) + 14
    return _LEVEL + _NOTE * _has_notes(labels)


def _lean(labels: Sequence[str]) -> int:
    """How far slanted words can reach past either end of their row."""
    reach = round(_length(labels) * math.cos(math.radians(_SLANT))) + 8
    return max(reach - _centre(0, len(labels)), 0) if _is_crowded(labels) else 0


def _length(labels: Sequence[str]) -> float:
    return min(max(lettering.width(label or "00", 12) for label in labels), _LONGEST)


def _is_crowded(labels: Sequence[str], size: int = 12) -> bool:
    """Whether the words would have to be squeezed to stand side by side."""
    widest = max(lettering.width(word or "00", size) for word, _ in map(_parts, labels))
    return widest > _WIDTH / len(labels)


def _words(labels: Sequence[str], y: int, away: int, strong: set[int]) -> list[Markup]:
    """`away` is 1 for words under the lines, and -1 for words above them."""
    is_crowded, words = _is_crowded(labels), []
    for at, label in enumerate(labels):
        x, text, weight = _centre(at, len(labels)), label or str(at), 700 if at in strong else None
        if is_crowded:
            place = {
                "transform": f"translate({x + 3} {y + 3}) rotate({-_SLANT})",
                "text_anchor": "end" if away > 0 else "start",
            }
            words.append(lettering.fitted(text, 12, _LONGEST, font_weight=weight, **place))
        else:
            room, (word, note) = _WIDTH / len(labels) - 2, _parts(text)
            baseline = y + 11 if away > 0 else y - _NOTE * _has_notes(labels)
            size = 12 if _is_crowded(labels, 15) else 14
            words.append(lettering.fitted(word, size, room, x=x, y=baseline, font_weight=weight))
            if note:
                words.append(lettering.fitted(note, 11, room, x=x, y=baseline + _NOTE))
    return words

"""How a heatmap is drawn: the size of its cells, and the runs of zeros that are folded away."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from anatomy.core.types import Grid, Window

_SHORTEST_FOLD = 3


class Detail(NamedTuple):
    width: int  # of a cell
    height: int
    fold_width: int
    fold_height: int
    has_labels: bool = True


NUMBERS = Detail(50, 24, 38, 18)
TILES = Detail(13, 13, 13, 13)
DETAILS = (Detail(5, 5, 5, 5, False), Detail(8, 8, 8, 8, False), TILES, NUMBERS)  # smallest first


class Folds(NamedTuple):
    rows: tuple[range, ...] = ()
    columns: tuple[range, ...] = ()


class Track(NamedTuple):
    """Where the places of one axis are drawn. All those of a fold share its room."""

    starts: tuple[int, ...]
    stops: tuple[int, ...]
    shown: tuple[int, ...]
    folds: tuple[range, ...]

    @property
    def length(self) -> int:
        return self.stops[-1]

    def middle(self, place: int) -> int:
        return (self.starts[place] + self.stops[place]) // 2


class Look(NamedTuple):
    detail: Detail = NUMBERS
    folds: Folds = Folds()

    def tracks(self, grid: Grid) -> tuple[Track, Track]:
        """Where the rows are drawn, and where the columns are."""
        (rows, columns), detail = grid.values.shape, self.detail
        return (
            _track(rows, self.folds.rows, detail.height, detail.fold_height),
            _track(columns, self.folds.columns, detail.width, detail.fold_width),
        )


PLAIN = Look()


@lru_cache(maxsize=256)
def _track(count: int, folds: tuple[range, ...], cell: int, fold: int) -> Track:
    folded = {place: run for run in folds for place in run}
    starts, stops, edge = [], [], 0
    for place in range(count):
        run = folded.get(place)
        starts.append(edge)
        stops.append(edge + (fold if run else cell))
        if not run or place == run[-1]:
            edge = stops[-1]
    shown = tuple(place for place in range(count) if place not in folded)
    return Track(tuple(starts), tuple(stops), shown, folds)


def zeros(grids: Sequence[Grid], kept: Iterable[Window]) -> Folds:
    """The runs of rows and columns that are zero in all these grids, and cross nothing `kept`.

    Tokens never fold: that a word gets nothing is worth seeing.
    """
    if any(grid.values.shape != grids[0].values.shape for grid in grids):
        return Folds()
    is_used = np.logical_or.reduce([grid.values != 0 for grid in grids])
    rows, columns = is_used.any(axis=1).tolist(), is_used.any(axis=0).tolist()
    for box in kept:
        rows[box.top : box.top + box.rows] = [True] * box.rows
        columns[box.left : box.left + box.columns] = [True] * box.columns
    kinds = ("", "", *(axis.kind for axis in grids[0].axes))[-2:]
    pairs = zip(kinds, (rows, columns), strict=True)
    return Folds(*(() if kind == "token" else _runs(used) for kind, used in pairs))


def _runs(is_used: list[bool]) -> tuple[range, ...]:
    is_used[0] |= not any(is_used)  # a heatmap keeps one cell, to be clicked or tabbed to
    groups = groupby(range(len(is_used)), is_used.__getitem__)
    runs = (list(places) for used, places in groups if not used)
    return tuple(range(run[0], run[-1] + 1) for run in runs if len(run) >= _SHORTEST_FOLD)

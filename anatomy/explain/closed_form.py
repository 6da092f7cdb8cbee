"""Finds a closed form for a table of indices, such as 8h + c or d // 8, and verifies it.

A form is a function from the expressions of the table's own indices to an expression.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np

from anatomy.explain.expression import (
    Expr,
    Index,
    Number,
    apply,
    both,
    divided,
    either,
    linear,
)

Form = Callable[[Index], Expr]
_Curve = Callable[[Expr], Expr]
_BLOCKS = 64  # the longest period that is searched for


def compact(table: np.ndarray) -> np.ndarray:
    """Cuts each axis that the table does not depend on to length one."""
    table = table[tuple(slice(None if step else 1) for step in table.strides) or ...]
    for axis, size in enumerate(table.shape):
        if size > 1 and (table == (first := table.take([0], axis))).all():
            table = first
    return table


def _others(table: np.ndarray, axis: int) -> tuple[int, ...]:
    return tuple(other for other in range(table.ndim) if other != axis)


def _box(chosen: np.ndarray) -> list[np.ndarray] | None:
    """The places on each axis, if the chosen cells are every combination of them."""
    places = [np.flatnonzero(chosen.any(_others(chosen, axis))) for axis in range(chosen.ndim)]
    return places if chosen[np.ix_(*places)].all() else None


def of_index(table: np.ndarray, chosen: np.ndarray | None = None) -> Form | None:
    """A form that gives the table's entries, at least where `chosen` holds."""
    if chosen is None:
        table = compact(table)
        return _separable(table, list(map(np.arange, table.shape))) or _flattened(table)
    if (places := _box(chosen)) is not None:
        return _separable(table[np.ix_(*places)], places)
    wanted = table[chosen]
    for axis, along in enumerate(np.nonzero(chosen)):
        if (wanted == along).all():
            return lambda index: index[axis]
    return (lambda _: Number(int(wanted[0]))) if (wanted == wanted[0]).all() else None


def _separable(table: np.ndarray, places: list[np.ndarray]) -> Form | None:
    """A sum of one curve for each axis."""
    first = int(table.flat[0])
    curves: dict[int, _Curve] = {}
    total = np.asarray(first)
    for axis in (axis for axis, size in enumerate(table.shape) if size > 1):
        edge = table[tuple(slice(None if axis == k else 1) for k in range(table.ndim))]
        if (curve := _curve(places[axis], edge.ravel())) is None:
            return None
        curves[axis] = curve
        total = total + (edge - first)
    if len(curves) > 1 and not (total == table).all():
        return None
    surplus = (1 - len(curves)) * first  # each curve starts at the first entry
    return lambda index: linear([(1, curve(index[k])) for k, curve in curves.items()], surplus)


def _flattened(table: np.ndarray) -> Form | None:
    """One curve of the cell's place in reading order, as in a reshape that shares no axis."""
    curve = _curve(np.arange(table.size), table.ravel())
    if curve is None:
        return None
    strides = [int(np.prod(table.shape[k + 1 :])) * (n > 1) for k, n in enumerate(table.shape)]
    return lambda index: curve(linear(list(zip(strides, index, strict=True))))


def _curve(xs: np.ndarray, ys: np.ndarray) -> _Curve | None:
    x0, y0 = int(xs[0]), int(ys[0])
    slope = int(ys[1] - y0) // int(xs[1] - x0)
    if (ys == y0 + slope * (xs - x0)).all():
        return lambda x: linear([(slope, x)], y0 - slope * x0)
    period = int(ys.max()) + 1
    if ((xs - x0 + y0) % period == ys).all():  # a roll
        shift = min(y0 - x0, y0 - x0 - period, key=abs)
        return lambda x: divided(linear([(1, x)], shift), period)[1]
    first_change = int(xs[(np.diff(ys) != ys[1] - y0).argmax() + 1])
    for block in dict.fromkeys([first_change, *range(2, min(_BLOCKS, int(xs[-1])) + 1)]):
        if block > 1 and (curve := _in_blocks(xs, ys, block)):
            return curve
    return None


def _in_blocks(xs: np.ndarray, ys: np.ndarray, block: int) -> _Curve | None:
    """a (x // block) + b (x % block) + c."""
    outer, inner = np.divmod(xs, block)
    within = np.diff(outer) == 0
    k = within.argmax()
    b = int(ys[k + 1] - ys[k]) // int(inner[k + 1] - inner[k]) if within[k] else 0
    rest = ys - b * inner
    a = int(rest[-1] - rest[0]) // max(1, int(outer[-1] - outer[0]))
    c = int(rest[0] - a * outer[0])
    if not (rest == a * outer + c).all():
        return None
    return lambda x: linear(list(zip((a, b), divided(x, block), strict=True)), c)


def of_condition(chosen: np.ndarray) -> Form | None:
    """A form that holds exactly where `chosen` does: a box, a band, or one side of a diagonal."""
    chosen = compact(chosen)
    axes = [axis for axis, size in enumerate(chosen.shape) if size > 1]
    if (places := _box(chosen)) is None:
        return _diagonal(chosen.squeeze(), *axes) if len(axes) == 2 else None
    tests = {axis: _membership(places[axis], chosen.shape[axis]) for axis in axes}
    found = {axis: test for axis, test in tests.items() if test}
    if len(found) < len(tests):
        return None
    return lambda index: reduce(both, (test(index[axis]) for axis, test in found.items()))


def _membership(places: np.ndarray, size: int) -> _Curve | None:
    first, last = int(places[0]), int(places[-1])
    if first == last:
        return lambda x: apply("equal", x, first)
    gap = int(places[1]) - first
    if gap > 1 and np.array_equal(places, np.arange(first % gap, size, gap)):
        return lambda x: apply("equal", divided(x, gap)[1], first)
    if len(places) == last - first + 1:
        ends = [("greater_equal", first)] * (first > 0) + [("less", last + 1)] * (last < size - 1)
        return lambda x: reduce(both, (apply(op, x, end) for op, end in ends))
    if len(places) == size - 1:
        missing = int(np.diff(places).argmax()) + 1
        return lambda x: apply("not_equal", x, missing)
    if len(places) <= 3:
        return lambda x: reduce(either, (apply("equal", x, int(place)) for place in places))
    return None


def _diagonal(chosen: np.ndarray, row: int, column: int) -> Form | None:
    offset = np.arange(chosen.shape[1]) - np.arange(chosen.shape[0])[:, None]
    inside, outside = offset[chosen], offset[~chosen]
    edges = {
        "less_equal": inside.max(), "greater": outside.max(),
        "equal": inside[0], "not_equal": outside[0],
    }  # fmt: skip
    for op, edge in edges.items():
        if (getattr(np, op)(offset, edge) == chosen).all():
            return lambda at: apply(op, at[column], linear([(1, at[row])], int(edge)))
    ends = {"greater_equal": int(inside.min()), "less_equal": int(inside.max())}
    if ((outside < inside.min()) | (outside > inside.max())).all():
        return lambda at: both(
            *(apply(op, at[column], linear([(1, at[row])], end)) for op, end in ends.items())
        )
    return None

"""numpy functions that are explained by spelling them out in simpler ones.

The value is always numpy's own; the spelling only supplies the formula.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from anatomy.trace.graph import Node
from anatomy.trace.rules import elementwise, ndim, rule
from anatomy.trace.values import RULES, NoRule, call, node_of, record, unwrap, wrap

Spelling = Callable[..., Any]


def _spells(*functions: object, label: str = "") -> Callable[[Spelling], Spelling]:
    def register(spelling: Spelling) -> Spelling:
        def meaning(result: Any, *args: Any, **kwargs: Any) -> Node:
            spelled = spelling(result, *args, **kwargs)
            if np.shape(unwrap(spelled)) != np.shape(result):
                raise NoRule
            return record("helper", label, result, node_of(spelled))

        RULES.update(dict.fromkeys(functions, meaning))
        return spelling

    return register


def _traced(value: Any) -> Any:
    node = node_of(value)
    return wrap(node, np.asarray(node.value))


@_spells(np.var)
def _var(_: Any, a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    a = _traced(a)
    mean = a.mean(axis, keepdims=True)
    mean.node = record("local", "mean", mean.raw, mean.node)
    total = ((a - mean) ** 2).sum(axis, keepdims=keepdims)
    return total / (a.size // total.size - ddof)


@_spells(np.std)
def _std(result: Any, *args: Any, **kwargs: Any) -> Any:
    return call(np.sqrt, _var(result, *args, **kwargs))


@_spells(np.linalg.norm, label="norm")
def _norm(_: Any, x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = _traced(x)
    of_vectors = ndim(x) == 1 or isinstance(axis, int)
    if x.dtype.kind != "c" and (ord in (None, "fro") or (ord == 2 and of_vectors)):
        return call(np.sqrt, (x**2).sum(axis, keepdims=keepdims))
    if ord == 1 and of_vectors:
        return abs(x).sum(axis, keepdims=keepdims)
    raise NoRule


@_spells(np.clip)
def _clip(_: Any, a: Any, a_min: Any = None, a_max: Any = None, **named: Any) -> Any:
    low, high = named.get("min", a_min), named.get("max", a_max)
    a = a if low is None else call(np.maximum, a, low)
    return a if high is None else call(np.minimum, a, high)


@_spells(np.outer)
def _outer(_: Any, a: Any, b: Any) -> Any:
    return _traced(a).ravel()[:, None] * _traced(b).ravel()


@rule((np.ufunc, "outer"))
def _ufunc_outer(ufunc: Any, result: Any, a: Any, b: Any) -> Node:
    return elementwise(ufunc.__name__, result, _traced(a)[(..., *[None] * ndim(b))], b)


def _diagonals(result: Any, k: int) -> tuple[Any, Any]:
    rows, columns = (call(np.arange, size) for size in result.shape)
    return (rows + k if k else rows)[:, None], columns


@_spells(np.eye, np.identity)
def _eye(result: Any, N: int, M: Any = None, k: int = 0, dtype: Any = None) -> Any:
    rows, columns = _diagonals(result, k)
    return columns == rows


@_spells(np.tri)
def _tri(result: Any, N: int, M: Any = None, k: int = 0, dtype: Any = None) -> Any:
    rows, columns = _diagonals(result, k)
    return columns <= rows


@_spells(np.linspace)
def _linspace(result: Any, start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Any:
    width = call(np.subtract, stop, start) if unwrap(start) else stop
    steps = call(np.arange, num) * width / max(len(result) - endpoint, 1)
    return start + steps if unwrap(start) else steps


@_spells(np.diff)
def _diff(_: Any, a: Any, *, axis: int = -1) -> Any:
    before = (slice(None),) * (axis % ndim(a))
    return _traced(a)[(*before, slice(1, None))] - _traced(a)[(*before, slice(-1))]


@_spells(np.take)
def _take(_: Any, a: Any, indices: Any, axis: int | None = None) -> Any:
    if axis is None:
        return _traced(a).ravel()[indices]
    return _traced(a)[(*[slice(None)] * (axis % ndim(a)), indices)]


@_spells(np.take_along_axis)
def _take_along_axis(result: Any, arr: Any, indices: Any, axis: int = -1) -> Any:
    key = [
        call(np.arange, size)[(..., *[None] * (result.ndim - 1 - number))]
        for number, size in enumerate(np.shape(unwrap(arr)))
    ]
    key[axis] = indices
    return _traced(arr)[tuple(key)]


@_spells(np.meshgrid)
def _meshgrid(result: Any, *lines: Any, piece: int, indexing: str = "xy") -> Any:
    axis = 1 - piece if indexing == "xy" and piece < 2 <= len(lines) else piece
    line = _traced(lines[piece])[(..., *[None] * (result.ndim - 1 - axis))]
    return call(np.broadcast_to, line, result.shape)


@_spells(np.indices)
def _indices(result: Any, dimensions: Any, dtype: Any = None) -> Any:
    lines = [call(np.arange, size) for size in dimensions]
    return call(np.stack, call(np.meshgrid, *lines, indexing="ij"))

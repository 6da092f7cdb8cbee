"""What numpy's arithmetic means, in the few kinds of node that formulas are built from."""

import math
from collections import Counter
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from anatomy.trace.nodes import Chosen, Contraction, Elementwise, Node, Range, Reduction, Scan
from anatomy.trace.values import NoRule, call, node_of, record, unwrap

_ON_BOOLEANS = {
    "add": "logical_or", "multiply": "logical_and", "bitwise_and": "logical_and",
    "bitwise_or": "logical_or", "bitwise_xor": "logical_xor", "invert": "logical_not",
}  # fmt: skip
_KEPT_CELLS = 2**14  # a larger elementwise result is computed again if a board needs it
_MAX_COST = 15  # unless that takes this many operations


def ndim(value: Any) -> int:
    raw = unwrap(value)
    return int(raw.ndim if hasattr(raw, "ndim") else np.ndim(raw))


def elementwise(name: str, result: Any, *args: Any) -> Node:
    if getattr(result, "dtype", None) == np.bool_:
        name = _ON_BOOLEANS.get(name, name)
    return record(Elementwise, name, result, *map(node_of, args))


def arithmetic(name: str, result: Any, *args: Any) -> Node:
    node = elementwise(name, result, *args)
    if math.prod(node.shape) > _KEPT_CELLS and sum(map(_cost, node.args)) < _MAX_COST:
        node.held = None
    return node


def _cost(node: Node) -> int:
    """How many operations it takes to get a node's value."""
    if node.held is not None:
        return 0
    return isinstance(node, Elementwise) + sum(map(_cost, node.args))


def ufunc(result: Any, function: np.ufunc, *args: Any, dtype: Any = None) -> Node:
    if function.signature:
        raise NoRule
    if dtype or not hasattr(np, function.__name__):  # its name alone does not give its value
        return elementwise(function.__name__, result, *args)
    return arithmetic(function.__name__, result, *args)


def where(result: Any, condition: Any, *sides: Any, piece: int = 0) -> Node:
    if not sides:
        return nonzero(result, condition, piece)
    return elementwise("where", result, condition, *sides)


def nonzero(result: Any, a: Any, piece: int) -> Node:
    return record(Chosen, "", result, node_of(a), axis=piece)


def flatnonzero(result: Any, a: Any) -> Node:
    if ndim(a) == 0:
        raise NoRule
    return nonzero(result, a if ndim(a) == 1 else call(np.ravel, a), 0)


def rounded(result: Any, a: Any, decimals: int = 0) -> Node:
    return elementwise("round", result, a, decimals)


def cast(result: Any, x: Any, dtype: Any = None, copy: Any = True) -> Node:
    before, after = np.asarray(unwrap(x)).dtype, np.asarray(result).dtype
    if after.kind == "b" != before.kind:
        return elementwise("not_equal", result, x, 0)
    if after.kind in "iu" and before.kind == "f":
        return elementwise("trunc", result, x)
    return elementwise("float16" if after == np.float16 != before else "positive", result, x)


def axes_of(a: Any, axis: Any) -> tuple[int, ...]:
    axes = range(ndim(a)) if axis is None else normalize_axis_tuple(unwrap(axis), ndim(a))
    return tuple(sorted(axes))


def reduction(
    name: str, result: Any, a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False
) -> Node:
    return record(Reduction, name, result, node_of(a), axes=axes_of(a, axis))


def scan(name: str, result: Any, a: Any, axis: Any = -1, kind: Any = None, **_: Any) -> Node:
    if axis is None or ndim(a) != result.ndim:
        a, axis = call(np.ravel, a), 0
    return record(Scan, name, result, node_of(a), axis=normalize_axis_index(axis, ndim(a)))


def _contract(result: Any, operands: Any, labels: Any, kept: Any) -> Node:
    numbers: dict[object, int] = {}
    *own, left = (
        tuple(numbers.setdefault(label, len(numbers)) for label in term) for term in (*labels, kept)
    )
    return record(Contraction, "", result, *map(node_of, operands), labels=tuple(own), kept=left)


def matmul(result: Any, a: Any, b: Any) -> Node:
    left, right = ndim(a), ndim(b)
    rows, columns = ["row"] * (left > 1), ["column"] * (right > 1)
    labels = [*range(2 - left, 0), *rows, "sum"], [*range(2 - right, 0), "sum", *columns]
    return _contract(result, (a, b), labels, [*range(2 - max(left, right), 0), *rows, *columns])


def tensordot(result: Any, a: Any, b: Any, axes: Any = 2) -> Node:
    left, right = list(range(ndim(a))), list(range(-ndim(b), 0))
    mine, theirs = (range(-axes, 0), range(axes)) if isinstance(axes, int) else unwrap(axes)
    for one, other in zip(np.atleast_1d(mine), np.atleast_1d(theirs), strict=True):
        right[other] = left[one]
    kept = [label for label in left + right if (label in left) != (label in right)]
    return _contract(result, (a, b), (left, right), kept)


def dot(result: Any, a: Any, b: Any) -> Node:
    return tensordot(result, a, b, (-1, -min(2, ndim(b))) if ndim(a) and ndim(b) else 0)


def inner(result: Any, a: Any, b: Any) -> Node:
    return tensordot(result, a, b, (-1, -1) if ndim(a) and ndim(b) else 0)


def einsum(result: Any, subscripts: Any, *operands: Any, optimize: Any = False) -> Node:
    if not isinstance(subscripts, str):
        raise NoRule

    def spell(term: str, rank: int) -> list[Any]:
        before, _, after = term.partition("...")
        return [*before, *range(len(before) + len(after) - rank, 0), *after]

    terms, arrow, output = subscripts.replace(" ", "").partition("->")
    if not arrow:
        once = (letter for letter, n in Counter(terms).items() if n == 1 and letter.isalpha())
        output = "..." + "".join(sorted(once))
    labels = [spell(term, ndim(x)) for term, x in zip(terms.split(","), operands, strict=True)]
    return _contract(result, operands, labels, spell(output, np.ndim(result)))


def arange(result: Any, *bounds: Any, step: Any = 1, dtype: Any = None) -> Node:
    start = bounds[0] if len(bounds) > 1 else 0
    step = bounds[2] if bounds[2:] else step
    return record(Range, "", result, start=unwrap(start), step=unwrap(step))


def filled(value: Any, result: Any, *_: Any, **__: Any) -> Node:
    return elementwise("positive", result, value)


def full(result: Any, shape: Any, fill_value: Any, dtype: Any = None) -> Node:
    return cast(result, fill_value)

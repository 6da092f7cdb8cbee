"""Gives each kind of node its form under a batch axis."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from anatomy.trace.graph import NoReplay, behind
from anatomy.trace.nodes import (
    Alias,
    Contraction,
    Elementwise,
    Lookup,
    Move,
    Node,
    Reduction,
    Scan,
)
from anatomy.training.replay.operations import INDEX, Labelled, Operations
from anatomy.training.replay.views import ArrayView

_FOLDS = {
    "sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum,
    "any": np.logical_or, "all": np.logical_and,
}  # fmt: skip
_ROOTS = {0.5: np.sqrt, -1: np.reciprocal}
_NEUTRAL = {"multiply": 1, "divide": 1, "add": 0, "subtract": 0, "power": 1}


class Lowering:
    """`leaves` are the nodes whose values change. What depends on none of them is a constant."""

    def __init__(
        self, ops: Operations, leaves: Mapping[Node, ArrayView], roots: Iterable[Node]
    ) -> None:
        self.ops, self._views = ops, dict(leaves)
        for node in behind(*roots):
            if isinstance(node, Move) and any(key in self._views for key in node.keys):
                raise NoReplay(node.line)
            if any(arg in self._views for arg in node.args):
                self._views[node] = self._lowered(node).broadcast((ops.batch, *node.shape))

    def value(self, node: Node) -> ArrayView:
        return self._views.get(node) or self.ops.constant(node.value)

    def total(self, node: Node) -> ArrayView:
        """The sum over the batch. It is taken early, where a node sums anyway."""
        ops = self.ops
        if node in self._views:
            match node:
                case Alias(args=[arg]):
                    return self.total(arg)
                case Elementwise(name="add") if all(x.shape == node.shape for x in node.args):
                    return ops.each(np.add, *map(self.total, node.args), dtype=ops.real)
                case Move() if not isinstance(node, Lookup):
                    return ops.moved(list(map(self.total, node.args)), node.replay, ops.real)
                case Contraction() | Reduction(name="sum" | "mean"):
                    return self._sum(node, total=True)
        axes = range(len(node.shape))
        return ops.contract([(self.value(node), axes)], axes, dict(enumerate(node.shape)), True)

    def _lowered(self, node: Node) -> ArrayView:
        ops, dtype = self.ops, self.ops.dtype(node.dtype)
        args = list(map(self.value, node.args))
        if not all(math.prod(each.shape) for each in (node, *node.args)):
            raise NoReplay(node.line)
        match node:
            case Alias():
                return args[0]
            case Elementwise():
                return self._elementwise(node, args, dtype)
            case Contraction() | Reduction(name="sum" | "mean") if dtype.kind != "c":
                return ops.cast(self._sum(node, total=False), dtype)
            case Reduction(axes=axes) if node.name in _FOLDS:
                folded = ops.fold(_FOLDS[node.name], args[0], [k + 1 for k in axes], dtype)
                return _in_shape_of(folded, node)
            case Reduction(name="argmax" | "argmin", axes=[axis]):
                shape = (ops.batch, *np.delete(node.args[0].shape, axis).tolist())
                found = ops.along(_along(node.name), args[0], axis + 1, shape, dtype)
                return _in_shape_of(found, node)
            case Scan(axis=axis):
                return ops.along(_along(node.name), args[0], axis + 1, args[0].shape, dtype)
            case Lookup() if any(index in self._views for index in node.args[1:]):
                return ops.looked_up(args[0], self._addresses(node, args))
            case Move():
                return ops.moved(args[: len(node.moved)], node.replay, dtype)
            case Reduction() | Contraction():
                return ops.text_by_text(node.compute, args, node.shape, dtype)
        raise NoReplay(node.line)  # a black box, or as many cells as a mask happens to choose

    def _elementwise(self, node: Elementwise, args: list[ArrayView], dtype: np.dtype) -> ArrayView:
        ops, function = self.ops, node.function
        if node.name == "positive":
            return ops.cast(args[0], dtype)
        if not isinstance(function, np.ufunc):
            return ops.each(_writing(function), *args, dtype=dtype)
        if dtype == ops.real and all(arg.buffer.dtype.kind != "c" for arg in args):
            args = [ops.cast(arg, dtype) for arg in args]
            if node.name == "multiply" and args[0].number is not None:
                args.reverse()
            last = args[-1].number
            if node.name in _NEUTRAL and last == _NEUTRAL[node.name]:
                return args[0]
            if node.name == "power" and last is not None:
                return self._power(args[0], last)
        return ops.each(function, *args, dtype=dtype)

    def _power(self, base: ArrayView, exponent: float) -> ArrayView:
        """`np.power` is many times slower than the products and roots that it often stands for."""
        each = partial(self.ops.each, dtype=self.ops.real)
        if exponent in _ROOTS:
            return each(_ROOTS[exponent], base)
        if exponent in (-0.5, -1.5, -2):
            return each(np.reciprocal, self._power(base, -exponent))
        if exponent in (1.5, 2, 3, 4):
            return each(np.multiply, base, self._power(base, exponent - 1))
        return base if exponent == 1 else each(np.power, base, self.ops.constant(exponent))

    def _sum(self, node: Contraction | Reduction, total: bool) -> ArrayView:
        if isinstance(node, Contraction):
            factors: list[Labelled] = list(
                zip(map(self.value, node.args), node.labels, strict=True)
            )
            return self.ops.contract(factors, node.kept, node.sizes, total)
        shape = node.args[0].shape
        rank = len(shape)
        factors = [(view, range(rank + 1 - len(view.shape), rank)) for view in self._factors(node)]
        kept = [axis for axis in range(rank) if axis not in node.axes]
        summed = self.ops.contract(factors, kept, dict(enumerate(shape)), total)
        count = math.prod(shape[axis] for axis in node.axes) if node.name == "mean" else 1
        return _in_shape_of(self.ops.scaled(summed, 1 / count), node)

    def _factors(self, summed: Node) -> list[ArrayView]:
        """A sum of products is one call, which never stores the products."""
        terms = summed.args[0]
        while isinstance(terms, Alias) and terms.args:
            terms = terms.args[0]
        match terms:
            case Elementwise(name="multiply", args=[a, b]) if terms.dtype.kind == "f":
                return [self.value(a), self.value(b)]
            case Elementwise(name="power", args=[a, b]) if self.value(b).number == 2:
                return [self.value(a)] * 2
        return [self.value(terms)]

    def _addresses(self, node: Lookup, args: list[ArrayView]) -> ArrayView:
        """Where each cell lies: the recorded text's addresses, with each text's own indices."""
        source, each = args[0], partial(self.ops.each, dtype=INDEX)
        after = len(node.shape) - node.span.stop
        fixed = np.asarray(node.replay(source.addresses()))
        terms = []
        for axis, index, view in zip(node.picks, node.args[1:], args[1:], strict=True):
            size, stride = source.shape[axis + 1], source.strides[axis + 1]
            fixed = fixed - (index.cells % size)[(..., *[None] * after)] * stride
            view = view.on((*view.shape, *[1] * after), (*view.strides, *[0] * after))
            within = each(np.remainder, view, self.ops.constant(size))
            terms.append(each(np.multiply, within, self.ops.constant(stride)))
        addresses = self.ops.constant(fixed)
        for term in terms:
            addresses = each(np.add, term, addresses)
        return addresses


def _in_shape_of(view: ArrayView, node: Node) -> ArrayView:
    """A view in the node's shape, which differs from its own only in axes of length one."""
    strides = (s for size, s in zip(view.shape[1:], view.strides[1:], strict=True) if size > 1)
    behind = [next(strides) if size > 1 else 0 for size in node.shape]
    return view.on((view.shape[0], *node.shape), (view.strides[0], *behind))


@cache
def _writing(function: Callable[..., Any], **options: Any) -> Callable[..., None]:
    """`function` with an `out`, as a tape calls it."""

    def write(*operands: Any, out: np.ndarray) -> None:
        out[...] = function(*operands, **options)

    return write


def _along(name: str) -> Callable[..., None]:
    options = {"kind": "stable"} if name.endswith("sort") else {}
    return _writing(getattr(np, name), **options)

"""Arithmetic, sums and moves on views whose first axis is the batch, written to a tape.

The batch is innermost in memory. So even a sum over a short axis is a few long loops.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from string import ascii_letters
from typing import Any

import numpy as np

from anatomy.numerics.matmul import HAS_BLAS
from anatomy.trace.nodes import Shape
from anatomy.training.replay.tape import Tape
from anatomy.training.replay.views import ArrayView, Buffer, laid_out, loops, shared, strided

Labelled = tuple[ArrayView, Sequence[int]]  # a label for each axis after the batch, as in einsum

INDEX = np.dtype(np.intp)


class Operations:
    def __init__(self, batch: int, real: np.dtype) -> None:
        self.batch, self.real, self.tape = batch, real, Tape()
        self._constants: dict[tuple[object, ...], ArrayView] = {}

    def dtype(self, like: np.dtype) -> np.dtype:
        return {"f": self.real, "i": INDEX, "u": INDEX}.get(like.kind, like)

    def constant(self, value: Any) -> ArrayView:
        array = np.asarray(value)
        array = np.array(array, self.dtype(array.dtype), order="C")
        key = (array.dtype, array.shape, array.tobytes())
        if key not in self._constants:
            self._constants[key] = shared(array, self.batch, is_constant=True)
        return self._constants[key]

    def each(self, function: Callable[..., Any], *args: ArrayView, dtype: np.dtype) -> ArrayView:
        """A function of single cells. It is computed once along an axis where no arg changes."""
        shape = (self.batch, *np.broadcast_shapes(*(arg.shape[1:] for arg in args)))
        views = [arg.broadcast(shape) for arg in args]
        order = _memory_order(views)
        out = laid_out(shape, order, dtype)
        *operands, flat = loops([*views, out], order)
        operands = [view if any(view.strides) else view.axes(()) for view in operands]
        return out._replace(buffer=self.tape.call(function, *operands, out=flat))

    def cast(self, view: ArrayView, dtype: np.dtype) -> ArrayView:
        return view if view.buffer.dtype == dtype else self.each(_copy, view, dtype=dtype)

    def along(
        self, function: Any, view: ArrayView, axis: Any, shape: Shape, dtype: np.dtype
    ) -> ArrayView:
        """`function(view, axis)`, such as a maximum or a sorting."""
        out = laid_out(shape, range(len(shape)), dtype)
        return out._replace(buffer=self.tape.call(function, view, axis, out=out))

    def text_by_text(
        self, function: Callable[..., Any], args: Sequence[ArrayView], shape: Shape, dtype: np.dtype
    ) -> ArrayView:
        """Calls `function` once for each text, for the rare node that has no batched form."""
        out = laid_out((self.batch, *shape), range(len(shape) + 1), dtype)
        return out._replace(buffer=self.tape.call(_text_by_text, function, *args, out=out))

    def fold(
        self, ufunc: np.ufunc, view: ArrayView, axes: Sequence[int], dtype: np.dtype
    ) -> ArrayView:
        """`ufunc.reduce` over axes, which stay with the length 1."""
        shape = tuple(1 if axis in axes else size for axis, size in enumerate(view.shape))
        order = [axis for axis in _memory_order([view]) if axis not in axes]
        out = laid_out(shape, order, dtype)
        terms = view.axes([*axes, *order[::-1]])
        leading, kept = tuple(range(len(axes))), out.axes(order[::-1])
        return out._replace(buffer=self.tape.call(ufunc.reduce, terms, leading, out=kept))

    def contract(
        self,
        factors: Sequence[Labelled],
        kept: Sequence[int],
        sizes: Mapping[int, int],
        total: bool,
    ) -> ArrayView:
        """The sum of products over the labels not `kept`; for a `total`, over the texts too."""
        axes = {label: axis for axis, label in enumerate(sizes, 1)}
        shape = (self.batch, *sizes.values())
        views = [
            _spread(self.cast(x, self.real), [axes[k] for k in own], shape) for x, own in factors
        ]
        staying = [*range(not total), *(axes[label] for label in kept)]
        order = _product_order(views)
        free = [axis for axis in order if axis in staying]
        out = laid_out(shape, free, self.real)
        *operands, flat = loops([*views, out], free + [k for k in order if k not in free])
        out = out._replace(buffer=self._sum_of_products(operands, flat))
        repeats = math.prod(size for k, size in enumerate(shape) if k not in (*staying, *order))
        return self.scaled(out.axes([0, *(axes[label] for label in kept)]), repeats)

    def scaled(self, view: ArrayView, factor: float) -> ArrayView:
        if factor == 1:
            return view
        return self.each(np.multiply, view, self.constant(float(factor)), dtype=self.real)

    def _sum_of_products(self, operands: list[ArrayView], out: ArrayView) -> Buffer:
        if HAS_BLAS and len(operands) <= 2:
            a, b = operands if len(operands) == 2 else (*operands, self._ones(out))
            if matrices := _as_matrices(a, b, out):
                return self.tape.call(np.matmul, *matrices[:2], out=matrices[2])
        used = [[k for k, stride in enumerate(view.strides) if stride] for view in (*operands, out)]
        *terms, result = ("".join(ascii_letters[k] for k in axes) for axes in used)
        *arrays, target = map(ArrayView.axes, (*operands, out), used)
        return self.tape.call(np.einsum, f"{','.join(terms)}->{result}", *arrays, out=target)

    def _ones(self, out: ArrayView) -> ArrayView:
        """Ones along the loops that `out` sums over: BLAS multiplies faster than numpy adds."""
        summed = [axis for axis, stride in enumerate(out.strides) if not stride]
        ones = laid_out(out.shape, summed, self.real)
        return ones._replace(buffer=self.constant(np.ones(ones.buffer.size)).buffer)

    def moved(
        self, sources: Sequence[ArrayView], move: Callable[..., np.ndarray], dtype: np.dtype
    ) -> ArrayView:
        """The cells that `move` takes from the sources, alike for each text. It may add zeros."""
        if len(sources) == 1:
            source = self.cast(sources[0], dtype)
            addresses = np.asarray(move(source.addresses() + 1)) - 1
            if addresses.min() >= 0:
                return strided(source, addresses) or self._rows(source, addresses)
        parts = [self.cast(source, dtype) for source in (self.constant(0), *sources)]
        batch = self.batch if any(part.strides[0] for part in parts) else 1
        sizes = [math.prod(part.shape[1:]) for part in parts]
        starts = np.cumsum([0, *sizes])
        table = laid_out((batch, int(starts[-1])), (0, 1), dtype)
        given = [part.on((batch, *part.shape[1:]), part.strides) for part in parts]
        joined = self.tape.call(_join, *given, out=table)
        places = [
            (start + np.arange(size)).reshape(part.shape[1:], order="F") * batch
            for start, size, part in zip(starts, sizes, parts, strict=False)
        ]
        source = ArrayView(joined, (self.batch,), (int(batch > 1),))
        addresses = np.asarray(move(*places[1:]))
        return strided(source, addresses) or self._rows(source, addresses)

    def _rows(self, source: ArrayView, addresses: np.ndarray) -> ArrayView:
        """Copies the cell at each address, for the whole batch at once."""
        width = self.batch if source.strides[0] else 1
        shape = (self.batch, *addresses.shape)
        out = laid_out(shape, range(width == 1, len(shape)), source.buffer.dtype)
        table = ArrayView(source.buffer, (source.buffer.size // width, width), (width, 1))
        rows = self.constant(addresses.ravel("F") // width)
        rows = rows.axes([1])
        target = out.on((addresses.size, width), (width, 1))
        return out._replace(buffer=self.tape.call(_take, table, rows, out=target))

    def looked_up(self, source: ArrayView, addresses: ArrayView) -> ArrayView:
        """The cell at each address, where each text has addresses of its own."""
        if source.strides[0]:
            texts = self.constant(np.arange(self.batch)).axes([1])
            addresses = self.each(np.add, addresses, texts, dtype=INDEX)
        order = _memory_order([addresses])
        out = laid_out(addresses.shape, order, source.buffer.dtype)
        table = ArrayView(source.buffer, (source.buffer.size,), (1,))
        places, target = loops([addresses, out], order)
        return out._replace(buffer=self.tape.call(_take, table, places, out=target))


def _memory_order(views: Sequence[ArrayView]) -> list[int]:
    """The axes along which any view changes: the batch, then as the largest view has them."""
    largest = max(views, key=lambda view: sum(map(bool, view.strides)))
    changing = [k for k in range(len(largest.shape)) if any(view.strides[k] for view in views)]
    return sorted(changing, key=lambda k: (k > 0, abs(largest.strides[k]) or math.inf))


def _product_order(views: Sequence[ArrayView]) -> list[int]:
    """Rows, then columns, then heads: matrices are then whole, and heads join without a copy."""

    def rank(axis: int) -> tuple[bool, bool, bool, int]:
        owners = [view for view in views if view.strides[axis]]
        of_text = [view for view in owners if view.strides[0]]
        return axis > 0, len(of_text) > 1, not of_text, abs((of_text or owners)[0].strides[axis])

    return sorted(_memory_order(views), key=rank)


def _spread(view: ArrayView, axes: Sequence[int], shape: Shape) -> ArrayView:
    """A view whose axes after the batch run along these axes of `shape`."""
    strides = [0] * len(shape)
    for axis, stride in zip((0, *axes), view.strides, strict=True):
        strides[axis] += stride
    return view.on(shape, strides)


def _as_matrices(a: ArrayView, b: ArrayView, out: ArrayView) -> list[ArrayView] | None:
    """The three as the matrices of `out = a @ b`, if that is what their loops amount to."""
    roles = [tuple(map(bool, each)) for each in zip(a.strides, b.strides, out.strides, strict=True)]
    row, inner, column = (True, False, True), (True, True, False), (False, True, True)
    if inner not in roles or len(set(roles) & {row, inner, column}) < len(roles):
        return None

    def matrix(view: ArrayView, *wanted: tuple[bool, ...]) -> ArrayView:
        padded = view.on((*view.shape, 1), (*view.strides, 1))
        return padded.axes([roles.index(role) if role in roles else -1 for role in wanted])

    return [matrix(a, row, inner), matrix(b, inner, column), matrix(out, row, column)]


def _copy(array: np.ndarray, out: np.ndarray) -> None:
    out[...] = array


def _text_by_text(function: Callable[..., Any], *args: np.ndarray, out: np.ndarray) -> None:
    out[...] = list(map(function, *args))


def _take(table: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    table.take(rows, 0, out, "clip")  # any other mode writes to a copy first


def _join(*parts: np.ndarray, out: np.ndarray) -> None:
    np.concatenate([part.reshape(len(out), -1, order="F") for part in parts], 1, out)

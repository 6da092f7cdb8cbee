"""Arrays that have strides but no memory yet, and the loops that run over them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from anatomy.trace.nodes import Shape


@dataclass(eq=False, slots=True)
class Buffer:
    size: int
    dtype: np.dtype
    memory: np.ndarray | None = None  # None for a result, which borrows its memory from a pool
    is_constant: bool = False


class ArrayView(NamedTuple):
    """Strides count cells. An axis along which nothing changes has the stride 0."""

    buffer: Buffer
    shape: Shape
    strides: Shape
    offset: int = 0

    def array(self, memory: np.ndarray | None = None) -> np.ndarray:
        dtype, size = self.buffer.dtype, self.buffer.dtype.itemsize
        strides = [stride * size for stride in self.strides]
        memory = self.buffer.memory if memory is None else memory
        return np.ndarray(self.shape, dtype, memory, self.offset * size, strides)

    def on(self, shape: Shape, strides: Sequence[int]) -> "ArrayView":
        return ArrayView(self.buffer, shape, tuple(strides), self.offset)

    def axes(self, chosen: Sequence[int]) -> "ArrayView":
        return self.on(tuple(self.shape[k] for k in chosen), [self.strides[k] for k in chosen])

    def broadcast(self, shape: Shape) -> "ArrayView":
        """As numpy broadcasts, but behind the batch axis."""
        first, *rest = self.strides
        return self.on(shape, [first, *[0] * (len(shape) - len(self.shape)), *rest])

    @property
    def number(self) -> float | None:
        """The value, if it is one constant throughout."""
        if self.buffer.memory is None or not self.buffer.is_constant or any(self.strides):
            return None
        return float(self.buffer.memory[self.offset])

    def addresses(self) -> np.ndarray:
        """Where in the buffer each cell of the first text lies."""
        total = np.array(self.offset)
        for size, stride in zip(self.shape[1:], self.strides[1:], strict=True):
            total = np.add.outer(total, np.arange(size) * stride)
        return total


def laid_out(shape: Shape, order: Sequence[int], dtype: np.dtype) -> ArrayView:
    """A new array that changes along the axes of `order`, innermost first, and along no others."""
    strides, size = [0] * len(shape), 1
    for axis in order:
        if shape[axis] > 1:
            strides[axis], size = size, size * shape[axis]
    return ArrayView(Buffer(size, dtype), shape, tuple(strides))


def shared(array: np.ndarray, batch: int, is_constant: bool) -> ArrayView:
    """A contiguous array that every text of the batch reads."""
    if is_constant and array.size and (array == array.flat[0]).all():
        view = laid_out((batch, *array.shape), (), array.dtype)
    else:
        view = laid_out((batch, *array.shape), range(array.ndim, 0, -1), array.dtype)
    view.buffer.memory, view.buffer.is_constant = array.reshape(-1), is_constant
    return view


def strided(source: ArrayView, addresses: np.ndarray) -> ArrayView | None:
    """The cells at these addresses of `source`'s buffer, if they lie at even steps."""
    first = int(addresses.flat[0])
    strides = [
        int(addresses.flat[math.prod(addresses.shape[axis + 1 :])]) - first if size > 1 else 0
        for axis, size in enumerate(addresses.shape)
    ]
    shape = (source.shape[0], *addresses.shape)
    view = ArrayView(source.buffer, shape, (source.strides[0], *strides), first)
    return view if np.array_equal(view.addresses(), addresses) else None


def loops(views: Sequence[ArrayView], order: Sequence[int]) -> list[ArrayView]:
    """Views of one shape, cut to the axes of `order`, with neighbours merged where all allow it."""
    sizes: list[int] = []
    steps: list[list[int]] = []
    for axis in order:
        size, step = views[0].shape[axis], [view.strides[axis] for view in views]
        if sizes and step == [stride * sizes[-1] for stride in steps[-1]]:
            sizes[-1] *= size
        elif size > 1:
            sizes.append(size)
            steps.append(step)
    shape = tuple(sizes[::-1])
    return [view.on(shape, [step[k] for step in steps[::-1]]) for k, view in enumerate(views)]

"""Builds nodes with arithmetic operators. Nothing is computed until a value is read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from anatomy.trace.nodes import (
    Constant,
    Contraction,
    Elementwise,
    Local,
    Move,
    Node,
    Range,
    Reduction,
    Shape,
    Step,
)

Operand: TypeAlias = "Symbolic | Node | float"
Labelled = tuple["Symbolic", Sequence[int]]  # an operand of a contraction, and its axes' labels

_TESTS = ("equal", "greater", "greater_equal", "less", "less_equal", "logical_and")


@dataclass(frozen=True)
class Symbolic:
    """A node with arithmetic operators, and the line and precision for nodes built from it."""

    node: Node
    line: int
    dtype: np.dtype[Any]

    @staticmethod
    def like(node: Node) -> "Symbolic":
        """For building on a node outside the model's code, in its own precision or a float's."""
        return Symbolic(node, 0, np.result_type(node.dtype, np.float32))

    @property
    def shape(self) -> Shape:
        return self.node.shape

    @property
    def number(self) -> Any:
        """Its value if it is a number without a name, and otherwise None."""
        return self.node.held if isinstance(self.node, Constant) and not self.node.name else None

    def of(self, value: Operand) -> "Symbolic":
        if isinstance(value, Symbolic):
            return value
        node = value if isinstance(value, Node) else Constant.of("", value, line=self.line)
        return replace(self, node=node)

    def arg_of(self, operation: str) -> "Symbolic | None":
        """What it is made from, if by that elementwise operation."""
        is_so = isinstance(self.node, Elementwise) and self.node.name == operation
        return self.of(self.node.args[0]) if is_so else None

    def new(
        self, kind: type[Node], name: str, args: Sequence[Operand], shape: Shape, **fields: Any
    ) -> "Symbolic":
        dtype = np.dtype(bool) if name in _TESTS else fields.pop("dtype", self.dtype)
        nodes = tuple(self.of(arg).node for arg in args)
        return self.of(kind(name, nodes, self.line, shape, dtype, None, **fields))

    def call(self, operation: str, *others: Operand) -> "Symbolic":
        """An elementwise operation on this term and the others."""
        shape = np.broadcast_shapes(self.shape, *(self.of(other).shape for other in others))
        return self.new(Elementwise, operation, (self, *others), shape)

    def __add__(self, other: Operand) -> "Symbolic":
        return self.call("add", other)

    def __sub__(self, other: Operand) -> "Symbolic":
        return self.call("subtract", other)

    def __mul__(self, other: Operand) -> "Symbolic":
        other = self.of(other)
        if self.number == 1 or other.number == 1:
            return other if self.number == 1 else self
        return self.call("multiply", other)

    def __truediv__(self, other: Operand) -> "Symbolic":
        return self.call("divide", other)

    def __pow__(self, other: Operand) -> "Symbolic":
        if self.of(other).number == 2 and (root := self.arg_of("sqrt")):
            return root
        return self if self.of(other).number == 1 else self.call("power", other)

    def __neg__(self) -> "Symbolic":
        return self.call("negative")

    def __radd__(self, other: float) -> "Symbolic":
        return self.of(other) + self

    def __rsub__(self, other: float) -> "Symbolic":
        return self.of(other) - self

    def __rmul__(self, other: float) -> "Symbolic":
        return self.of(other) * self

    def named(self, name: str) -> "Symbolic":
        return self.new(Local, name, [self], self.shape, dtype=self.node.dtype)

    def as_step(self, name: str, *letters: str) -> "Symbolic":
        """A step that no line of the model computes, which can have a board all the same."""
        return self.new(Step, name, [self], self.shape, letters=letters).computed()

    def computed(self) -> "Symbolic":
        """Computes the value now and keeps it, for a node that is read more than once."""
        self.node.held = self.node.cells
        return self

    def at(self, *index: int | slice) -> "Symbolic":
        return self.moved(np.empty(self.shape, "V0")[(*index, ...)].shape, lambda x: x[index])

    def reduced(self, name: str, axes: Sequence[int], keep: bool = True) -> "Symbolic":
        sizes = enumerate(self.shape)
        shape = tuple(1 if k in axes else size for k, size in sizes if keep or k not in axes)
        return self.new(Reduction, name, [self], shape, axes=tuple(axes)) if axes else self

    def moved(self, shape: Shape, replay: Callable[[Any], Any], **fields: Any) -> "Symbolic":
        return self.new(Move, "", [self], shape, replay=replay, dtype=self.node.dtype, **fields)

    def reshaped(self, shape: Shape) -> "Symbolic":
        return self if shape == self.shape else self.moved(shape, lambda x: x.reshape(shape))

    def spread(self, shape: Shape) -> "Symbolic":
        """Broadcast to a shape."""
        return self if shape == self.shape else self.new(Elementwise, "positive", [self], shape)

    def unbroadcast(self, shape: Shape) -> "Symbolic":
        """Summed over the axes along which an array of this shape was broadcast."""
        if inner := self.arg_of("negative"):
            return -inner.unbroadcast(shape)
        rest = self.reduced("sum", range(len(self.shape) - len(shape)), keep=False)
        return rest.reduced("sum", [k for k, size in enumerate(shape) if size != rest.shape[k]])

    def places(self, size: int) -> "Symbolic":
        """0, 1, 2, ... up to `size`."""
        return self.of(Range.of("", np.arange(size), line=self.line))

    def against_places(self, test: str, size: int) -> "Symbolic":
        """Each cell compared with each of `size` places, along a new last axis."""
        return self.reshaped((*self.shape, 1)).call(test, self.places(size))


def contracted(operands: Sequence[Labelled], kept: Sequence[int]) -> Symbolic:
    terms, labels = zip(*operands, strict=True)
    sizes = label_sizes(operands)
    shape = tuple(sizes[label] for label in kept)
    first: Symbolic = terms[0]
    return first.new(Contraction, "", terms, shape, labels=(*map(tuple, labels),), kept=(*kept,))


def label_sizes(operands: Sequence[Labelled]) -> dict[int, int]:
    pairs = (pair for term, own in operands for pair in zip(own, term.shape, strict=True))
    return dict(sorted(pairs, key=lambda pair: pair[1] != 1))  # length one is broadcast

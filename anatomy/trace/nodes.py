"""The kinds of node in the record of a run. Each stands for one whole array."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np

from anatomy.numerics.incremental import Growing
from anatomy.numerics.matmul import matmul

Shape = tuple[int, ...]
Value: TypeAlias = np.ndarray | np.generic | Growing | complex

_KEPT_GRADIENT_CELLS = 2**23

# The elementwise operations that are not numpy's function of the same name.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "positive": lambda x: x,
    "round": lambda x, decimals: np.round(x, int(decimals)),
    "float16": partial(np.asarray, dtype=np.float16),
    "erf": np.vectorize(math.erf, otypes=[float]),
    "erfc": np.vectorize(math.erfc, otypes=[float]),
}


@dataclass(eq=False, slots=True, repr=False)
class Node:
    name: str
    args: tuple["Node", ...]
    line: int
    shape: Shape
    dtype: np.dtype[Any]
    held: Value | None  # None if the value is computed from the args whenever it is needed
    sources: tuple["Node", ...] | None = field(default=None, init=False)  # cached by `reads`

    @classmethod
    def of(
        cls, name: str, value: Any, args: tuple["Node", ...] = (), line: int = 0, **fields: Any
    ) -> Self:
        if hasattr(value, "shape"):
            return cls(name, args, line, value.shape, value.dtype, value, **fields)
        return cls(name, args, line, (), np.dtype(type(value)), value, **fields)

    @property
    def value(self) -> Any:
        if self.held is not None:
            return self.held
        missing = list(in_order(self, lambda node: [a for a in node.args if a.held is None]))
        uses = Counter(arg for node in missing for arg in node.args)
        values = {node: node.held for node in uses}
        with np.errstate(all="ignore"):
            for node in missing:
                values[node] = node.compute(*map(values.get, node.args))
                node._computed(values[node])
                uses.subtract(node.args)
                values |= {arg: None for arg in node.args if not uses[arg]}
        return values[self]

    @property
    def cells(self) -> np.ndarray:
        return np.asarray(self.value)

    def compute(self, *values: Any) -> Any:
        """The value that this node has when its args have these values."""
        if not self.args and self.held is not None:
            return self.held
        result = np.asarray(self._apply(*values), self.dtype)
        return result if result.shape == self.shape else np.broadcast_to(result, self.shape)

    def _apply(self, *values: Any) -> Any:
        raise NotImplementedError

    def _computed(self, value: Any) -> None:
        """Lets a node keep a value that was computed on demand."""


def in_order(root: Node, sources: Callable[[Node], Sequence[Node]]) -> Iterator[Node]:
    """`root` and all that `sources` leads to from it, each after its own sources."""
    seen = {root}
    trail = [(root, iter(sources(root)))]
    while trail:
        for node in trail[-1][1]:
            if node not in seen:
                seen.add(node)
                trail.append((node, iter(sources(node))))
                break
        else:
            yield trail.pop()[0]


class Weight(Node):
    __slots__ = ()


class Input(Node):
    __slots__ = ()


@dataclass(eq=False, slots=True, repr=False)
class Constant(Node):
    """A number from the source or from a setting."""

    is_counted: bool = False  # a whole number that the source does not hold, such as a length


@dataclass(eq=False, slots=True, repr=False)
class Outside(Node):
    """A value that was computed where the tracer could not see."""

    note: str = "note.outside"  # the catalogue key of what a board says about it
    suspects: tuple[Node, ...] = ()  # values that had left the tracer's sight, and may be in it


class Opaque(Node):
    """The result of a call that has no rule. It cannot be computed again."""

    __slots__ = ()


@dataclass(eq=False, slots=True, repr=False)
class Range(Node):
    start: float = 0
    step: float = 1


class Alias(Node):
    """Its one arg under a name."""

    __slots__ = ()

    def _apply(self, *values: Any) -> Any:
        return values[0]


class Local(Alias):
    """Named after a variable."""

    __slots__ = ()


class Replaced(Local):
    """A step's value before some of its cells were changed by hand. It is always a named part."""

    __slots__ = ()


@dataclass(eq=False, slots=True, repr=False)
class Helper(Alias):
    """Named after the function that returned it."""

    argument: Node | None = None  # the array that the function was given, if only one


@dataclass(eq=False, slots=True, repr=False)
class Step(Alias):
    """An assignment with a shape comment. It has no arg if it could not be traced."""

    letters: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()  # the calls that it was computed in, outermost first
    numbers: Mapping[str, complex] = field(default_factory=dict)  # the named numbers at its line
    decision: int = 0  # a line where Python's own control flow went by an array's value
    doubt: str = ""  # the catalogue key of why it was not traced
    limit: str = ""  # the limit that the tracer reached, where that is why
    replaced: Replaced | None = None  # only where cells were changed by hand


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Measured(Step):
    """Numbers that an analysis found outside this run. Its `doubt` says what they are."""

    meanings: tuple[str, ...]  # of its axes


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Gradient(Step):
    """The loss's gradient for a step or a weight. It is computed when it is first read."""

    target: Node
    is_unused: bool = False  # nothing leads from the target to the loss
    large: list["Gradient"]  # shared: the weights' gradients that hold a value, oldest first

    def _computed(self, value: Any) -> None:
        self.held = value
        value.setflags(write=False)
        if isinstance(self.target, Weight):  # all of these would double a model's memory
            self.large.append(self)
            while sum(math.prod(each.shape) for each in self.large[:-1]) > _KEPT_GRADIENT_CELLS:
                self.large.pop(0).held = None


class Elementwise(Node):
    """Named after its operation. The args are broadcast to its shape."""

    __slots__ = ()

    @property
    def function(self) -> Callable[..., Any]:
        return OPERATIONS.get(self.name) or getattr(np, self.name)

    def _apply(self, *values: Any) -> Any:
        return self.function(*values)


@dataclass(eq=False, slots=True, repr=False)
class Reduction(Node):
    """Named after its operation. Its shape shows whether the reduced axes are kept."""

    axes: tuple[int, ...]

    def _apply(self, *values: Any) -> Any:
        is_all = len(self.axes) == np.ndim(values[0])  # argmax takes one axis or all
        axis = None if is_all else self.axes[0] if len(self.axes) == 1 else self.axes
        return np.reshape(getattr(np, self.name)(values[0], axis), self.shape)


@dataclass(eq=False, slots=True, repr=False)
class Scan(Node):
    """A cumsum, sort or argsort."""

    axis: int

    def _apply(self, *values: Any) -> Any:
        options = {} if self.name == "cumsum" else {"kind": "stable"}
        return getattr(np, self.name)(values[0], self.axis, **options)


@dataclass(eq=False, slots=True, repr=False)
class Contraction(Node):
    """A sum of products, with einsum's labels for the axes of each arg and of the result."""

    labels: tuple[tuple[int, ...], ...]
    kept: tuple[int, ...]

    @property
    def sizes(self) -> dict[int, int]:
        """The length of each label. An axis of length one is broadcast to it."""
        sizes = dict(zip(self.kept, self.shape, strict=True))
        for arg, own in zip(self.args, self.labels, strict=True):
            for label, size in zip(own, arg.shape, strict=True):
                if sizes.get(label, 1) == 1:
                    sizes[label] = size
        return sizes

    def _apply(self, *values: Any) -> Any:
        if len(values) == 2 and (product := self._as_matmul(*values)) is not None:
            return product
        operands = [item for pair in zip(values, self.labels, strict=True) for item in pair]
        return np.einsum(*operands, self.kept)

    def _as_matmul(self, a: Any, b: Any) -> Any:
        """einsum is many times slower on large matrices."""
        (left, right), sizes = self.labels, self.sizes
        both = [label for label in left if label in right]
        lead, summed = ([k for k in both if (k in self.kept) == stays] for stays in (True, False))
        rows, columns = (
            [k for k in self.kept if k in own and k not in both] for own in self.labels
        )
        if not (rows or columns):  # only dot products
            return None
        matrices = []
        for array, own, parts in ((a, left, (rows, summed)), (b, right, (summed, columns))):
            order = [*lead, *parts[0], *parts[1]]
            if sorted(order) != sorted(own) or np.shape(array) != tuple(sizes[k] for k in own):
                return None
            groups = [lead, *parts] if lead else parts
            turned = np.asarray(array, self.dtype).transpose([own.index(k) for k in order])
            matrices.append(turned.reshape([math.prod(sizes[k] for k in g) for g in groups]))
        order = [*lead, *rows, *columns]
        product = matmul(*matrices).reshape([sizes[label] for label in order])
        return product.transpose([order.index(label) for label in self.kept])


@dataclass(eq=False, slots=True, repr=False)
class Move(Node):
    """Cells change place but not value. Replaying it on arrays of coordinates shows where to."""

    replay: Callable[..., Any]  # from the values of `moved`
    fills: bool = False  # some cells may become zero, as in np.tril
    keys: tuple[Node, ...] = ()  # what else says where cells go; `replay` has their values built in
    reached: tuple[int, ...] = ()  # the lengths of axes that a bounded slice happens to cover
    triangle: tuple[str, int] | None = None  # keeps cells where column compares so to row + k

    @property
    def moved(self) -> tuple[Node, ...]:
        """The args that its cells come from."""
        return self.args

    def origins(self) -> tuple[np.ndarray, np.ndarray]:
        """For each cell, which arg it came from (-1 for none), and its flat place there."""
        starts = np.cumsum([1, *(math.prod(arg.shape) for arg in self.moved)])  # 0 is for fills
        numbered = [
            np.arange(start, end).reshape(arg.shape)
            for arg, start, end in zip(self.moved, starts, starts[1:], strict=False)
        ]
        moved = np.asarray(self.replay(*numbered))
        owners = np.asarray(np.searchsorted(starts, moved, side="right") - 1)
        return owners, np.asarray(moved - starts[owners])

    def _apply(self, *values: Any) -> Any:
        return self.replay(*map(np.asarray, values))


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Lookup(Move):
    """Indexing by computed integers, which are the args after the first."""

    key: tuple[Any, ...]  # the whole index
    slots: tuple[int, ...]  # where each of those args stands in the key
    picks: tuple[int, ...]  # the axis that each one picks from
    span: slice  # the axes of the result that they span

    @property
    def moved(self) -> tuple[Node, ...]:
        return self.args[:1]

    def _apply(self, *values: Any) -> Any:
        given = dict(zip(self.slots, values[1:], strict=True))
        return np.asarray(values[0])[tuple(given.get(k, item) for k, item in enumerate(self.key))]


@dataclass(eq=False, slots=True, repr=False, kw_only=True)
class Write(Move):
    """A run of item assignments to its first arg."""

    targets: tuple[Any, ...]  # the index that each later arg is written to


@dataclass(eq=False, slots=True, repr=False)
class Chosen(Node):
    """The indices, on one axis, of the cells where its arg holds."""

    axis: int

    def _apply(self, *values: Any) -> Any:
        return np.nonzero(values[0])[self.axis]


class Rank(Node):
    """For each cell where its arg holds, how many such cells come before it."""

    __slots__ = ()

    def _apply(self, *values: Any) -> Any:
        return np.cumsum(values[0] != 0).reshape(self.shape) - 1

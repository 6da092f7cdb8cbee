"""Builds the general formula of a step, and of each of its parts, from the nodes that it ran."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from anatomy.explain import parts
from anatomy.explain.conditions import applied, decided
from anatomy.explain.expression import (
    Apply,
    Expr,
    Index,
    Label,
    Number,
    Read,
    Reduce,
    Var,
    apply,
    both,
    divided,
    either,
    linear,
    product_of,
    reads_of,
)
from anatomy.explain.letters import give_letter, letters, name_sums
from anatomy.explain.movement import Movement, is_piecewise
from anatomy.explain.symbols import Symbols
from anatomy.trace.graph import is_shown, last_write, unnamed
from anatomy.trace.nodes import (
    Chosen,
    Constant,
    Contraction,
    Elementwise,
    Helper,
    Input,
    Local,
    Lookup,
    Move,
    Node,
    Opaque,
    Outside,
    Range,
    Rank,
    Reduction,
    Scan,
    Step,
    Weight,
)

T = TypeVar("T")

_LEAVES = Step | Weight | Input | Outside | Opaque


@dataclass(frozen=True, eq=False)
class Formula:
    index: Index  # the variables on the left-hand side
    body: Expr

    def places(self, index: Sequence[T]) -> dict[Var, T]:
        """What each variable on the left-hand side stands for at this index."""
        return {var: at for var, at in zip(self.index, index, strict=True) if type(var) is Var}


class Formulas:
    """The formulas of one step and its parts."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.names = parts.choose(step)
        self.symbols = Symbols(step, self.names.values())
        self._movements: dict[Move, Movement] = {}
        self._built: dict[Node, Formula] = {}
        self._uses: dict[Node, Index] = {}  # a part takes its letters from its first use
        self._axis_sizes: dict[tuple[Node, int], set[int]] = {}
        self.of(step)

    def is_part(self, node: Node) -> bool:
        return node in self.names and not isinstance(node, _LEAVES)

    def is_idle(self, part: Node, axis: int) -> bool:
        """Whether an axis is one that keepdims left behind, which is not written."""
        used, inner = self._uses.get(part), part.args[0] if isinstance(part, Local) else part
        is_kept = isinstance(inner, Reduction) and axis in inner.axes
        is_kept = is_kept and len(inner.args[0].shape) == len(part.shape)
        has_letter = used and type(used[axis]) is Var and not is_kept
        return part.shape[axis] == 1 and not has_letter

    def of(self, node: Node, cell: tuple[int, ...] = ()) -> Formula:
        """`cell` matters only for a part that was put together piece by piece."""
        if isinstance(node, Move) and is_piecewise(node):
            formula = Formula(tuple(map(Number, cell)), self._at(*self._moved(node).origin(cell)))
            name_sums(formula.body, set(self.symbols.taken), self._sizes)
            return formula
        if node not in self._built:
            self._built[node] = self._build(node)
        return self._built[node]

    def _build(self, node: Node) -> Formula:
        index: Index
        if node is self.step:
            index = tuple(map(Var, node.shape, letters(node)))
        else:
            sizes = enumerate(node.shape)
            index = tuple(Number(0) if self.is_idle(node, k) else Var(n) for k, n in sizes)
        body = self._inside(node, index)
        taken = self.symbols.taken - set(letters(self.step))
        for var, at in itertools.zip_longest(index, self._uses.get(node, ())):
            if isinstance(var, Var):
                wanted = var.letter or getattr(at, "letter", "")
                give_letter(var, body, taken, wanted)
        name_sums(body, taken, self._sizes)
        return Formula(index, body)

    def _sizes(self, var: Var, body: Expr) -> set[int]:
        """The lengths of the axes that `var` indexes by itself, as far as a reader can see them."""
        sizes: set[int] = set()
        for read in reads_of(body):
            node = read.node
            for axis in (axis for axis, place in enumerate(read.index) if place is var):
                if is_shown(node) or isinstance(node, Input):
                    sizes.add(node.shape[axis])
                elif self.is_part(node) and not is_piecewise(node):
                    sizes |= self._sizes_in_part(node, axis)
        return sizes

    def _sizes_in_part(self, part: Node, axis: int) -> set[int]:
        if (part, axis) not in self._axis_sizes:
            index = tuple(map(Var, part.shape))
            self._axis_sizes[part, axis] = self._sizes(index[axis], self._inside(part, index))
        return self._axis_sizes[part, axis]

    def _moved(self, node: Move) -> Movement:
        if node not in self._movements:
            self._movements[node] = Movement(node, self.symbols.table)
        return self._movements[node]

    def _at(self, node: Node, index: Index) -> Expr:
        """The expression for a cell of `node`, as it appears in a formula that uses it."""
        if (write := last_write(node)) and all(type(at) is Number for at in index):
            cell = tuple(int(at.value) for at in index)  # type: ignore[union-attr]
            if self._moved(write).origin(cell)[0] is write.args[0]:  # no write reached this cell
                return self._at(write.args[0], index)
        if same := self._cancelled(node, index):
            return same
        if isinstance(node, _LEAVES) or node in self.names:
            self._uses.setdefault(node, index)
            return Read(node, index)
        return self._inside(node, index)

    def _cancelled(self, node: Node, index: Index) -> Expr | None:
        """In `y[m] = f(x[m])`, a cell of `x` lands on the cell of `y` with its own index."""
        match unnamed(node), index:
            case Chosen() as chosen, (Read(Rank() as rank, cell),):
                masks = chosen.args[0], rank.args[0]
                if masks[0].shape == masks[1].shape:
                    one, other = (self._at(mask, cell) for mask in masks)
                    return cell[chosen.axis] if masks[0] is masks[1] or one == other else None
        return None

    def _selection(self, node: Chosen | Rank, index: Index) -> Expr:
        """Counts in reading order among the cells where a mask holds."""
        (mask,) = node.args
        over = tuple(map(Var, mask.shape))
        holds = self._at(mask, over)
        if np.asarray(mask.value).dtype != bool:
            holds = applied("not_equal", holds, Number(0))
        strides = [int(np.prod(mask.shape[axis + 1 :])) for axis in range(len(over))]
        if isinstance(node, Rank):
            ends = (linear(list(zip(strides, at, strict=True))) for at in (over, index))
            counted = both(holds, apply("less_equal", *ends))
            return apply("subtract", Reduce("sum", over, counted), 1)
        flat = Reduce("argsort", over, applied("logical_not", holds), index[0])
        line = divided(flat, strides[node.axis])[0] if strides[node.axis] > 1 else flat
        return divided(line, mask.shape[node.axis])[1] if node.axis else line

    def _inside(self, node: Node, index: Index) -> Expr:
        match node:
            case Constant():
                return self.symbols.number(node)
            case Chosen() | Rank():
                return self._selection(node, index)
            case Range():
                return _counted(index[0], node.start, node.step)
            case Elementwise():
                args = (self._at(arg, _spread(arg, node.shape, index)) for arg in node.args)
                return next(args) if node.name == "positive" else applied(node.name, *args)
            case Reduction():
                return self._reduction(node, index)
            case Scan():
                return self._scan(node, index)
            case Contraction():
                return self._contraction(node, index)
            case Move():
                return self._move(node, index)
        body = self._at(node.args[0], index)
        if isinstance(node, Helper) and node.name and not isinstance(body, Read | Number):
            return Label(node.name, body)
        return body

    def _reduction(self, node: Reduction, index: Index) -> Expr:
        (source,) = node.args
        over = {axis: Var(source.shape[axis]) for axis in node.axes}
        if len(index) < len(source.shape):
            kept = iter(index)
            index = tuple(over.get(axis) or next(kept) for axis in range(len(source.shape)))
        body = self._at(source, tuple(over.get(axis, at) for axis, at in enumerate(index)))
        if not over:
            return Number(0) if node.name.startswith("arg") else body
        if node.name != "mean":
            return Reduce(node.name, tuple(over.values()), body)
        count = int(np.prod([var.size for var in over.values()]))
        return apply("divide", Reduce("sum", tuple(over.values()), body), count)

    def _scan(self, node: Scan, index: Index) -> Expr:
        axis, source = node.axis, unnamed(node.args[0])
        var = Var(node.shape[axis])

        def along(array: Node, place: Expr) -> Expr:
            return self._at(array, (*index[:axis], place, *index[axis + 1 :]))

        if not (
            isinstance(source, Scan)
            and node.name == source.name == "argsort"
            and source.axis == axis
        ):
            return Reduce(node.name, (var,), along(node.args[0], var), index[axis])
        # Sorting an order gives each entry's rank: how many come before it, ties by place.
        mine, other = along(source.args[0], index[axis]), along(source.args[0], var)
        before = apply("less", other, mine)
        match other, mine:
            case Apply("negative", (other,)), Apply("negative", (mine,)):
                before = apply("greater", other, mine)
        tie = both(apply("equal", other, mine), apply("less", var, index[axis]))
        return Reduce("sum", (var,), either(before, tie))

    def _contraction(self, node: Contraction, index: Index) -> Expr:
        labels, kept, sizes = node.labels, node.kept, node.sizes
        over = {label: [Var(size)] for label, size in sizes.items() if label not in kept}
        places: dict[object, Expr] = dict(zip(kept, index, strict=True))
        places |= {label: var for label, (var,) in over.items()}

        def product() -> Expr:
            factors = [
                self._at(arg, _spread(arg, [sizes[k] for k in own], tuple(places[k] for k in own)))
                for arg, own in zip(node.args, labels, strict=True)
            ]
            return product_of(factors)

        body = product()
        for label, (var,) in list(over.items()):
            if block := _block(body, var):  # a sum over k // 8 and k % 8 reads better as two
                over[label] = outer, inner = [Var(var.size // block), Var(block)]
                places[label] = linear([(block, outer), (1, inner)])
                body = product()
        return Reduce("sum", tuple(itertools.chain(*over.values())), body) if over else body

    def _move(self, node: Move, index: Index) -> Expr:
        formula: Expr | None = None
        for case in reversed(self._moved(node).cases):
            holds = case.holds and case.holds(index)
            if holds and (always := decided(holds)) is False:
                continue
            origin = [form(index) for form in case.index]
            if isinstance(node, Lookup):
                for axis, picker in zip(node.picks, node.args[1:], strict=True):
                    at = _spread(picker, node.shape[node.span], index[node.span])
                    origin[axis] = self._at(picker, at)
                    if not isinstance(picker, Rank) and np.min(picker.value) < 0:
                        origin[axis] = divided(origin[axis], node.args[0].shape[axis])[1]
            value = self._at(case.source, tuple(origin)) if case.source else Number(0)
            open_choice = holds and formula and not always
            formula = apply("choose", holds, value, formula) if open_choice else value  # type: ignore[arg-type]
        return formula or Number(0)


def _spread(arg: Node, shape: tuple[int, ...] | list[int], index: Index) -> Index:
    """The index of an operand that was broadcast to `shape`."""
    skipped = len(shape) - len(arg.shape)
    aligned = zip(arg.shape, shape[skipped:], index[skipped:], strict=True)
    return tuple(at if own == size else Number(0) for own, size, at in aligned)


def _counted(place: Expr, start: float, step: float) -> Expr:
    if float(start).is_integer() and float(step).is_integer():
        return linear([(int(step), place)], int(start))
    scaled = place if step == 1 else apply("multiply", Number(step), place)
    return apply("add", Number(start), scaled) if start else scaled


def _block(body: Expr, var: Var) -> int | None:
    for read in reads_of(body):
        for place in read.index:
            match place:
                case Apply("floor_divide", (inner, Number(block))):
                    if var.size % block == 0 and apply("remainder", var, block) in read.index:
                        return int(block) if inner is var else None
    return None

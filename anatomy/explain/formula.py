"""Builds the general formula of a step, and of each of its parts, from the nodes that it ran."""

import itertools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from anatomy.explain import parts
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
    bounds,
    children,
    divided,
    linear,
    negated,
    walk,
)
from anatomy.explain.movement import Movement, is_piecewise
from anatomy.trace.graph import Node, last_write

_LEAVES = ("step", "weight", "input", "outside", "opaque")
_SPARE_LETTERS = "kmpqrstuab"


@dataclass(frozen=True, eq=False)
class Formula:
    index: Index  # the variables on the left-hand side
    body: Expr


def letters(step: Node) -> tuple[str, ...]:
    """A different letter for each axis: the shape comment's own, as far as it is usable."""
    written = step.detail.letters if step.kind == "step" else ()
    if len(written) != len(step.shape):
        written = ("",) * len(step.shape)
    chosen: list[str] = []
    for letter in written:
        usable = letter.isidentifier() and letter not in chosen
        chosen.append(letter if usable else _spare({*written, *chosen}))
    return tuple(chosen)


def _spare(taken: set[str]) -> str:
    more = (f"k_{number}" for number in itertools.count(2))
    return next(letter for letter in itertools.chain(_SPARE_LETTERS, more) if letter not in taken)


class Formulas:
    """The formulas of one step and its parts."""

    def __init__(self, step: Node) -> None:
        self.step = step
        self.names = parts.choose(step)
        self._movements: dict[Node, Movement] = {}
        self._built: dict[Node, Formula] = {}
        self._uses: dict[Node, Index] = {}  # a part takes its letters from its first use
        self.of(step)

    def is_part(self, node: Node) -> bool:
        return node in self.names and node.kind not in _LEAVES

    def is_idle(self, part: Node, axis: int) -> bool:
        """Whether an axis is one that keepdims left behind, which is not written."""
        used, inner = self._uses.get(part), part.args[0] if part.kind == "local" else part
        is_kept = inner.kind == "reduce" and len(inner.args[0].shape) == len(part.shape)
        has_letter = used and type(used[axis]) is Var and not (is_kept and axis in inner.detail)
        return part.shape[axis] == 1 and not has_letter

    def of(self, node: Node, cell: tuple[int, ...] = ()) -> Formula:
        """`cell` matters only for a part that was put together piece by piece."""
        if is_piecewise(node):
            formula = Formula(tuple(map(Number, cell)), self._at(*self._moved(node).origin(cell)))
            _give_letters(formula.body, set())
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
        taken: set[str] = set()
        for var, at in itertools.zip_longest(index, self._uses.get(node, ())):
            if isinstance(var, Var):
                wanted = var.letter or getattr(at, "letter", "")
                _give_letter(var, body, taken, wanted)
        _give_letters(body, taken)
        return Formula(index, body)

    def _moved(self, node: Node) -> Movement:
        if node not in self._movements:
            self._movements[node] = Movement(node)
        return self._movements[node]

    def _at(self, node: Node, index: Index) -> Expr:
        """The expression for a cell of `node`, as it appears in a formula that uses it."""
        if (write := last_write(node)) and all(type(at) is Number for at in index):
            cell = tuple(int(at.value) for at in index)  # type: ignore[union-attr]
            if self._moved(write).origin(cell)[0] is write.args[0]:  # no write reached this cell
                return self._at(write.args[0], index)
        if node.kind in _LEAVES or node in self.names:
            self._uses.setdefault(node, index)
            return Read(node, index)
        return self._inside(node, index)

    def _inside(self, node: Node, index: Index) -> Expr:
        match node.kind:
            case "number":
                return Number(node.value, node.name)
            case "range":
                return _counted(index[0], *node.detail)
            case "elementwise":
                args = (self._at(arg, _spread(arg, node.shape, index)) for arg in node.args)
                return next(args) if node.name == "positive" else _applied(node.name, *args)
            case "reduce":
                return self._reduction(node, index)
            case "scan":
                return self._scan(node, index)
            case "contract":
                return self._contraction(node, index)
            case "move":
                return self._move(node, index)
        body = self._at(node.args[0], index)
        if node.kind == "helper" and node.name and not isinstance(body, Read | Number):
            return Label(node.name, body)
        return body

    def _reduction(self, node: Node, index: Index) -> Expr:
        (source,) = node.args
        over = {axis: Var(source.shape[axis]) for axis in node.detail}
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

    def _scan(self, node: Node, index: Index) -> Expr:
        axis, source = node.detail, node.args[0]
        var = Var(node.shape[axis])

        def along(array: Node, place: Expr) -> Expr:
            return self._at(array, (*index[:axis], place, *index[axis + 1 :]))

        while source.kind == "local":
            source = source.args[0]
        if not (node.name == source.name == "argsort" and source.detail == axis):
            return Reduce(node.name, (var,), along(node.args[0], var), index[axis])
        # Sorting an order gives each entry's rank: how many come before it, ties by place.
        mine, other = along(source.args[0], index[axis]), along(source.args[0], var)
        before = apply("less", other, mine)
        match other, mine:
            case Apply("negative", (other,)), Apply("negative", (mine,)):
                before = apply("greater", other, mine)
        tie = apply("logical_and", apply("equal", other, mine), apply("less", var, index[axis]))
        return Reduce("sum", (var,), apply("logical_or", before, tie))

    def _contraction(self, node: Node, index: Index) -> Expr:
        labels, kept = node.detail
        sizes = dict(zip(kept, node.shape, strict=True))
        for arg, own in zip(node.args, labels, strict=True):
            for label, size in zip(own, arg.shape, strict=True):
                if sizes.get(label, 1) == 1:
                    sizes[label] = size
        over = {label: [Var(size)] for label, size in sizes.items() if label not in kept}
        places: dict[object, Expr] = dict(zip(kept, index, strict=True))
        places |= {label: var for label, (var,) in over.items()}

        def product() -> Expr:
            factors = [
                self._at(arg, _spread(arg, [sizes[k] for k in own], tuple(places[k] for k in own)))
                for arg, own in zip(node.args, labels, strict=True)
            ]
            return factors[0] if len(factors) == 1 else Apply("multiply", tuple(factors))

        body = product()
        for label, (var,) in list(over.items()):
            if block := _block(body, var):  # a sum over k // 8 and k % 8 reads better as two
                over[label] = outer, inner = [Var(var.size // block), Var(block)]
                places[label] = linear([(block, outer), (1, inner)])
                body = product()
        return Reduce("sum", tuple(itertools.chain(*over.values())), body) if over else body

    def _move(self, node: Node, index: Index) -> Expr:
        formula: Expr | None = None
        for case in reversed(self._moved(node).cases):
            holds = case.holds and case.holds(index)
            if holds and (decided := _decided(holds)) is False:
                continue
            origin = [form(index) for form in case.index]
            for axis, picker in zip(node.detail.picks, node.args[1:], strict=False):
                span = node.detail.span
                origin[axis] = self._at(picker, _spread(picker, node.shape[span], index[span]))
                if np.min(picker.value) < 0:
                    origin[axis] = divided(origin[axis], node.args[0].shape[axis])[1]
            value = self._at(case.source, tuple(origin)) if case.source else Number(0)
            open_choice = holds and formula and not decided
            formula = apply("choose", holds, value, formula) if open_choice else value  # type: ignore[arg-type]
        return formula or Number(0)


def _spread(arg: Node, shape: tuple[int, ...] | list[int], index: Index) -> Index:
    """The index of an operand that was broadcast to `shape`."""
    skipped = len(shape) - len(arg.shape)
    aligned = zip(arg.shape, shape[skipped:], index[skipped:], strict=True)
    return tuple(at if own == size else Number(0) for own, size, at in aligned)


def _applied(op: str, *args: Expr) -> Expr:
    """A test of an array of ones and zeros, such as `np.tril` makes, is the test that made it."""

    def plainest(expr: Expr, test: Callable[[Any], Any]) -> Expr | None:
        match expr:
            case Apply("choose", (holds, Number(one), Number(other))) if test(one) != test(other):
                return holds if test(one) else negated(holds)
        return None

    match op, args:
        case "where", (condition, then, otherwise):
            return apply(op, plainest(condition, bool) or condition, then, otherwise)
        case "negative", (Number(value, ""),):
            return Number(-value)
        case "logical_not", (Apply() as test,) if not any(_reads(test)):  # indices are never NaN
            return negated(test)
        case "logical_not", (condition,):
            return plainest(condition, operator.not_) or apply(op, condition)
        case "equal" | "not_equal" | "greater" | "less", (left, Number(edge)):
            return plainest(left, lambda value: getattr(np, op)(value, edge)) or Apply(op, args)
    return Apply(op, args)


def _counted(place: Expr, start: float, step: float) -> Expr:
    if float(start).is_integer() and float(step).is_integer():
        return linear([(int(step), place)], int(start))
    scaled = place if step == 1 else apply("multiply", Number(step), place)
    return apply("add", Number(start), scaled) if start else scaled


def _decided(condition: Expr) -> bool | None:
    """Whether a test of an index always or never holds."""
    match condition:
        case Apply(op, (place, Number(edge))):
            low, high = bounds(place)
            if low == high or op in ("less", "greater_equal") or not low <= edge <= high:
                ends = {bool(getattr(np, op)(end, edge)) for end in (low, high)}
                return ends.pop() if len(ends) == 1 else None
    return None


def _reads(expr: Expr) -> Iterator[Read]:
    return (part for part in walk(expr) if isinstance(part, Read))


def _block(body: Expr, var: Var) -> int | None:
    for read in _reads(body):
        for place in read.index:
            match place:
                case Apply("floor_divide", (inner, Number(block))):
                    if var.size % block == 0 and apply("remainder", var, block) in read.index:
                        return int(block) if inner is var else None
    return None


def _step_shaped_like(node: Node) -> Node | None:
    """The step that `node` is, or is made from cell by cell."""
    while node.kind != "step":
        in_place = node.kind in ("local", "helper", "elementwise") or last_write(node)
        alike = [arg for arg in node.args if in_place and arg.shape == node.shape]
        if not alike:
            return None
        node = alike[0]
    return node


def _give_letter(var: Var, body: Expr, taken: set[str], wanted: str = "") -> None:
    """The letter that a step has for the axis that `var` runs along, if it is free."""
    known = (
        letter
        for read in _reads(body)
        if (step := _step_shaped_like(read.node))
        for letter, place in zip(letters(step), read.index, strict=True)
        if place is var
    )
    free = (letter for letter in itertools.chain([wanted], known) if letter not in {"", *taken})
    var.letter = next(free, "") or _spare(taken)
    taken.add(var.letter)


def _give_letters(expr: Expr, taken: set[str]) -> None:
    if isinstance(expr, Reduce):
        taken = set(taken)
        for var in expr.over:
            _give_letter(var, expr.body, taken)
    for child in children(expr):
        _give_letters(child, taken)

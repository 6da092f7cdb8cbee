"""Finds what ties a formula to this run: the values in its arrays, or the length of its input.

It errs towards saying so, since a number does not show whether it was counted or chosen.
"""

from collections.abc import Callable, Iterator, Set

from anatomy.explain.axes import AxisMaps
from anatomy.explain.expression import (
    Apply,
    Expr,
    Number,
    Read,
    Reduce,
    Var,
    as_linear,
    free_vars,
    reads_of,
    walk,
)
from anatomy.explain.formula import Formula, Formulas
from anatomy.explain.movement import is_piecewise
from anatomy.trace.graph import is_from_data, upstream
from anatomy.trace.nodes import Chosen, Constant, Move, Node


def line_of_values(formulas: Formulas) -> int:
    """A line that chose cells or a branch by this run's values, unseen by the formula, or 0."""
    step = formulas.step
    for node in upstream(step):
        if isinstance(node, Move) and any(map(is_from_data, node.keys)):
            return node.line
    for _, formula in _in_use(formulas):
        for read in reads_of(formula.body):  # how many cells a mask chose is not in the formula
            if _is_selection(read.node):
                return read.node.line
    return step.decision


def _is_selection(node: Node) -> bool:
    return isinstance(node, Chosen) and is_from_data(node)


def _in_use(formulas: Formulas) -> Iterator[tuple[Node, Formula]]:
    used: set[Node] = {formulas.step}
    for node in (formulas.step, *reversed(formulas.names)):
        has_formula = node is formulas.step or (formulas.is_part(node) and not is_piecewise(node))
        if node in used and has_formula:
            yield node, (formula := formulas.of(node))
            used.update(read.node for read in reads_of(formula.body))


def holds_a_length(formulas: Formulas, places: Callable[[Node], AxisMaps]) -> bool:
    """Whether a number in the formulas may stand for the length of an input."""
    lengths: set[int] = set()
    fixed: set[int] = set()
    numbers: set[complex] = set()
    picked: set[tuple[Node, int]] = set()  # axes of parts that are read at a counted place
    for node, formula in _in_use(formulas):
        along: set[Var] = set()
        for read in (Read(node, formula.index), *reads_of(formula.body)):
            axes = zip(read.index, read.node.shape, places(read.node), strict=True)
            for axis, (at, size, place) in enumerate(axes):
                if type(at) is not Var and not any(reads_of(at)):
                    picked.add((read.node, axis))
                (lengths if place and place.of_input else fixed).add(size)
                if place and place.of_input and not any(reads_of(at)):
                    if type(at) is not Var and read.node is not node:
                        return True
                    along |= free_vars(at)
        placed = {var for axis, var in enumerate(formula.index) if (node, axis) in picked}
        if any(_counts(part, along, placed) for part in walk(formula.body)):
            return True
        numbers |= {n.value for n in walk(formula.body) if type(n) is Number and not n.name}
    for node in upstream(formulas.step):
        if isinstance(node, Constant) and node.value in numbers:
            is_counted = node.is_counted and node.value not in fixed
            if is_counted or (node.value in lengths and node.value > 2):
                return bool(lengths)
        if isinstance(node, Move) and lengths.intersection(node.reached):
            return True
    return False


def _counts(expr: Expr, along: set[Var], placed: Set[Expr]) -> bool:
    """Whether a part of a formula puts a number on indices that run `along` an input.

    The formula's reader puts numbers on the indices that are `placed`.
    """
    match expr:
        case Reduce(_, over, _, at):
            is_placed = at is not None and free_vars(at) <= placed
            return any(var in along and (var.shows_range or is_placed) for var in over)
        case Apply("divide", (Reduce(over=over), Number(count, ""))):
            return any(var in along and count % var.size == 0 for var in over)
        case Apply("choose", (holds, _, _)):
            return any(
                isinstance(test, Apply)
                and type(test.args[-1]) is Number
                and any(term in along for _, term in as_linear(test.args[0]).terms)
                for test in walk(holds)
            )
        case Read(_, index):
            return any(type(at) is not Var and _is_arithmetic(at, along) for at in index)
    return False


def _is_arithmetic(at: Expr, along: set[Var]) -> bool:
    return bool(free_vars(at) & along) and not any(reads_of(at))

"""The reverse rule for each kind of node: from its gradient to a share of each arg's gradient."""

import math
from collections.abc import Iterator

from anatomy.gradients import scatter
from anatomy.gradients.patterns import function, log_softmax, softmax
from anatomy.gradients.slopes import SLOPES, is_continuous
from anatomy.trace.nodes import (
    Alias,
    Constant,
    Contraction,
    Elementwise,
    Lookup,
    Move,
    Node,
    Reduction,
    Scan,
)
from anatomy.trace.terms import Labelled, Symbolic, contracted, label_sizes

Shares = Iterator[tuple[Node, Symbolic]]


def shares(node: Node, g: Symbolic, y: Symbolic) -> Shares:
    """`y` is the node itself, or the step that shows it."""
    if whole := softmax(node, g, y) or log_softmax(node, g, y) or function(node, g):
        yield whole
        return
    match node:
        case Alias():
            yield node.args[0], g
        case Elementwise():
            for arg, slope in zip(node.args, SLOPES[node.name], strict=True):
                if slope and is_continuous(arg) and not isinstance(arg, Constant):
                    yield arg, slope(g, y, *map(g.of, node.args)).unbroadcast(arg.shape)
        case Reduction():
            yield node.args[0], _of_reduction(node, g, y)
        case Scan():
            yield node.args[0], _of_scan(node, g)
        case Contraction():
            yield from ((arg, _of_factor(node, k, g)) for k, arg in enumerate(node.args))
        case Move():
            yield from _of_move(node, g)


def _of_move(node: Move, g: Symbolic) -> Shares:
    if node.keys:  # the reverse rests on the same values
        g = g.moved(g.shape, lambda cells: cells, keys=node.keys)
    if not isinstance(node, Lookup):
        yield from scatter.of_move(node, g)
    elif back := scatter.of_lookup(node, g):
        yield node.args[0], back


def _of_reduction(node: Reduction, g: Symbolic, y: Symbolic) -> Symbolic:
    x = g.of(node.args[0])
    kept = x.reduced("sum", node.axes).shape
    g = g.reshaped(kept) if g.shape else g
    match node.name:
        case "mean":
            count = math.prod(x.shape[axis] for axis in node.axes)
            g = g / Constant.of("", count, is_counted=True)
        case "max" | "min":  # cells that tie share it
            wins = x.call("equal", y.reshaped(kept))
            g = g * wins / wins.reduced("sum", node.axes).named("ties")
        case "prod":  # the product of the other factors, without dividing by zero
            is_zero = x.call("equal", 0)
            factor = is_zero.call("where", 1, x)
            others = factor.reduced("prod", node.axes) / factor
            g = g * is_zero.reduced("sum", node.axes).call("equal", is_zero) * others
    return g.spread(x.shape)


def _of_scan(node: Scan, g: Symbolic) -> Symbolic:
    own, size = range(len(g.shape)), g.shape[node.axis]
    kept = [len(own) if axis == node.axis else axis for axis in own]
    if node.name == "cumsum":
        reaches = g.places(size).against_places("greater_equal", size)
        return contracted([(reaches, [node.axis, len(own)]), (g, own)], kept)
    order = g.new(Scan, "argsort", node.args, g.shape, axis=node.axis, dtype=g.places(0).node.dtype)
    came_from = order.named("order").against_places("equal", size)
    return contracted([(came_from, [*own, len(own)]), (g, own)], kept)


def _of_factor(node: Contraction, number: int, g: Symbolic) -> Symbolic:
    """The same sum of products, with the gradient in the place of one factor."""
    operands: list[Labelled] = [*zip(map(g.of, node.args), node.labels, strict=True)]
    operands[number] = g, node.kept
    shape, own = node.args[number].shape, list(node.labels[number])
    for axis, label in enumerate(own):
        if label in own[:axis]:  # the factor's diagonal
            own[axis] = len(node.sizes) + axis
            diagonal = g.places(shape[axis]).against_places("equal", shape[axis])
            operands.append((diagonal, [label, own[axis]]))
    sizes = label_sizes(operands)
    found = {
        label: size for label, size in zip(own, shape, strict=True) if sizes.get(label) == size
    }
    back = contracted(operands, list(found))
    return back.reshaped(tuple(found.get(label, 1) for label in own)).spread(shape)

"""Runs of nodes that are differentiated whole, so that the result is what a textbook prints.

Each is recognised by the operations that ran. After an edit that breaks one, the rules for its
single nodes apply. Each gives the node that it starts from, and that node's share of the gradient.
"""

from anatomy.gradients.slopes import SLOPES, has_rule, is_continuous
from anatomy.trace.graph import is_shown, upstream
from anatomy.trace.nodes import Elementwise, Helper, Local, Node, Outside, Reduction, in_order
from anatomy.trace.terms import Symbolic


def _args_of(node: Node, kind: type[Node], name: str) -> tuple[Node, ...]:
    """The args of a node if it is that operation, under any name that is not a step's."""
    node = unlabelled(node)
    return node.args if isinstance(node, kind) and node.name == name else ()


def unlabelled(node: Node) -> Node:
    """What a node is, under any name of a variable or a function."""
    while isinstance(node, Local | Helper):
        node = node.args[0]
    return node


def _is_same(one: Node, other: Node) -> bool:
    """One node, or the same difference written twice."""
    mine, theirs = ([*map(unlabelled, _args_of(x, Elementwise, "subtract"))] for x in (one, other))
    return unlabelled(one) is unlabelled(other) or (bool(mine) and mine == theirs)


def _sum_of_exp(total: Node) -> tuple[Node, tuple[int, ...]] | None:
    """z and the axes, if a node is Σ exp(z) and lines up with z when it is broadcast."""
    match unlabelled(total):
        case Reduction("sum", (terms,), shape=shape, axes=axes):
            is_aligned = len(shape) == len(terms.shape) or axes == tuple(range(len(axes)))
            if is_aligned and (exponent := _args_of(terms, Elementwise, "exp")):
                return exponent[0], axes
    return None


def _unshifted(z: Node, axes: tuple[int, ...]) -> Node:
    """Subtracting one number from a whole row, such as its maximum, changes no softmax."""
    match _args_of(z, Elementwise, "subtract"):
        case x, shift if x.shape == z.shape:
            sizes = (1,) * (len(z.shape) - len(shift.shape)) + shift.shape
            return x if all(sizes[axis] == 1 for axis in axes) else z
    return z


def softmax(node: Node, g: Symbolic, y: Symbolic) -> tuple[Node, Symbolic] | None:
    """y = exp(z) / Σ exp(z)."""
    if isinstance(node, Elementwise) and node.name == "divide":
        top, found = _args_of(node.args[0], Elementwise, "exp"), _sum_of_exp(node.args[1])
        if top and found and _is_same(top[0], found[0]):
            return _unshifted(*found), y * (g - (y * g).reduced("sum", found[1]))
    return None


def log_softmax(node: Node, g: Symbolic, y: Symbolic) -> tuple[Node, Symbolic] | None:
    """y = z − ln Σ exp(z)."""
    if isinstance(node, Elementwise) and node.name == "subtract":
        total = _args_of(node.args[1], Elementwise, "log")
        if total and (found := _sum_of_exp(total[0])) and _is_same(node.args[0], found[0]):
            return _unshifted(*found), g - y.call("exp") * g.reduced("sum", found[1])
    return None


def function(node: Node, g: Symbolic) -> tuple[Node, Symbolic] | None:
    """y = f(x) cell by cell gives g · f′(x), with f′ worked out from f's own operations."""
    if not (isinstance(node, Helper) and (x := node.argument) and x.shape == node.shape):
        return None
    slopes = {x: g.of(1)}
    for inner in in_order(node, lambda n: () if n is x or is_shown(n) else n.args):
        if inner is x or not is_continuous(inner):
            continue
        if not any(arg in slopes for arg in inner.args):
            if any(map(is_shown, upstream(inner))) or isinstance(inner, Outside):
                return None  # something besides x may change it
        elif isinstance(inner, Local | Helper):
            slopes[inner] = slopes[inner.args[0]]
        elif isinstance(inner, Elementwise) and has_rule(inner):
            terms = [
                slope(slopes[arg], g.of(inner), *map(g.of, inner.args))
                for arg, slope in zip(inner.args, SLOPES[inner.name], strict=True)
                if slope and arg in slopes
            ]
            slopes[inner] = sum(terms[1:], terms[0]) if terms else g.of(0)
        else:
            return None
    return (x, g * slopes[node].named(f"{node.name}′")) if node in slopes else None

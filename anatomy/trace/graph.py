"""Questions about the graph that a run's nodes form."""

from collections.abc import Iterator, Sequence

import numpy as np

from anatomy.trace.nodes import Input, Local, Node, Step, Weight, Write, in_order


class NoReplay(Exception):
    """Other values could take another path through the code, from this line on."""

    def __init__(self, line: int) -> None:
        self.line = line


def unravel(flat: np.ndarray, shape: Sequence[int]) -> tuple[np.ndarray, ...]:
    """`np.unravel_index`, which in numpy 2.4 goes wrong on a column of over 8,192 places."""
    return tuple(axis.reshape(flat.shape) for axis in np.unravel_index(flat.ravel(), shape))


def is_shown(node: Node) -> bool:
    """Whether a node has a heatmap of its own."""
    return isinstance(node, (Step, Weight))


def unnamed(node: Node) -> Node:
    """What a node is, under any variable's name."""
    while isinstance(node, Local):
        node = node.args[0]
    return node


def last_write(node: Node) -> Write | None:
    return node if isinstance(node := unnamed(node), Write) else None


def upstream(root: Node) -> Iterator[Node]:
    """The nodes between `root` and the steps that it reads, each after its own args."""
    return in_order(root, lambda node: () if is_shown(node) and node is not root else node.args)


def behind(*roots: Node) -> Iterator[Node]:
    """Every node that the roots depend on, each after those that it depends on itself."""
    whole = Node.of("", 0, roots)
    nodes = in_order(whole, lambda node: (*node.args, *getattr(node, "keys", ())))
    return (node for node in nodes if node is not whole)


def is_from_data(root: Node) -> bool:
    """Whether a node may hold other values for another input."""
    return any(isinstance(node, Step | Input) for node in upstream(root))


def reads(root: Node) -> tuple[Node, ...]:
    """The steps and weights that a node is computed from."""
    if root.sources is None:
        root.sources = tuple(node for node in upstream(root) if is_shown(node) and node is not root)
    return root.sources

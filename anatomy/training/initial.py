"""Random starting weights. What a weight starts as follows from how the code uses it."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from anatomy.trace.graph import behind
from anatomy.trace.nodes import Alias, Contraction, Elementwise, Move, Node, Weight

_TABLE = 0.5  # the spread of rows that are looked up, such as embeddings


def random_weights(
    loss: Node, weights: Mapping[str, Node], generator: np.random.Generator
) -> dict[str, np.ndarray]:
    """A matrix keeps its outputs as large as its inputs. A gain is 1, and a bias is 0."""
    terms: dict[Node, int] = {}  # of the sums that a matrix takes part in
    factors: set[Node] = set()
    tables: set[Node] = set()
    for node in behind(loss):
        for place, weight in _weights_read(node):
            if isinstance(node, Contraction):
                summed = set(node.labels[place]) - set(node.kept)
                terms[weight] = math.prod(node.sizes[label] for label in summed)
            elif isinstance(node, Elementwise):
                # RMSNorm divides a Llama's embeddings, which does not make them gains.
                is_gain = node.name in ("multiply", "divide") and not weight.name.endswith(".W_E")
                (factors if is_gain else tables).add(weight)

    def start(weight: Node) -> np.ndarray:
        if weight in factors and weight not in terms:
            return np.ones(weight.shape)
        if weight in terms:
            return generator.normal(0, terms[weight] ** -0.5, weight.shape)
        if len(weight.shape) < 2:
            return np.zeros(weight.shape)
        spread = _TABLE if weight in tables else weight.shape[-2] ** -0.5
        return generator.normal(0, spread, weight.shape)

    return {name: start(weight) for name, weight in weights.items()}


def _weights_read(node: Node) -> Iterator[tuple[int, Node]]:
    """The args that are a weight, or a part of one, under any name."""
    for place, arg in enumerate(node.args):
        while isinstance(arg, Alias | Move) and arg.args:
            arg = arg.args[0]
        if isinstance(arg, Weight):
            yield place, arg

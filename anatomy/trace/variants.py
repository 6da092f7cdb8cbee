"""Computes a recorded node again for many variants of the nodes that it comes from, all at once.

Only nodes that depend on the variants are computed, and of those only the cells that the result
needs. Each carries the variants along a new first axis, so a product with a weight is one call.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from anatomy.numerics.matmul import matmul
from anatomy.trace.graph import NoReplay, behind
from anatomy.trace.nodes import (
    Alias,
    Chosen,
    Contraction,
    Elementwise,
    Node,
    Opaque,
    Reduction,
    Shape,
)

Wanted = Mapping[int, tuple[int, ...]]  # for some axes, the only places that are needed


def replayed(
    root: Node, wanted: Wanted, variants: Mapping[Node, np.ndarray], holds_scales: bool = False
) -> np.ndarray:
    """[variant, *root's wanted cells]. With `holds_scales`, a factor or a divisor that is one
    number for a whole row keeps its recorded value."""
    count = len(next(iter(variants.values())))
    changing = _changing(root, variants, holds_scales)
    needs = {root: wanted}
    for node in filter(needs.__contains__, reversed(changing)):
        if node in variants or not isinstance(node, Alias | Elementwise | Reduction | Contraction):
            needs[node] = {}
        for arg, own in zip(node.args, _needed(node, needs[node]), strict=True):
            if arg in changing[node]:
                needs[arg] = dict(own.items() & needs.get(arg, own).items())
    order = [node for node in changing if node in needs]
    uses = Counter(arg for node in order for arg in changing[node])
    values: dict[Node, np.ndarray] = {}

    def cut(node: Node, places: Wanted, varies: bool) -> Any:
        value: Any = values[node] if varies else node.value if not node.shape else node.cells
        for axis in places.keys() - (needs[node] if varies else {}).keys():
            value = value[(slice(None),) * (axis + varies) + (list(places[axis]),)]
        return value

    with np.errstate(all="ignore"):
        for node in order:
            if node in variants:
                values[node] = variants[node]
                continue
            varies = [arg in changing[node] for arg in node.args]
            args = list(map(cut, node.args, _needed(node, needs[node]), varies))
            shape = (count, *_cut_shape(node.shape, needs[node]))
            values[node] = _computed(node, args, varies, shape)
            uses.subtract(changing[node])
            for arg in (arg for arg in changing[node] if not uses[arg]):
                values.pop(arg, None)
    return np.broadcast_to(
        cut(root, wanted, root in values), (count, *_cut_shape(root.shape, wanted))
    )


def _changing(
    root: Node, variants: Mapping[Node, np.ndarray], holds_scales: bool
) -> dict[Node, tuple[Node, ...]]:
    """The nodes that depend on the variants, in order, each with those of its args that do."""
    found: dict[Node, tuple[Node, ...]] = {}
    for node in behind(root):
        args = tuple(filter(found.__contains__, node.args))
        if holds_scales and isinstance(node, Elementwise) and node.name in ("multiply", "divide"):
            args = tuple(arg for arg in args if arg.shape[-1:] == node.shape[-1:])
        if node in variants:
            found[node] = ()
        elif any(map(found.__contains__, getattr(node, "keys", ()))) or (
            args and isinstance(node, Opaque | Chosen)
        ):
            raise NoReplay(node.line)
        elif args:
            found[node] = args
    return found


def _cut_shape(shape: Shape, places: Wanted) -> Shape:
    return tuple(len(places[axis]) if axis in places else size for axis, size in enumerate(shape))


def _needed(node: Node, wanted: Wanted) -> list[Wanted]:
    """What these cells of a node need of each of its args."""
    return [
        {
            k: wanted[to]
            for k, to in enumerate(axes)
            if to in wanted and arg.shape[k] == node.shape[to]
        }
        for arg, axes in zip(node.args, _axes(node), strict=True)
    ]


def _axes(node: Node) -> list[list[int]]:
    """For each axis of each arg, the node's axis that runs with it, or -1."""
    rank = len(node.shape)
    match node:
        case Alias() | Elementwise():
            return [list(range(rank - len(arg.shape), rank)) for arg in node.args]
        case Contraction(kept=kept):
            return [[kept.index(k) if k in kept else -1 for k in own] for own in node.labels]
        case Reduction(args=[arg], axes=folded):
            every = range(len(arg.shape))
            staying = [k for k in every if rank == len(every) or k not in folded]
            return [[-1 if k in folded else staying.index(k) for k in every]]
    return [[] for _ in node.args]


def _computed(node: Node, args: list[Any], varies: list[bool], shape: Shape) -> Any:
    pairs = list(zip(args, varies, strict=True))
    match node:
        case Alias() | Elementwise():
            args = [x[:, *[None] * (len(shape) - x.ndim)] if own else x for x, own in pairs]
            return replace(node, shape=shape).compute(*args)
        case Reduction() if len(node.axes) == 1 or not node.name.startswith("arg"):
            return replace(node, shape=shape, axes=tuple(k + 1 for k in node.axes)).compute(*args)
        case Contraction() if varies == [True, False] and _is_rows_times_matrix(node):
            return _distinct_rows_times(*args).astype(node.dtype, copy=False)
        case Contraction():
            label = max(node.sizes, default=0) + 1
            labels = tuple((label,) * own + k for k, own in zip(node.labels, varies, strict=True))
            kept = (label, *node.kept)
            stand_ins = tuple(Node.of("", np.asarray(arg)) for arg in args)
            return replace(node, shape=shape, args=stand_ins, labels=labels, kept=kept).compute(
                *args
            )
    each = ([x[k] if own else x for x, own in pairs] for k in range(shape[0]))
    alone = replace(node, shape=shape[1:])
    return np.array([alone.compute(*values) for values in each])


def _is_rows_times_matrix(node: Contraction) -> bool:
    (left, right), (x, weight) = node.labels, node.args
    if len(left) < 2 or len(right) != 2 or len({*left, *right}) != len(left) + 1:
        return False
    is_product = (left[-1], node.kept) == (right[0], (*left[:-1], right[1]))
    return is_product and x.shape[-1] == weight.shape[0]


def _distinct_rows_times(x: np.ndarray, weight: np.ndarray) -> Any:
    """x @ weight. A row that is as in the last variant is computed once: under a causal mask,
    that is every row before a changed token."""
    is_new = x[..., 0] != x[-1, ..., 0]
    is_new[-1] = True
    is_new[~is_new] = (x[~is_new] != np.broadcast_to(x[-1], x.shape)[~is_new]).any(axis=-1)
    if is_new.all():
        return matmul(x.reshape(-1, len(weight)), weight).reshape(*x.shape[:-1], -1)
    places = is_new.cumsum().reshape(is_new.shape) - 1
    return matmul(x[is_new], weight).take(np.where(is_new, places, places[-1]), axis=0)

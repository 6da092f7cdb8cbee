"""The reverse of a move: each cell's gradient goes back to where the cell came from."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from operator import itemgetter
from typing import Any

import numpy as np

from anatomy.trace.graph import is_from_data, upstream
from anatomy.trace.nodes import (
    Alias,
    Chosen,
    Elementwise,
    Input,
    Lookup,
    Move,
    Node,
    Outside,
    Rank,
    Shape,
    Step,
    Weight,
    in_order,
)
from anatomy.trace.terms import Labelled, Symbolic, contracted


def of_move(move: Move, g: Symbolic) -> Iterator[tuple[Node, Symbolic]]:
    origins = cache(move.origins)
    for number, source in enumerate(move.moved):
        back = _into_view(move.replay, source.shape, g) if len(move.moved) == 1 else None
        if back := back or _by_table(*origins(), number, source.shape, g):
            yield source, back


def _into_view(view: Callable[[Any], Any], shape: Shape, g: Symbolic) -> Symbolic | None:
    """A move that numpy makes without copying is undone by writing through the same view."""
    whole = np.empty(shape, bool)
    part = view(whole)
    if not (np.may_share_memory(part, whole) and part.flags.writeable):
        return None

    def replay(cells: np.ndarray) -> np.ndarray:
        back = np.zeros(shape, cells.dtype)
        view(back)[...] = cells
        return back

    is_same = (part.shape, part.strides) == (shape, whole.strides)
    return g if is_same else g.moved(shape, replay, fills=part.size < whole.size)


def _by_table(
    owners: np.ndarray, places: np.ndarray, number: int, shape: Shape, g: Symbolic
) -> Symbolic | None:
    """Lists the copies of each of an arg's cells, and sums over them."""
    copies = np.flatnonzero(owners == number)
    if not len(copies):
        return None
    copies = copies[np.argsort(places.ravel()[copies], kind="stable")]
    cells = places.ravel()[copies]
    turn = np.arange(len(cells)) - np.searchsorted(cells, cells)
    count = int(turn.max()) + 1
    table = np.full((math.prod(shape), count), -1)
    table[cells, turn] = copies
    table = table.reshape((*shape, count) if count > 1 else shape)
    back = g.moved(
        table.shape, lambda x: np.where(table < 0, 0, x.ravel()[table]), fills=table.min() < 0
    )
    return back.reduced("sum", [len(shape)], keep=False) if count > 1 else back


def of_lookup(lookup: Lookup, g: Symbolic) -> Symbolic | None:
    """`W[ids]` gives Σ_i [ids[i] = v] · g[i, d], which holds for any ids."""
    source, given = lookup.args[0], dict(zip(lookup.slots, lookup.args[1:], strict=True))
    for slot, item in enumerate(lookup.key):
        if slot not in given and np.ndim(item):
            given[slot] = Outside.of("", np.array(item), line=lookup.line)
    # The slices are taken first, and leave a view from which the index arrays pick.
    key = tuple(slice(None) if slot in given else item for slot, item in enumerate(lookup.key))
    view = itemgetter(key)
    shape = view(np.broadcast_to(0, source.shape)).shape
    pickers = {_axis_of(slot, key, len(shape)): picker for slot, picker in given.items()}
    own = range(len(g.shape))
    span = own[lookup.span]
    others = (label for label in own if label not in span)
    tests: list[Labelled] = []
    kept = []
    for axis, size in enumerate(shape):
        if axis not in pickers:
            kept.append(next(others))
            continue
        picker = g.of(pickers[axis])
        labels = span[len(span) - len(picker.shape) :]
        along = _counts_along(picker.node, size)
        if along is not None and labels[along] not in kept and g.shape[labels[along]] == size:
            kept.append(labels[along])
            continue
        if _may_be_negative(picker.node):
            wrapped = partial(picker.new, dtype=picker.node.dtype)
            picker = wrapped(Elementwise, "remainder", [picker, size], picker.shape)
        kept.append(len(own) + axis)
        tests.append((picker.against_places("equal", size), [*labels, kept[-1]]))
    return _into_view(view, source.shape, contracted([*tests, (g, own)], kept))


def _axis_of(slot: int, key: tuple[Any, ...], rank: int) -> int:
    """The axis of `array[key]` that the slice at `slot` gives."""
    gives = [item is None or type(item) is slice for item in key]
    return rank - sum(gives[slot:]) if ... in key[:slot] else sum(gives[:slot])


def _may_be_negative(picker: Node) -> bool:
    """Whether an index array counts from the end, for this input or possibly for another."""
    origins = in_order(picker, lambda node: node.args if isinstance(node, Alias | Move) else ())
    return any(
        not (
            isinstance(node, Input | Chosen | Rank) or node.name in ("argsort", "argmax", "argmin")
        )
        if is_from_data(node)
        else node.cells.min(initial=0) < 0
        for node in origins
        if not isinstance(node, Alias | Move)
    )


def _counts_along(picker: Node, size: int) -> int | None:
    """The axis along which an index array is 0, 1, 2, ... for every input, if it is no more."""
    if size not in picker.shape or any(
        isinstance(node, Step | Weight | Input) for node in upstream(picker)
    ):
        return None
    is_counting = np.array_equal(picker.cells.ravel(), np.arange(size))
    return picker.shape.index(size) if is_counting else None

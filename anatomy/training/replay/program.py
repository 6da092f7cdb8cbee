"""A recorded computation as a function of a batch of inputs."""

from collections.abc import Mapping, Sequence

import numpy as np

from anatomy.trace.nodes import Node
from anatomy.training.replay.lowering import Lowering
from anatomy.training.replay.operations import Operations
from anatomy.training.replay.tape import Pool
from anatomy.training.replay.views import ArrayView, laid_out, shared


class Replay:
    """Each call reads the `weights` arrays as they then are, and sets each array of `totals` to
    the sum of its node over the batch. All these arrays are contiguous and of the type `real`."""

    def __init__(
        self,
        inputs: Sequence[Node],
        weights: Mapping[Node, np.ndarray],
        totals: Sequence[tuple[Node, np.ndarray]],
        batch: int,
        pool: Pool,
    ) -> None:
        ops = Operations(batch, totals[0][1].dtype)
        leaves = {node: shared(array, batch, is_constant=False) for node, array in weights.items()}
        for node in inputs:
            shape, dtype = (batch, *node.shape), ops.dtype(node.dtype)
            leaves[node] = view = laid_out(shape, range(len(shape)), dtype)
            view.buffer.memory = np.zeros(view.buffer.size, dtype)
        self._inputs = [leaves[node].array() for node in inputs]
        with np.errstate(all="ignore"):
            lowering = Lowering(ops, leaves, [node for node, _ in totals])
            results = [(lowering.total(node), shared(out, batch, False)) for node, out in totals]
        copies = [(_one_text(result), _one_text(place)) for result, place in results]
        self._first, self._all = (ops.tape.program(part, pool) for part in (copies[:1], copies))

    def __call__(self, inputs: Sequence[np.ndarray], only_first: bool = False) -> None:
        """`only_first` leaves every total but the first as it is."""
        for array, given in zip(self._inputs, inputs, strict=True):
            array[...] = given
        with np.errstate(all="ignore"):
            for call in self._first if only_first else self._all:
                call()


def _one_text(view: ArrayView) -> ArrayView:
    return view.axes(range(1, len(view.shape)))

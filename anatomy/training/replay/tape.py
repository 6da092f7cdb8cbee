"""Collects numpy calls, leaves out those that need not run, and gives the others memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from anatomy.training.replay.views import ArrayView, Buffer

# Blocks of memory by their size in bytes. Tapes that never run at the same time can share one.
Pool = defaultdict[int, list[np.ndarray]]


class Call(NamedTuple):
    function: Callable[..., Any]  # takes the operands, and `out`
    operands: tuple[Any, ...]  # views, and plain values such as an axis
    out: ArrayView

    def views(self) -> list[ArrayView]:
        return [operand for operand in self.operands if type(operand) is ArrayView]

    def bound(self, memory: dict[Buffer, np.ndarray]) -> Callable[[], Any]:
        given = (
            x.array(memory.get(x.buffer)) if type(x) is ArrayView else x for x in self.operands
        )
        return partial(self.function, *given, out=self.out.array(memory.get(self.out.buffer)))


class Tape:
    def __init__(self) -> None:
        self._calls: list[Call] = []
        self._done: dict[tuple[Any, ...], Buffer] = {}

    def call(self, function: Callable[..., Any], *operands: Any, out: ArrayView) -> Buffer:
        """Records a call that fills a new buffer, and returns the buffer that holds the result.

        A call that was made before is not made again, and one on constants is made now.
        """
        key = (function, operands, out.buffer.dtype, out.shape, out.strides)
        if key not in self._done:
            call = Call(function, operands, out)
            if all(view.buffer.is_constant for view in call.views()):
                out.buffer.memory = np.empty(out.buffer.size, out.buffer.dtype)
                out.buffer.is_constant = True
                call.bound({})()
            else:
                self._calls.append(call)
            self._done[key] = out.buffer
        return self._done[key]

    def program(
        self, results: Iterable[tuple[ArrayView, ArrayView]], pool: Pool
    ) -> list[Callable[[], Any]]:
        """The calls that it takes to copy each result to its place, which has memory already."""
        copies = [Call(np.positive, (result,), place) for result, place in results]
        needed: list[Call] = []
        last_use: dict[Buffer, Call] = {}
        for call in reversed([*self._calls, *copies]):
            if call.out.buffer in last_use or call.out.buffer.memory is not None:
                needed.append(call)
                for view in call.views():
                    last_use.setdefault(view.buffer, call)
        free = defaultdict(list, {size: list(blocks) for size, blocks in pool.items()})
        memory: dict[Buffer, np.ndarray] = {}
        program = []
        for call in reversed(needed):
            if (out := call.out.buffer).memory is None:
                size = 1 << (out.size * out.dtype.itemsize - 1).bit_length()
                if not free[size]:
                    pool[size].append(block := np.empty(size, np.uint8))
                    free[size].append(block)
                memory[out] = free[size].pop()
            program.append(call.bound(memory))
            for view in call.views():
                if last_use[view.buffer] is call and view.buffer in memory:
                    block = memory.pop(view.buffer)
                    free[block.size].append(block)
        return program
